/* One humanoid's motion on another's body. */
#pragma once

#include "scene/model.h"

/* Room to work in, kept so that a steady frame allocates nothing. Start it zeroed. */
struct retarget_space {
	ARRAY(struct transform) pose;
	ARRAY(versors) rotations;
	ARRAY(mat4s) worlds;
};

void retarget_space_finish(struct retarget_space *space);

/*
 * Writes the local transforms, in its own units, that make `target` perform `source`'s clip:
 * limbs pointing the same way, travel scaled to its legs, and its soles on y = 0 whenever the
 * performer's were on the floor. The clip opens on the origin, facing +Z.
 */
void retarget_sample(struct retarget_space *space, const struct model *source,
                     const struct clip *clip, double seconds, const struct model *target,
                     struct transform *pose);
