/* Checks that a model from outside the program keeps every invariant of its structs. */
#pragma once

#include "base/error.h"
#include "scene/model.h"

/* Checks everything but the model's meshes. */
bool validate_model(const struct model *model, struct error *error);

/* Checks a mesh that is not sealed yet. */
bool validate_mesh(const struct model *model, const struct mesh *mesh, struct error *error);

/* Whether all the numbers are finite and within LIMIT_MAGNITUDE. */
bool numbers_are_valid(const float *numbers, size_t count);

/* Does the same for a variable that is made of nothing but floats. */
#define FLOATS_VALID(floats) \
	numbers_are_valid((const float *)&(floats), sizeof(floats) / (sizeof(float)))

static inline bool is_index(int index, int count)
{
	return index >= 0 && index < count;
}
