/* Where one node is, at a cost that does not grow with the rest of the scene. */
#pragma once

#include "motion/motion.h"

/* Writes the local transforms at `now` of a node and of all that it hangs from. */
void ancestors_advance(struct motion *motion, struct scene *scene, int node, nanoseconds now);

/* The same, and then writes their world matrices, and those of the whole figure if the node is part
 * of one. It takes no account of the camera's rig. */
void ancestors_resolve(struct motion *motion, struct scene *scene, int node, nanoseconds now);
