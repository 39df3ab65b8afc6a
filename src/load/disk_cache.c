#include "load/disk_cache.h"

#include <glib/gstdio.h>
#include <libdeflate.h>
#include <stdint.h>
#include <string.h>
#include <utime.h>

#include "base/file.h"
#include "base/limit.h"
#include "base/spool.h"
#include "load/serialize_model.h"
#include "subprocess/run_importer.h"

/* An entry is a header, a record, padding and the serialized model. The record is a GVariant of the
 * lookups that the import made, a digest of their results, and its warnings. */
#define RECORD_TYPE "(a(ayay)ayaay)"

/* A cache folder that is in RAM, as under an overlay root, stores no entry larger than this. */
enum { LARGEST_IN_MEMORY = 4 * MIB };

struct entry_header {
	uint32_t checksum, record_size;
};

static size_t packed_offset(size_t record_size)
{
	return (sizeof(struct entry_header) + record_size + SERIALIZED_ALIGNMENT - 1) /
	       SERIALIZED_ALIGNMENT * SERIALIZED_ALIGNMENT;
}

char *cache_entry_path(const char *content, const char *path)
{
	g_autofree char *program = importer_path();
	struct stat status = {0};

	/* Another build of the importer may convert the same file differently. */
	stat(program, &status);
	g_autofree char *key =
		g_strdup_printf("%s %jd %jd\n%s\n%s", RINGSIDE_VERSION, (intmax_t)status.st_size,
	                    (intmax_t)status.st_mtime, content, path);
	g_autofree char *name = g_compute_checksum_for_string(G_CHECKSUM_SHA256, key, -1);

	const char *systemd_cache = g_getenv("CACHE_DIRECTORY");
	return g_build_filename(systemd_cache ?: g_get_user_cache_dir(),
	                        systemd_cache ? "" : "ringside", "models", name, NULL);
}

static uint32_t checksum(uint32_t so_far, GBytes *bytes)
{
	spool_for_each_slice(slice, bytes)
		so_far = libdeflate_crc32(so_far, slice.data, slice.size);
	return so_far;
}

/* Repeats the import's file lookups, and returns whether their results are unchanged. */
static bool is_current(GVariant *record, struct resolver *resolver, GPtrArray *warnings)
{
	g_autoptr(GVariantIter) lookups = NULL;
	g_autofree const char **messages = NULL;
	const char *referrer = NULL, *reference = NULL, *expected = NULL;
	struct error ignored;

	g_variant_get(record, "(a(ayay)^&ay^a&ay)", &lookups, &expected, &messages);
	while (resolver->lookups.count < LIMIT_REFERRED_FILES &&
	       g_variant_iter_next(lookups, "(^&ay^&ay)", &referrer, &reference))
		resolver_open(resolver, referrer, reference, &ignored);

	if (strcmp(resolver_digest(resolver), expected) != 0)
		return false;
	for (const char **message = messages; *message; message++)
		g_ptr_array_add(warnings, g_strdup(*message));
	return true;
}

GBytes *cache_fetch(const char *entry_path, struct resolver *resolver, GPtrArray *warnings)
{
	struct entry_header header;
	g_autoptr(GBytes) entry = spool_map(entry_path);
	const size_t size = entry ? g_bytes_get_size(entry) : 0;
	if (size < sizeof(header))
		return NULL;

	g_autoptr(GBytes) body = g_bytes_new_from_bytes(entry, sizeof(header), size - sizeof(header));
	memcpy(&header, g_bytes_get_data(entry, NULL), sizeof(header));
	const size_t offset = packed_offset(MIN(header.record_size, size));
	if (offset > size || header.checksum != checksum(0, body))
		return NULL;

	g_autoptr(GBytes) written = g_bytes_new_from_bytes(body, 0, header.record_size);
	g_autoptr(GVariant) record =
		g_variant_ref_sink(g_variant_new_from_bytes(G_VARIANT_TYPE(RECORD_TYPE), written, false));
	if (!is_current(record, resolver, warnings))
		return NULL;

	utime(entry_path, NULL); /* Marks the entry as recently used. */
	return g_bytes_new_from_bytes(entry, offset, size - offset);
}

