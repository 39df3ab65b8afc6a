/* Declares the ubershader's variants and uniforms. The files in shaders/ explain each one. */
#pragma once

#include "scene/material.h"

/* A material's textures take the first units, and these follow. Every GPU has sixteen. */
enum { MATERIAL_UNITS = 12, ENVIRONMENT_UNIT = MATERIAL_UNITS, FIRST_SHADOW_UNIT };

/* These are the values of TONE_MAPPING. */
enum tone_curve { CURVE_CLIP, CURVE_SHOULDER, CURVE_NEUTRAL };

/* These are the values of SHEEN. */
enum sheen_model { SHEEN_NONE, SHEEN_DIFFUSE, SHEEN_FIBRES };

/* Each row is a member of struct variant, and the macro that it becomes. */
#define SHADER_FEATURES(X) \
	X(gles3, GLES3) \
	X(flat_color, FLAT_COLOR) \
	X(stroke, STROKE) \
	X(instanced, INSTANCED) \
	X(bones, BONES) \
	X(influences, INFLUENCES) \
	X(lit, LIT) \
	X(ambient, AMBIENT) \
	X(irradiance, IRRADIANCE) \
	X(glows, GLOWS) \
	X(emits, EMITS) \
	X(directionals, DIRECTIONALS) \
	X(punctuals, PUNCTUALS) \
	X(shadow, SHADOW) \
	X(soft_shadow, SOFT_SHADOW) \
	X(faded_shadows, FADED_SHADOWS) \
	X(dithered, DITHERED) \
	X(uniform_color, UNIFORM_VERTEX_COLOR) \
	X(replaces_color, REPLACES_COLOR) \
	X(glossy, GLOSSY) \
	X(matt, MATT) \
	X(pbr, PBR) \
	X(metallic, METALLIC) \
	X(specular, SPECULAR) \
	X(reflects, REFLECTS) \
	X(turned, TURNED) \
	X(sheen, SHEEN) \
	X(clearcoat, CLEARCOAT) \
	X(transmissive, TRANSMISSIVE) \
	X(filters, FILTERS) \
	X(mtoon, MTOON) \
	X(rim, RIM) \
	X(hull, HULL) \
	X(uv_animation, UV_ANIMATION) \
	X(shadow_only, SHADOW_ONLY) \
	X(tone_mapping, TONE_MAPPING) \
	X(two_sided, TWO_SIDED) \
	X(vertex_lighting, VERTEX_LIGHTING) \
	X(vertex_shading, VERTEX_SHADING) \
	X(fog, FOG) \
	X(texture_units, TEXTURE_UNITS) \
	X(plain_texture, PLAIN_TEXTURE) \
	X(texture_alpha, TEXTURE_ALPHA) \
	X(vertex_alpha, VERTEX_ALPHA) \
	X(cutout, CUTOUT) \
	X(fine_alpha, FINE_ALPHA) \
	X(premultiplied, PREMULTIPLIED) \
	X(planes, PLANES) \
	X(vertex_hook, VERTEX_HOOK) \
	X(fragment_hook, FRAGMENT_HOOK)

/* Each row is a uniform's index in enum uniform, and its name. A row that ends with a member of
 * struct material is uploaded from it, as floats or as a colour in linear RGB. */
