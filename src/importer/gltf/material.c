#include "importer/gltf/material.h"

#include <math.h>

#include "importer/gltf/buffer.h"
#include "math/color.h"

enum { NEAREST = 9728, LINEAR, CLAMP_TO_EDGE = 33071, MIRRORED_REPEAT = 33648 };

/* There is no refraction, so fully transmissive glass keeps this opacity to stay visible. */
#define GLASS_OPACITY 0.25f

vec2s uv_transform_apply(const struct uv_transform *uv_transform, const float *uv)
{
	const float u = uv[0] * uv_transform->scale.x, v = uv[1] * uv_transform->scale.y;
	return (vec2s){
		{uv_transform->offset.x + uv_transform->cosine * u + uv_transform->sine * v,
	     1 - (uv_transform->offset.y - uv_transform->sine * u + uv_transform->cosine * v)}};
}

/* `info` is a glTF textureInfo, by which a material refers to a texture. */
static struct uv_transform read_uv_transform(struct gltf *gltf, json_object *info)
{
	json_object *transform = gltf_extension(info, "KHR_texture_transform");
	const int set = gltf_integer(gltf, json_member(info, "texCoord"), 0);
	const float angle = gltf_number(gltf, json_member(transform, "rotation"), 0);
	struct uv_transform uv_transform = {
		.set = gltf_integer(gltf, json_member(transform, "texCoord"), set),
		.scale = {{1, 1}},
		.sine = sinf(angle),
		.cosine = cosf(angle),
	};
	gltf_numbers(gltf, json_member(transform, "offset"), uv_transform.offset.raw, 2);
	gltf_numbers(gltf, json_member(transform, "scale"), uv_transform.scale.raw, 2);
	return uv_transform;
}

static bool uv_transforms_equal(struct uv_transform a, struct uv_transform b)
{
	return a.set == b.set && glms_vec2_eqv(a.offset, b.offset) && glms_vec2_eqv(a.scale, b.scale) &&
	       a.sine == b.sine && a.cosine == b.cosine;
}

static json_object *texture_of(struct gltf *gltf, json_object *info)
{
	return info ? gltf_follow(gltf, gltf_require(gltf, info, "index"), "textures") : NULL;
}

static struct texture *read_texture(struct gltf *gltf, json_object *info)
{
	json_object *texture = texture_of(gltf, info);
	if (texture && !json_member(texture, "source"))
		input_warn(gltf->input, "textures[%s] has no PNG or JPEG image",
		           json_string(info, "index"));
	return gltf_image(gltf, json_member(texture, "source"));
}

static enum wrap read_wrap(struct gltf *gltf, json_object *value)
{
	const int wrap = gltf_integer(gltf, value, 0);
	if (wrap == CLAMP_TO_EDGE)
		return WRAP_CLAMP;
	return wrap == MIRRORED_REPEAT ? WRAP_MIRROR : WRAP_REPEAT;
}

static void read_sampler(struct gltf *gltf, json_object *info, struct material *material)
{
	json_object *index = json_member(texture_of(gltf, info), "sampler");
	json_object *sampler = gltf_follow(gltf, index, "samplers");
	const int min_filter = gltf_integer(gltf, json_member(sampler, "minFilter"), 0);

	if (gltf_integer(gltf, json_member(sampler, "magFilter"), LINEAR) == NEAREST)
		material->mappings[SLOT_COLOR].sampler.filter = FILTER_NEAREST;
	else if (min_filter == NEAREST || min_filter == LINEAR)
		material->mappings[SLOT_COLOR].sampler.filter = FILTER_LINEAR;
	material->mappings[SLOT_COLOR].sampler.wraps[0] =
		read_wrap(gltf, json_member(sampler, "wrapS"));
	material->mappings[SLOT_COLOR].sampler.wraps[1] =
		read_wrap(gltf, json_member(sampler, "wrapT"));
}

/* Reads the base colour and the gloss. Returns the textureInfo of the colour's texture. */
static json_object *read_color(struct gltf *gltf, json_object *json, struct material *material)
{
	json_object *spec_gloss = gltf_extension(json, "KHR_materials_pbrSpecularGlossiness");
	json_object *model = spec_gloss ? spec_gloss : json_member(json, "pbrMetallicRoughness");
	json_object *gloss = json_member(model, spec_gloss ? "glossinessFactor" : "roughnessFactor");
	vec4s color = GLMS_VEC4_ONE;

	gltf_numbers(gltf, json_member(model, spec_gloss ? "diffuseFactor" : "baseColorFactor"),
	             color.raw, 4);
	material->color = color_to_srgb(glms_vec3(color));
	material->opacity = color.w;
	material->roughness = glm_clamp_zo(gltf_number(gltf, gloss, 1));
	if (spec_gloss)
		material->roughness = 1 - material->roughness;

	/* The gloss texture is not read, and with one the factor is only an upper bound. */
	if (json_member(spec_gloss, "specularGlossinessTexture"))
		material->roughness = 1 - (1 - material->roughness) / 4;
	return json_member(model, spec_gloss ? "diffuseTexture" : "baseColorTexture");
}

