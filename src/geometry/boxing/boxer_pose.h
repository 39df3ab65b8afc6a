/* A boxer's pose in a trainer's terms, and the joint rotations that make it. */
#pragma once

#include "math/transform.h"
#include "scene/humanoid.h"

/* Stances add, so an action is written as its difference from the guard. Angles are degrees about
 * X (forward), Y (to his left) and Z (to his right), from facing the opponent upright. */
struct boxer_pose {
	vec3s hips;
	vec3s pelvis_angles, chest_angles, head_angles;
	struct {
		vec3s wrist; /* from the shoulder */
		vec3s elbow; /* the way it points */
		float roll;  /* of the glove, towards palm down */
	} arms[SIDE_COUNT];
	struct {
		vec3s ball; /* where it touches the canvas */
		float turn, heel_lift;
	} feet[SIDE_COUNT];
};

/* Where the stance is taken. In mid-step each foot has its own place. */
struct boxer_pose_places {
	struct transform body, feet[SIDE_COUNT];
};

void boxer_pose_add(struct boxer_pose *boxer_pose, const struct boxer_pose *difference,
                    float amount);

/* Writes each human joint's local rotation, and returns the pelvis's position. */
vec3s boxer_pose_solve(const struct boxer_pose *boxer_pose, const struct boxer_pose_places *places,
                       versors rotations[HUMAN_JOINT_COUNT]);
