/* What a frame may draw, in order. No GL here. */
#pragma once

#include "scene/scene.h"

/* A node that fades is drawn twice, so that only its nearest surface is blended: first its depth,
 * and then its colour where the depth is equal. Its translucent parts follow. */
enum fade_step { FADE_PREPASS, FADE_COLOR, FADE_NONE };

struct queue_item {
	struct mesh *mesh; /* perhaps a detail level */
	const struct material *material;
	const struct drawable *drawable; /* NULL for a piece */

	struct bounds bounds; /* in the world */
	float scale;          /* the most that its mesh is enlarged */
	float depth;
	int order;
	bool mirrored;
	bool casts;   /* a shadow */
	bool in_fade; /* Its node has a prepass. */
	enum fade_step fade_step;
	bool opaque_texels_only; /* only the solid texels of a blended thing, which follows whole */
	int first_row;           /* of its matrix, or of its bones' */
};

/* The blended items of one node that has a prepass, as they lie before they are sorted. */
struct fade {
	int first, count;
	struct bounds bounds;
	float near, far, depth; /* These are distances along the camera's axis. */
	float opacity;
};

/* Start it zeroed, and keep it: a steady frame then allocates nothing. */
struct queue {
	ARRAY(struct queue_item) opaque;      /* in the order of their sections */
	ARRAY(struct queue_item) transparent; /* far to near */
	ARRAY(struct queue_item *) casters;   /* in either of those */
	ARRAY(struct fade) fades;
	ARRAY(vec4s) rows;           /* the top three of each matrix */
	ARRAY(uint8_t) visibilities; /* by node */
	bool any_lit, any_outline;
};

void queue_finish(struct queue *queue);

/* The items point into the scene. */
void queue_fill(struct queue *queue, const struct scene *scene, mat4s view);

/* One that is in neither list. */
struct queue_item queue_item_for_transient(struct queue *queue,
                                           const struct transient_draw *transient);

/* Picks the coarsest level of each item that passes for its full mesh. `clip_from_world` is the
 * camera's, for a surface of `size`. */
void queue_choose_levels(struct queue *queue, mat4s clip_from_world, struct size size);

/* Returns whether such a mesh casts a shadow, while the light and the settings allow one. */
bool casts_shadow(const struct mesh *mesh, const struct material *material);

/* With a user's shader. */
bool item_moves_vertices(const struct queue_item *item);

/* Whether its bounds hold all that it draws, so that it may be culled by them. */
bool item_keeps_to_bounds(const struct queue_item *item);
