/* The core: a running exhibit. It reads no clock, so the daemon drives it from the display's and
 * offline rendering from a virtual one, with the same result. */
#pragma once

#include "config/source.h"
#include "motion/memory.h"
#include "protocol/commands.h"
#include "stage/framing.h"
#include "stage/tick_budget.h"
#include "stage/tween.h"

/* Something that happened on the scene's clock. The strings last for the call. */
struct happening {
	enum event_kind kind;
	nanoseconds time;
	const char *name; /* of the clip or the [contact] section, or NULL */
	const char *nodes[2];
	vec3s position;
	float speed;
};

struct stage {
	const struct source *source; /* borrowed */
	struct stock stock;
	GHashTable *coreset_cache;
	struct settings *filed;  /* as read from the source, before any client had a say */
	struct exhibit *exhibit; /* replaced by a rebuild: keep no pointer into it */
	unsigned generation;     /* counts rebuilds and removals, after which names lead elsewhere */
	struct tweens tweens;

	/* The host's to set; both may be NULL. Neither may use the stage. */
	void (*listener)(const struct happening *happening, void *data);
	void *listener_data;
	bool (*check_shader)(const struct material *material, void *data, struct error *error);
	void *checker_data;

	/* The scene's clock runs at `speed` since the host's read `host_since`. */
	nanoseconds now, since, host_now, host_since;
	double speed;

	int64_t last_tick;              /* the last one that was run */
	nanoseconds longest_trail;      /* or more than that, until the next tick */
	struct tick_budget tick_budget; /* a live host gives it its clocks */

	struct size picture;
	struct size recorded_picture; /* of the last state restored, else zero */

	struct framing framing;
	struct framing_scratch framing_scratch;
	float dolly; /* The framing camera had it when the scene was last posed. */

	bool posed, decorated; /* the scene is that of `now`: its matrices, and the rest */
	bool still;            /* nothing will move until the stage is next touched */
	nanoseconds stirred;   /* when something last moved; trails and blur go on for a while after */
	bool touched;          /* something may have moved since the last frame */
	bool restyled;         /* something has changed that matrices do not show */

	/* The last frame's world matrices are the scene's own until that is next resolved. */
	bool worlds_shown;
	__typeof__(((struct scene *)NULL)->worlds) shown;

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

/* Moves the scene's clock on, and not the host's. */
void stage_skip(struct stage *stage, nanoseconds time);

void stage_resize(struct stage *stage, struct size picture);

/* Call it after changing the exhibit's motion. */
void stage_touch(struct stage *stage);

/* The scene at this moment, valid until the stage is next used: where everything is, or that and
 * all else that a picture needs. */
const struct scene *stage_posed(struct stage *stage);
const struct scene *stage_scene(struct stage *stage);

/* As stage_posed, but only one node is sure to be in place, with its figure, its ancestors and the
 * camera. The rest of the scene adds nothing to the cost, unless a setting eases or the camera has
 * a rig. A framing camera's dolly is left out. */
const struct scene *stage_posed_node(struct stage *stage, int node);

/* Whether the passing of time alone will change anything. */
bool stage_is_live(const struct stage *stage);

/* Whether the next frame may differ from the last. It costs next to nothing. */
bool stage_wants_frame(const struct stage *stage);

/* Whether the picture does differ from that of the last call. */
bool stage_begin_frame(struct stage *stage);

static inline const struct display_options *stage_display(const struct stage *stage)
{
	return &settings_values(stage->exhibit->settings, SECTION_DISPLAY)->display;
}

/* Frames the scene as it now rests. */
void stage_choose_subject(struct stage *stage);

/* Returns a framing under which the camera comes no closer than it is now. */
struct framing stage_held_framing(struct stage *stage);

/* Call it after a request has given the camera's transform these `parts`. */
void stage_place_camera(struct stage *stage, unsigned parts, nanoseconds over);

/* Takes the exhibit in place of the running one, if there is one. */
void stage_adopt(struct stage *stage, struct exhibit *exhibit);

/* Call it after changing the exhibit's settings. */
void stage_refresh(struct stage *stage);