/* Reads the emission. Returns the textureInfo of its texture, or NULL. */
static json_object *read_emission(struct gltf *gltf, json_object *json, struct material *material)
{
	json_object *extension = gltf_extension(json, "KHR_materials_emissive_strength");
	const float strength = gltf_number(gltf, json_member(extension, "emissiveStrength"), 1);
	json_object *info = json_member(json, "emissiveTexture");
	vec3s factor = GLMS_VEC3_ZERO;

	gltf_numbers(gltf, json_member(json, "emissiveFactor"), factor.raw, 3);
	if (glms_vec3_max(factor) <= 0)
		return NULL;

	/* Without its texture, the whole surface would glow. */
	material->textures[SLOT_EMISSION] = read_texture(gltf, info);
	if (info && !material->textures[SLOT_EMISSION])
		return NULL;
	material->emission = color_to_srgb(glms_vec3_scale(factor, strength));
	return info;
}

/* Returns whether the vertices keep their alpha. A mask with no cutoff does, for a later one. */
static bool read_alpha(struct gltf *gltf, json_object *json, struct material *material)
{
	enum { OPAQUE, MASK, BLEND };
	static const char *const modes[] = {"OPAQUE", "MASK", "BLEND", NULL};
	const int mode = gltf_choice(gltf, json_member(json, "alphaMode"), modes);
	json_object *glass = gltf_extension(json, "KHR_materials_transmission");
	const float transmission = gltf_number(gltf, json_member(glass, "transmissionFactor"), 0);
	const float cutoff =
		mode == MASK ? gltf_number(gltf, json_member(json, "alphaCutoff"), 0.5f) : 0;

	if (mode == OPAQUE)
		material->opacity = 1;
	if (transmission > 0 && !json_member(glass, "transmissionTexture")) {
		material->alpha = ALPHA_BLEND;
		material->opacity *= glm_lerpc(1, GLASS_OPACITY, transmission);
	} else if (mode == BLEND) {
		material->alpha = ALPHA_BLEND;
	} else if (cutoff > 0) {
		material->alpha = ALPHA_AUTO;
		material->cutout = cutoff;
	}
	return mode != OPAQUE || material->alpha != ALPHA_OPAQUE;
}

/* VRM 0 keeps each material's Unity properties in a list parallel to glTF's materials. */
static const char *unity_shader(struct gltf *gltf, json_object *index)
{
	json_object *list = json_member(gltf_extension(gltf->root, "VRM"), "materialProperties");
	return json_string(gltf_at(list, gltf_integer(gltf, index, NO_INDEX)), "shader") ?: "";
}

/* MToon has its shading painted into its textures, so it is drawn unlit. */
static struct gltf_material read_material(struct gltf *gltf, json_object *index)
{
	json_object *json = gltf_follow(gltf, index, "materials");
	struct material *material =
		import_scene_add_material(gltf->imported, json_string(json, "name"));
	const char *shader = unity_shader(gltf, index);
	const bool is_toon =
		gltf_extension(json, "VRMC_materials_mtoon") || g_str_equal(shader, "VRM/MToon");
	const bool unlit = is_toon || gltf_extension(json, "KHR_materials_unlit") ||
	                   g_str_has_prefix(shader, "VRM/Unlit");

	material->sides = json_flag(json, "doubleSided") ? SIDES_TWO : SIDES_ONE;
	material->shading = unlit ? SHADING_UNLIT : SHADING_PBR;

	json_object *color_info = read_color(gltf, json, material);
	json_object *emission_info = unlit ? NULL : read_emission(gltf, json, material);
	material->textures[SLOT_COLOR] = read_texture(gltf, color_info);
	const bool has_alpha = read_alpha(gltf, json, material);

	/* A vertex has only one UV, so both textures must share one transform and sampler. */
	json_object *main_info = material->textures[SLOT_COLOR] ? color_info : emission_info;
	const struct uv_transform uv_transform = read_uv_transform(gltf, main_info);
	read_sampler(gltf, main_info, material);
	if (emission_info && !uv_transforms_equal(read_uv_transform(gltf, emission_info), uv_transform))
		input_warn(gltf->input, "the emission of materials[%d] takes its colour's coordinates",
		           json_object_get_int(index));
	return (struct gltf_material){gltf->imported->model->materials.count - 1, uv_transform,
	                              !is_toon, has_alpha};
}

const struct gltf_material *gltf_get_material(struct gltf *gltf, json_object *index)
{
	json_object *json = gltf_follow(gltf, index, "materials");
	GBytes *kept = g_hash_table_lookup(gltf->decoded, json);

	if (!kept) {
		const struct gltf_material converted = read_material(gltf, index);
		kept = g_bytes_new(&converted, sizeof(converted));
		g_hash_table_insert(gltf->decoded, json, kept);
	}
	return g_bytes_get_data(kept, NULL);
}
