/* Sorts what a view shows into opaque items, transparent items, shadow casters and sprites, each
 * with its bone palette. */
#pragma once

#include "scene/view.h"

/* A node that fades is drawn twice, so that only its nearest surface is blended: first in a depth
 * prepass, and then in colour where the depth is equal. Its translucent parts follow, so the
 * steps are drawn in descending order. */
enum fade_step { FADE_NONE, FADE_COLOR, FADE_PREPASS };

struct queue_item {
	struct mesh *mesh; /* It may be an LOD of the drawable's mesh. */
	const struct material *material;
	const struct drawable *drawable; /* It is NULL for a transient draw. */

	struct bounds bounds; /* The bounds in world space. */
	float scale;          /* The largest factor by which the mesh is scaled. */
	float depth;
	int order;
	bool mirrored;
	bool casts;            /* The item casts a shadow. */
	bool is_coarse_caster; /* It is a copy that casts an item's shadow, at a coarser LOD. */
	bool in_fade;          /* The item's node has a depth prepass. */
	enum fade_step fade_step;
	bool opaque_texels_only; /* It draws a blended item's opaque texels; the whole comes later. */
	int first_row; /* Where its matrix or its bone palette starts in the queue's `rows`. */
};

/* The blended items of one node that has a prepass, as they lie before they are sorted. */
struct fade {
	int first, count;
	struct bounds bounds;
	float near, far, depth; /* These are distances along the camera's axis. */
	float opacity;
};

/* What the choice of levels knows of one node's items that have any. */
struct lod_model {
	struct bounds bounds;
	float cut_scale; /* The most by which the errors of its cut pieces are scaled. */
	bool is_glossy;
};

/* A zeroed queue is ready for use. Reuse it, so that a steady frame allocates nothing. */
struct queue {
	const struct view *view;
	mat4s view_from_world;
	ARRAY(struct queue_item) opaque;      /* They are in the order of their config sections. */
	ARRAY(struct queue_item) transparent; /* They are sorted from far to near. */
	ARRAY(struct queue_item) sprites;
	ARRAY(struct queue_item *) casters; /* They point into the first two lists, or the next. */
	ARRAY(struct queue_item) coarse_casters;
	ARRAY(struct lod_model) lod_models; /* Each has the index of its node's first drawable. */
	ARRAY(struct fade) fades;
	ARRAY(vec4s) rows;           /* The top three rows of each matrix. */
	ARRAY(uint8_t) visibilities; /* A cached enum visibility for each node. */
	struct bounds reflective;    /* It holds the physically based items. */
	bool any_lit, any_outline;
};

void queue_finish(struct queue *queue);

/* Refills the queue. The items point into the view and its scene. */
void queue_fill(struct queue *queue, const struct view *view);

/* Returns an item that is in none of the lists, for a mesh that is already in world space. */
struct queue_item queue_item_at_origin(struct queue *queue, struct mesh *mesh,
                                       const struct material *material);

static inline const vec4s *queue_palette(const struct queue *queue, const struct queue_item *item)
{
	return &queue->rows.items[item->first_row];
}

/* Returns whether such a mesh casts a shadow, while the light and the settings allow one. */
bool casts_shadow(const struct mesh *mesh, const struct material *material);

/* Returns whether the item's bounds hold all that it draws, so that it may be frustum-culled. */
bool item_keeps_to_bounds(const struct queue_item *item);

/* The rest are private to the folder. This records a node's fade, if it has one. The node's items
 * run from `first` to the list's end. */
void transparent_order_end_node(struct queue *queue, int first);

void transparent_order_sort(struct queue *queue);
