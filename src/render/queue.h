/* What a frame may draw, in order. No GL here. */
#pragma once

#include "scene/scene.h"

struct queue_item {
	struct mesh *mesh;
	const struct material *material;
	const struct drawable *drawable; /* NULL for a piece */
	const mat4s *frame;              /* a piece's */

	struct bounds bounds; /* in the world */
	float depth;
	int order;
	bool mirrored;
	int first_row; /* of its matrices, once a pass has needed them; else NO_INDEX */
};

/* Start it zeroed, and keep it: a steady frame then allocates nothing. */
struct queue {
	ARRAY(struct queue_item) solid; /* in the order of their sections */
	ARRAY(struct queue_item) clear; /* far to near */
	ARRAY(vec4s) rows;
	ARRAY(bool) hidden; /* by node */
	struct bounds casters;
	bool any_lit, any_outline;
};

void queue_finish(struct queue *queue);

/* The items point into the scene. */
void queue_fill(struct queue *queue, const struct scene *scene, mat4s view);

struct queue_item queue_item_for_piece(const struct piece *piece);

bool item_casts_shadow(const struct queue_item *item);

/* The part of the casters on which a sun's shadow map should spend its texels. */
struct bounds queue_shadow_focus(const struct queue *queue, vec3s eye);

/* Whether its bounds hold all that it draws, so that it may be culled by them. */
bool item_keeps_to_bounds(const struct queue_item *item);

/* The top three rows of the item's matrix, or of each of its bones'. All passes share them. */
const vec4s *queue_rows(struct queue *queue, const struct scene *scene, struct queue_item *item);
