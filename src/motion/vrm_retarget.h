/* Retargets a normalised pose, as the VRM specification calls it, to any humanoid: the local
 * transforms of VRM's bones, on a rig that faces +Z and whose rotations are zero in the T-pose. */
#pragma once

#include "motion/motion.h"

/* The sender's positions may be in any unit if they include the left leg's, and are otherwise in
 * metres. Only those of the root, the hips and the legs are used. */
struct normalized_pose {
	struct transform root;
	struct transform bones[HUMAN_PART_COUNT]; /* A bone that was not sent has the identity. */
	bool has_upper_chest;
};

/* Applies it to a humanoid as an ordinary pose. `over` is as in struct pose_request. */
void pose_from_normalized(struct motion *motion, struct scene *scene, struct figure *figure,
                          const struct normalized_pose *source, nanoseconds now, nanoseconds over);
