/* Declares the ubershader's variants and uniforms. The files in shaders/ explain each one. */
#pragma once

#include <stdint.h>

/* Each row is a member of struct variant, and the macro that it becomes. */
#define SHADER_FEATURES(X) \
	X(flat_color, FLAT_COLOR) \
	X(stroke, STROKE) \
	X(bones, BONES) \
	X(influences, INFLUENCES) \
	X(lit, LIT) \
	X(ambient, AMBIENT) \
	X(glows, GLOWS) \
	X(emits, EMITS) \
	X(directionals, DIRECTIONALS) \
	X(punctuals, PUNCTUALS) \
	X(shadow, SHADOW) \
	X(soft_shadow, SOFT_SHADOW) \
	X(faded_shadows, FADED_SHADOWS) \
	X(dithered, DITHERED) \
	X(uniform_color, UNIFORM_VERTEX_COLOR) \
	X(glossy, GLOSSY) \
	X(two_sided, TWO_SIDED) \
	X(vertex_lighting, VERTEX_LIGHTING) \
	X(vertex_shading, VERTEX_SHADING) \
	X(fog, FOG) \
	X(textured, TEXTURED) \
	X(texture_alpha, TEXTURE_ALPHA) \
	X(emission_texture, EMISSION_TEXTURE) \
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
	X(LEAST_GLOSS, "rs_least_gloss", FLOATS_OF(gloss)) \
	X(GLOW, "rs_glow") \
	X(EMISSION, "rs_emission", COLOR_OF(emission)) \
	X(TEXTURES, "rs_textures") \
	X(UV_SCALE, "rs_uv_scale", FLOATS_OF(repeat)) \
	X(UV_OFFSET, "rs_uv_offset", FLOATS_OF(offset)) \
	X(PLANES, "rs_planes") \
	X(EYE, "rs_eye") \
	X(AMBIENT, "rs_ambient") \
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

#define VARIANT_MEMBER(member, macro) uint16_t member;
struct variant {
	SHADER_FEATURES(VARIANT_MEMBER)
};

#define UNIFORM_INDEX(index, ...) UNIFORM_##index,
enum uniform { SHADER_UNIFORMS(UNIFORM_INDEX) UNIFORM_COUNT };
