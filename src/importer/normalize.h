/* Normalizes and validates the import scene that a reader produced, so that no reader has to. */
#pragma once

#include "importer/reader.h"

/* Gives the scene one root, unique names and unit quaternions, and drops empty primitives. Then
 * checks every invariant that the rest of the program relies on. */
bool import_scene_normalize(struct import_scene *imported, const struct input *input,
                            struct error *error);
