/* Evaluates one node and its ancestors, at a cost that does not grow with the rest of the scene. */
#pragma once

#include "motion/motion.h"

/* Writes the local transforms of a node and of all its ancestors at `now`. */
void ancestors_advance(struct motion *motion, struct scene *scene, int node, nanoseconds now);

/* Calls ancestors_advance() and then writes their world matrices, and those of the whole figure if
 * the node is part of one. It ignores the camera's rig. */
void ancestors_resolve(struct motion *motion, struct scene *scene, int node, nanoseconds now);
