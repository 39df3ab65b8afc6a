/* Whether a model from outside the program keeps every promise that its structs make. */
#pragma once

#include "base/error.h"
#include "scene/model.h"

/* All but its meshes. */
bool validate_model(const struct model *model, struct error *error);

/* Of one that is not sealed yet. */
bool validate_mesh(const struct model *model, const struct mesh *mesh, struct error *error);

/* Whether all are finite and within LIMIT_MAGNITUDE. */
bool numbers_are_valid(const float *numbers, size_t count);

/* The same for a variable that is made of nothing but floats. */
#define IS_SOUND(floats) numbers_are_valid((const float *)&(floats), sizeof(floats) / sizeof(float))

static inline bool is_index(int index, int count)
{
	return index >= 0 && index < count;
}

bool is_weight_joint(const struct model *model, int joint);
