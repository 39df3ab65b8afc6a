#include "asset/cache.h"

#include <glib/gstdio.h>
#include <stdint.h>
#include <string.h>
#include <utime.h>
#include <zlib.h>

#include "base/file.h"
#include "base/limit.h"
#include "intake/child.h"

/* An entry is a heading, a record and the packed model. The record is a GVariant of the lookups
 * that the import made, a digest of their results, and its warnings. */
#define RECORD_TYPE "(a(ayay)ayaay)"

struct heading {
	uint32_t checksum, record_size;
};

static void digest_text(GChecksum *digest, const char *text)
{
	g_checksum_update(digest, (const guchar *)text, (gssize)strlen(text) + 1);
}

static void digest_file(GChecksum *digest, const char *name, GBytes *bytes)
{
	const size_t size = g_bytes_get_size(bytes);
	g_autofree char *label = g_strdup_printf("%zu %s", size, name);

	digest_text(digest, label);
	g_checksum_update(digest, g_bytes_get_data(bytes, NULL), (gssize)size);
}

char *cache_entry_path(const struct finder *finder, const char *model_path)
{
	g_autoptr(GChecksum) digest = g_checksum_new(G_CHECKSUM_SHA256);
	g_autofree char *program = child_program();
	struct stat status = {0};

	/* Another importer may make something else of the same file. */
	stat(program, &status);
	g_autofree char *version = g_strdup_printf("%s %jd %jd", RINGSIDE_VERSION,
	                                           (intmax_t)status.st_size, (intmax_t)status.st_mtime);
	digest_text(digest, version);
	digest_text(digest, model_path);
	digest_file(digest, finder_model(finder)->name, finder_model(finder)->bytes);

	const char *units_own = g_getenv("CACHE_DIRECTORY");
	return g_build_filename(units_own ?: g_get_user_cache_dir(), units_own ? "" : "ringside",
	                        "models", g_checksum_get_string(digest), NULL);
}

static char *digest_findings(const struct finder *finder)
{
	g_autoptr(GChecksum) digest = g_checksum_new(G_CHECKSUM_SHA256);

	array_for_each(lookup, &finder->lookups)
		digest_text(digest, lookup->name ?: "");
	for (int i = 1; i < finder->found.files.count; i++)
		digest_file(digest, finder->found.files.items[i].name, finder->found.files.items[i].bytes);
	return g_strdup(g_checksum_get_string(digest));
}

static uint32_t checksum(uint32_t so_far, GBytes *bytes)
{
	const size_t size = g_bytes_get_size(bytes);
	return size ? (uint32_t)crc32_z(so_far, g_bytes_get_data(bytes, NULL), size) : so_far;
}

/* Makes the import's lookups again. */
static bool is_current(GVariant *record, struct finder *finder, GPtrArray *warnings)
{
	g_autoptr(GVariantIter) lookups = NULL;
	g_autofree const char **messages = NULL;
	const char *referrer = NULL, *reference = NULL, *expected = NULL;
	struct error ignored;

	g_variant_get(record, "(a(ayay)^&ay^a&ay)", &lookups, &expected, &messages);
	while (finder->lookups.count < LIMIT_REFERRED_FILES &&
	       g_variant_iter_next(lookups, "(^&ay^&ay)", &referrer, &reference))
		finder_open(finder, referrer, reference, &ignored);

	g_autofree char *findings = digest_findings(finder);
	if (strcmp(findings, expected) != 0)
		return false;
	for (const char **message = messages; *message; message++)
		g_ptr_array_add(warnings, g_strdup(*message));
	return true;
}

