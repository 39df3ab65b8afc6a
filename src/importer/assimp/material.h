/* Reads the properties and textures of one of assimp's materials, for the steps that convert it. */
#pragma once

#include <assimp/material.h>

#include "importer/assimp/conversion.h"

struct material_reader {
	const struct conversion *conversion;
	const struct aiMaterial *source;
	struct material *material;
};

/* A texture that a material names. */
struct map {
	struct aiString path; /* The path is empty if there is no texture. */
	enum aiTextureType type;
	struct texture_mapping mapping; /* Its `uv_set` is the file's. */
};

/* Names a property of an FBX material that assimp does not interpret, as an AI_MATKEY does. */
#define FBX_KEY(name) "$raw." name, 0, 0

static inline float number_of(const struct material_reader *reading, const char *key, unsigned type,
                              unsigned index, float otherwise)
{
	float number = 0;
	return aiGetMaterialFloatArray(reading->source, key, type, index, &number, &(unsigned){1}) ==
	                   aiReturn_SUCCESS &&
	               isfinite(number)
	           ? number
	           : otherwise;
}

static inline vec3s color_of(const struct material_reader *reading, const char *key, unsigned type,
                             unsigned index, vec3s otherwise)
{
	struct aiColor4D color = {0};
	return aiGetMaterialColor(reading->source, key, type, index, &color) == aiReturn_SUCCESS
	           ? glms_vec3_clamp(VEC3(color.r, color.g, color.b), 0, 1)
	           : otherwise;
}

/* Returns the material's texture of `type`, or else that of `otherwise`. */
struct map map_of(const struct material_reader *reading, enum aiTextureType type,
                  enum aiTextureType otherwise);

/* Returns the texture of an FBX property that assimp gives no type. */
struct map map_of_property(const struct material_reader *reading, const char *name);

/* Returns a reference to the map's texture, or NULL. */
struct texture *map_load(const struct material_reader *reading, const struct map *map);

/* Loads the map into a slot, and returns whether the slot now has a texture. */
bool map_fill_slot(const struct material_reader *reading, const struct map *map,
                   enum texture_slot slot);

/* Reads the roughness, metalness and reflectance, with their maps, and the sheen and clearcoat. */
void convert_finish(const struct material_reader *reading);
