/* Reads glTF's metallic-roughness model and the KHR_materials extensions that add to it. A texture
 * whose factor is zero is never loaded. */
#include <math.h>

#include "importer/derived_texture.h"
#include "importer/gltf/material.h"

/* Reads a fraction, and the texture that multiplies it unless it is zero. */
static float read_mapped_fraction(struct gltf *gltf, json_object *json, const char *name,
                                  float fallback, struct material *material, enum texture_slot slot)
{
	g_autofree char *factor_key = g_strconcat(name, "Factor", NULL);
	g_autofree char *texture_key = g_strconcat(name, "Texture", NULL);
	const float factor = gltf_fraction(gltf, json, factor_key, fallback);

	if (factor > 0)
		gltf_read_slot(gltf, json_member(json, texture_key), material, slot);
	return factor;
}

static void read_metallic_roughness(struct gltf *gltf, json_object *json, struct material *material)
{
	json_object *info = json_member(json, "metallicRoughnessTexture");

	material->metalness = gltf_fraction(gltf, json, "metallicFactor", 1);
	material->roughness = gltf_fraction(gltf, json, "roughnessFactor", 1);
	if (material->metalness > 0)
		gltf_read_slot(gltf, info, material, SLOT_METALNESS);
	if (material->roughness > 0)
		gltf_read_slot(gltf, info, material, SLOT_ROUGHNESS);
}

static void read_specular(struct gltf *gltf, json_object *json, struct material *material)
{
	json_object *specular = gltf_extension(json, "KHR_materials_specular");
	json_object *refraction = gltf_extension(json, "KHR_materials_ior");
	const float ior = fmaxf(gltf_number(gltf, json_member(refraction, "ior"), 1.5f), 0);
	const vec3s color = gltf_color(gltf, specular, "specularColorFactor", 1);
	struct pbr *pbr = &material->pbr;

	pbr->reflectance =
		glms_vec3_clamp(glms_vec3_scale(color, glm_pow2(ior - 1) / glm_pow2(ior + 1)), 0, 1);
	pbr->specular = read_mapped_fraction(gltf, specular, "specular", 1, material, SLOT_SPECULAR);
	if (pbr->specular > 0 && !is_black(pbr->reflectance))
		gltf_read_slot(gltf, json_member(specular, "specularColorTexture"), material,
		               SLOT_REFLECTANCE);
}

/* The texture has the specular colour in RGB, and the glossiness in alpha. */
static void read_specular_glossiness(struct gltf *gltf, json_object *json,
                                     struct material *material)
{
	const float glossiness = gltf_fraction(gltf, json, "glossinessFactor", 1);
	struct texture_mapping mapping = default_mapping;
	struct texture *texture =
		gltf_texture_info(gltf, json_member(json, "specularGlossinessTexture"), &mapping);

	material->pbr.reflectance = glms_vec3_clamp(gltf_color(gltf, json, "specularFactor", 1), 0, 1);
	material->roughness = 1 - glossiness;
	material->mappings[SLOT_REFLECTANCE] = material->mappings[SLOT_ROUGHNESS] = mapping;
	if (texture && texture->has_alpha && glossiness > 0) {
		material->roughness = 1;
		material->textures[SLOT_ROUGHNESS] =
			derive_roughness_from_gloss(gltf->input, texture, CHANNEL_ALPHA, glossiness);
	}
	if (!is_black(material->pbr.reflectance))
		material->textures[SLOT_REFLECTANCE] = resource_ref(texture);
	resource_unref(texture);
}

static void read_occlusion(struct gltf *gltf, json_object *info, struct material *material)
{
	const float strength = gltf_fraction(gltf, info, "strength", 1);

	if (strength > 0 && gltf_read_slot(gltf, info, material, SLOT_OCCLUSION))
		material->pbr.occlusion = strength;
}

static void read_sheen(struct gltf *gltf, json_object *json, struct material *material)
{
	const vec3s color = gltf_color(gltf, json, "sheenColorFactor", 0);
	if (is_black(color))
		return;

	material->pbr.sheen_color = color_to_srgb(color);
	gltf_read_slot(gltf, json_member(json, "sheenColorTexture"), material, SLOT_SHEEN_COLOR);
	material->pbr.sheen_roughness =
		read_mapped_fraction(gltf, json, "sheenRoughness", 0, material, SLOT_SHEEN_ROUGHNESS);
}

static void read_clearcoat(struct gltf *gltf, json_object *json, struct material *material)
{
	json_object *normal = json_member(json, "clearcoatNormalTexture");
	const float scale = gltf_number(gltf, json_member(normal, "scale"), 1);
	struct pbr *pbr = &material->pbr;

	pbr->clearcoat = read_mapped_fraction(gltf, json, "clearcoat", 0, material, SLOT_CLEARCOAT);
	if (pbr->clearcoat == 0)
		return;
	pbr->clearcoat_roughness = read_mapped_fraction(gltf, json, "clearcoatRoughness", 0, material,
	                                                SLOT_CLEARCOAT_ROUGHNESS);
	if (scale != 0 && gltf_read_slot(gltf, normal, material, SLOT_CLEARCOAT_NORMAL))
		pbr->clearcoat_normal_scale = scale;
}

/* Tints the colour by what Beer's law leaves of light that crosses the volume once. Exporters write
 * FLT_MAX for an infinite distance, which gltf_number() would refuse. */
static void read_volume(struct gltf *gltf, json_object *json, struct material *material)
{
	const float thickness = gltf_number(gltf, json_member(json, "thicknessFactor"), 0);
	const double distance = json_number_or(json, "attenuationDistance", INFINITY);
	const vec3s attenuation = glms_vec3_clamp(gltf_color(gltf, json, "attenuationColor", 1), 0, 1);
	vec3s color = color_to_linear(material->color);

	if (!(thickness > 0 && distance > 0))
		return;
	for (int i = 0; i < 3; i++)
		color.raw[i] *= glm_lerp(1, (float)pow(attenuation.raw[i], thickness / distance),
		                         material->pbr.transmission);
	material->color = color_to_srgb(color);
}

void gltf_read_pbr(struct gltf *gltf, json_object *json, struct material *material)
{
	json_object *spec_gloss = gltf_extension(json, "KHR_materials_pbrSpecularGlossiness");

	if (spec_gloss) {
		read_specular_glossiness(gltf, spec_gloss, material);
	} else {
		read_metallic_roughness(gltf, json_member(json, "pbrMetallicRoughness"), material);
		read_specular(gltf, json, material);
	}
	read_occlusion(gltf, json_member(json, "occlusionTexture"), material);
	read_sheen(gltf, gltf_extension(json, "KHR_materials_sheen"), material);
	read_clearcoat(gltf, gltf_extension(json, "KHR_materials_clearcoat"), material);
	material->pbr.transmission =
		read_mapped_fraction(gltf, gltf_extension(json, "KHR_materials_transmission"),
	                         "transmission", 0, material, SLOT_TRANSMISSION);
	read_volume(gltf, gltf_extension(json, "KHR_materials_volume"), material);
}
