/* A forward renderer that draws a view with GLES 2.0. Every call needs
 * the same context to be current, and draws to or reads from its surface. */
#pragma once

#include "base/error.h"
#include "frame/damage.h"

/* A float cannot count for months and still tell frames apart, so the time that users' shaders get
 * wraps while it still tells milliseconds apart. The picture then cross-fades from the unwrapped
 * time to the wrapped one. Both are in seconds. */
enum { SHADER_TIME_WRAP = 4 * 3600, SHADER_TIME_DISSOLVE = 2 };

static inline float shader_time(const struct scene *scene)
{
	return (float)fmod(scene->seconds, SHADER_TIME_WRAP);
}

/* Returns the share of the picture that is still drawn with the time before the wrap. */
static inline float shader_time_unwrapped_share(const struct scene *scene)
{
	if (scene->timed_shaders == 0 || scene->seconds < SHADER_TIME_WRAP)
		return 0;
	return fmaxf(1 - shader_time(scene) / SHADER_TIME_DISSOLVE, 0);
}

/* Four or more exposures antialias the picture as well as MSAA does, by their jitter. */
static inline bool view_wants_msaa(const struct view *view)
{
	return view->render.antialias != TOGGLE_OFF && scene_exposure_count(view->scene) < 4;
}

/* Returns whether a frame is the mean of several pictures. */
static inline bool scene_is_accumulated(const struct scene *scene)
{
	return scene_exposure_count(scene) > 1 || shader_time_unwrapped_share(scene) > 0;
}

/* The surface that is current, and what it already holds. */
struct render_target {
	struct viewport viewport;
	struct damage_tracker *damage; /* It has seen each frame that was drawn on the surface. */
	int buffer_age; /* How many frames ago the back buffer was drawn, or 0 if that is unknown. */
};

struct frame_cost {
	/* These are what the whole picture takes. */
	int draw_calls;
	int64_t triangles;

	float redrawn; /* The share of the pixels that were drawn. The rest were there already. */

	/* The frame's first refused draw, by node and shader, or ERROR_NONE if there was none. */
	struct error refusal;
};

struct renderer;

struct renderer *renderer_create(void);
void renderer_destroy(struct renderer *renderer);

const struct gpu_caps *renderer_caps(const struct renderer *renderer);

/* Returns how many shader programs the renderer keeps. */
int renderer_program_count(const struct renderer *renderer);

/* Frees the GPU's copies of what nothing uses any more. Each frame does this too. */
void renderer_prune(struct renderer *renderer);

/* Builds and tries the material's own shader, so that an error in it is known before it replaces
 * another. */
bool renderer_check_shader(struct renderer *renderer, const struct material *material,
                           struct error *error);

/* Draws a frame, and fails with ERROR_GPU_MEMORY if an allocation fails. A refused draw is no
 * failure: the item is drawn more simply or left out, and `cost->refusal` reports it. If the frame
 * fails or is not swapped, the caller must reset the target's tracker. */
bool renderer_draw(struct renderer *renderer, const struct view *view, struct render_target target,
                   struct frame_cost *cost, struct error *error);
