/* Reads MToon from VRM 1's VRMC_materials_mtoon, and from the Unity properties of VRM 0. Where the
 * two versions differ, the conversion is that of three-vrm, so a model looks as in a browser. */
#include <math.h>

#include "importer/derived_texture.h"
#include "importer/gltf/material.h"

enum outline_mode { OUTLINE_NONE, OUTLINE_WORLD, OUTLINE_SCREEN };

/* VRM 1 draws the blended materials that write depth first. Each kind has offsets of up to 9. */
enum { NO_DEPTH_WRITE_ORDER = 19 };

/* Returns whether there is an outline. A width on the screen is in clip space, which is 2 high. */
static bool set_outline_width(struct mtoon *mtoon, int mode, float width)
{
	mtoon->outline_metres = mode == OUTLINE_WORLD ? fmaxf(width, 0) : 0;
	mtoon->outline_screen_heights = mode == OUTLINE_SCREEN ? fmaxf(width, 0) / 2 : 0;
	return mtoon->outline_metres > 0 || mtoon->outline_screen_heights > 0;
}

/* The import keeps every texture that it has decoded, so the map needs no reference. */
static void set_outline_texture(struct outline_map *map, struct texture *texture, int channel)
{
	map->texture = texture;
	map->channel = channel;
	resource_unref(texture);
}

static float read_number(struct gltf *gltf, json_object *json, const char *key, float fallback)
{
	return gltf_number(gltf, json_member(json, key), fallback);
}

static void read_shade(struct gltf *gltf, json_object *json, struct material *material)
{
	json_object *shift = json_member(json, "shadingShiftTexture");
	struct mtoon *mtoon = &material->mtoon;

	mtoon->shade_color = color_to_srgb(gltf_color(gltf, json, "shadeColorFactor", 0));
	mtoon->shading_shift = read_number(gltf, json, "shadingShiftFactor", 0);
	mtoon->shading_shift_scale = read_number(gltf, shift, "scale", 1);
	mtoon->toony = gltf_fraction(gltf, json, "shadingToonyFactor", mtoon->toony);
	if (!is_black(mtoon->shade_color))
		gltf_read_slot(gltf, json_member(json, "shadeMultiplyTexture"), material, SLOT_SHADE);
	if (mtoon->shading_shift_scale != 0)
		gltf_read_slot(gltf, shift, material, SLOT_SHADING_SHIFT);
}

/* The rim's texture multiplies the matcap as well as the parametric rim. */
static void read_rim(struct gltf *gltf, json_object *json, struct material *material)
{
	struct mtoon *mtoon = &material->mtoon;

	mtoon->matcap_color = color_to_srgb(gltf_color(gltf, json, "matcapFactor", 1));
	mtoon->rim_color = color_to_srgb(gltf_color(gltf, json, "parametricRimColorFactor", 0));
	mtoon->rim_power = read_number(gltf, json, "parametricRimFresnelPowerFactor", mtoon->rim_power);
	mtoon->rim_lift = read_number(gltf, json, "parametricRimLiftFactor", 0);
	mtoon->rim_lighting_mix = gltf_fraction(gltf, json, "rimLightingMixFactor", 1);

	json_object *matcap = is_black(mtoon->matcap_color) ? NULL : json_member(json, "matcapTexture");
	gltf_read_slot(gltf, matcap, material, SLOT_MATCAP);
	if (matcap || !is_black(mtoon->rim_color))
		gltf_read_slot(gltf, json_member(json, "rimMultiplyTexture"), material, SLOT_RIM);
}

static void read_outline(struct gltf *gltf, json_object *json, struct mtoon *mtoon,
                         struct outline_map *map)
{
	static const char *const modes[] = {"none", "worldCoordinates", "screenCoordinates", NULL};
	json_object *info = json_member(json, "outlineWidthMultiplyTexture");

	if (!set_outline_width(mtoon, gltf_choice(gltf, json_member(json, "outlineWidthMode"), modes),
	                       read_number(gltf, json, "outlineWidthFactor", 0)))
		return;
	mtoon->outline_color = color_to_srgb(gltf_color(gltf, json, "outlineColorFactor", 0));
	mtoon->outline_lighting_mix = gltf_fraction(gltf, json, "outlineLightingMixFactor", 1);
	set_outline_texture(map, gltf_texture_info(gltf, info, &map->mapping), CHANNEL_GREEN);
}

static void read_uv_animation(struct gltf *gltf, json_object *json, struct material *material)
{
	material->mtoon.scroll.x = read_number(gltf, json, "uvAnimationScrollXSpeedFactor", 0);
	material->mtoon.scroll.y = 0 - read_number(gltf, json, "uvAnimationScrollYSpeedFactor", 0);
	material->mtoon.spin = read_number(gltf, json, "uvAnimationRotationSpeedFactor", 0);
	if (material_animates_uvs(material))
		gltf_read_slot(gltf, json_member(json, "uvAnimationMaskTexture"), material,
		               SLOT_UV_ANIMATION_MASK);
}

