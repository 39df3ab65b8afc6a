#include "control/call.h"
#include "fuzz.h"
#include "protocol/script.h"
#include "state/format.h"

static void run_call(struct call *call, struct stage *stage)
{
	if (call_run(call, stage) == NEED_FILES) {
		call_load(call);
		call_run(call, stage);
	}
	if (call->error.code != ERROR_NONE)
		check_error(&call->error);
	json_line(call_answer(call));
	call_finish(call);
}

/* Whatever state the requests have made must survive being stored. */
static void save_and_restore(struct stage *stage)
{
	struct snapshot *snapshot = snapshot_take(stage);
	struct message saved = state_write(snapshot, 0);
	struct call call = {
		.request = {json_tokener_parse(json_line(saved.json)), g_steal_pointer(&saved.payload)}};

	call_run(&call, stage);
	call_load(&call);
	call_run(&call, stage);
	if (call.error.code != ERROR_NONE)
		g_error("%s", call.error.message);
	call_finish(&call);
	message_finish(&saved);
	snapshot_unref(snapshot);
}

/* One stage serves every input, because sculpting a boxer costs more than all the rest. */
static struct stage *fresh_stage(void)
{
	static const char *const figure[] = {"figure red.anchor=left_heel", "figure red.parent=ring",
	                                     NULL};
	static const struct source source = {"chain", figure};
	static struct stage *stage;
	static struct snapshot *beginning;
	struct error error;

	if (!stage) {
		stage = stage_create(&source, &error);
		beginning = snapshot_take(stage);
	}
	stage_start_clock(stage, 0);
	if (!snapshot_restore(beginning, stage, &error))
		g_error("%s", error.message);
	return stage;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct stage *stage = fresh_stage();
	struct error error;
	struct script *script = script_adopt(input_file(data, size), "input");
	struct bindings bindings = {0};
	struct message request;
	nanoseconds at = 0;

	while (script_next(script, &request, &at, &error) == SCRIPT_REQUEST) {
		stage_set_time(stage, at);
		run_call(&(struct call){request, &bindings}, stage);
	}
	save_and_restore(stage);
	run_for_a_while(stage);
	bindings_clear(&bindings);
	script_close(script);
	return 0;
}
