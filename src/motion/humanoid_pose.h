/* Retargets animation clips and tracker data to a humanoid, by way of a human pose that is
 * independent of any skeleton. */
#pragma once

#include "motion/hand_contacts.h"

/* Lengths are in leg lengths, and the axes are the figure's. */
struct humanoid_pose {
	versors rotations[HUMAN_PART_COUNT]; /* They start from the T-pose, and include the parents'. */
	uint64_t given;  /* A bit for each part that is set. Others follow a parent. */
	vec3s hips;      /* The hips' position. Only x and z are used. */
	float clearance; /* The lower foot's height above the floor. */

	bool self_contact; /* The arms are to keep `contacts`, and to stay outside the body. */
	struct hand_contacts contacts;
};

static inline bool humanoid_pose_has(const struct humanoid_pose *humanoid_pose,
                                     enum human_joint part)
{
	return humanoid_pose->given >> part & 1;
}

static inline void humanoid_pose_set(struct humanoid_pose *pose, enum human_joint part,
                                     versors rotation)
{
	pose->rotations[part] = rotation;
	pose->given |= UINT64_C(1) << part;
}

/* Gives a forearm half of its hand's roll, to avoid the candy-wrapper artefact at the wrist. */
void humanoid_pose_share_roll(struct humanoid_pose *humanoid_pose, enum human_joint elbow);

/* Scratch buffers, kept so that a steady frame allocates nothing. Start it zeroed. */
struct humanoid_pose_space {
	ARRAY(struct transform) pose, seam; /* `seam` is for the two poses at which clips meet. */
	ARRAY(versors) rotations;
	ARRAY(mat4s) worlds;
};

void humanoid_pose_space_reserve(struct humanoid_pose_space *space, const struct model *model);
void humanoid_pose_space_finish(struct humanoid_pose_space *space);

/* Writes the local transforms, in the target's own units, that put it in the humanoid pose. Its
 * soles are on y = 0 unless it is in the air. Collar bones that are not given move with the arms,
 * and twist bones roll. */
void humanoid_pose_apply(const struct humanoid_pose *humanoid_pose, const struct model *target,
                         struct humanoid_pose_space *space, struct transform *pose);

/* Adapts a pose from another skeleton to the target's spine and wrists. */
void retarget_adapt(struct humanoid_pose *humanoid_pose, const struct humanoid *target);

struct retarget_options {
	bool self_contact;
	bool borrows_neutral; /* The target's neutral pose replaces the source's guessed one. */
};

/* Writes the local transforms, in its own units, that make `target` play `source`'s clip: limbs
 * pointing the same way, travel scaled to its legs, and its soles on y = 0 whenever the source's
 * were on the floor. The clip starts at the origin, facing +Z. */
void retarget_sample(struct humanoid_pose_space *space, const struct model *source,
                     const struct clip *clip, double seconds, const struct model *target,
                     struct retarget_options options, struct transform *pose);
