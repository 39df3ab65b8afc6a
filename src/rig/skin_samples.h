/* Scatters points evenly over a posed humanoid's skin, so that measuring it does not depend on how
 * finely its meshes are divided. */
#pragma once

#include "rig/posed_model.h"

struct skin_sample {
	vec3s position;
	int joint;             /* The joint that moves it most. */
	enum human_joint part; /* What owning_part() returns for that joint. */
};

typedef ARRAY(struct skin_sample) skin_samples;

/* Returns the nearest humanoid part at or above a joint, or HUMAN_PART_COUNT. The fingers count as
 * their wrist, and the eyes and the jaw as the head. */
enum human_joint owning_part(const struct model *model, int joint);

/* The caller frees the items. Their number is bounded, and is 0 if the skin has no area. */
skin_samples skin_sample(const struct posed_model *posed);
