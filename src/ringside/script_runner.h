/* Plays a script through the engine on a virtual clock, with no display. The result does not depend
 * on how long anything takes, and no frame is drawn unless it is asked for. */
#pragma once

#include "base/progress.h"
#include "control/call.h"
#include "output/gpu.h"
#include "protocol/script.h"

#define END_OF_SCRIPT INT64_MAX

struct runner {
	struct engine *engine;
	struct gpu *gpu;
	struct script *script; /* It is NULL once the script has ended. */
	struct message next;   /* A request that has been read, but is not yet due. */
	nanoseconds next_at;
	struct bindings bindings;
	struct progress progress;

	/* This is set for rendering, but not for tests. A recording that was cut off, or that a changed
	 * config partly refuses, then still plays, with warnings. */
	bool lenient;
	int warnings;

	/* If set, this is called at each `capture`, with the engine at that moment. */
	bool (*on_capture)(struct runner *runner, const struct call *call, struct error *error);
	void *data;
};

/* Borrows the source and the gpu; `script` may be NULL. Finish the runner even after a failure. */
bool script_runner_init(struct runner *runner, const struct source *source, const char *script,
                        struct gpu *gpu, struct error *error);
void script_runner_finish(struct runner *runner);

/* Applies the requests due by `until` and moves the clock there. END_OF_SCRIPT applies them all,
 * and leaves the clock at the last. The first refused request is an error. */
bool script_runner_run(struct runner *runner, nanoseconds until, struct error *error);

/* Draws the present moment. A size of zero means the display's. The caller releases the pixels. */
bool script_runner_draw(struct runner *runner, struct size size, struct picture *picture,
                        struct error *error);
