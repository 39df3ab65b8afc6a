/* Typed growable arrays. A zeroed array is empty; release one with g_free(array.items). */
#pragma once

#include <glib.h>
#include <stdlib.h>
#include <string.h>

#define ARRAY(type) \
	struct { \
		type *items; \
		int count, capacity; \
	}

/* Makes room for `wanted` items, which may invalidate pointers into the array. */
#define array_reserve(array, wanted) \
	do { \
		if ((wanted) > (array)->capacity) { \
			(array)->capacity = MAX((wanted), 2 * (array)->capacity); \
			(array)->items = \
				g_realloc_n((array)->items, (array)->capacity, sizeof((array)->items[0])); \
		} \
	} while (0)

#define array_append(array, ...) \
	do { \
		array_reserve(array, (array)->count + 1); \
		(array)->items[(array)->count] = (__VA_ARGS__); \
		(array)->count++; \
	} while (0)

/* Replaces the items with copies of `length` others. */
#define array_assign(array, source, length) \
	do { \
		array_reserve(array, length); \
		(array)->count = (length); \
		if ((array)->count > 0) \
			memcpy((array)->items, source, array_bytes(array)); \
	} while (0)

/* These free an array after calling `finish` with each item's address, or `release` with each item.
 */
#define array_finish_each(array, finish) \
	do { \
		array_for_each(item_, array) \
			finish(item_); \
		g_free((array)->items); \
	} while (0)
#define array_release_each(array, release) \
	do { \
		array_for_each(item_, array) \
			release(*item_); \
		g_free((array)->items); \
	} while (0)

#define array_bytes(array) ((array)->count * (int64_t)sizeof((array)->items[0]))

/* Compares the items' bytes. */
#define array_equal(a, b) \
	((a)->count == (b)->count && (!(a)->count || !memcmp((a)->items, (b)->items, array_bytes(a))))

/* These remove items, and keep the others in order. */
#define array_remove_range(array, index, length) \
	memmove((array)->items + (index), (array)->items + (index) + (length), \
	        (((array)->count -= (length)) - (index)) * sizeof((array)->items[0]))
#define array_remove(array, index) array_remove_range(array, index, 1)

#define array_sort(array, compare) \
	do { \
		if ((array)->count > 1) \
			qsort((array)->items, (array)->count, sizeof((array)->items[0]), compare); \
	} while (0)

static inline int floats_ascending(const void *a, const void *b)
{
	return (*(const float *)a > *(const float *)b) - (*(const float *)a < *(const float *)b);
}

#define array_for_each(item, array) \
	for (__typeof__(*(array)->items) *item = (array)->items; \
	     item && item < (array)->items + (array)->count; item++)

/* Gives the length of a fixed array as an int, like every count in the project. */
#define COUNT_OF(fixed) ((int)G_N_ELEMENTS(fixed))