struct cache_file {
	char *path;
	struct stat status;
};

static int newest_first(const void *a, const void *b)
{
	const time_t first = ((const struct cache_file *)a)->status.st_mtime;
	const time_t second = ((const struct cache_file *)b)->status.st_mtime;
	return (first < second) - (first > second);
}

/* Deletes the least recently used entries until the rest fit in `room` bytes. */
static void evict(const char *folder, int64_t room)
{
	g_autoptr(GDir) entries = g_dir_open(folder, 0, NULL);
	ARRAY(struct cache_file) files = {0};

	for (const char *name; entries && (name = g_dir_read_name(entries));) {
		struct cache_file file = {g_build_filename(folder, name, NULL)};
		lstat(file.path, &file.status);
		array_append(&files, file);
	}
	array_sort(&files, newest_first);
	array_for_each(file, &files) {
		/* Each entry counts as a minimum size, so that there are few enough to list quickly. */
		room -= MAX(file->status.st_size, LIMIT_CACHE_BYTES / LIMIT_CACHE_ENTRIES);
		if (room < 0)
			g_unlink(file->path);
		g_free(file->path);
	}
	g_free(files.items);
}

static GBytes *write_record(struct resolver *resolver, const GPtrArray *warnings)
{
	GVariantBuilder lookups = G_VARIANT_BUILDER_INIT(G_VARIANT_TYPE("a(ayay)"));

	array_for_each(lookup, &resolver->lookups)
		g_variant_builder_add(&lookups, "(^ay^ay)", lookup->referrer, lookup->reference);
	g_autoptr(GVariant) record = g_variant_ref_sink(g_variant_new(
		"(a(ayay)^ay@aay)", &lookups, resolver_digest(resolver),
		g_variant_new_bytestring_array((const char *const *)warnings->pdata, warnings->len)));
	return g_variant_get_data_as_bytes(record);
}

/* The entry is mapped before it is renamed, since another program may replace it at once. */
static GBytes *write_entry(const char *path, GBytes *record, GBytes *packed)
{
	static const char zeros[SERIALIZED_ALIGNMENT];
	const size_t record_size = g_bytes_get_size(record);
	g_autoptr(GBytes) padding = g_bytes_new_static(
		zeros, packed_offset(record_size) - sizeof(struct entry_header) - record_size);
	const struct entry_header header = {checksum(checksum(checksum(0, record), padding), packed),
	                                    record_size};
	struct atomic_file file;
	struct error ignored;

	const bool written = atomic_file_open(&file, path, &ignored) &&
	                     atomic_file_write(&file, &header, sizeof(header), &ignored) &&
	                     atomic_file_write_bytes(&file, record, &ignored) &&
	                     atomic_file_write_bytes(&file, padding, &ignored) &&
	                     atomic_file_write_bytes(&file, packed, &ignored);
	GBytes *entry = written && file.temporary ? spool_map(file.temporary) : NULL;

	if (entry)
		atomic_file_publish(&file, &ignored);
	atomic_file_close(&file);
	return entry;
}

GBytes *cache_store(const char *entry_path, struct resolver *resolver, const GPtrArray *warnings,
                    GBytes *packed)
{
	g_autofree char *folder = g_path_get_dirname(entry_path);
	g_autoptr(GBytes) record = write_record(resolver, warnings);
	const size_t offset = packed_offset(g_bytes_get_size(record));
	const size_t size = offset + g_bytes_get_size(packed);

	if (g_mkdir_with_parents(folder, 0700) < 0 ||
	    size > (folder_is_in_memory(folder) ? LARGEST_IN_MEMORY : LIMIT_CACHE_BYTES))
		return NULL;
	g_unlink(entry_path);
	evict(folder, LIMIT_CACHE_BYTES - (int64_t)size);

	g_autoptr(GBytes) entry = write_entry(entry_path, record, packed);
	return entry ? g_bytes_new_from_bytes(entry, offset, size - offset) : NULL;
}
