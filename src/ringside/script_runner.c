#include "ringside/script_runner.h"

#include "base/log.h"
#include "engine/change_settings.h"
#include "output/capture.h"

bool script_runner_init(struct runner *runner, const struct source *source, const char *script,
                        struct gpu *gpu, struct error *error)
{
	*runner = (struct runner){engine_create(source, error), gpu};
	if (!runner->engine || !engine_check_shaders(runner->engine, gpu_check_shader, gpu, error))
		return false;
	runner->script = script ? script_open(script, error) : NULL;
	return runner->script || !script;
}

void script_runner_finish(struct runner *runner)
{
	progress_clear(&runner->progress);
	message_finish(&runner->next);
	script_close(runner->script);
	bindings_clear(&runner->bindings);
	engine_destroy(runner->engine);
}

/* A recording knows the size of the screen that it was made on. */
static struct size display_size(const struct engine *engine)
{
	const struct display_options *display = engine_display(engine);
	return display->size.width || !engine->recorded_picture.width ? display_headless_size(display)
	                                                              : engine->recorded_picture;
}

static bool tolerate(struct runner *runner, const struct error *error)
{
	const int most_warnings = 10;

	progress_clear(&runner->progress);
	if (runner->lenient && runner->warnings++ < most_warnings)
		log_warning("%s; going on without it", error->message);
	return runner->lenient;
}

static bool apply_next(struct runner *runner, struct error *error)
{
	struct engine *engine = runner->engine;
	struct call call = {runner->next, &runner->bindings};

	runner->next = (struct message){0};
	engine_set_time(engine, runner->next_at);
	if (call_run(&call, engine) == NEED_FILES) {
		call_load(&call);
		call_run(&call, engine);
	}
	engine_resize(engine, display_size(engine));

	bool ok = call.error.code == ERROR_NONE;
	if (!ok)
		*error = call.error;
	else if (call.need == NEED_PICTURE && runner->on_capture)
		ok = runner->on_capture(runner, &call, error);
	call_finish(&call);
	return ok || script_blame(runner->script, error) ||
	       (engine->recorded_picture.width && tolerate(runner, error));
}

bool script_runner_run(struct runner *runner, nanoseconds until, struct error *error)
{
	while (runner->script) {
		const enum script_step step =
			runner->next.json ? SCRIPT_REQUEST
							  : script_next(runner->script, &runner->next, &runner->next_at, error);

		if (step == SCRIPT_END || (step == SCRIPT_CUT_OFF && tolerate(runner, error)))
			g_clear_pointer(&runner->script, script_close);
		else if (step == SCRIPT_REQUEST && runner->next_at > until)
			break;
		else if (step != SCRIPT_REQUEST || !apply_next(runner, error))
			return false;
		else
			progress_show(&runner->progress, script_progress(runner->script), "at %.1f s",
			              to_seconds(runner->next_at));
	}
	if (until != END_OF_SCRIPT)
		engine_set_time(runner->engine, until);
	return true;
}

bool script_runner_draw(struct runner *runner, struct size size, struct picture *picture,
                        struct error *error)
{
	struct view view = {0};
	struct frame_cost cost = {0};

	engine_build_view(runner->engine, size.width ? size : runner->engine->picture, &view);
	const bool drawn = capture_view(runner->gpu, &view, &cost, picture, error);
	view_finish(&view);
	if (!drawn || cost.refusal.code == ERROR_NONE)
		return drawn;

	/* The picture must be exact, so a refused draw fails it too. */
	g_clear_pointer(&picture->pixels, g_bytes_unref);
	*error = cost.refusal;
	return false;
}
