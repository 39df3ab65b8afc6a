/* Tells when named nodes begin to touch, at a tick or between two. */
#pragma once

#include "geometry/convex_hull.h"
#include "motion/contact_sweep.h"
#include "motion/trail.h"

/* Speed is measured over several ticks, so that poses which come in steps do not inflate it. */
enum { CONTACT_SPEED_TICKS = 4 };

struct contact_node {
	struct hull hull;
	bool primed;                            /* the members below have been filled */
	vec3s centres[CONTACT_SPEED_TICKS + 1]; /* one a tick, oldest first */
	struct bounds bounds;
	struct sweep sweep;
	uint32_t touching; /* a bit for each of the other side's nodes */
};

struct contact_side {
	ARRAY(struct contact_node) all;
};

/* It owns its name and its arrays. Start the rest zeroed. */
struct contact {
	char *name;
	struct contact_side nodes, against;
	float margin;
	GHashTable *coreset_cache; /* borrowed */
};

struct touch {
	int node, other;
	vec3s position;
	float speed; /* of the one relative to the other, in metres a second */
};

/* Leaves it zeroed, which is a contact with no nodes. */
void contact_finish(struct contact *contact);

/* `side` is one of the contact's own. */
void contact_add_node(struct contact *contact, struct contact_side *side, const struct scene *scene,
                      int node);

/* Gives a new contact the history of the nodes that `old` has under the same names. */
void contact_inherit(struct contact *contact, const struct scene *scene, const struct contact *old,
                     const struct scene *old_scene);

/* Notes where the nodes without a history are and what they already touch, which is no event. */
void contact_prime(struct contact *contact, const struct scene *scene);

/* Call it at each tick, once it is primed. `ticks` is 1 unless some were skipped before this. */
void contact_update(struct contact *contact, const struct scene *scene, int64_t ticks,
                    void (*began)(const struct contact *contact, const struct touch *touch,
                                  void *data),
                    void *data);
