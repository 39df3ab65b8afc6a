#include "control/upload.h"

#include "base/spool.h"
#include "engine/load_files.h"
#include "engine/text_check.h"
#include "load/font.h"
#include "load/import.h"

void uploads_finish(struct uploads *uploads)
{
	for (enum file_kind kind = 0; kind < FILE_KIND_COUNT; kind++) {
		g_free(uploads->files[kind].path);
		resource_unref(uploads->files[kind].loaded);
	}
	g_strfreev(uploads->folders);
	section_unref(uploads->text_section);
}

static int count_wanted(const struct uploads *uploads)
{
	int count = 0;
	for (enum file_kind kind = 0; kind < FILE_KIND_COUNT; kind++)
		count += uploads->files[kind].path != NULL;
	return count;
}

/* Extracts one key's file from the payload. It leaves `bytes` NULL if `sizes` lacks the key. */
static bool cut_out(const struct message *request, json_object *sizes, const char *wanted_key,
                    GBytes **bytes, struct error *error)
{
	const size_t total = g_bytes_get_size(request->payload);
	size_t offset = 0;

	json_object_object_foreach(sizes, key, value) {
		const int64_t size = json_object_get_int64(value);
		if (!json_is_number(value) || size < 0 || (uint64_t)size > total - offset)
			return fail(error, ERROR_BAD_REQUEST, "uploads: the sizes do not fit in the %zu bytes",
			            total);
		if (!*bytes && !g_ascii_strcasecmp(key, wanted_key))
			*bytes = g_bytes_new_from_bytes(request->payload, offset, (size_t)size);
		offset += (size_t)size;
	}
	return true;
}

static bool load_one(struct uploads *uploads, enum file_kind kind, const struct message *request,
                     const struct memory_limits *limits, struct error *error)
{
	struct wanted_file *file = &uploads->files[kind];
	json_object *sizes = json_member(request->json, "uploads");
	g_autoptr(GBytes) bytes = request->payload && !sizes ? g_bytes_ref(request->payload) : NULL;

	if (request->payload && sizes && !cut_out(request, sizes, file->key, &bytes, error))
		return false;
	if (!bytes)
		bytes = load_client_path(file->path, uploads->folders, error);
	if (!bytes && kind == FILE_FONT && font_may_be_family(file->path))
		bytes = font_family_bytes(file->path);
	if (bytes)
		file->loaded = import_file(
			(struct file_input){kind, bytes, file->path, true, uploads->folders}, limits, error);
	return file->loaded;
}

/* A single file's bytes are shared with every other request that brought them. */
static void embed_all(const struct uploads *uploads, struct message *request)
{
	g_autoptr(GPtrArray) parts = bytes_array_new();

	json_object_object_del(request->json, "uploads");
	json_object *sizes =
		count_wanted(uploads) > 1 ? json_put_object(request->json, "uploads") : NULL;
	for (const struct wanted_file *file = uploads->files; file < uploads->files + FILE_KIND_COUNT;
	     file++) {
		GBytes *bytes = file->loaded ? file->loaded->source->bytes : NULL;
		if (bytes)
			g_ptr_array_add(parts, g_bytes_ref(bytes));
		if (bytes && sizes)
			json_put_integer(sizes, file->key, (int64_t)g_bytes_get_size(bytes));
	}
	g_bytes_unref(request->payload);
	*request =
		(struct message){request->json, sizes ? spool_join(parts) : g_bytes_ref(parts->pdata[0])};
}

bool uploads_load(struct uploads *uploads, struct message *request,
                  const struct memory_limits *limits, struct error *error)
{
	const bool several = count_wanted(uploads) > 1;
	if (several && request->payload && !json_member(request->json, "uploads"))
		return fail(error, ERROR_BAD_REQUEST,
		            "bytes for several files need \"uploads\", with each key's size");

	for (enum file_kind kind = 0; kind < FILE_KIND_COUNT; kind++)
		if (uploads->files[kind].path && !load_one(uploads, kind, request, limits, error))
			return false;
	if (uploads->text_section)
		text_check_prepare_section(uploads->text_section);
	if (count_wanted(uploads) > 0)
		embed_all(uploads, request);
	return true;
}
