/* Two-bone inverse kinematics. */
#pragma once

#include "math/linear.h"

struct reach {
	vec3s upper, lower; /* the bones' unit directions */
	vec3s hinge;        /* the lower bone has turned counter-clockwise about this */
};

/* Reaches from the origin for `target`, or as near as the bones allow, with the middle joint
 * pointing towards `pole`. */
struct reach reach_solve(float upper_length, float lower_length, vec3s target, vec3s pole);
