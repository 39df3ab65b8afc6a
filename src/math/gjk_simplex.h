/* Maintains the simplex of the GJK (Gilbert-Johnson-Keerthi) algorithm, which finds the nearest
 * points of two convex shapes. Each corner pairs a point of each shape, and stands for the gap
 * between them: a point of the Minkowski difference. */
#pragma once

#include "math/linear.h"

enum { SIMPLEX_CORNERS = 4 };

struct point_pair {
	vec3s a, b;
};

/* A zeroed simplex is empty. It owns nothing. */
struct simplex {
	struct point_pair corners[SIMPLEX_CORNERS];
	int count;
	struct point_pair nearest; /* The weighted mean of the corners that has the least gap. */
	vec3s gap;                 /* nearest.b - nearest.a, without their rounding errors. */
};

/* Adds a corner, and drops those that have no weight in the new nearest point. The simplex must
 * have room for the corner. It is left full only if the shapes overlap. */
void simplex_add(struct simplex *simplex, struct point_pair corner);
