/* assimp joins all of COLLADA's keys by straight lines, whatever their sampler says. */
#pragma once

#include "importer/reader.h"

/* Returns a reference to the same document, with extra keys that make straight lines hold the value
 * of each STEP key. It warns of any other interpolation that will be lost. */
GBytes *samplers_bake_steps(struct input *input, GBytes *xml);
