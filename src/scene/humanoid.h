/* Defines the standard humanoid joints, which are VRM's set, and their mapping to a model's own
 * skeleton. Retargeting uses it to work whatever a skeleton's names, units and rest pose are. */
#pragma once

#include "math/rotation.h"

#define NO_JOINT (-1)

/* In motion capture, a planted foot wanders by this fraction of a leg's length: about 2 cm. */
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

	/* These finer parts complete VRM's set, and have only VRM's names. */
	HUMAN_UPPER_CHEST = HUMAN_JOINT_COUNT,
	HUMAN_JAW,
	HUMAN_LEFT_EYE,
	HUMAN_RIGHT_EYE,
	HUMAN_LEFT_COLLAR,
	HUMAN_RIGHT_COLLAR,
	HUMAN_FINGERS, /* human_finger() indexes the finger joints. */
	HUMAN_PART_COUNT = HUMAN_FINGERS + SIDE_COUNT * FINGER_COUNT * FINGER_JOINTS,
};

extern const char *const human_joint_names[HUMAN_JOINT_COUNT];
/* The built-in boxer's joint names. An entry is NULL where he uses the standard name. */
extern const char *const human_boxer_names[HUMAN_JOINT_COUNT];
extern const char *const human_vrm_names[HUMAN_PART_COUNT];

struct foot_heights {
	float ankle, toe;
};

/* Lengths are in the model's units. */
struct humanoid {
	int joints[HUMAN_PART_COUNT];     /* Model joints; NO_JOINT for a missing part. */
	versors t_pose[HUMAN_PART_COUNT]; /* Each part's rotation, upright in the boxer's T-pose. */
	float leg_length;
	struct foot_heights sole;    /* A flat foot's joint heights above the floor. */
	vec3s foot_tips[SIDE_COUNT]; /* Offsets from the ankles, which replace missing toes. */
};

static inline enum side other_side(enum side side)
{
	return side == LEFT ? RIGHT : LEFT;
}

static inline enum human_joint human_joint_on(enum side side, enum human_joint left)
{
	return left + side * (HUMAN_RIGHT_SHOULDER - HUMAN_LEFT_SHOULDER);
}

/* Returns a finger's first joint. The thumb is finger 0. */
static inline enum human_joint human_finger(enum side side, int finger)
{
	return HUMAN_FINGERS + (side * FINGER_COUNT + finger) * FINGER_JOINTS;
}

/* Returns the left counterpart of a right-side joint, and any other joint unchanged. */
static inline enum human_joint human_joint_left(enum human_joint joint)
{
	return joint < HUMAN_RIGHT_SHOULDER ? joint
	                                    : joint - HUMAN_RIGHT_SHOULDER + HUMAN_LEFT_SHOULDER;
}

/* Returns the model's joint on `side` for a part that is named by its left version. */
static inline int humanoid_joint(const struct humanoid *humanoid, enum side side,
                                 enum human_joint left)
{
	return humanoid->joints[human_joint_on(side, left)];
}

/* Returns a part's rotation from the T-pose, given every joint's rotation in the model's frame. */
static inline versors humanoid_turn(const struct humanoid *humanoid, const versors *rotations,
                                    enum human_joint part)
{
	return rotation_mul(rotations[humanoid->joints[part]],
	                    rotation_inverse(humanoid->t_pose[part]));
}

/* Returns HUMAN_JOINT_COUNT if no humanoid joint has that name. */
enum human_joint human_joint_by_name(const char *name);

/* Returns Ringside's own name for the part if there is one, and otherwise VRM's. */
static inline const char *human_part_name(enum human_joint part)
{
	return part < HUMAN_JOINT_COUNT ? human_joint_names[part] : human_vrm_names[part];
}

/* Accepts Ringside's names and VRM's. Returns HUMAN_PART_COUNT for an unknown name. */
enum human_joint human_part_by_name(const char *name);

/* Returns the midpoint of the hips, given every joint's matrix. */
vec3s humanoid_hips(const struct humanoid *humanoid, const mat4s *worlds);

/* Returns the heights of the lower ankle and of the lower toe. */
struct foot_heights humanoid_feet(const struct humanoid *humanoid, const mat4s *worlds);

/* Returns how far the feet are off the floor, given their heights when planted. */
static inline float foot_clearance(struct foot_heights now, struct foot_heights planted)
{
	return fminf(now.ankle - planted.ankle, now.toe - planted.toe);
}
