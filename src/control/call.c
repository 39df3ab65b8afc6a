#include "control/call.h"

#include "control/handlers.h"
#include "stage/load.h"
#include "state/format.h"

static command_handler *const handlers[COMMAND_COUNT] = {
	[COMMAND_POSE] = handle_pose,     [COMMAND_GET] = handle_get,
	[COMMAND_LIST] = handle_list,     [COMMAND_SET] = handle_set,
	[COMMAND_REMOVE] = handle_remove, [COMMAND_RELOAD] = handle_reload,
	[COMMAND_PLAY] = handle_play,     [COMMAND_STOP] = handle_stop,
	[COMMAND_CLOCK] = handle_clock,   [COMMAND_CAPTURE] = handle_capture,
	[COMMAND_STATUS] = handle_status, [COMMAND_RECORD] = handle_record,
	[COMMAND_DUMP] = handle_dump,     [COMMAND_RESTORE] = handle_restore,
};

void call_finish(struct call *call)
{
	message_finish(&call->request);
	json_object_put(call->reply);
	g_free(call->loading.path);
	g_strfreev(call->loading.folders);
	settings_destroy(call->loading.settings);
	model_unref(call->loading.model);
	snapshot_unref(call->loading.snapshot);
}

void call_refuse(struct call *call, const struct error *error)
{
	call->command = command_of(call->request.json, &call->error);
	call->error = *error;
}

enum call_need call_run(struct call *call, struct stage *stage)
{
	json_object *request = call->request.json;
	struct error error;

	call->need = NEED_NOTHING;
	if (call->error.code != ERROR_NONE)
		return NEED_NOTHING;

	call->command = command_of(request, &error);
	if (!call->command || !command_check(call->command, request, &error) ||
	    !handlers[call->command->id](call, stage, &error))
		call->error = error;
	return call->need;
}

bool call_want_model(struct call *call, const struct stage *stage, const char *path)
{
	call->loading.path = g_strdup(path);
	call->loading.folders = load_client_folders(stage->exhibit->settings);
	call->need = NEED_FILES;
	return true;
}

void call_load(struct call *call)
{
	struct loading *loading = &call->loading;
	struct error error;

	if (loading->source)
		loading->settings = load_settings(loading->source, &error);
	else if (call->command->id == COMMAND_RESTORE)
		loading->snapshot = state_read(&call->request, &error);
	else if (call->request.payload)
		loading->model = load_upload(call->request.payload, loading->path, &error);
	else
		loading->model = load_for_client(loading->path, loading->folders, &error);

	loading->done = true;
	if (!loading->settings && !loading->model && !loading->snapshot)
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
