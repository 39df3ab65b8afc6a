/* Runs a world: advances its animation, runs fixed-timestep ticks and tracks when a frame is dirty.
 * It reads no clock. Its host (the daemon or the offline renderer) passes in real or virtual time,
 * and gets the same result from either. */
#pragma once

#include "config/config_file.h"
#include "engine/camera_framing.h"
#include "engine/setting_tween.h"
#include "motion/saved_state.h"

/* The most credit that can be saved, and so about the longest that ticks can hold up a request. */
#define TICK_BUDGET_BURST (50 * MILLISECOND)

struct host_clocks {
	nanoseconds now; /* The time on the clock that engine_set_time is given. */
	nanoseconds cpu; /* The CPU time that the calling thread has used. */
};

/* Limits the time that a live engine spends on fixed-timestep ticks, with a token bucket. Otherwise
 * ticks that are slower than real time would pile up and starve the event loop.
 *
 * Time outside ticks earns credit, and a tick spends the CPU time that it takes. So ticks get at
 * most half of the loop, and a thread that was only descheduled loses none of them. */
struct tick_budget {
	struct host_clocks (*read_clocks)(void); /* It is NULL offline, where there is no limit. */
	struct host_clocks last;
	nanoseconds credit;
	nanoseconds cost; /* The CPU time that the last tick took. */
};

typedef bool shader_checker(const struct material *material, void *data, struct error *error);

struct engine {
	const struct source *source; /* borrowed */
	struct builtins builtins;
	GHashTable *coreset_cache;
	struct settings *file_settings; /* The settings as loaded, without clients' changes. */
	struct world *world;            /* A rebuild replaces it, so keep no pointer into it. */
	unsigned generation; /* Counts rebuilds and removals, which invalidate resolved names. */
	struct tweens tweens;

	/* The host sets these two callbacks, or leaves them NULL. Neither may use the engine,
	 * and an event is valid only during the call. */
	void (*listener)(const struct scene_event *event, void *data);
	void *listener_data;
	shader_checker *check_shader;
	void *checker_data;

	/* The scene's clock read `since` when the host's read `host_since`, and has run at `speed` from
	 * then on. */
	nanoseconds now, since, host_now, host_since;
	double speed;

	int64_t last_tick;              /* The last tick that was run. */
	nanoseconds longest_trail;      /* An upper bound, which the next tick makes exact. */
	struct tick_budget tick_budget; /* A real-time host sets its `read_clocks`. */

	struct size picture;          /* The display's size, which a framing camera is placed for. */
	struct size recorded_picture; /* The picture size of the last restored state, or zero. */

	struct framing framing;
	struct framing_scratch framing_scratch;
	float dolly; /* The framing camera's dolly when the scene was last posed. */

	/* These say what is up to date, so that it is not worked out or drawn again. Only engine.c
	 * writes them. engine_begin_frame() sets the two that compare with the last frame. */
	bool posed;            /* The world matrices are those of `now`. */
	bool still;            /* The passing of time will not change them. */
	bool pose_shown;       /* They are the last frame's. */
	bool appearance_shown; /* All but the matrices is as in the last frame. */

	nanoseconds last_motion_time; /* Trails and motion blur go on for a while after it. */

	/* The last frame's world matrices move here when the scene is next posed. */
	__typeof__(((struct scene *)NULL)->worlds) shown;
	ARRAY(float) shown_weights; /* A copy of the last frame's morph weights. */

	unsigned reloads_begun, reload_applied;
};

/* Loads the source. The host's clock starts at 0. Returns NULL on failure. */
struct engine *engine_create(const struct source *source, struct error *error);
void engine_destroy(struct engine *engine);

/* Sets the starting time of a host whose clock does not start at 0. */
void engine_start_clock(struct engine *engine, nanoseconds host_now);

/* Advances the scene to the host's time. A time before the previous one is ignored. */
void engine_set_time(struct engine *engine, nanoseconds host_now);
void engine_set_speed(struct engine *engine, double speed);

/* Advances the scene's clock by `time`, without advancing the host's. */
void engine_skip(struct engine *engine, nanoseconds time);

void engine_resize(struct engine *engine, struct size picture);

/* Marks the pose as changed. The engine's own calls do this, and so does call_run() after each
 * command that changes the scene. */
void engine_request_frame(struct engine *engine);

/* Returns the scene with its world matrices at the present time. It is valid until the engine is
 * next changed. */
const struct scene *engine_posed(struct engine *engine);

/* Rebuilds the caller's view for a picture of any size, without disturbing any other view. It is
 * valid as long as the scene is. */
void engine_build_view(struct engine *engine, struct size size, struct view *view);

/* Works like engine_posed, but is only sure to update one node, its figure, its ancestors and the
 * camera. The rest of the scene costs nothing, unless a setting is tweening or the camera has a
 * rig. A framing camera's dolly is left out. */
const struct scene *engine_posed_node(struct engine *engine, int node);

/* Returns whether the passing of time alone will change anything. */
bool engine_is_live(const struct engine *engine);

/* Returns whether a picture shows the past too, as trails or as motion blur. */
bool engine_keeps_history(const struct engine *engine);

/* Returns whether the next frame may differ from the last. The check is very cheap. */
bool engine_wants_frame(const struct engine *engine);

/* Poses the scene, and returns whether it has changed since the last call. */
bool engine_begin_frame(struct engine *engine);

static inline const struct display_options *engine_display(const struct engine *engine)
{
	return &settings_values(engine->world->settings, SECTION_DISPLAY)->display;
}

/* Makes the scene's present rest pose the subject of automatic camera framing. */
void engine_choose_subject(struct engine *engine);

/* Returns a framing under which the camera comes no closer than it is now. */
struct framing engine_held_framing(struct engine *engine);

/* Call it after a request has given the camera's transform these `parts`. */
void engine_place_camera(struct engine *engine, unsigned parts, nanoseconds over);

/* Takes ownership of the world, and destroys the running one if there is one. */
void engine_adopt(struct engine *engine, struct world *world);

/* Ends a change of the world's settings: it marks the change, updates the camera and primes new
 * contacts. If `new_appearance` is false, only matrices can have changed. */
void engine_refresh(struct engine *engine, bool new_appearance);
