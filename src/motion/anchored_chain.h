/* Lists the kinematic chain from a node to the world, routed through its figure's anchor. */
#pragma once

#include "motion/motion.h"

struct link {
	int node;
	mat4s matrix; /* The node's transform relative to the next link. */
};

struct anchored_chain {
	ARRAY(struct link) all;
};

/* Multiplying the links, each later one on the left, gives the node's world matrix. The caller
 * frees `all.items`. */
struct anchored_chain anchored_chain_of(const struct motion *motion, const struct scene *scene,
                                        int node);
