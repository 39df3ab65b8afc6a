/* Converts glTF's PBR, unlit and MToon materials. */
#pragma once

#include "importer/gltf/texture_info.h"
#include "importer/uv_sets.h"
#include "math/color.h"

/* MToon's texture of outline widths, which is sampled at the vertices and then dropped. */
struct outline_map {
	const struct texture *texture;  /* It is borrowed from the import, and may be NULL. */
	struct texture_mapping mapping; /* Its `uv_set` is the N of TEXCOORD_N. */
	int channel;
};

/* How to read the vertices of a primitive that has the material. */
struct gltf_material {
	int index; /* An index into the model's materials. */
	struct uv_sources uvs;
	struct outline_map outline_map;
	bool uses_vertex_colors, uses_vertex_alpha, uses_tangents;
};

/* Returns the file's material at `index`, or glTF's default for NULL, and adds it to the model on
 * first use. The document owns the result. */
const struct gltf_material *gltf_get_material(struct gltf *gltf, json_object *index);

/* These add one shading model's own properties to a material that has its base colour. Each takes
 * the JSON that holds them: the material, or its VRMC_materials_mtoon extension. */
void gltf_read_pbr(struct gltf *gltf, json_object *json, struct material *material);
void gltf_read_mtoon(struct gltf *gltf, json_object *json, struct material *material,
                     struct outline_map *outline_map);

/* Reads a whole material from an entry of VRM 0's `materialProperties`. Returns false, and reads
 * nothing, if the entry is NULL or leaves the material to glTF. */
bool gltf_read_unity_material(struct gltf *gltf, json_object *json, struct material *material,
                              struct outline_map *outline_map);

/* Reads a member that is limited to the range from 0 to 1. */
static inline float gltf_fraction(struct gltf *gltf, json_object *object, const char *key,
                                  float fallback)
{
	return glm_clamp_zo(gltf_number(gltf, json_member(object, key), fallback));
}

/* Reads a member that is a linear colour, or else a grey of the level `fallback`. */
static inline vec3s gltf_color(struct gltf *gltf, json_object *object, const char *key,
                               float fallback)
{
	vec3s color = glms_vec3_broadcast(fallback);
	gltf_numbers(gltf, json_member(object, key), color.raw, 3);
	return glms_vec3_maxv(color, GLMS_VEC3_ZERO);
}

static inline bool is_black(vec3s color)
{
	return glms_vec3_max(color) <= 0;
}
