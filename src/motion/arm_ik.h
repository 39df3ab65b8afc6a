/* Moves an arm by damped least squares, with three degrees of freedom at the shoulder and one at
 * the elbow. The hand keeps its orientation. A step is continuous in what is asked of it. */
#pragma once

#include "math/rotation.h"

enum arm_link { ARM_UPPER, ARM_FOREARM, ARM_HAND };

/* A point that one link carries: its offset from the link's joint before the arm was moved. */
struct arm_point {
	enum arm_link link;
	vec3s offset;
};

struct arm_ik {
	vec3s joints[3];  /* The positions of the shoulder, the elbow and the wrist. */
	vec3s bones[2];   /* The upper arm and the forearm before they were moved. */
	versors turns[2]; /* The rotations that those two have been given. */
	vec3s hinge;      /* The elbow's axis. It shrinks to zero as the arm straightens. */
	float length;

	/* The normal equations of the next step. */
	mat4s matrix;
	vec4s wanted;
	bool pulled;
};

void arm_ik_init(struct arm_ik *arm, vec3s shoulder, vec3s elbow, vec3s wrist);

static inline vec3s arm_ik_position(const struct arm_ik *arm, struct arm_point point)
{
	return glms_vec3_add(arm->joints[point.link],
	                     point.link == ARM_HAND
	                         ? point.offset
	                         : rotation_apply(arm->turns[point.link], point.offset));
}

/* Asks that the next step move a point by `distance` along the unit vector `direction`. */
void arm_ik_push(struct arm_ik *arm, struct arm_point point, vec3s direction, float distance,
                 float weight);

/* Asks that the next step move the hand by `shift`. */
void arm_ik_shift_hand(struct arm_ik *arm, vec3s shift, float weight);

/* Takes the step. Returns false, and does nothing, if nothing was asked. */
bool arm_ik_step(struct arm_ik *arm);
