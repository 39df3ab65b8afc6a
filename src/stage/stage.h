/* The core: a running exhibit. It reads no clock, so the daemon drives it from the display's and
 * offline rendering from a virtual one, with the same result. */
#pragma once

#include "config/source.h"
#include "motion/memory.h"
#include "stage/exhibit.h"

struct stage {
	const struct source *source; /* borrowed */
	struct stock stock;
	struct settings *filed;  /* as read from the source, before any client had a say */
	struct exhibit *exhibit; /* replaced by a rebuild: keep no pointer into it */

	/* The scene's clock runs at `speed` since the host's read `host_since`. */
	nanoseconds now, since, host_now, host_since;
	double speed;

	struct size picture;
	struct size recorded_picture; /* of the last state restored, else zero */
	struct bounds subject;        /* what a framing camera frames: the scene at rest, as loaded */

	bool settled;       /* the world matrices are those of `now` */
	bool touched;       /* a request may have moved something since the last frame */
	bool restyled;      /* one has changed what matrices do not show */
	ARRAY(mat4s) shown; /* the world matrices of the last frame */
	unsigned reloads_begun, reload_applied;
};

/* Loads the source. The host's clock starts at 0. Returns NULL on failure. */
struct stage *stage_create(const struct source *source, struct error *error);
void stage_destroy(struct stage *stage);

/* For a host whose clock did not start at 0. */
void stage_start_clock(struct stage *stage, nanoseconds host_now);

/* Earlier times than the last are ignored. */
void stage_set_time(struct stage *stage, nanoseconds host_now);
void stage_set_speed(struct stage *stage, double speed);
void stage_resize(struct stage *stage, struct size picture);

/* Call it after changing the exhibit's motion. */
void stage_touch(struct stage *stage);

/* The scene at this moment, valid until the stage is next used. */
const struct scene *stage_scene(struct stage *stage);

/* Whether the next frame may differ from the last. It costs next to nothing. */
bool stage_wants_frame(const struct stage *stage);

/* Whether the picture does differ from that of the last call. */
bool stage_begin_frame(struct stage *stage);

static inline const struct display_options *stage_display(const struct stage *stage)
{
	return &settings_values(stage->exhibit->settings, SECTION_DISPLAY)->display;
}

/* Takes a newly built exhibit in place of the running one, and sets it in motion. */
void stage_replace(struct stage *stage, struct exhibit *exhibit,
                   const struct motion_memory *memory);

/* The three below change all or nothing, and keep poses and playing clips. */

/* Takes the settings, and adds the sections that clients made. */
bool stage_reload(struct stage *stage, struct settings *settings, struct error *error);

/* Adds or replaces a section, whose file must be loaded. Its transform's `parts` replace any pose.
 */
bool stage_put(struct stage *stage, struct section *section, unsigned parts, struct error *error);

/* With all that hangs from it. A section that always exists returns to its defaults. */
bool stage_remove(struct stage *stage, const struct section *section, struct error *error);
