/*
 * Keeps large, seldom read data, such as decoded pixels and uploads, in memory-mapped files. The
 * data is always readable, but the kernel may evict it, so it takes no memory while unused.
 *
 * Data that is small, or for which no disk has room, goes on the heap. Every function accepts any
 * GBytes, spooled or not, and is safe on any thread.
 */
#pragma once

#include <stdint.h>

#include "base/error.h"

/* From this size on, bytes are worth a file and a mapping. */
enum { SPOOL_THRESHOLD = 64 * 1024 };

/* Opens a file that never has a name, in $TMPDIR or else in /var/tmp. Returns -1 on
 * failure, or if that folder is not on a disk. */
int spool_open_file(void);

/* Opens such a file with room for `size` bytes, or warns once and returns -1. */
int spool_reserve(size_t size);

/* Returns the bytes of a file from spool_reserve(), or NULL. The caller still closes the file. */
GBytes *spool_map_reserved(int fd, size_t size);

/* Returns whether files in the folder take RAM: on a tmpfs, or an overlayfs that writes to one. */
bool folder_is_in_memory(const char *path);

/* Returns new bytes, which the caller fills through `data` before it shares them. */
GBytes *spool_create(size_t size, uint8_t **data);

GBytes *spool_copy(GBytes *bytes);

/* Returns an empty array that owns references to GBytes, so that large chunks need no copying. */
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

/* Returns the concatenation of an array of GBytes. */
GBytes *spool_join(const GPtrArray *chunks);

/* Returns the contents of a regular file, or NULL. The file may be deleted or replaced afterwards,
 * but not truncated. */
GBytes *spool_map(const char *path);

/* Returns a copy on the disk of a file's first `size` bytes, which no later change to the file can
 * affect. Fails if no disk has room for it. */
GBytes *spool_read(const char *path, size_t size, struct error *error);

/* Returns how much memory the bytes take: none if they are mapped, and else their size. */
int64_t spool_memory(GBytes *bytes);

/* Writes the bytes into a file, at that offset. */
bool spool_write(int fd, GBytes *bytes, int64_t offset);

/* Says that these bytes will not be read again soon, so that their pages leave the process. */
void spool_release(const void *data, size_t size);

static inline void spool_release_bytes(GBytes *bytes)
{
	spool_release(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes));
}

/* A slice is a part of a GBytes that is small enough to have in memory. */
struct slice {
	const uint8_t *data;
	size_t offset, size;
};

/* Releases the slice, which starts zeroed, and advances it. Returns false after the last one. */
bool spool_next_slice(GBytes *bytes, struct slice *slice);

#define spool_for_each_slice(slice, bytes) \
	for (struct slice slice = {0}; spool_next_slice(bytes, &(slice));)
