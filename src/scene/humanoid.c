#include "scene/humanoid.h"

#include <glib.h>
#include <string.h>

const char *const human_joint_names[HUMAN_JOINT_COUNT] = {
	"pelvis",        "spine",      "chest",          "neck",        "head",
	"left_shoulder", "left_elbow", "left_wrist",     "left_hip",    "left_knee",
	"left_ankle",    "left_toe",   "right_shoulder", "right_elbow", "right_wrist",
	"right_hip",     "right_knee", "right_ankle",    "right_toe",
};

const char *const human_boxer_names[HUMAN_JOINT_COUNT] = {
	[HUMAN_LEFT_WRIST] = "left_glove",
	[HUMAN_RIGHT_WRIST] = "right_glove",
	[HUMAN_LEFT_ANKLE] = "left_heel",
	[HUMAN_RIGHT_ANKLE] = "right_heel",
};

/* clang-format off */
#define LIMBS(side) \
	side "UpperArm", side "LowerArm", side "Hand", \
	side "UpperLeg", side "LowerLeg", side "Foot", side "Toes"
#define FINGER(name) name "Proximal", name "Intermediate", name "Distal"
#define FINGERS(side) \
	side "ThumbMetacarpal", side "ThumbProximal", side "ThumbDistal", \
	FINGER(side "Index"), FINGER(side "Middle"), FINGER(side "Ring"), FINGER(side "Little")

const char *const human_vrm_names[HUMAN_PART_COUNT] = {
	"hips", "spine", "chest", "neck", "head", LIMBS("left"), LIMBS("right"),
	"upperChest", "jaw", "leftEye", "rightEye", "leftShoulder", "rightShoulder",
	FINGERS("left"), FINGERS("right"),
};
/* clang-format on */

enum human_joint human_joint_by_name(const char *name)
{
	enum human_joint joint = 0;
	while (joint < HUMAN_JOINT_COUNT && strcmp(name, human_joint_names[joint]) != 0 &&
	       g_strcmp0(name, human_boxer_names[joint]) != 0)
		joint++;
	return joint;
}

enum human_joint human_part_by_name(const char *name)
{
	enum human_joint part = human_joint_by_name(name);
	if (part < HUMAN_JOINT_COUNT)
		return part;

	part = 0;
	while (part < HUMAN_PART_COUNT && strcmp(name, human_vrm_names[part]) != 0)
		part++;
	return part;
}

vec3s humanoid_hips(const struct humanoid *humanoid, const mat4s *worlds)
{
	return glms_vec3_center(mat4_origin(worlds[humanoid->joints[HUMAN_LEFT_HIP]]),
	                        mat4_origin(worlds[humanoid->joints[HUMAN_RIGHT_HIP]]));
}

struct foot_heights humanoid_feet(const struct humanoid *humanoid, const mat4s *worlds)
{
	struct foot_heights lowest = {INFINITY, INFINITY};
	for (enum side side = LEFT; side < SIDE_COUNT; side++) {
		const mat4s ankle = worlds[humanoid_joint(humanoid, side, HUMAN_LEFT_ANKLE)];
		const int toe = humanoid_joint(humanoid, side, HUMAN_LEFT_TOE);
		const vec3s tip = toe == NO_JOINT ? mat4_point(ankle, humanoid->foot_tips[side])
		                                  : mat4_origin(worlds[toe]);
		lowest.ankle = fminf(lowest.ankle, mat4_origin(ankle).y);
		lowest.toe = fminf(lowest.toe, tip.y);
	}
	return lowest;
}
