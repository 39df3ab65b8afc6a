/* Bakes COLLADA's STEP keyframes into linear ones, because assimp interpolates every keyframe
 * linearly, whatever its sampler says. */
#pragma once

#include "importer/reader.h"

/* Returns a reference to the document with extra keyframes that hold the value of each STEP key.
 * Warns of any other interpolation that will be lost. */
GBytes *samplers_bake_steps(struct input *input, GBytes *xml);