#define SHADER_UNIFORMS(X) \
	X(CLIP_FROM_WORLD, "rs_clip_from_world") \
	X(BONE_PALETTE, "rs_bone_palette") \
	X(NORMAL_MATRIX, "rs_normal_matrix") \
	X(PIXEL, "rs_pixel") \
	X(FACING, "rs_facing") \
	X(WIDTH, "rs_width", FLOATS_OF(width)) \
	X(COLORS, "rs_colors") \
	X(FRONT, "rs_front") \
	X(BACK, "rs_back") \
	X(FLAT_COLOR, "rs_flat_color") \
	X(OPACITY, "rs_opacity", FLOATS_OF(opacity)) \
	X(CUTOUT, "rs_cutout") \
	X(GLOSS, "rs_gloss") \
	X(METALNESS, "rs_metalness") \
	X(FINISH, "rs_finish") \
	X(GLOW, "rs_glow") \
	X(EMISSION, "rs_emission") \
	X(NORMAL_SCALE, "rs_normal_scale", FLOATS_OF(normal_scale)) \
	X(OCCLUSION, "rs_occlusion", FLOATS_OF(pbr.occlusion)) \
	X(REFLECTANCE, "rs_reflectance", FLOATS_OF(pbr.reflectance)) \
	X(SPECULAR, "rs_specular", FLOATS_OF(pbr.specular)) \
	X(TRANSMISSION, "rs_transmission", FLOATS_OF(pbr.transmission)) \
	X(SHEEN_COLOR, "rs_sheen_color", COLOR_OF(pbr.sheen_color)) \
	X(SHEEN_ROUGHNESS, "rs_sheen_roughness", FLOATS_OF(pbr.sheen_roughness)) \
	X(CLEARCOAT, "rs_clearcoat", FLOATS_OF(pbr.clearcoat)) \
	X(CLEARCOAT_ROUGHNESS, "rs_clearcoat_roughness", FLOATS_OF(pbr.clearcoat_roughness)) \
	X(CLEARCOAT_NORMAL_SCALE, "rs_clearcoat_normal_scale", FLOATS_OF(pbr.clearcoat_normal_scale)) \
	X(SHADING_SHIFT, "rs_shading_shift", FLOATS_OF(mtoon.shading_shift)) \
	X(SHADING_SHIFT_SCALE, "rs_shading_shift_scale", FLOATS_OF(mtoon.shading_shift_scale)) \
	X(TOONY, "rs_toony", FLOATS_OF(mtoon.toony)) \
	X(MATCAP_COLOR, "rs_matcap_color", COLOR_OF(mtoon.matcap_color)) \
	X(RIM_COLOR, "rs_rim_color", COLOR_OF(mtoon.rim_color)) \
	X(RIM_POWER, "rs_rim_power", FLOATS_OF(mtoon.rim_power)) \
	X(RIM_LIFT, "rs_rim_lift", FLOATS_OF(mtoon.rim_lift)) \
	X(RIM_LIGHTING_MIX, "rs_rim_lighting_mix", FLOATS_OF(mtoon.rim_lighting_mix)) \
	X(OUTLINE_COLOR, "rs_outline_color", COLOR_OF(mtoon.outline_color)) \
	X(OUTLINE_LIGHTING_MIX, "rs_outline_lighting_mix", FLOATS_OF(mtoon.outline_lighting_mix)) \
	X(SHADE_COLOR, "rs_shade_color") \
	X(HULL_FROM_WORLD, "rs_hull_from_world") \
	X(UV_ANIMATION, "rs_uv_animation") \
	X(UV_TRANSFORMS, "rs_uv_transforms") \
	X(TEXTURES, "rs_textures") \
	X(UV_SCALE, "rs_uv_scale", FLOATS_OF(repeat)) \
	X(UV_OFFSET, "rs_uv_offset", FLOATS_OF(offset)) \
	X(PLANES, "rs_planes") \
	X(EYE, "rs_eye") \
	X(AMBIENT, "rs_ambient") \
	X(CAMERA_UP, "rs_camera_up") \
	X(EXPOSURE, "rs_exposure") \
	X(IRRADIANCE, "rs_irradiance") \
	X(ENVIRONMENT, "rs_environment") \
	X(ENVIRONMENT_TINT, "rs_environment_tint") \
	X(ENVIRONMENT_SHAPE, "rs_environment_shape") \
	X(DIRECTIONALS, "rs_directionals") \
	X(PUNCTUALS, "rs_punctuals") \
	X(SHADOW_FROM_WORLD, "rs_shadow_from_world") \
	X(SHADOW_MAPS, "rs_shadow_maps") \
	X(SHADOW_STRENGTHS, "rs_shadow_strengths") \
	X(SHADOW_LIGHT, "rs_shadow_light") \
	X(SHADOW_NORMAL_BIAS, "rs_shadow_normal_bias") \
	X(FOG_FROM_WORLD, "rs_fog_from_world") \
	X(FOG_COLOR, "rs_fog_color") \
	X(FOG_END, "rs_fog_end") \
	X(TIME, "u_time") \
	X(ON_TRIAL, "rs_on_trial")

/* A matcap's coordinates follow a mesh's two UV sets. */
enum { UV_SET_MATCAP = 2 };

/* Says what converts a texture from sRGB to linear. */
enum decoder { DECODE_NEVER, DECODE_IN_SHADER, DECODE_IN_GPU };

/* Says how a variant reads one slot's texture. */
struct map_lookup {
	uint8_t unit; /* It is the texture unit plus 1, or 0 if the slot is not read. */
	uint8_t uv_set, transformed, decoder;
};

#define VARIANT_MEMBER(member, macro) uint16_t member;
struct variant {
	SHADER_FEATURES(VARIANT_MEMBER)
	struct map_lookup maps[TEXTURE_SLOTS];
};

#define UNIFORM_INDEX(index, ...) UNIFORM_##index,
enum uniform { SHADER_UNIFORMS(UNIFORM_INDEX) UNIFORM_COUNT };
