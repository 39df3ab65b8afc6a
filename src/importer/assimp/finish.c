/* Converts a material's finish to the metallic-roughness model. The file may have physically based
 * properties, or Blender's packed into Phong's, or plain Phong. Only the first two make metal. */
#include <math.h>

#include "importer/assimp/material.h"
#include "importer/derived_texture.h"
#include "math/color.h"

/* The reflectance for a specular level of 1. The usual level of 0.5 gives glTF's 4%. */
#define FULL_REFLECTANCE 0.08f

/* A specular colour whose channels differ by less than this is taken as white. */
#define LEAST_TINT 0.25f

/* MTL's illumination models in which Blender writes the metalness as the ambient colour. */
enum { ILLUM_MIRROR = 3, ILLUM_GLASS_MIRROR = 6 };

/* The physically based materials of FBX, as 3ds Max and Maya name their properties. */
static const struct fbx_shader {
	const char *roughness, *metalness;
	const char *inverts; /* If this property is 1, `roughness` holds the glossiness. */
	const char *roughness_map;
} fbx_shaders[] = {
	{"$raw.3dsMax|main|roughness", "$raw.3dsMax|main|metalness", "$raw.3dsMax|main|useGlossiness",
     "3dsMax|main|roughness_map"},
	{"$raw.3dsMax|main|glossiness", "", "$raw.3dsMax|main|useGlossiness",
     "3dsMax|main|glossiness_map"},
	{"$raw.3dsMax|Parameters|roughness", "$raw.3dsMax|Parameters|metalness",
     "$raw.3dsMax|Parameters|roughness_inv", "3dsMax|Parameters|roughness_map"},
	{"$raw.Maya|specularRoughness", "$raw.Maya|metalness", "", "Maya|specularRoughness"},
};

/* In these formats a map takes the place of its number. */
static void read_fraction_map(const struct material_reader *reading, const struct map *map,
                              enum texture_slot slot, float *fraction)
{
	if (map_fill_slot(reading, map, slot))
		*fraction = 1;
}

/* `most` is the glossiness where the map is white. */
static void read_gloss_map(const struct material_reader *reading, const struct map *map, float most)
{
	struct material *material = reading->material;
	if (most <= 0 || !map_fill_slot(reading, map, SLOT_ROUGHNESS))
		return;

	struct texture *gloss = material->textures[SLOT_ROUGHNESS];
	material->roughness = 1;
	material->textures[SLOT_ROUGHNESS] =
		derive_roughness_from_gloss(reading->conversion->input, gloss, CHANNEL_GREEN, most);
	resource_unref(gloss);
}

static void read_metalness(const struct material_reader *reading, float metalness)
{
	const struct map map = map_of(reading, aiTextureType_METALNESS, aiTextureType_NONE);

	reading->material->metalness = glm_clamp_zo(metalness);
	read_fraction_map(reading, &map, SLOT_METALNESS, &reading->material->metalness);
}

/* Sets the reflectance to `plain`, or else to `mapped` times the specular map. */
static void read_reflectance(const struct material_reader *reading, vec3s plain, float mapped)
{
	const struct map map = map_of(reading, aiTextureType_SPECULAR, aiTextureType_NONE);

	reading->material->pbr.reflectance =
		map_fill_slot(reading, &map, SLOT_REFLECTANCE) ? glms_vec3_broadcast(mapped) : plain;
}

static bool read_fbx_shader(const struct material_reader *reading, const struct fbx_shader *shader)
{
	const float given = number_of(reading, shader->roughness, 0, 0, -1);
	if (given < 0)
		return false;

	const struct map map = map_of_property(reading, shader->roughness_map);
	const bool is_gloss = number_of(reading, shader->inverts, 0, 0, 0) == 1;
	const vec3s specular = color_of(reading, FBX_KEY("3dsMax|main|Specular"), GLMS_VEC3_ZERO);

	reading->material->roughness = glm_clamp_zo(is_gloss ? 1 - given : given);
	if (is_gloss)
		read_gloss_map(reading, &map, 1);
	else
		read_fraction_map(reading, &map, SLOT_ROUGHNESS, &reading->material->roughness);
	if (*shader->metalness)
		read_metalness(reading, number_of(reading, shader->metalness, 0, 0, 0));
	else
		read_reflectance(reading, color_to_linear(specular), 1);
	return true;
}

static float blender_metalness(const struct material_reader *reading)
{
	const float illumination = number_of(reading, "$mat.illum", 0, 0, 0);

	if (illumination == ILLUM_MIRROR || illumination == ILLUM_GLASS_MIRROR)
		return color_of(reading, AI_MATKEY_COLOR_AMBIENT, GLMS_VEC3_ZERO).r;
	return number_of(reading, AI_MATKEY_REFLECTIVITY, 0);
}

