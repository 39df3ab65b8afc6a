/* Fuzzes scripts of requests. To reach the reader of stored states and their migration, seed it
 * with the stored recordings and states in tests/e2e, and with a recording in today's format. */
#include "control/call.h"
#include "fuzz.h"
#include "protocol/script.h"
#include "record/snapshot_json.h"

static void run_call(struct call *call, struct engine *engine)
{
	if (call_run(call, engine) == NEED_FILES) {
		call_load(call);
		call_run(call, engine);
	}
	if (call->error.code != ERROR_NONE)
		check_error(&call->error);
	json_line(call_answer(call));
	call_finish(call);
}

/* Whatever state the requests have made must survive being stored. */
static void save_and_restore(struct engine *engine)
{
	struct snapshot *snapshot = snapshot_take(engine);
	struct message saved = state_write(snapshot, 0);
	struct call call = {
		.request = {json_tokener_parse(json_line(saved.json)), g_steal_pointer(&saved.payload)}};

	call_run(&call, engine);
	call_load(&call);
	call_run(&call, engine);
	if (call.error.code != ERROR_NONE)
		g_error("%s", call.error.message);
	call_finish(&call);
	message_finish(&saved);
	snapshot_unref(snapshot);
}

/* One engine serves every input, because sculpting a boxer costs more than all the rest. */
static struct engine *fresh_engine(void)
{
	static const char *const figure[] = {"figure red.anchor=left_heel", "figure red.parent=ring",
	                                     NULL};
	static const struct source source = {"chain", figure};
	static struct engine *engine;
	static struct snapshot *beginning;
	struct error error;

	if (!engine) {
		engine = engine_create(&source, &error);
		beginning = snapshot_take(engine);
	}
	engine_start_clock(engine, 0);
	if (!snapshot_restore(beginning, engine, &error))
		g_error("%s", error.message);
	return engine;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct engine *engine = fresh_engine();
	struct error error;
	struct script *script = script_adopt(input_file(data, size), "input");
	struct bindings bindings = {0};
	struct message request;
	nanoseconds at = 0;

	while (script_next(script, &request, &at, &error) == SCRIPT_REQUEST) {
		engine_set_time(engine, at);
		run_call(&(struct call){request, &bindings}, engine);
	}
	save_and_restore(engine);
	run_for_a_while(engine);
	bindings_clear(&bindings);
	script_close(script);
	return 0;
}
