#include "importer/gltf/material.h"

#include <math.h>

#include "importer/gltf/buffer.h"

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

static void read_sampler(struct gltf *gltf, json_object *info,
                         struct model_material *model_material)
{
	json_object *index = json_member(texture_of(gltf, info), "sampler");
	json_object *sampler = gltf_follow(gltf, index, "samplers");
	const int min_filter = gltf_integer(gltf, json_member(sampler, "minFilter"), 0);

	if (gltf_integer(gltf, json_member(sampler, "magFilter"), LINEAR) == NEAREST)
		model_material->filter = FILTER_NEAREST;
	else if (min_filter == NEAREST || min_filter == LINEAR)
		model_material->filter = FILTER_LINEAR;
	model_material->wraps[0] = read_wrap(gltf, json_member(sampler, "wrapS"));
	model_material->wraps[1] = read_wrap(gltf, json_member(sampler, "wrapT"));
}

/* Reads the base colour and the gloss. Returns the textureInfo of the colour's texture. */
static json_object *read_color(struct gltf *gltf, json_object *material,
                               struct gltf_material *converted)
{
	json_object *spec_gloss = gltf_extension(material, "KHR_materials_pbrSpecularGlossiness");
	json_object *model = spec_gloss ? spec_gloss : json_member(material, "pbrMetallicRoughness");
	json_object *gloss = json_member(model, spec_gloss ? "glossinessFactor" : "roughnessFactor");

	converted->color = GLMS_VEC4_ONE;
	gltf_numbers(gltf, json_member(model, spec_gloss ? "diffuseFactor" : "baseColorFactor"),
	             converted->color.raw, 4);
	converted->gloss = glm_clamp_zo(gltf_number(gltf, gloss, 1));
	if (!spec_gloss)
		converted->gloss = 1 - converted->gloss;

	/* The gloss texture is not read, and with one the factor is only an upper bound. */
	if (json_member(spec_gloss, "specularGlossinessTexture"))
		converted->gloss /= 4;
	return json_member(model, spec_gloss ? "diffuseTexture" : "baseColorTexture");
}

/* Reads the emission. Returns the textureInfo of its texture, or NULL. */
static json_object *read_emission(struct gltf *gltf, json_object *material,
                                  struct model_material *model_material)
{
	json_object *extension = gltf_extension(material, "KHR_materials_emissive_strength");
	const float strength = gltf_number(gltf, json_member(extension, "emissiveStrength"), 1);
	json_object *info = json_member(material, "emissiveTexture");
	vec3s factor = GLMS_VEC3_ZERO;

	gltf_numbers(gltf, json_member(material, "emissiveFactor"), factor.raw, 3);
	if (glms_vec3_max(factor) <= 0)
		return NULL;

	/* Without its texture, the whole surface would glow. */
	model_material->emission_texture = read_texture(gltf, info);
	if (info && !model_material->emission_texture)
		return NULL;
	model_material->emission = glms_vec3_scale(factor, strength);
	return info;
}

static void read_alpha(struct gltf *gltf, json_object *material, struct gltf_material *converted)
{
	static const char *const modes[] = {
		[ALPHA_OPAQUE] = "OPAQUE", [ALPHA_MASK] = "MASK", [ALPHA_BLEND] = "BLEND", NULL};
	struct model_material *model_material = &converted->model_material;
	json_object *glass = gltf_extension(material, "KHR_materials_transmission");
	const float transmission = gltf_number(gltf, json_member(glass, "transmissionFactor"), 0);

	model_material->alpha = gltf_choice(gltf, json_member(material, "alphaMode"), modes);
	if (model_material->alpha == ALPHA_MASK)
		model_material->cutoff = gltf_number(gltf, json_member(material, "alphaCutoff"), 0.5f);
	if (model_material->alpha == ALPHA_OPAQUE)
		converted->color.w = 1;
	if (transmission > 0 && !json_member(glass, "transmissionTexture")) {
		model_material->alpha = ALPHA_BLEND;
		converted->color.w *= glm_lerpc(1, GLASS_OPACITY, transmission);
	}
}

/* VRM 0 keeps each material's Unity properties in a list parallel to glTF's materials. */
static const char *unity_shader(struct gltf *gltf, json_object *index)
{
	json_object *list = json_member(gltf_extension(gltf->root, "VRM"), "materialProperties");
	const char *name = json_string(gltf_at(list, gltf_integer(gltf, index, NO_INDEX)), "shader");
	return name ? name : "";
}

/* MToon has its shading painted into its textures, so it is drawn unlit. */
static void read_material(struct gltf *gltf, json_object *index, struct gltf_material *converted)
{
	json_object *material = gltf_follow(gltf, index, "materials");
	struct model_material *model_material = &converted->model_material;
	const char *shader = unity_shader(gltf, index);
	const bool is_toon =
		gltf_extension(material, "VRMC_materials_mtoon") || g_str_equal(shader, "VRM/MToon");

	converted->uses_vertex_colors = !is_toon;
	model_material->two_sided = json_flag(material, "doubleSided");
	model_material->unlit = is_toon || gltf_extension(material, "KHR_materials_unlit") ||
	                        g_str_has_prefix(shader, "VRM/Unlit");

	json_object *color_info = read_color(gltf, material, converted);
	json_object *emission_info =
		model_material->unlit ? NULL : read_emission(gltf, material, model_material);
	model_material->texture = read_texture(gltf, color_info);
	read_alpha(gltf, material, converted);

	/* A vertex has only one UV, so both textures must share one transform and sampler. */
	json_object *main_info = model_material->texture ? color_info : emission_info;
	converted->uv_transform = read_uv_transform(gltf, main_info);
	read_sampler(gltf, main_info, model_material);
	if (emission_info &&
	    !uv_transforms_equal(read_uv_transform(gltf, emission_info), converted->uv_transform))
		input_warn(gltf->input, "the emission of materials[%d] takes its colour's coordinates",
		           json_object_get_int(index));
}

static void material_destroy(void *data)
{
	struct gltf_material *converted = data;
	resource_unref(converted->model_material.texture);
	resource_unref(converted->model_material.emission_texture);
	g_free(converted);
}

const struct gltf_material *gltf_get_material(struct gltf *gltf, json_object *index)
{
	json_object *material = gltf_follow(gltf, index, "materials");
	GBytes *kept = g_hash_table_lookup(gltf->decoded, material);
	if (kept)
		return g_bytes_get_data(kept, NULL);

	struct gltf_material *converted = g_new0(struct gltf_material, 1);
	read_material(gltf, index, converted);
	g_hash_table_insert(
		gltf->decoded, material,
		g_bytes_new_with_free_func(converted, sizeof(*converted), material_destroy, converted));
	return converted;
}