GBytes *cache_fetch(const char *entry_path, struct finder *finder, GPtrArray *warnings)
{
	struct heading heading;
	struct error ignored;
	g_autoptr(GBytes) entry = file_read_up_to(entry_path, LIMIT_CACHE_BYTES, &ignored);
	if (!entry || g_bytes_get_size(entry) < sizeof(heading))
		return NULL;

	const size_t size = g_bytes_get_size(entry) - sizeof(heading);
	g_autoptr(GBytes) body = g_bytes_new_from_bytes(entry, sizeof(heading), size);
	memcpy(&heading, g_bytes_get_data(entry, NULL), sizeof(heading));
	if (heading.checksum != checksum(0, body) || heading.record_size > size)
		return NULL;

	g_autoptr(GBytes) written = g_bytes_new_from_bytes(body, 0, heading.record_size);
	g_autoptr(GVariant) record =
		g_variant_ref_sink(g_variant_new_from_bytes(G_VARIANT_TYPE(RECORD_TYPE), written, false));
	if (!is_current(record, finder, warnings))
		return NULL;

	utime(entry_path, NULL); /* so that it is evicted late */
	return g_bytes_new_from_bytes(body, heading.record_size, size - heading.record_size);
}

struct resident {
	char *path;
	struct stat status;
};

static int newest_first(const void *a, const void *b)
{
	const time_t first = ((const struct resident *)a)->status.st_mtime;
	const time_t second = ((const struct resident *)b)->status.st_mtime;
	return (first < second) - (first > second);
}

/* Keeps what was used last, within `room` bytes. */
static void evict(const char *folder, int64_t room)
{
	g_autoptr(GDir) entries = g_dir_open(folder, 0, NULL);
	ARRAY(struct resident) residents = {0};

	for (const char *name; entries && (name = g_dir_read_name(entries));) {
		struct resident resident = {g_build_filename(folder, name, NULL)};
		lstat(resident.path, &resident.status);
		array_append(&residents, resident);
	}
	array_sort(&residents, newest_first);
	array_for_each(resident, &residents) {
		/* However small they are, that leaves few enough to list quickly. */
		room -= MAX(resident->status.st_size, LIMIT_CACHE_BYTES / LIMIT_CACHE_ENTRIES);
		if (room < 0)
			g_unlink(resident->path);
		g_free(resident->path);
	}
	g_free(residents.items);
}

static GBytes *write_record(const struct finder *finder, const GPtrArray *warnings)
{
	g_autofree char *findings = digest_findings(finder);
	GVariantBuilder lookups = G_VARIANT_BUILDER_INIT(G_VARIANT_TYPE("a(ayay)"));

	array_for_each(lookup, &finder->lookups)
		g_variant_builder_add(&lookups, "(^ay^ay)", lookup->referrer, lookup->reference);
	g_autoptr(GVariant) record = g_variant_ref_sink(g_variant_new(
		"(a(ayay)^ay@aay)", &lookups, findings,
		g_variant_new_bytestring_array((const char *const *)warnings->pdata, warnings->len)));
	return g_variant_get_data_as_bytes(record);
}

static bool write_bytes(struct draft *draft, GBytes *bytes, struct error *error)
{
	return draft_write(draft, g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes), error);
}

void cache_store(const char *entry_path, const struct finder *finder, const GPtrArray *warnings,
                 GBytes *packed)
{
	g_autofree char *folder = g_path_get_dirname(entry_path);
	g_autoptr(GBytes) record = write_record(finder, warnings);
	const struct heading heading = {checksum(checksum(0, record), packed),
	                                g_bytes_get_size(record)};
	const int64_t size =
		(int64_t)(sizeof(heading) + heading.record_size + g_bytes_get_size(packed));
	struct draft draft;
	struct error ignored;

	if (size > LIMIT_CACHE_BYTES || g_mkdir_with_parents(folder, 0700) < 0)
		return;
	g_unlink(entry_path);
	evict(folder, LIMIT_CACHE_BYTES - size);
	if (draft_open(&draft, entry_path, &ignored) &&
	    draft_write(&draft, &heading, sizeof(heading), &ignored) &&
	    write_bytes(&draft, record, &ignored) && write_bytes(&draft, packed, &ignored))
		draft_publish(&draft, &ignored);
	draft_close(&draft);
}
