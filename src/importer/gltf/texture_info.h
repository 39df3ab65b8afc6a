/* Reads glTF's textureInfo, by which a material refers to an image, a sampler, a UV set and a
 * transform, and fits the UV sets that a material uses into the two that a vertex has. */
#pragma once

#include "importer/gltf/document.h"

enum { VERTEX_UV_SETS = 2 };

/* Says what to read into a vertex's `uv` and `second_uv`. Each `uv_set` is the N of TEXCOORD_N, and
 * each transform is applied as the UVs are read. */
struct uv_sources {
	struct texture_mapping sets[VERTEX_UV_SETS];
	int count;
};

/* Returns a reference to the image of the texture at `index`, or NULL, and fills in its sampler. */
struct texture *gltf_texture(struct gltf *gltf, json_object *index, struct sampler *sampler);

/* Returns a reference to the image of `info`, or NULL. The mapping's `uv_set` is the file's. */
struct texture *gltf_texture_info(struct gltf *gltf, json_object *info,
                                  struct texture_mapping *mapping);

/* Fills a slot from `info`, which may be NULL. Returns false if its image cannot be had. */
bool gltf_read_slot(struct gltf *gltf, json_object *info, struct material *material,
                    enum texture_slot slot);

/* Renumbers the material's UV sets from the file's to a vertex's. A transform that all the textures
 * on a set share moves from their mappings into the result, so that drawing need not apply it. */
struct uv_sources gltf_assign_uv_sets(struct gltf *gltf, struct material *material);

/* Returns whether a primitive's vertices may be drawn with other materials than its own. */
static inline bool gltf_has_variants(const struct gltf *gltf)
{
	return gltf_extension(gltf->root, "KHR_materials_variants");
}