void gltf_read_mtoon(struct gltf *gltf, json_object *json, struct material *material,
                     struct outline_map *outline_map)
{
	material->shading = SHADING_MTOON;
	read_shade(gltf, json, material);
	read_rim(gltf, json, material);
	read_outline(gltf, json, &material->mtoon, outline_map);
	read_uv_animation(gltf, json, material);
	if (material->alpha == ALPHA_BLEND)
		material->mtoon.render_order =
			read_number(gltf, json, "renderQueueOffsetNumber", 0) +
			(json_flag(json, "transparentWithZWrite") ? 0 : NO_DEPTH_WRITE_ORDER);
}

/* The values of MToon's _BlendMode, and the render queue of a blended material that names none. */
enum { UNITY_OPAQUE, UNITY_CUTOUT, UNITY_TRANSPARENT, UNITY_TRANSPARENT_QUEUE = 3000 };

/* One entry of VRM 0's `materialProperties` being read. */
struct unity_reader {
	struct gltf *gltf;
	json_object *json;
	struct material *material;
};

static float unity_float(const struct unity_reader *unity, const char *name, float fallback)
{
	return read_number(unity->gltf, json_member(unity->json, "floatProperties"), name, fallback);
}

static vec4s unity_vector(const struct unity_reader *unity, const char *name, vec4s vector)
{
	json_object *array = json_member(json_member(unity->json, "vectorProperties"), name);

	for (int i = 0; i < 4; i++)
		vector.raw[i] = gltf_number(unity->gltf, gltf_at(array, i), vector.raw[i]);
	return vector;
}

/* The colours have a plain gamma of 2.2, which is darker than sRGB near black. */
static vec3s unity_color(const struct unity_reader *unity, const char *name, vec3s fallback)
{
	vec3s color = glms_vec3(unity_vector(unity, name, glms_vec4(fallback, 1)));

	for (int i = 0; i < 3; i++)
		color.raw[i] = powf(fmaxf(color.raw[i], 0), 2.2f);
	return color_to_srgb(color);
}

static json_object *unity_texture_index(const struct unity_reader *unity, const char *name)
{
	json_object *index = json_member(json_member(unity->json, "textureProperties"), name);
	return json_object_get_int(index) < 0 ? NULL : index;
}

/* Every texture takes the offset and scale of _MainTex, whose origin is the bottom left. */
static struct texture *unity_texture(const struct unity_reader *unity, const char *name,
                                     struct texture_mapping *mapping)
{
	const vec4s tiling = unity_vector(unity, "_MainTex", (vec4s){{0, 0, 1, 1}});

	mapping->transform[0] = VEC3(tiling.z, 0, tiling.x);
	mapping->transform[1] = VEC3(0, tiling.w, tiling.y);
	return gltf_texture(unity->gltf, unity_texture_index(unity, name), &mapping->sampler);
}

/* Returns false if the slot has an image that cannot be had. */
static bool unity_read_slot(const struct unity_reader *unity, const char *name,
                            enum texture_slot slot)
{
	unity->material->textures[slot] = unity_texture(unity, name, &unity->material->mappings[slot]);
	return unity->material->textures[slot] || !unity_texture_index(unity, name);
}

static void unity_read_color(const struct unity_reader *unity, int blend_mode)
{
	struct material *material = unity->material;

	material->color = unity_color(unity, "_Color", GLMS_VEC3_ONE);
	unity_read_slot(unity, "_MainTex", SLOT_COLOR);
	if (blend_mode != UNITY_OPAQUE)
		material->opacity = unity_vector(unity, "_Color", GLMS_VEC4_ONE).w;
	if (blend_mode == UNITY_CUTOUT) {
		material->cutout = fmaxf(unity_float(unity, "_Cutoff", 0.5f), 0);
		material->alpha = material->cutout > 0 ? ALPHA_AUTO : ALPHA_OPAQUE;
	} else if (blend_mode >= UNITY_TRANSPARENT) {
		const float queue = read_number(unity->gltf, unity->json, "renderQueue", 0);
		material->alpha = ALPHA_BLEND;
		material->mtoon.render_order = queue > 0 ? queue : UNITY_TRANSPARENT_QUEUE;
	}
}

/* VRM 0 gives the two ends of the ramp from shade to light, and VRM 1 its middle and its width. */
static void unity_read_shade(const struct unity_reader *unity)
{
	const float shift = unity_float(unity, "_ShadeShift", 0);
	struct mtoon *mtoon = &unity->material->mtoon;

	mtoon->toony =
		glm_clamp_zo(glm_lerp(unity_float(unity, "_ShadeToony", 0.9f), 1, (1 + shift) / 2));
	mtoon->shading_shift = mtoon->toony - 1 - shift;
	mtoon->shade_color = unity_color(unity, "_ShadeColor", VEC3(0.97f, 0.81f, 0.86f));
	if (!is_black(mtoon->shade_color))
		unity_read_slot(unity, "_ShadeTexture", SLOT_SHADE);
}

