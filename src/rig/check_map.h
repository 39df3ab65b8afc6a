/* Checks a humanoid's map against its skin, by turning each joint and seeing what moves. */
#pragma once

#include "scene/model.h"

/* Returns a sentence for each fault that it finds. The caller frees the list. */
char **rig_check_map(const struct model *model);
