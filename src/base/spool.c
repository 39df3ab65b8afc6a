#include "base/spool.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "base/limit.h"
#include "base/log.h"
#include "base/memory.h"

struct mapping {
	uint8_t *data;
	size_t size;
};

/* This tree holds the mappings by address. Only their pages may be dropped without loss. */
static GTree *mappings;
static GThreadPool *unmapper;
static GMutex mappings_lock;

static int compare_addresses(const void *a, const void *b)
{
	const struct mapping *first = a, *second = b;
	const uintptr_t one = (uintptr_t)first->data, other = (uintptr_t)second->data;
	return (one >= other + second->size) - (one + first->size <= other);
}

static void unmap(void *data, void *unused)
{
	struct mapping *mapping = data;
	munmap(mapping->data, mapping->size);
	g_free(mapping);
}

/* Unmapping deletes an unnamed file, which may wait for the disk. Another thread does it, so that
 * the render thread never blocks. */
static void free_mapping(void *mapping)
{
	g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&mappings_lock);
	g_tree_remove(mappings, mapping);
	g_thread_pool_push(unmapper, mapping, NULL);
}

/* Returns NULL on failure. */
static GBytes *map(int fd, size_t size, int protection)
{
	struct mapping made = {mmap(NULL, size, protection, MAP_SHARED, fd, 0), size};
	if (made.data == MAP_FAILED)
		return NULL;

	g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&mappings_lock);
	struct mapping *mapping = g_memdup2(&made, sizeof(made));
	mappings = mappings ?: g_tree_new(compare_addresses);
	unmapper = unmapper ?: g_thread_pool_new(unmap, NULL, 1, false, NULL);
	g_tree_insert(mappings, mapping, mapping);
	return g_bytes_new_with_free_func(made.data, size, free_mapping, mapping);
}

/* Overlayfs reports the size of its upper filesystem, and no disk is as small as RAM. */
bool folder_is_in_memory(const char *path)
{
	struct statfs folder = {0};

	statfs(path, &folder);
	return folder.f_type == TMPFS_MAGIC ||
	       (folder.f_type == OVERLAYFS_SUPER_MAGIC &&
	        (int64_t)folder.f_blocks * folder.f_bsize <= memory_of_machine());
}

/* Unlike /tmp, /var/tmp is on the disk. The kernel writes a page out only after half a minute, so a
 * stream of short-lived files does not wear an SD card. */
static const char *spool_folder(void)
{
	return g_getenv("TMPDIR") ?: "/var/tmp";
}

int spool_open_file(void)
{
	const char *folder = spool_folder();
	return folder_is_in_memory(folder)
	           ? -1
	           : open(folder, O_TMPFILE | O_EXCL | O_RDWR | O_CLOEXEC, 0600);
}

int spool_reserve(size_t size)
{
	static int warned;
	const int fd = spool_open_file();

	if (fd >= 0 && fallocate(fd, 0, 0, (off_t)size) == 0)
		return fd;
	if (fd >= 0)
		close(fd);
	if (g_atomic_int_compare_and_exchange(&warned, 0, 1))
		log_warning("%s is not a disk with room to write, so pictures, uploads and unread replies "
		            "stay in memory",
		            spool_folder());
	return -1;
}

GBytes *spool_map_reserved(int fd, size_t size)
{
	return map(fd, size, PROT_READ | PROT_WRITE);
}

/* The file's blocks are allocated first, since a write to a mapping on a full disk is a SIGBUS. */
static GBytes *create_on_disk(size_t size)
{
	const int fd = spool_reserve(size);
	if (fd < 0)
		return NULL;

	GBytes *bytes = spool_map_reserved(fd, size);
	close(fd);
	return bytes;
}

GBytes *spool_create(size_t size, uint8_t **data)
{
	GBytes *bytes = size < SPOOL_THRESHOLD ? NULL : create_on_disk(size);

	/* One more byte keeps the pointer from being NULL. */
	bytes = bytes ?: g_bytes_new_take(g_malloc(size + 1), size);
	*data = (uint8_t *)g_bytes_get_data(bytes, NULL);
	return bytes;
}

