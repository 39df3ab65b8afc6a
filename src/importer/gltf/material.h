/* glTF's materials, reduced to what Ringside draws. */
#pragma once

#include "importer/gltf/document.h"

/* Where a texture's coordinates come from, and how they are moved. */
struct mapping {
	int set; /* the N of TEXCOORD_N */
	vec2s offset, scale;
	float sine, cosine;
};

struct surface {
	struct coating coating; /* it holds references to its textures */
	vec4s color;
	float gloss;
	bool uses_vertex_colors;
	struct mapping mapping;
};

/* The material with that index, or glTF's default for NULL. The document keeps it. */
const struct surface *gltf_surface(struct gltf *gltf, json_object *index);

/* From a vertex's coordinates in the file to a corner's. */
vec2s mapping_apply(const struct mapping *mapping, const float *uv);
