/* Decides whether a clip from one model can play on another as it is, without retargeting. */
#pragma once

#include "scene/model.h"

/* Returns whether the joints, their rest poses and the morphs are all the same. */
bool skeletons_are_identical(const struct model *a, const struct model *b);

/* Returns the target's joint that has the name of the source's, or NO_JOINT. */
int skeleton_namesake(const struct model *source, int joint, const struct model *target);

/* If the target's bones have the names and offsets of the source's, in any unit, this returns the
 * factor from the source's offsets to the target's. Otherwise it returns 0. The two may differ in
 * their rest rotations, and in nodes that are no part of the body, or that the clip leaves still.
 */
float skeleton_match(const struct model *source, const struct clip *clip,
                     const struct model *target);

/* Returns whether the source's neutral pose was guessed, and the target is a rig of the same make,
 * with the same names and bone axes, whose own is therefore better. Both must be humanoids. */
bool skeleton_lends_neutral_pose(const struct model *source, const struct model *target);
