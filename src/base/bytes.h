/* Holds a byte sequence as an array of GBytes chunks, so that large chunks need not be copied. */
#pragma once

#include <glib.h>

/* Returns an empty array that owns references to its chunks. */
static inline GPtrArray *bytes_array_new(void)
{
	return g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
}

static inline size_t bytes_array_size(const GPtrArray *chunks)
{
	size_t size = 0;
	for (guint i = 0; i < chunks->len; i++)
		size += g_bytes_get_size(chunks->pdata[i]);
	return size;
}
