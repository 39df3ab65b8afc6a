/* Reads glTF's textureInfo, by which a material refers to an image, a sampler, a UV set and a
 * transform. */
#pragma once

#include "importer/gltf/document.h"

/* Returns a reference to the image of the texture at `index`, or NULL, and fills in its sampler. */
struct texture *gltf_texture(struct gltf *gltf, json_object *index, struct sampler *sampler);

/* Returns a reference to the image of `info`, or NULL. The mapping's `uv_set` is the file's. */
struct texture *gltf_texture_info(struct gltf *gltf, json_object *info,
                                  struct texture_mapping *mapping);

/* Fills a slot from `info`, which may be NULL. Returns false if its image cannot be had. */
bool gltf_read_slot(struct gltf *gltf, json_object *info, struct material *material,
                    enum texture_slot slot);
