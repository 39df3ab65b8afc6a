/* Defines materials, textures and users' shaders, and resolves a material's automatic blend, wrap,
 * cull and depth settings. */
#pragma once

#include <stdint.h>

#include "base/limit.h"
#include "scene/render_settings.h"
#include "scene/resource.h"

/* An RGBA image in sRGB with straight alpha, stored bottom row first. */
struct texture {
	struct resource resource;
	struct size size;
	struct size full_size; /* The size before it was scaled down to fit. */
	uint8_t *pixels;
	GBytes *storage; /* It owns the pixels. A file's pixels are memory-mapped: see base/spool.h. */
	bool has_alpha;
};

/* A user's GLSL, which may define vertex() and fragment(). */
struct shader {
	struct resource resource;
	unsigned serial; /* A number that is unique to this shader. */
	char *path, *text;
	bool has_vertex, has_fragment, uses_time;
};

struct uniforms {
	int count;
	struct uniform_value {
		char name[32];
		float numbers[4];
	} items[LIMIT_UNIFORMS];
};

enum blend { BLEND_AUTO, BLEND_OFF, BLEND_NORMAL, BLEND_ADD, BLEND_MULTIPLY, BLEND_SCREEN };
enum filter { FILTER_MIPMAP, FILTER_LINEAR, FILTER_NEAREST };
enum wrap { WRAP_AUTO, WRAP_REPEAT, WRAP_CLAMP, WRAP_MIRROR };

/* Users have the low four bits of the stencil buffer, and the renderer the high four. */
struct stencil {
	float write;          /* The value to write; 0 writes nothing. */
	enum depth_func test; /* It compares `reference` with the buffer. DEPTH_AUTO always passes. */
	float reference;
};

enum alpha_mode { ALPHA_OPAQUE, ALPHA_MASK, ALPHA_BLEND };

/* A material as a model's file gives it. Colour and gloss are in the vertices, so that parts which
 * differ only in those share a draw call. */
struct model_material {
	struct texture *texture, *emission_texture; /* Owned references, which may be NULL. */
	vec3s emission;                             /* The emissive colour, in linear RGB. */
	enum filter filter;
	enum wrap wraps[2]; /* The wrap modes for U and V. */
	enum alpha_mode alpha;
	float cutoff; /* The alpha threshold for ALPHA_MASK. */
	bool unlit, two_sided;
};

/* The pointers are borrowed from whatever the material was made from, and may be NULL. */
struct material {
	vec3s color, skin_color, emission;
	struct optional_color back_color; /* Giving it makes the material two-sided. */
	float opacity, gloss;
	bool lit, fog, clip, cast_shadow, color_write;
	struct raster raster;
	enum blend blend;
	struct stencil stencil;
	float width; /* The width of lines and points, in pixels. */
	float outline;
	vec3s outline_color;

	struct texture *texture;
	enum filter filter;
	enum wrap wraps[2]; /* The modes for U and V. WRAP_AUTO for V copies U's mode. */
	vec2s repeat, offset;
	float cutout;

	/* Only a model's material sets these. */
	struct texture *emission_texture; /* It multiplies `emission`. */
	bool two_sided, see_through, ignores_alpha;
	bool one_sided; /* The surface is one-sided to lights too, unlike a plain quad. */

	const struct shader *shader;
	char **keywords;
	struct uniforms *uniforms;
};

/* Returns an unlit, two-sided material with no depth test, for drawing on top of the picture. */
struct material material_flat(vec3s color, float opacity);

/* Returns the blend mode in effect, which is never BLEND_AUTO. */
enum blend material_blend(const struct material *material);

/* Returns whether its texture or its model lets light through, even at full opacity. */
bool material_is_translucent(const struct material *material);

/* Returns whether its opacity, and no blend mode, makes it see-through. */
static inline bool material_fades(const struct material *material)
{
	return material->blend == BLEND_AUTO && material->opacity < 1;
}

/* Returns the wrap mode in effect, never WRAP_AUTO. `axis` is 0 for U and 1 for V. */
enum wrap material_wrap(const struct material *material, int axis);

bool material_has_texture_alpha(const struct material *material);

/* Compares bytes, so true means that they draw alike, but false does not prove that they differ. */
bool material_same(const struct material *a, const struct material *b);

/* Returns the material's culling and depth state, with every automatic value resolved. */
struct raster material_raster(const struct material *material, const struct render_options *render);

/* Returns the named uniform, or NULL. `uniforms` may be NULL. */
struct uniform_value *uniforms_find(struct uniforms *uniforms, const char *name);

/* Returns a reference to a transparent black texture, for the caller to fill. */
struct texture *texture_create(struct size size);

/* Takes the reference to `pixels`, which are not copied. Returns a reference. */
struct texture *texture_wrap(struct size size, GBytes *pixels);

/* Replaces the pixels of a texture that is still being made. Takes the reference to `pixels`. */
void texture_set_pixels(struct texture *texture, struct size size, GBytes *pixels);

static inline size_t texture_bytes(struct size size)
{
	return 4 * (size_t)size.width * size.height;
}

/* Returns the texture's alpha at the nearest texel, from 0 to 1. */
float material_alpha_at(const struct material *material, vec2s uv);
