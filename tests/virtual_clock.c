/*
 * Answers a script on standard input as the daemon would, but on the script's own clock, so that
 * tests of motion are exact however busy the machine is. It prints the replies and the events.
 * `status` adds "live", `record` answers with the state as a `restore` request, and {"look":NAME}
 * with the places of a humanoid's main joints.
 */
#include <stdio.h>

#include "control/call.h"
#include "engine/name_lookup.h"
#include "protocol/script.h"
#include "record/snapshot_json.h"

static void print_event(const struct scene_event *scene_event, void *data)
{
	printf("{\"event\":\"%s\",\"time\":%.9f,\"figure\":\"%s\"}\n", event_names[scene_event->kind],
	       to_seconds(scene_event->time), scene_event->nodes[0]);
}

/* Cheaper than `list`, for tests that look thousands of times. */
static void put_places(json_object *reply, struct engine *engine, const char *name)
{
	struct error error;
	const struct figure *figure = lookup_figure(engine->world, name, &error);
	const struct scene *scene = engine_posed(engine);
	json_object *places = json_put_object(reply, "places");

	for (enum human_joint part = 0; part < HUMAN_JOINT_COUNT; part++) {
		const int joint = figure->body.model->humanoid.joints[part];
		if (joint != NO_JOINT)
			json_put_floats(places, human_joint_names[part],
			                scene->worlds.items[figure_joint_node(figure, joint)].raw[3], 3);
	}
}

static void answer(struct engine *engine, struct call *call)
{
	const char *watched = json_string(call->request.json, "look");
	if (watched) {
		put_places(call_reply(call), engine, watched);
	} else if (call_run(call, engine) == NEED_FILES) {
		call_load(call);
		call_run(call, engine);
	}
	engine_posed(engine);

	if (call->need == NEED_STATUS)
		json_put(call_reply(call), "live", json_object_new_boolean(engine_is_live(engine)));
	if (call->need == NEED_LIVE_RECORDING) {
		struct snapshot *snapshot = snapshot_take(engine);
		struct message state = state_write(snapshot, 0);
		json_put(call_reply(call), "restore", json_object_get(state.json));
		message_finish(&state);
		snapshot_unref(snapshot);
	}
	if (!call_is_quiet(call) || call->error.code != ERROR_NONE)
		puts(json_line(call_answer(call)));
}

int main(int argc, char **argv)
{
	const struct source source = {argv[1]};
	struct error error = {0};
	struct engine *engine = engine_create(&source, &error);
	struct script *script = engine ? script_open("-", &error) : NULL;
	struct message request = {0};
	nanoseconds at = 0;

	while (script && script_next(script, &request, &at, &error) == SCRIPT_REQUEST) {
		struct call call = {request};
		engine->listener = print_event;
		engine_set_time(engine, at);
		answer(engine, &call);
		call_finish(&call);
	}
	script_close(script);
	engine_destroy(engine);
	fputs(error.message, stderr);
	return error.code != ERROR_NONE;
}