static uint8_t *copy_to(uint8_t *data, GBytes *bytes)
{
	spool_for_each_slice(slice, bytes)
		spool_release(memcpy(data + slice.offset, slice.data, slice.size), slice.size);
	return data + g_bytes_get_size(bytes);
}

GBytes *spool_copy(GBytes *bytes)
{
	uint8_t *data = NULL;
	GBytes *copy = spool_create(g_bytes_get_size(bytes), &data);

	copy_to(data, bytes);
	return copy;
}

GBytes *spool_join(const GPtrArray *chunks)
{
	uint8_t *next = NULL;
	GBytes *whole = spool_create(bytes_array_size(chunks), &next);

	for (guint i = 0; i < chunks->len; i++)
		next = copy_to(next, chunks->pdata[i]);
	return whole;
}

static GBytes *read_or_map(int fd, size_t size)
{
	uint8_t *data = NULL;
	if (size >= SPOOL_THRESHOLD)
		return map(fd, size, PROT_READ);

	g_autoptr(GBytes) bytes = spool_create(size, &data);
	return read(fd, data, size) == (ssize_t)size ? g_steal_pointer(&bytes) : NULL;
}

GBytes *spool_map(const char *path)
{
	const int fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
	struct stat status;
	if (fd < 0)
		return NULL;

	const bool usable =
		fstat(fd, &status) == 0 && S_ISREG(status.st_mode) && status.st_size <= INT_MAX;
	GBytes *bytes = usable ? read_or_map(fd, (size_t)status.st_size) : NULL;
	close(fd);
	return bytes;
}

static bool read_slices(int fd, GBytes *bytes)
{
	errno = 0;
	spool_for_each_slice(slice, bytes)
		if (read(fd, (uint8_t *)slice.data, slice.size) != (ssize_t)slice.size)
			return false;
	return true;
}

GBytes *spool_read(const char *path, size_t size, struct error *error)
{
	g_autoptr(GBytes) bytes = create_on_disk(size);
	if (!bytes)
		return fail_null(error, ERROR_LIMIT, "cannot read %s: %s has no disk with room for a copy",
		                 path, spool_folder());

	const int fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
	const bool ok = (fd >= 0 && read_slices(fd, bytes)) ||
	                fail(error, ERROR_BAD_FILE, "cannot read %s: %s", path,
	                     errno ? g_strerror(errno) : "it was cut short meanwhile");
	if (fd >= 0)
		close(fd);
	return ok ? g_steal_pointer(&bytes) : NULL;
}

static bool is_mapped(const void *data, size_t size)
{
	g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&mappings_lock);
	return size > 0 && mappings &&
	       g_tree_lookup(mappings, &(struct mapping){(uint8_t *)data, size});
}

int64_t spool_memory(GBytes *bytes)
{
	const size_t size = g_bytes_get_size(bytes);
	return is_mapped(g_bytes_get_data(bytes, NULL), size) ? 0 : (int64_t)size;
}

void spool_release(const void *data, size_t size)
{
	const size_t into_page = (uintptr_t)data % (size_t)sysconf(_SC_PAGESIZE);
	if (is_mapped(data, size))
		madvise((uint8_t *)data - into_page, size + into_page, MADV_DONTNEED);
}

/* A page fault also maps the pages around it, so the last call releases the whole range. */
bool spool_next_slice(GBytes *bytes, struct slice *slice)
{
	size_t size = 0;
	const uint8_t *data = g_bytes_get_data(bytes, &size);
	const size_t offset = slice->offset + slice->size;

	if (offset == size) {
		spool_release(data, size);
		return false;
	}
	spool_release(slice->data, slice->size);
	*slice = (struct slice){data + offset, offset, MIN(size - offset, MIB)};
	return true;
}

bool spool_write(int fd, GBytes *bytes, int64_t offset)
{
	spool_for_each_slice(slice, bytes)
		if (pwrite(fd, slice.data, slice.size, offset + (off_t)slice.offset) != (ssize_t)slice.size)
			return false;
	return true;
}
