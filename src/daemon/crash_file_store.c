#include "daemon/crash_file_store.h"

#include <fcntl.h>
#include <unistd.h>

#include "base/limit.h"
#include "base/log.h"
#include "base/spool.h"

struct extent {
	int64_t offset, size;
	GBytes *bytes; /* An owned reference, whose address identifies the file. */
	bool wanted;   /* It has been put since the last sweep. */
};

struct file_store {
	int fd;
	GQueue extents;       /* The extents, sorted by offset. */
	GHashTable *by_bytes; /* The same extents, keyed by their `bytes`. */
	int64_t inherited;    /* Up to this offset, the file may hold an earlier daemon's last save. */
};

static void destroy_extent(void *extent)
{
	g_bytes_unref(((struct extent *)extent)->bytes);
	g_free(extent);
}

struct file_store *file_store_create(int fd)
{
	struct file_store *store = g_new(struct file_store, 1);
	*store = (struct file_store){fd, .by_bytes = g_hash_table_new(NULL, NULL),
	                             .inherited = MAX(lseek(fd, 0, SEEK_END), 0)};
	return store;
}

void file_store_destroy(struct file_store *store)
{
	g_queue_clear_full(&store->extents, destroy_extent);
	g_hash_table_unref(store->by_bytes);
	close(store->fd);
	g_free(store);
}

/* Finds the first gap that fits. Returns the extent after it, or NULL at the end of the file. */
static GList *find_gap(const struct file_store *store, int64_t size, int64_t *offset)
{
	*offset = store->inherited;
	for (GList *link = store->extents.head; link; link = link->next) {
		const struct extent *next = link->data;
		if (next->offset - *offset >= size)
			return link;
		*offset = next->offset + next->size;
	}
	return NULL;
}

int64_t file_store_put(struct file_store *store, GBytes *bytes)
{
	struct extent *extent = g_hash_table_lookup(store->by_bytes, bytes);

	if (!extent) {
		struct extent added = {.size = (int64_t)g_bytes_get_size(bytes)};
		GList *next = find_gap(store, added.size, &added.offset);
		if (!spool_write(store->fd, bytes, added.offset))
			return -1;

		added.bytes = g_bytes_ref(bytes);
		extent = g_memdup2(&added, sizeof(added));
		g_queue_insert_before(&store->extents, next, extent);
		g_hash_table_insert(store->by_bytes, bytes, extent);
	}
	extent->wanted = true;
	return extent->offset;
}

GBytes *file_store_get(const struct file_store *store, int64_t offset, int64_t size)
{
	uint8_t *data = NULL;
	if (offset < 0 || size < 0 || size > LIMIT_STORED_BYTES || offset > store->inherited - size)
		return NULL;

	g_autoptr(GBytes) bytes = spool_create((size_t)size, &data);
	spool_for_each_slice(slice, bytes)
		if (pread(store->fd, data + slice.offset, slice.size, offset + (off_t)slice.offset) !=
		    (ssize_t)slice.size)
			return NULL;
	return g_steal_pointer(&bytes);
}

/* Punches holes in the gaps between extents, and truncates the file after the last extent. */
static void free_gaps(const struct file_store *store)
{
	int64_t end = 0;

	for (const GList *link = store->extents.head; link; link = link->next) {
		const struct extent *next = link->data;
		if (next->offset > end)
			fallocate(store->fd, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, end,
			          next->offset - end);
		end = next->offset + next->size;
	}
	if (ftruncate(store->fd, end) < 0)
		log_warning("cannot shorten the saved state's files: %m");
}

/* An unchanged store is not touched, since even its timestamp would cost a write to the disk. */
void file_store_sweep(struct file_store *store)
{
	bool changed = store->inherited > 0;

	store->inherited = 0;
	for (GList *link = store->extents.head, *next; link; link = next) {
		struct extent *extent = link->data;
		next = link->next;
		if (extent->wanted) {
			extent->wanted = false;
			continue;
		}
		changed = true;
		g_hash_table_remove(store->by_bytes, extent->bytes);
		g_queue_delete_link(&store->extents, link);
		destroy_extent(extent);
	}
	if (changed)
		free_gaps(store);
}
