/* Computes the textures that the renderer needs from those that a file has. Each is made once, and
 * counts against the import's limits like any other. */
#pragma once

#include "importer/reader.h"

enum { CHANNEL_RED, CHANNEL_GREEN, CHANNEL_BLUE, CHANNEL_ALPHA };

/* Returns one channel at `uv`, from 0 to 1, filtered as a GPU would without mipmaps. */
float texture_sample(const struct texture *texture, const struct sampler *sampler, vec2s uv,
                     int channel);

/* Returns a reference to the normal map of a height map. */
struct texture *derive_normals_from_heights(struct input *input, const struct texture *source);

/* Returns a reference to a grey texture of 1 - `factor` * the channel. */
struct texture *derive_roughness_from_gloss(struct input *input, const struct texture *source,
                                            int channel, float factor);
