/* Defines the one material that model files, config sections and the renderer share, with its
 * textures and users' shaders. */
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

enum shading_model { SHADING_UNLIT, SHADING_BLINN_PHONG };

/* A slot's texture multiplies the property of the same name. */
enum texture_slot { SLOT_COLOR, SLOT_EMISSION, TEXTURE_SLOTS };

enum alpha_mode {
	ALPHA_AUTO,   /* The material blends if its texture has alpha and it has no cutout. */
	ALPHA_OPAQUE, /* The alpha of the texture and of the vertices is ignored. */
	ALPHA_BLEND,
};

enum sides {
	SIDES_AUTO, /* Back faces are culled but still cast shadows, as a plain quad's do. */
	SIDES_ONE,
	SIDES_TWO,
};

/* Colours are sRGB. A model owns its materials' names and textures. Every other material borrows
 * its pointers, which may be NULL. */
struct material {
	char *name;
	enum shading_model shading;
	vec3s color, skin_color, emission;
	struct optional_color back_color; /* Giving it makes the material two-sided. */
	float opacity, gloss;
	enum alpha_mode alpha;
	float cutout; /* The alpha test's threshold, or 0 for no test. */
	enum sides sides;

	struct texture *textures[TEXTURE_SLOTS];
	enum filter filter;
	enum wrap wraps[2]; /* The modes for U and V. WRAP_AUTO for V copies U's mode. */
	vec2s repeat, offset;

	bool fog, clip, cast_shadow, color_write;
	struct raster raster;
	enum blend blend;
	struct stencil stencil;
	float width; /* The width of lines and points, in pixels. */
	float outline;
	vec3s outline_color;

	const struct shader *shader;
	char **keywords;
	struct uniforms *uniforms;
};

/* The members that a model's file can give. Storing, checking, batching and overriding a material
 * all follow this table. A row ends with members of struct material_property. */
#define MATERIAL_PROPERTIES(X) \
	X(SHADING, shading, .last_choice = SHADING_BLINN_PHONG) \
	X(COLOR, color, .in_vertices = true) \
	X(OPACITY, opacity, .in_vertices = true) \
	X(GLOSS, gloss, .in_vertices = true) \
	X(EMISSION, emission) \
	X(ALPHA, alpha, .last_choice = ALPHA_BLEND) \
	X(CUTOUT, cutout) \
	X(SIDES, sides, .last_choice = SIDES_TWO) \
	X(WIDTH, width) \
	X(COLOR_TEXTURE, textures[SLOT_COLOR], .is_texture = true) \
	X(EMISSION_TEXTURE, textures[SLOT_EMISSION], .is_texture = true) \
	X(FILTER, filter, .last_choice = FILTER_NEAREST) \
	X(WRAP_U, wraps[0], .last_choice = WRAP_MIRROR) \
	X(WRAP_V, wraps[1], .last_choice = WRAP_MIRROR)

#define PROPERTY_INDEX(name, ...) PROPERTY_##name,
enum { MATERIAL_PROPERTIES(PROPERTY_INDEX) PROPERTY_COUNT };

/* A property's bit in a mask of overrides. */
#define OVERRIDE(name) (1U << PROPERTY_##name)

/* A property is a texture, an enum or some floats. */
struct material_property {
	size_t offset, size;
	bool is_texture;
	int last_choice; /* An enum's largest value. */

	/* The importer bakes the value into the vertices, so that parts which differ only in such
	 * properties share a draw call. */
	bool in_vertices;
};

extern const struct material_property material_properties[PROPERTY_COUNT];

static inline void *material_value(const struct material *material, int property)
{
	return (char *)material + material_properties[property].offset;
}

/* Gives `material` the name and properties of a model's material, except for `overrides`. */
void material_inherit(struct material *material, const struct material *model, unsigned overrides);

/* Orders a model's materials. Two are equal if they differ only in what the vertices carry. */
int materials_batch_order(const void *a, const void *b);

/* Frees the name and drops the textures of a material that owns them. */
void material_finish(struct material *material);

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

static inline bool material_moves_vertices(const struct material *material)
{
	return material->shader && material->shader->has_vertex;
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
