#include "control/call.h"

#include "base/text.h"
#include "control/handlers.h"
#include "engine/name_lookup.h"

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
	[COMMAND_SPEED] = handle_speed,
};

void call_finish(struct call *call)
{
	message_finish(&call->request);
	json_object_put(call->reply);
	binding_unref(call->binding);
	for (enum file_role role = 0; role < ROLE_COUNT; role++) {
		g_free(call->loading.files[role].path);
		resource_unref(call->loading.files[role].loaded);
	}
	g_strfreev(call->loading.folders);
	section_unref(call->loading.text_section);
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
	const char *figure_name = json_string(call->request.json, "figure");
	const struct framing held = command->quiet ? engine_held_framing(engine) : engine->framing;

	call->figure = figure_name ? lookup_figure(engine->world, figure_name, error) : NULL;
	if ((figure_name && !call->figure) || !handlers[command->id](call, engine, error))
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

struct binding *call_repeat(const struct repeat *repeat, const struct bindings *bindings,
                            struct engine *engine)
{
	const struct framing held = engine_held_framing(engine);
	struct binding *binding = pose_repeat(repeat, bindings, engine);

	if (binding) {
		engine->framing = held;
		engine_request_frame(engine);
	}
	return binding;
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

int read_choice(json_object *request, const char *key, const char *const *choices,
                struct error *error)
{
	const int choice = text_parse_choice(json_string(request, key) ?: choices[0], choices, error);
	if (choice < 0)
		error_prefix(error, "%s", key);
	return choice;
}
