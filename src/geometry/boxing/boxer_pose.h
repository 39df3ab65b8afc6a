/* Describes a boxer's pose by its trunk, hands and feet, and solves for the joint rotations with
 * two-bone IK. */
#pragma once

#include "math/transform.h"
#include "scene/humanoid.h"

/* Poses are additive, so an action is its difference from the guard. Angles are in degrees about X
 * (leaning forward), Y (turning left) and Z (leaning right), from facing the opponent upright. */
struct boxer_pose {
	vec3s hips;
	vec3s pelvis_angles, chest_angles, head_angles;
	struct {
		vec3s wrist; /* The wrist's offset from the shoulder. */
		vec3s elbow; /* The direction in which the elbow points. */
		float roll;  /* The glove's roll towards palm down. */
	} arms[SIDE_COUNT];
	struct {
		vec3s ball; /* Where the ball of the foot touches the canvas. */
		float turn, heel_lift;
	} feet[SIDE_COUNT];
};

/* The frames in which a pose is placed. In mid-step each foot has its own. */
struct boxer_pose_places {
	struct transform body, feet[SIDE_COUNT];
};

void boxer_pose_add(struct boxer_pose *pose, const struct boxer_pose *difference, float amount);

/* Writes each human joint's local rotation, and returns the pelvis's position. */
vec3s boxer_pose_solve(const struct boxer_pose *pose, const struct boxer_pose_places *places,
                       versors rotations[HUMAN_JOINT_COUNT]);
