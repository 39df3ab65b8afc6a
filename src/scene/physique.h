/* A physique is what a humanoid's skin adds to its skeleton: the volumes that its arms must stay
 * out of, the thickness of those arms, and the bones that spread a limb's twist. Lengths are in the
 * model's units. */
#pragma once

#include "scene/humanoid.h"

enum {
	VOLUME_ROWS = 13,
	VOLUME_COLUMNS = 16,
	ARM_SPHERES = 5,
	HAND_SPHERES = 8,
	MAX_TWIST_BONES = 48,
};

enum { VOLUME_TRUNK, VOLUME_HEAD, VOLUME_LEFT_THIGH, VOLUME_RIGHT_THIGH, VOLUME_COUNT };

/* A point that a joint carries. */
struct joint_point {
	int joint;
	vec3s local;
};

/* A solid that is star-shaped about its core, which is a curve or a single point. A table gives the
 * skin's distance from the core. Its columns go round the core, and its rows go from the lower pole
 * along the core to the upper pole. */
struct body_volume {
	struct joint_point core[3]; /* The bottom, the middle and the top. */
	versors t_pose[2];          /* The rotations of the bottom's and the top's joints. */
	int shaft_rows;             /* The rows along the core. It is 0 for a single point. */
	float radii[VOLUME_ROWS][VOLUME_COLUMNS];
	float largest_radius; /* It is 0 if the body has no such part, or no skin on it. */
};

struct skin_sphere {
	struct joint_point centre;
	float radius;
};

/* A flat hand. Its ends are offsets from the wrist in the T-pose. */
struct hand_capsule {
	vec3s heel, tip;
	float radius;
};

struct arm_shape {
	/* The first is on the upper arm, and the rest go from the elbow to the wrist. */
	struct skin_sphere spheres[ARM_SPHERES];
	struct skin_sphere hand_spheres[HAND_SPHERES]; /* These follow the fingers. */
	struct hand_capsule hand;
};

/* A joint that lies along one of a limb's bones and rolls about it. Its roll, beyond what it
 * inherits, is `of_own` times the bone's roll plus `of_next` times that of the hand or the foot. */
struct twist_bone {
	int joint;
	enum human_joint bone;
	vec3s axis; /* It is in the joint's frame. */
	float of_own, of_next;
};

struct physique {
	float arm_length; /* It is 0 if the arms were not measured, as when they have no wrists. */
	struct arm_shape arms[SIDE_COUNT];
	struct body_volume volumes[VOLUME_COUNT];
	struct twist_bone twist_bones[MAX_TWIST_BONES]; /* Those of one bone are together. */
	int twist_bone_count;
};

static inline vec3s joint_point_position(struct joint_point point, const mat4s *worlds)
{
	return mat4_point(worlds[point.joint], point.local);
}

/* Returns the hand of a usual adult, for a performer whose own is not known. */
static inline struct hand_capsule usual_hand(enum side side, float arm_length)
{
	const float outwards = side == LEFT ? arm_length : -arm_length;
	return (struct hand_capsule){VEC3(0.06f * outwards, 0, 0), VEC3(0.3f * outwards, 0, 0),
	                             0.035f * arm_length};
}
