/*
 * Answers a script on standard input as the daemon would, but on the script's own clock, so that
 * tests of motion are exact however busy the machine is. It prints the replies and the events.
 * `status` adds "live", and `record` answers with the state as a `restore` request.
 */
#include <stdio.h>

#include "control/call.h"
#include "protocol/script.h"
#include "state/format.h"

static void print_event(const struct happening *happening, void *data)
{
	printf("{\"event\":\"%s\",\"time\":%.9f,\"figure\":\"%s\"}\n", event_names[happening->kind],
	       to_seconds(happening->time), happening->nodes[0]);
}

static void answer(struct stage *stage, struct call *call)
{
	if (call_run(call, stage) == NEED_FILES) {
		call_load(call);
		call_run(call, stage);
	}
	stage_posed(stage);

	if (call->need == NEED_STATUS)
		json_put(call_reply(call), "live", json_object_new_boolean(stage_is_live(stage)));
	if (call->need == NEED_TAPE) {
		struct snapshot *snapshot = snapshot_take(stage);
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
	struct stage *stage = stage_create(&source, &error);
	struct script *script = stage ? script_open("-", &error) : NULL;
	struct message request = {0};
	nanoseconds at = 0;

	while (script && script_next(script, &request, &at, &error) == SCRIPT_REQUEST) {
		struct call call = {request};
		stage->listener = print_event;
		stage_set_time(stage, at);
		answer(stage, &call);
		call_finish(&call);
	}
	script_close(script);
	stage_destroy(stage);
	fputs(error.message, stderr);
	return error.code != ERROR_NONE;
}
