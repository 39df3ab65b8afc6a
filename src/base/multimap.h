/* Maps a name to an ordered set of integers, in a balanced tree. Each operation takes logarithmic
 * time, however many values one name has. */
#pragma once

#include <glib.h>

#define MULTIMAP_END (-1)

/* A zeroed map is empty. The map copies the names. Values must be 0 or more. */
struct multimap {
	GTree *pairs;
};

void multimap_finish(struct multimap *map);

/* Adding a pair that is there, or removing one that is not, changes nothing. */
void multimap_add(struct multimap *map, const char *name, int value);
void multimap_remove(struct multimap *map, const char *name, int value);

/* Returns the name's least value that is `from` or more, or MULTIMAP_END. */
int multimap_find(const struct multimap *map, const char *name, int from);

#define multimap_for_each(value, map, name) \
	for (int value = multimap_find(map, name, 0); value != MULTIMAP_END; \
	     value = multimap_find(map, name, value + 1))
