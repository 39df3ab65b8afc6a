#include "subprocess/model_bundle.h"

#include <nettle/base16.h>
#include <nettle/sha2.h>
#include <string.h>

#include "base/file.h"
#include "base/limit.h"
#include "base/spool.h"

#define SIGNATURE "ringside bundle 1\n"

/* GLib's SHA-256 is several times slower than Nettle's, and every load waits for the digest. */
char *bundled_file_digest(const struct bundled_file *file)
{
	struct sha256_ctx context;
	uint8_t digest[SHA256_DIGEST_SIZE];
	char *hex = g_malloc0(BASE16_ENCODE_LENGTH(sizeof(digest)) + 1);

	sha256_init(&context);
	spool_for_each_slice(slice, file->bytes)
		sha256_update(&context, slice.size, slice.data);
	sha256_digest(&context, sizeof(digest), digest);
	base16_encode_update(hex, sizeof(digest), digest);
	return hex;
}

void bundle_finish(struct bundle *bundle)
{
	array_for_each(file, &bundle->files) {
		g_free(file->name);
		g_bytes_unref(file->bytes);
	}
	g_free(bundle->files.items);
}

void bundle_add(struct bundle *bundle, const char *name, GBytes *bytes)
{
	array_append(&bundle->files, (struct bundled_file){g_strdup(name), g_bytes_ref(bytes)});
}

const struct bundled_file *bundle_find(const struct bundle *bundle, const char *name)
{
	const struct bundled_file *alike = NULL;
	array_for_each(file, &bundle->files) {
		if (!strcmp(file->name, name))
			return file;
		if (!alike && file_names_alike(file->name, name))
			alike = file;
	}
	return alike;
}

/* Reads one entry, which is "SIZE NAME", a newline, and SIZE bytes. */
static bool read_file(struct bundle *bundle, GBytes *whole, size_t *offset)
{
	const size_t left = g_bytes_get_size(whole) - *offset;
	const char *start = (const char *)g_bytes_get_data(whole, NULL) + *offset;
	const char *end = memchr(start, '\n', MIN(left, PATH_MAX));
	if (!end || !g_ascii_isdigit(*start))
		return false;

	const size_t length = (size_t)(end - start);
	g_autofree char *line = g_strndup(start, length);
	char *space = NULL;
	const guint64 size = g_ascii_strtoull(line, &space, 10);
	if (*space != ' ' || size >= left - length)
		return false;

	g_autoptr(GBytes) bytes = g_bytes_new_from_bytes(whole, *offset + length + 1, (size_t)size);
	bundle_add(bundle, space + 1, bytes);
	*offset += length + 1 + (size_t)size;
	return true;
}

bool bundle_read(struct bundle *bundle, GBytes *bytes, const char *name, struct error *error)
{
	size_t offset = strlen(SIGNATURE);

	if (!file_begins_with(bytes, SIGNATURE)) {
		bundle_add(bundle, name, bytes);
		return true;
	}
	do {
		if (bundle->files.count > LIMIT_REFERRED_FILES)
			return fail(error, ERROR_LIMIT, "the bundle is past the limit of %d files",
			            LIMIT_REFERRED_FILES);
		if (!read_file(bundle, bytes, &offset))
			return fail(error, ERROR_BAD_FILE, "the bundle is damaged at byte %zu", offset);
	} while (offset < g_bytes_get_size(bytes));
	return true;
}

GBytes *bundle_write(const struct bundle *bundle)
{
	if (bundle->files.count == 1)
		return g_bytes_ref(bundle->files.items[0].bytes);

	g_autoptr(GPtrArray) chunks = bytes_array_new();
	g_ptr_array_add(chunks, g_bytes_new_static(SIGNATURE, strlen(SIGNATURE)));
	array_for_each(file, &bundle->files) {
		g_autofree char *name = g_strdelimit(g_strdup(file->name), "\n", '?');
		char *line = g_strdup_printf("%zu %s\n", g_bytes_get_size(file->bytes), name);

		g_ptr_array_add(chunks, g_bytes_new_take(line, strlen(line)));
		g_ptr_array_add(chunks, g_bytes_ref(file->bytes));
	}
	return spool_join(chunks);
}
