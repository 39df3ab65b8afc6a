/* The core: a running exhibit. It reads no clock, so the daemon drives it from the display's and
 * offline rendering from a virtual one, with the same result. */
#pragma once

#include "config/config_file.h"
#include "engine/camera_framing.h"
#include "engine/setting_tween.h"
#include "engine/tick_budget.h"
#include "motion/saved_state.h"
#include "protocol/commands.h"

/* Something that happened on the scene's clock. The strings last for the call. */
struct scene_event {
	enum event_kind kind;
	nanoseconds time;
	const char *name; /* of the clip or the [contact] section, or NULL */
	const char *nodes[2];
	vec3s position;
	float speed;
};

struct engine {
	const struct source *source; /* borrowed */
	struct builtins builtins;
	GHashTable *coreset_cache;
	struct settings *file_settings; /* as read from the source, before any client had a say */
	struct world *world;            /* replaced by a rebuild: keep no pointer into it */
	unsigned generation; /* counts rebuilds and removals, after which names lead elsewhere */
	struct tweens tweens;

	/* The host's to set; both may be NULL. Neither may use the stage. */
	void (*listener)(const struct scene_event *event, void *data);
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

	bool posed, has_transient_draws; /* the scene is that of `now`: its matrices, and the rest */
	bool still;                      /* nothing will move until the stage is next touched */
	nanoseconds
		last_motion_time;  /* when something last moved; trails and blur go on for a while after */
	bool needs_frame;      /* something may have moved since the last frame */
	bool appearance_dirty; /* something has changed that matrices do not show */

	/* The last frame's world matrices are the scene's own until that is next resolved. */
	bool worlds_shown;
	__typeof__(((struct scene *)NULL)->worlds) shown;

	unsigned reloads_begun, reload_applied;
};

/* Loads the source. The host's clock starts at 0. Returns NULL on failure. */
struct engine *engine_create(const struct source *source, struct error *error);
void engine_destroy(struct engine *engine);

/* For a host whose clock did not start at 0. */
void engine_start_clock(struct engine *engine, nanoseconds host_now);

/* Earlier times than the last are ignored. */
void engine_set_time(struct engine *engine, nanoseconds host_now);
void engine_set_speed(struct engine *engine, double speed);

/* Moves the scene's clock on, and not the host's. */
void engine_skip(struct engine *engine, nanoseconds time);

void engine_resize(struct engine *engine, struct size picture);

/* Call it after changing the exhibit's motion. */
void engine_request_frame(struct engine *engine);

/* The scene at this moment, valid until the stage is next used: where everything is, or that and
 * all else that a picture needs. */
const struct scene *engine_posed(struct engine *engine);
const struct scene *engine_scene(struct engine *engine);

/* As engine_posed, but only one node is sure to be in place, with its figure, its ancestors and the
 * camera. The rest of the scene adds nothing to the cost, unless a setting eases or the camera has
 * a rig. A framing camera's dolly is left out. */
const struct scene *engine_posed_node(struct engine *engine, int node);

/* Whether the passing of time alone will change anything. */
bool engine_is_live(const struct engine *engine);

/* Whether the next frame may differ from the last. It costs next to nothing. */
bool engine_wants_frame(const struct engine *engine);

/* Whether the picture does differ from that of the last call. */
bool engine_begin_frame(struct engine *engine);

static inline const struct display_options *engine_display(const struct engine *engine)
{
	return &settings_values(engine->world->settings, SECTION_DISPLAY)->display;
}

/* Frames the scene as it now rests. */
void engine_choose_subject(struct engine *engine);

/* Returns a framing under which the camera comes no closer than it is now. */
struct framing engine_held_framing(struct engine *engine);

/* Call it after a request has given the camera's transform these `parts`. */
void engine_place_camera(struct engine *engine, unsigned parts, nanoseconds over);

/* Takes the exhibit in place of the running one, if there is one. */
void engine_adopt(struct engine *engine, struct world *world);

/* Call it after changing the exhibit's settings. */
void engine_refresh(struct engine *engine);
