/* The simplex of the Gilbert-Johnson-Keerthi algorithm, which finds the nearest points of two
 * convex shapes. Each corner is a point of each shape, and stands for the gap between the two. */
#pragma once

#include "math/linear.h"

enum { SIMPLEX_CORNERS = 4 };

struct point_pair {
	vec3s a, b;
};

/* Start it zeroed. It owns nothing. */
struct simplex {
	struct point_pair corners[SIMPLEX_CORNERS];
	int count;
	struct point_pair nearest; /* the blend of the corners that has the least gap */
	vec3s gap;                 /* from its `a` to its `b`, without their rounding errors */
};

/* Adds a corner, and drops those that the nearest blend then has no share of. It must have room.
 * It is left full only if the shapes overlap. */
void simplex_add(struct simplex *simplex, struct point_pair corner);