static void unity_read_rim(const struct unity_reader *unity)
{
	json_object *matcap = unity_texture_index(unity, "_SphereAdd");
	struct material *material = unity->material;
	struct mtoon *mtoon = &material->mtoon;

	material->textures[SLOT_MATCAP] =
		gltf_texture(unity->gltf, matcap, &material->mappings[SLOT_MATCAP].sampler);
	mtoon->rim_color = unity_color(unity, "_RimColor", GLMS_VEC3_ZERO);
	mtoon->rim_power = unity_float(unity, "_RimFresnelPower", 1);
	mtoon->rim_lift = unity_float(unity, "_RimLift", 0);
	mtoon->rim_lighting_mix = glm_clamp_zo(unity_float(unity, "_RimLightingMix", 0));
	if (matcap || !is_black(mtoon->rim_color))
		unity_read_slot(unity, "_RimTexture", SLOT_RIM);
}

/* The width is in hundredths. The colour is lit only in the "mixed" colour mode, which is 1. */
static void unity_read_outline(const struct unity_reader *unity, struct outline_map *map)
{
	struct mtoon *mtoon = &unity->material->mtoon;
	const bool lit = unity_float(unity, "_OutlineColorMode", 0) == 1;

	if (!set_outline_width(mtoon, (int)unity_float(unity, "_OutlineWidthMode", OUTLINE_NONE),
	                       unity_float(unity, "_OutlineWidth", 0) / 100))
		return;
	mtoon->outline_color = unity_color(unity, "_OutlineColor", GLMS_VEC3_ZERO);
	mtoon->outline_lighting_mix =
		lit ? glm_clamp_zo(unity_float(unity, "_OutlineLightingMix", 1)) : 0;
	set_outline_texture(map, unity_texture(unity, "_OutlineWidthTexture", &map->mapping),
	                    CHANNEL_RED);
}

static void unity_read_uv_animation(const struct unity_reader *unity)
{
	struct mtoon *mtoon = &unity->material->mtoon;

	mtoon->scroll.x = unity_float(unity, "_UvAnimScrollX", 0);
	mtoon->scroll.y = unity_float(unity, "_UvAnimScrollY", 0);
	mtoon->spin = unity_float(unity, "_UvAnimRotation", 0);
	if (material_animates_uvs(unity->material))
		unity_read_slot(unity, "_UvAnimMaskTexture", SLOT_UV_ANIMATION_MASK);
}

/* Unity's shader obeys the keywords. _BlendMode is only what its editor sets them from. */
static int unity_blend_mode(const struct unity_reader *unity)
{
	json_object *keywords = json_member(unity->json, "keywordMap");

	if (!keywords)
		return (int)unity_float(unity, "_BlendMode", UNITY_OPAQUE);
	if (json_flag(keywords, "_ALPHABLEND_ON"))
		return UNITY_TRANSPARENT;
	return json_flag(keywords, "_ALPHATEST_ON") ? UNITY_CUTOUT : UNITY_OPAQUE;
}

static void unity_read_mtoon(const struct unity_reader *unity, struct outline_map *outline_map)
{
	const vec3s emission = unity_color(unity, "_EmissionColor", GLMS_VEC3_ZERO);
	const float bump_scale = unity_float(unity, "_BumpScale", 1);
	struct material *material = unity->material;

	material->shading = SHADING_MTOON;
	material->sides = unity_float(unity, "_CullMode", 2) == 0 ? SIDES_TWO : SIDES_ONE;
	unity_read_color(unity, unity_blend_mode(unity));
	if (!is_black(emission) && unity_read_slot(unity, "_EmissionMap", SLOT_EMISSION))
		material->emission = emission;
	if (bump_scale != 0 && unity_read_slot(unity, "_BumpMap", SLOT_NORMAL))
		material->normal_scale = bump_scale;
	unity_read_shade(unity);
	unity_read_rim(unity);
	unity_read_outline(unity, outline_map);
	unity_read_uv_animation(unity);
}

bool gltf_read_unity_material(struct gltf *gltf, json_object *json, struct material *material,
                              struct outline_map *outline_map)
{
	const struct unity_reader unity = {gltf, json, material};
	const char *shader = json_string(json, "shader") ?: "";

	if (g_str_equal(shader, "VRM/MToon")) {
		unity_read_mtoon(&unity, outline_map);
		return true;
	}
	if (!g_str_has_prefix(shader, "VRM/Unlit"))
		return false;

	const int unblended = strstr(shader, "Cutout") ? UNITY_CUTOUT : UNITY_OPAQUE;
	material->shading = SHADING_UNLIT;
	unity_read_color(&unity, strstr(shader, "Transparent") ? UNITY_TRANSPARENT : unblended);
	return true;
}
