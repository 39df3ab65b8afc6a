/* Solves two-bone inverse kinematics (IK) analytically, with a pole vector. */
#pragma once

#include "math/linear.h"

struct two_bone_ik {
	vec3s upper, lower; /* The bones' unit directions. */
	vec3s hinge;        /* The axis about which the lower bone has turned counter-clockwise. */
};

/* Reaches from the origin for `target`, or as near as the bones allow, with the middle joint
 * pointing towards `pole`. */
struct two_bone_ik two_bone_ik_solve(float upper_length, float lower_length, vec3s target,
                                     vec3s pole);
