/* Reduces glTF's PBR, unlit and MToon materials to the properties that Ringside draws. */
#pragma once

#include "importer/gltf/document.h"

/* A texture's UV set and its KHR_texture_transform. */
struct uv_transform {
	int set; /* The N of TEXCOORD_N. */
	vec2s offset, scale;
	float sine, cosine;
};

/* How to read the vertices of a primitive that has the material. */
struct gltf_material {
	int index; /* An index into the model's materials. */
	struct uv_transform uv_transform;
	bool uses_vertex_colors, uses_vertex_alpha;
};

/* Returns the file's material at `index`, or glTF's default for NULL, and adds it to the model on
 * first use. The document owns the result. */
const struct gltf_material *gltf_get_material(struct gltf *gltf, json_object *index);

/* Transforms a UV from the file, and moves its origin to the bottom left. */
vec2s uv_transform_apply(const struct uv_transform *uv_transform, const float *uv);
