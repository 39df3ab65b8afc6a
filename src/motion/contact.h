/* Tells when named nodes begin to touch. */
#pragma once

#include "motion/trail.h"
#include "scene/hull.h"

/* Speed is measured over several ticks, so that poses which come in steps do not inflate it. */
enum { CONTACT_SPEED_TICKS = 4 };

struct contact_node {
	int node;
	vec3s centres[CONTACT_SPEED_TICKS + 1]; /* newest first */
	struct bounds bounds;
	uint32_t touching; /* a bit for each of the other side's nodes */
};

/* It owns its name and its arrays. Start the rest zeroed. */
struct contact {
	char *name;
	ARRAY(struct contact_node) nodes, against;
	float margin;
	bool primed;
	struct hull hulls[2];
};

struct touch {
	int node, other;
	vec3s position;
	float speed; /* of the one relative to the other, in metres a second */
};

void contact_finish(struct contact *contact);

/* Call it at every tick. The first call only notes what already touches. */
void contact_update(struct contact *contact, const struct scene *scene,
                    void (*began)(const struct contact *contact, const struct touch *touch,
                                  void *data),
                    void *data);
