/* Moves the collar bones with the arms, as the scapulohumeral rhythm of a real shoulder does. */
#pragma once

#include "motion/humanoid_pose.h"

/* Sets each collar bone that the pose does not give. The arms keep their rotations. */
void shoulder_rhythm_apply(struct humanoid_pose *humanoid_pose);
