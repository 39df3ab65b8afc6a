/* glTF's materials, reduced to what Ringside draws. */
#pragma once

#include "importer/gltf/document.h"

/* Where a texture's coordinates come from, and how they are moved. */
struct uv_transform {
	int set; /* the N of TEXCOORD_N */
	vec2s offset, scale;
	float sine, cosine;
};

struct gltf_material {
	struct model_material model_material; /* it holds references to its textures */
	vec4s color;
	float gloss;
	bool uses_vertex_colors;
	struct uv_transform mapping;
};

/* The material with that index, or glTF's default for NULL. The document keeps it. */
const struct gltf_material *gltf_surface(struct gltf *gltf, json_object *index);

/* From a vertex's coordinates in the file to a corner's. */
vec2s mapping_apply(const struct uv_transform *mapping, const float *uv);
