/* A forward renderer that draws a scene with GLES 2.0, within the limits of VC4. Every call needs
 * the same context to be current, and draws to or reads from its surface. */
#pragma once

#include "base/error.h"
#include "render/shader_time.h"

struct viewport {
	struct size size;  /* The picture's size in pixels, as the viewer sees it. */
	int quarter_turns; /* Clockwise turns, made by the projection since VC4's planes cannot. */
	int coarseness; /* The quarters taken off each side's length; the screen scales it back up. */

	/* Only these rows are drawn, onto a surface of that height. They are counted from the bottom,
	 * and a count of 0 means all of them. */
	struct strip {
		int first, count;
	} strip;
};

/* Returns the size of a surface that holds all rows. */
static inline struct size viewport_surface_size(struct viewport viewport)
{
	const struct size full = size_turned(viewport.size, viewport.quarter_turns);
	return (struct size){full.width - full.width * viewport.coarseness / 4,
	                     full.height - full.height * viewport.coarseness / 4};
}

/* Returns the size of the surface that is drawn on. */
static inline struct size viewport_strip_size(struct viewport viewport)
{
	const struct size whole = viewport_surface_size(viewport);
	return (struct size){whole.width, viewport.strip.count ?: whole.height};
}

/* Four or more exposures antialias the picture as well as MSAA does, by their jitter. */
static inline bool scene_wants_msaa(const struct scene *scene)
{
	return scene->render.antialias != TOGGLE_OFF && scene_exposure_count(scene) < 4;
}

/* Returns whether a frame is the mean of several pictures. */
static inline bool scene_is_accumulated(const struct scene *scene)
{
	return scene_exposure_count(scene) > 1 || shader_time_unwrapped_share(scene) > 0;
}

struct frame_cost {
	int draw_calls;
	int64_t triangles;

	/* The frame's first refused draw, by node and shader, or ERROR_NONE if there was none. */
	struct error refusal;
};

struct renderer;

struct renderer *renderer_create(void);
void renderer_destroy(struct renderer *renderer);

/* Returns the driver's name for the GPU. */
const char *renderer_name(void);

int renderer_largest_side(void);

/* Returns whether a viewport may have a strip. */
bool renderer_draws_strips(const struct renderer *renderer);

/* Returns how many shader programs the renderer keeps. */
int renderer_program_count(const struct renderer *renderer);

/* Frees the GPU's copies of what nothing uses any more. Each frame does this too. */
void renderer_prune(struct renderer *renderer);

/* Builds and tries the material's own shader, so that an error in it is known before it replaces
 * another. */
bool renderer_check_shader(struct renderer *renderer, const struct material *material,
                           struct error *error);

/* Draws a frame, and fails with ERROR_GPU_MEMORY if an allocation fails. A refused draw is no
 * failure: the item is drawn more simply or left out, and `cost->refusal` reports it. */
bool renderer_draw(struct renderer *renderer, const struct scene *scene, struct viewport viewport,
                   struct frame_cost *cost, struct error *error);
