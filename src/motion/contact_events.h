/* Reports when named nodes begin to touch, by continuous collision detection on their convex hulls.
 * It finds contacts both at a tick and between two ticks. */
#pragma once

#include "geometry/convex_hull_collision.h"
#include "motion/scene_event.h"
#include "motion/trail.h"

/* Speed is measured over several ticks, so that poses which come in steps do not inflate it. */
enum { CONTACT_SPEED_TICKS = 4 };

enum { SWEEP_SAMPLES = 4 };

/* Where a node was, at one tick or at several in a row. */
struct sweep_sample {
	mat4s world;
	struct bounds bounds;
	int64_t pause; /* The ticks for which the node then stayed there or was not sampled. */
};

/* A node's recent samples, which tell its continuous motion between ticks from its jumps. A move is
 * continuous if it resembles the move before or after it. This needs no hint from whatever moved
 * the node, so it works alike for poses, step keyframes, loop seams and a change of parent. */
struct sweep {
	struct sweep_sample samples[SWEEP_SAMPLES]; /* They run from newest to oldest. */
	struct bounds bounds; /* It encloses all that the latest tick may have swept. */
};

struct contact_node {
	struct hull hull;
	bool primed;                            /* The members below have been filled. */
	vec3s centres[CONTACT_SPEED_TICKS + 1]; /* One centre per tick, oldest first. */
	struct bounds bounds;
	struct sweep sweep;
	uint32_t touching; /* One bit for each node of `against` that this node touches. */
};

struct contact_side {
	ARRAY(struct contact_node) all;
};

/* It owns its name and its arrays. Start the rest zeroed. */
struct contact {
	char *name;
	struct contact_side nodes, against;
	float margin;
	GHashTable *coreset_cache; /* The cache is borrowed. */
};

/* Frees the contact and leaves it zeroed, which is a valid contact with no nodes. */
void contact_finish(struct contact *contact);

/* `side` must be the contact's `nodes` or its `against`. */
void contact_add_node(struct contact *contact, struct contact_side *side, const struct scene *scene,
                      int node);

/* Gives a new contact the history of the nodes that `old` has under the same names. */
void contact_inherit(struct contact *contact, const struct scene *scene, const struct contact *old,
                     const struct scene *old_scene);

/* Records where the nodes without a history are and what they already touch. It reports nothing. */
void contact_prime(struct contact *contact, const struct scene *scene);

/* Queues an event for each pair that has begun to touch. Call it at each tick after
 * contact_prime(). `ticks` is 1 plus the number of skipped ticks. */
void contact_update(struct contact *contact, const struct scene *scene, nanoseconds now,
                    int64_t ticks, struct event_queue *events);
