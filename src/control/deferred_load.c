/* Loads the config, the stored state or the files that a request needs, off the main thread. */
#include "base/spool.h"
#include "control/handlers.h"
#include "engine/load_files.h"
#include "engine/text_check.h"
#include "load/font.h"
#include "load/import.h"
#include "record/snapshot_json.h"

bool call_want_file(struct call *call, const struct engine *engine, enum file_role role,
                    const char *key, const char *path)
{
	struct deferred_load *loading = &call->loading;

	loading->files[role] = (struct wanted_file){g_strdup(path), key};
	if (!loading->folders)
		loading->folders = load_client_folders(engine->world->settings);
	call->need = NEED_FILES;
	return true;
}

static int count_wanted(const struct deferred_load *loading)
{
	int count = 0;
	for (enum file_role role = 0; role < ROLE_COUNT; role++)
		count += loading->files[role].path != NULL;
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

static bool load_one(struct deferred_load *loading, enum file_role role,
                     const struct message *request, struct error *error)
{
	struct wanted_file *file = &loading->files[role];
	json_object *sizes = json_member(request->json, "uploads");
	g_autoptr(GBytes) bytes = request->payload && !sizes ? g_bytes_ref(request->payload) : NULL;

	if (request->payload && sizes && !cut_out(request, sizes, file->key, &bytes, error))
		return false;
	if (!bytes)
		bytes = load_client_path(file->path, loading->folders, error);
	if (!bytes && role == ROLE_FONT && font_may_be_family(file->path))
		bytes = font_family_bytes(file->path);
	if (bytes)
		file->loaded = import_file(
			(struct file_input){file_role_kinds[role], bytes, file->path, true, loading->folders},
			&loading->limits, error);
	return file->loaded;
}

/* A single file's bytes are shared with every other request that brought them. */
static void embed_all(const struct deferred_load *loading, struct message *request)
{
	g_autoptr(GPtrArray) parts = bytes_array_new();

	json_object_object_del(request->json, "uploads");
	json_object *sizes =
		count_wanted(loading) > 1 ? json_put_object(request->json, "uploads") : NULL;
	for (const struct wanted_file *file = loading->files; file < loading->files + ROLE_COUNT;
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

/*
 * Each file comes from the request's bytes, or else from the folders. Several in one request lie
 * end to end, and its "uploads" gives each key's size, in their order.
 *
 * Afterwards the request carries them all as spooled bytes, so that a recording of it stands alone.
 */
static bool load_wanted_files(struct deferred_load *loading, struct message *request,
                              struct error *error)
{
	const bool several = count_wanted(loading) > 1;
	if (several && request->payload && !json_member(request->json, "uploads"))
		return fail(error, ERROR_BAD_REQUEST,
		            "bytes for several files need \"uploads\", with each key's size");

	for (enum file_role role = 0; role < ROLE_COUNT; role++)
		if (loading->files[role].path && !load_one(loading, role, request, error))
			return false;
	if (loading->text_section)
		text_check_prepare_section(loading->text_section);
	if (count_wanted(loading) > 0)
		embed_all(loading, request);
	return true;
}

/* Loads a stored state. The history keeps the request, so its payload is spooled off the heap. */
static struct snapshot *load_state(struct message *request, const struct settings *file_settings,
                                   struct error *error)
{
	const struct memory_limits limits = load_limits(file_settings);
	struct snapshot *snapshot = state_read(request, &limits, error);

	if (snapshot && !snapshot_load_file_settings(snapshot, file_settings, error))
		g_clear_pointer(&snapshot, snapshot_unref);
	if (snapshot && request->payload) {
		g_autoptr(GBytes) received = request->payload;
		request->payload = spool_copy(received);
	}
	return snapshot;
}

void call_load(struct call *call)
{
	struct deferred_load *loading = &call->loading;
	struct error error;
	bool loaded = false;

	if (loading->source)
		loading->settings = load_settings(loading->source, loading->file_settings, &error);
	else if (call->command->id == COMMAND_RESTORE)
		loading->snapshot = load_state(&call->request, loading->file_settings, &error);
	else
		loaded = load_wanted_files(loading, &call->request, &error);

	loading->done = true;
	if (!loaded && !loading->settings && !loading->snapshot)
		call->error = error;
}
