/* The daemon's core on a virtual clock, playing a script with no display. Nothing here depends on
 * how long anything takes, and no frame is drawn unless it is asked for. */
#pragma once

#include "base/progress.h"
#include "control/call.h"
#include "output/gpu.h"
#include "protocol/script.h"

#define END_OF_SCRIPT INT64_MAX

struct runner {
	struct engine *engine;
	struct gpu *gpu;
	struct script *script; /* NULL once it has ended */
	struct message next;   /* read, but not yet due */
	nanoseconds next_at;
	struct bindings bindings;
	struct progress progress;

	/* For a picture, as opposed to a test: a recording that was cut off, or whose config has
	 * changed so that some of it is refused, still plays, with warnings. */
	bool forgiving;
	int warnings;

	/* Unless NULL, called at each `capture`, with the stage at that moment. */
	bool (*on_capture)(struct runner *runner, const struct call *call, struct error *error);
	void *data;
};

/* `script` may be NULL. The source and the gpu are borrowed. Finish it even after a failure. */
bool script_runner_init(struct runner *runner, const struct source *source, const char *script,
                        struct gpu *gpu, struct error *error);
void script_runner_finish(struct runner *runner);

/* Applies the requests due by `until` and moves the clock there; or with END_OF_SCRIPT, to the last
 * of them. The first that is refused is an error. */
bool script_runner_run(struct runner *runner, nanoseconds until, struct error *error);

/* The present moment. A size of zero is the display's. The caller releases the pixels. */
bool script_runner_draw(struct runner *runner, struct size size, struct picture *picture,
                        struct error *error);
