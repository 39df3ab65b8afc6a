/* Maps a skeleton's joints to the humanoid parts, by heuristics on their names and hierarchy. */
#pragma once

#include "scene/model.h"

/* Fills in the parts that are NO_JOINT, and keeps the others. Returns false if it cannot find arms
 * and legs. Only the ends of the limbs are found by name, since conventions agree on "hand" and
 * "foot" but not on "shoulder", "arm" or "leg". The rest follows from the tree. */
bool rig_find_joints(const struct model *model, int joints[HUMAN_PART_COUNT]);
