/* What every reader's sketch needs, so that no reader has to do it. */
#pragma once

#include "importer/reader.h"

/* Gives it one root, unique names and unit quaternions, and drops primitives that are empty. Then
 * checks all that the rest of the program relies on. */
bool import_scene_normalize(struct import_scene *imported, const struct input *input,
                            struct error *error);
