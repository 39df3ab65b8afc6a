/* What all human skeletons have in common, whatever their names, units and rest poses. */
#pragma once

#include "math/rotation.h"

#define NO_JOINT (-1)

/* A planted foot wanders by this share of a leg's length in a capture: about 2 cm. */
#define FLOOR_NOISE 0.025f

enum side { LEFT, RIGHT, SIDE_COUNT };

enum { FINGER_COUNT = 5, FINGER_JOINTS = 3 };

/* Each limb's joints follow one another, so that `joint + 1` is the next one down. */
enum human_joint {
	HUMAN_PELVIS,
	HUMAN_SPINE,
	HUMAN_CHEST,
	HUMAN_NECK,
	HUMAN_HEAD,
	HUMAN_LEFT_SHOULDER,
	HUMAN_LEFT_ELBOW,
	HUMAN_LEFT_WRIST,
	HUMAN_LEFT_HIP,
	HUMAN_LEFT_KNEE,
	HUMAN_LEFT_ANKLE,
	HUMAN_LEFT_TOE,
	HUMAN_RIGHT_SHOULDER,
	HUMAN_RIGHT_ELBOW,
	HUMAN_RIGHT_WRIST,
	HUMAN_RIGHT_HIP,
	HUMAN_RIGHT_KNEE,
	HUMAN_RIGHT_ANKLE,
	HUMAN_RIGHT_TOE,
	HUMAN_JOINT_COUNT,

	/* The finer parts, which complete VRM's set. Only its names reach them. */
	HUMAN_UPPER_CHEST = HUMAN_JOINT_COUNT,
	HUMAN_JAW,
	HUMAN_LEFT_EYE,
	HUMAN_RIGHT_EYE,
	HUMAN_LEFT_COLLAR,
	HUMAN_RIGHT_COLLAR,
	HUMAN_FINGERS, /* see human_finger */
	HUMAN_PART_COUNT = HUMAN_FINGERS + SIDE_COUNT * FINGER_COUNT * FINGER_JOINTS,
};

extern const char *const human_joint_names[HUMAN_JOINT_COUNT];
extern const char *const human_boxer_names[HUMAN_JOINT_COUNT]; /* NULL where he has no other */
extern const char *const human_vrm_names[HUMAN_PART_COUNT];

struct foot_heights {
	float ankle, toe;
};

/* Lengths are in the model's units. */
struct humanoid {
	int joints[HUMAN_PART_COUNT];     /* NO_JOINT where the skeleton has none */
	versors t_pose[HUMAN_PART_COUNT]; /* each one's rotation when upright in the boxer's T-pose */
	float leg_length;
	struct foot_heights sole;    /* of a flat foot, above the floor */
	vec3s foot_tips[SIDE_COUNT]; /* from the ankle; they stand in for missing toes */
};

static inline enum side other_side(enum side side)
{
	return side == LEFT ? RIGHT : LEFT;
}

static inline enum human_joint human_joint_on(enum side side, enum human_joint left)
{
	return left + side * (HUMAN_RIGHT_SHOULDER - HUMAN_LEFT_SHOULDER);
}

/* The first of a finger's joints. The thumb is finger 0. */
static inline enum human_joint human_finger(enum side side, int finger)
{
	return HUMAN_FINGERS + (side * FINGER_COUNT + finger) * FINGER_JOINTS;
}

/* The left twin of a joint on the right; any other joint itself. */
static inline enum human_joint human_joint_left(enum human_joint joint)
{
	return joint < HUMAN_RIGHT_SHOULDER ? joint
	                                    : joint - HUMAN_RIGHT_SHOULDER + HUMAN_LEFT_SHOULDER;
}

/* The model's joint for a left-hand name on either side. */
static inline int humanoid_joint(const struct humanoid *humanoid, enum side side,
                                 enum human_joint left)
{
	return humanoid->joints[human_joint_on(side, left)];
}

/* HUMAN_JOINT_COUNT if it is no humanoid name. */
enum human_joint human_joint_by_name(const char *name);

/* Ringside's own name where it has one, else VRM's. */
static inline const char *human_part_name(enum human_joint part)
{
	return part < HUMAN_JOINT_COUNT ? human_joint_names[part] : human_vrm_names[part];
}

/* By that name or by VRM's; else HUMAN_PART_COUNT. */
enum human_joint human_part_by_name(const char *name);

/* The point between the hips, given every joint's matrix. */
vec3s humanoid_hips(const struct humanoid *humanoid, const mat4s *worlds);

/* The heights of the lower ankle and of the lower toe. */
struct foot_heights humanoid_feet(const struct humanoid *humanoid, const mat4s *worlds);

/* How far feet are off the floor, given their heights when planted. */
static inline float foot_clearance(struct foot_heights now, struct foot_heights planted)
{
	return fminf(now.ankle - planted.ankle, now.toe - planted.toe);
}