/* Blender's FBX has half the specular level as its factor, and its MTL has the level as `Ks`. */
static void read_blender(const struct material_reader *reading)
{
	const float smoothest = reading->conversion->dialect->blender_shininess;
	const float shininess = number_of(reading, AI_MATKEY_SHININESS, 0);
	const vec3s color = color_of(reading, AI_MATKEY_COLOR_SPECULAR, GLMS_VEC3_ZERO);
	const float level = 2 * number_of(reading, AI_MATKEY_SHININESS_STRENGTH, color.r / 2);
	const struct map map = map_of(reading, aiTextureType_SHININESS, aiTextureType_NONE);

	reading->material->roughness = 1 - sqrtf(glm_clamp_zo(shininess / smoothest));
	read_fraction_map(reading, &map, SLOT_ROUGHNESS, &reading->material->roughness);
	read_metalness(reading, blender_metalness(reading));
	read_reflectance(reading, glms_vec3_broadcast(FULL_REFLECTANCE * glm_clamp_zo(level)),
	                 FULL_REFLECTANCE);
}

/* assimp gives COLLADA's <lambert> the highlight of its default material. */
static bool is_lambert(const struct material_reader *reading)
{
	int model = aiShadingMode_Phong;

	aiGetMaterialIntegerArray(reading->source, AI_MATKEY_SHADING_MODEL, &model, NULL);
	return reading->conversion->dialect->names_shading && model != aiShadingMode_Phong &&
	       model != aiShadingMode_Blinn;
}

/* The exponent n matches a microfacet alpha of sqrt(2 / (n + 2)), and alpha is roughness squared. A
 * faint highlight is spread out and keeps the usual reflectance, because materials that differ only
 * in roughness share a draw call. */
static void read_phong(const struct material_reader *reading)
{
	const vec3s color = color_of(reading, AI_MATKEY_COLOR_SPECULAR, GLMS_VEC3_ZERO);
	const float brightest = glms_vec3_max(color);
	const bool mapped = aiGetMaterialTextureCount(reading->source, aiTextureType_SPECULAR);
	const float level =
		mapped ? 1 : brightest * number_of(reading, AI_MATKEY_SHININESS_STRENGTH, 1);
	const float exponent = fmaxf(number_of(reading, AI_MATKEY_SHININESS, 0), 0);
	const struct map gloss = map_of(reading, aiTextureType_SHININESS, aiTextureType_NONE);
	struct material *material = reading->material;

	material->roughness = 1;
	if (!(level > 0) || exponent == 0 || is_lambert(reading))
		return;

	vec3s reflectance = material->pbr.reflectance;
	if (brightest - glms_vec3_min(color) >= LEAST_TINT)
		reflectance = glms_vec3_scale(color_to_linear(color), FULL_REFLECTANCE);
	material->roughness = glm_lerpc(1, powf(2 / (exponent + 2), 0.25f), sqrtf(2 * level));
	read_gloss_map(reading, &gloss, 1 - material->roughness);
	read_reflectance(reading, reflectance, FULL_REFLECTANCE);
}

/* Reads what MTL's PBR extension and Maya's Stingray shader give, over the Phong properties. For
 * any other FBX material, these keys hold only assimp's own guesses. */
static void read_pbr_keys(const struct material_reader *reading)
{
	const float metalness = number_of(reading, AI_MATKEY_METALLIC_FACTOR, -1);
	const struct map map = map_of(reading, aiTextureType_DIFFUSE_ROUGHNESS, aiTextureType_NONE);
	struct material *material = reading->material;
	if (metalness < 0 && !reading->conversion->dialect->has_pbr_keys)
		return;

	if (map.path.length)
		g_clear_pointer(&material->textures[SLOT_ROUGHNESS], resource_unref);
	if (!material->textures[SLOT_ROUGHNESS]) {
		material->roughness =
			glm_clamp_zo(number_of(reading, AI_MATKEY_ROUGHNESS_FACTOR, material->roughness));
		read_fraction_map(reading, &map, SLOT_ROUGHNESS, &material->roughness);
	}
	if (!material->textures[SLOT_METALNESS])
		read_metalness(reading, metalness < 0 ? material->metalness : metalness);
}

/* MTL's sheen is one number, which assimp reads as red. */
static void read_layers(const struct material_reader *reading)
{
	const vec3s sheen = color_of(reading, AI_MATKEY_SHEEN_COLOR_FACTOR, GLMS_VEC3_ZERO);
	struct pbr *pbr = &reading->material->pbr;

	pbr->sheen_color = glms_vec3_broadcast(sheen.r);
	pbr->sheen_roughness = sheen.r > 0 ? 0.5f : 0;
	pbr->clearcoat = glm_clamp_zo(number_of(reading, AI_MATKEY_CLEARCOAT_FACTOR, 0));
	if (pbr->clearcoat > 0)
		pbr->clearcoat_roughness =
			glm_clamp_zo(number_of(reading, AI_MATKEY_CLEARCOAT_ROUGHNESS_FACTOR, 0));
}

void convert_finish(const struct material_reader *reading)
{
	for (int i = 0; i < COUNT_OF(fbx_shaders); i++)
		if (read_fbx_shader(reading, &fbx_shaders[i]))
			return;
	if (reading->conversion->dialect->blender_shininess > 0)
		read_blender(reading);
	else
		read_phong(reading);
	read_pbr_keys(reading);
	read_layers(reading);
}
