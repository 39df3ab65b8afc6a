/* Looks up the parts of a model, which are its nodes and its materials. A node is a joint: a
 * robot's link, a mesh's node, a group or a bone. */
#pragma once

#include "scene/model.h"

/* What a part's name stands for. It has a joint or a material, and not both. */
struct part_target {
	int joint;            /* It is NO_JOINT for a material. */
	const char *material; /* The name of one or more materials, which the model owns, or NULL. */
};

/* Looks among the file's nodes that cover something, then its materials, then all other joint
 * names. "material:NAME" is always a material. A miss suggests the nearest name. */
bool model_find_part(const struct model *model, const char *name, struct part_target *target,
                     struct error *error);

/* Returns the names of the joints that draw, and then of the materials. The caller frees them. */
char **model_part_names(const struct model *model);

/* Returns for each joint whether it draws: whether it has a mesh, or is some vertex's strongest
 * bone. A part covers the descendants of a joint that does not. The caller frees the result. */
bool *model_drawing_joints(const struct model *model);
