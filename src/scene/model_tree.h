/* Gives a model's joints other parents than they have in its file, and converts poses from the
 * file's tree to the model's. */
#pragma once

#include "scene/model.h"

/* `parents` is any tree with the same root. The joints are renumbered so that parents come first.
 * It may be called once, on a model that is not yet shared or indexed. */
void model_set_parents(struct model *model, const int *parents);

/* Writes the rest pose as the file has it, with each joint relative to its parent there. */
void model_file_rest(const struct model *model, struct transform *pose);

/* Makes such a pose relative to the model's parents. Every joint stays where it is. */
void model_pose_from_file(const struct model *model, struct transform *pose);
