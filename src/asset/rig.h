/* Recognises a human skeleton. */
#pragma once

#include "scene/model.h"

/*
 * Fills in the model's joint for every human one, or returns false. Only the ends of the limbs are
 * found by name, since conventions agree on "hand" and "foot" but not on "shoulder", "arm" or
 * "leg". The rest follows from the tree.
 */
bool rig_find_joints(const struct model *model, int joints[HUMAN_JOINT_COUNT]);
