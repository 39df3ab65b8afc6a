#include "control/call.h"

#include "base/spool.h"
#include "control/handlers.h"
#include "engine/load_files.h"
#include "record/format.h"

static command_handler *const handlers[COMMAND_COUNT] = {
	[COMMAND_POSE] = handle_pose,     [COMMAND_GET] = handle_get,
	[COMMAND_LIST] = handle_list,     [COMMAND_SET] = handle_set,
	[COMMAND_REMOVE] = handle_remove, [COMMAND_RELOAD] = handle_reload,
	[COMMAND_PLAY] = handle_play,     [COMMAND_STOP] = handle_stop,
	[COMMAND_CLOCK] = handle_clock,   [COMMAND_CAPTURE] = handle_capture,
	[COMMAND_STATUS] = handle_status, [COMMAND_RECORD] = handle_record,
	[COMMAND_DUMP] = handle_dump,     [COMMAND_RESTORE] = handle_restore,
	[COMMAND_PICK] = handle_pick,     [COMMAND_SUBSCRIBE] = handle_subscribe,
	[COMMAND_BIND] = handle_bind,     [COMMAND_LANDMARKS] = handle_landmarks,
	[COMMAND_IMU] = handle_imu,       [COMMAND_ZERO] = handle_zero,
	[COMMAND_REACH] = handle_reach,   [COMMAND_RETARGET] = handle_retarget,
};

void call_finish(struct call *call)
{
	message_finish(&call->request);
	json_object_put(call->reply);
	binding_unref(call->binding);
	uploads_finish(&call->loading.uploads);
	settings_destroy(call->loading.file_settings);
	settings_destroy(call->loading.settings);
	snapshot_unref(call->loading.snapshot);
}

void call_refuse(struct call *call, const struct error *error)
{
	call->command = command_of(call->request.json, &call->error);
	call->error = *error;
}

/* Every change passes through here, so no handler asks for a frame. `clock` moves nothing, and a
 * client that polls it must not keep a still scene drawing.
 *
 * The quiet commands are those that stream poses. Only one that succeeds is recorded, so only that
 * may hold a framing camera back, or a replay would differ. */
static bool handle(struct call *call, struct engine *engine, struct error *error)
{
	const struct command *command = call->command;
	const struct framing held = command->quiet ? engine_held_framing(engine) : engine->framing;

	if (!handlers[command->id](call, engine, error))
		return false;
	if (command->quiet)
		engine->framing = held;
	if (command->changes && command->id != COMMAND_CLOCK && call->need == NEED_NOTHING)
		engine_request_frame(engine);
	return true;
}

enum call_need call_run(struct call *call, struct engine *engine)
{
	json_object *request = call->request.json;
	struct error error;

	call->need = NEED_NOTHING;
	if (call->error.code != ERROR_NONE)
		return NEED_NOTHING;

	call->command = command_of(request, &error);
	if (!call->command || !command_check(call->command, request, &error) ||
	    !handle(call, engine, &error))
		call->error = error;
	return call->need;
}

bool call_want_file(struct call *call, const struct engine *engine, enum file_kind kind,
                    const char *key, const char *path)
{
	struct uploads *uploads = &call->loading.uploads;

	uploads->files[kind] = (struct wanted_file){g_strdup(path), key};
	if (!uploads->folders)
		uploads->folders = load_client_folders(engine->world->settings);
	call->need = NEED_FILES;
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
		loaded = uploads_load(&loading->uploads, &call->request, &loading->limits, &error);

	loading->done = true;
	if (!loaded && !loading->settings && !loading->snapshot)
		call->error = error;
}

json_object *call_reply(struct call *call)
{
	if (!call->reply) {
		call->reply = json_object_new_object();
		json_put(call->reply, "ok", json_object_new_boolean(true));
	}
	return call->reply;
}

bool call_is_quiet(const struct call *call)
{
	const bool is_quiet = call->command ? call->command->quiet : call->error.code != ERROR_NONE;
	return is_quiet && !json_member(call->request.json, "id");
}

json_object *call_answer(struct call *call)
{
	if (call->error.code != ERROR_NONE) {
		g_clear_pointer(&call->reply, json_object_put);
		json_put(call_reply(call), "ok", json_object_new_boolean(false));

		json_object *error = json_put_object(call->reply, "error");
		json_put_string(error, "code", error_code_name(call->error.code));
		json_put_string(error, "message", call->error.message);
	}

	json_object *id = json_member(call->request.json, "id");
	if (id)
		json_put(call_reply(call), "id", json_object_get(id));
	return call_reply(call);
}
