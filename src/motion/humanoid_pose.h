/* A moment of human motion, free of any one skeleton. Clips and trackers both come down to it. */
#pragma once

#include "scene/model.h"

/* Lengths are in legs, and the axes are the figure's. */
struct humanoid_pose {
	versors turns[HUMAN_PART_COUNT]; /* from the T-pose, each including those of its parents */
	uint64_t turned;                 /* a bit for each that is given; others follow their parent */
	vec3s hips;                      /* only x and z count */
	float clearance;                 /* under the lower foot */
};

static inline bool humanoid_pose_turns(const struct humanoid_pose *humanoid_pose,
                                       enum human_joint part)
{
	return humanoid_pose->turned >> part & 1;
}

/* Gives a forearm half of its hand's roll. With all of it in the wrist, a skin is wrung thin. */
void humanoid_pose_share_roll(struct humanoid_pose *humanoid_pose, enum human_joint elbow);

/* Room to work in, kept so that a steady frame allocates nothing. Start it zeroed. */
struct humanoid_pose_space {
	ARRAY(struct transform) pose;
	ARRAY(versors) rotations;
	ARRAY(mat4s) worlds;
};

void humanoid_pose_space_reserve(struct humanoid_pose_space *space, const struct model *model);
void humanoid_pose_space_finish(struct humanoid_pose_space *space);

/* Writes the local transforms, in its own units, with which a humanoid makes the gesture: soles on
 * y = 0 unless it is in the air. Morph weights are left as they are. */
void humanoid_pose_apply(const struct humanoid_pose *humanoid_pose, const struct model *target,
                         struct humanoid_pose_space *space, struct transform *pose);
