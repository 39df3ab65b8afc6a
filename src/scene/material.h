/* Defines the one material that model files, config sections and the renderer share, with its
 * textures and users' shaders. */
#pragma once

#include <stdint.h>

#include "base/limit.h"
#include "scene/mesh.h"
#include "scene/render_settings.h"
#include "scene/resource.h"

/* An RGBA image with straight alpha, stored bottom row first. Its slot says whether it is sRGB. */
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

enum shading_model {
	SHADING_UNLIT,
	SHADING_BLINN_PHONG,
	SHADING_PBR,   /* This is glTF's metallic-roughness model. */
	SHADING_MTOON, /* This is VRM's toon shading. */
};

/* A slot's texture multiplies the property of the same name. Each row gives the channels that are
 * read, and whether the texture is sRGB, which alpha never is. A GPU with too few texture units
 * leaves out the last ones. */
#define TEXTURE_SLOT_TABLE(X) \
	X(COLOR, rgba, true) \
	X(EMISSION, rgb, true) \
	X(NORMAL, rgb, false) \
	X(ROUGHNESS, g, false) \
	X(METALNESS, b, false) \
	X(OCCLUSION, r, false) \
	X(TRANSMISSION, r, false) \
	X(REFLECTANCE, rgb, true) \
	X(SPECULAR, a, true) \
	X(SHEEN_COLOR, rgb, true) \
	X(CLEARCOAT, r, false) \
	X(CLEARCOAT_NORMAL, rgb, false) \
	X(CLEARCOAT_ROUGHNESS, g, false) \
	X(SHEEN_ROUGHNESS, a, true) \
	X(SHADE, rgb, true) \
	X(SHADING_SHIFT, r, false) \
	X(MATCAP, rgb, true) \
	X(RIM, rgb, true) \
	X(UV_ANIMATION_MASK, b, false)

#define SLOT_ENUMERATOR(name, ...) SLOT_##name,
enum texture_slot { TEXTURE_SLOT_TABLE(SLOT_ENUMERATOR) TEXTURE_SLOTS };

#define SRGB_SLOT_BIT(name, channels, is_srgb) | (is_srgb) << SLOT_##name
static inline bool slot_is_srgb(enum texture_slot slot)
{
	return (0 TEXTURE_SLOT_TABLE(SRGB_SLOT_BIT)) >> slot & 1;
}

struct sampler {
	enum filter filter;
	enum wrap wraps[2]; /* The modes for U and V. WRAP_AUTO for V copies U's mode. */
};

/* Says how a model's texture lies on its surface. */
struct texture_mapping {
	struct sampler sampler;
	unsigned uv_set; /* It is 0 for a vertex's `uv`, and 1 for its `second_uv`. */

	/* The texture is sampled at the dot products of these rows with (u, v, 1). Both spaces have
	 * their origin at the bottom left. */
	vec3s transform[2];
};

/* It repeats the texture, with mipmaps, on the first UV set as it is. */
extern const struct texture_mapping default_mapping;

/* The properties of SHADING_PBR, which are those of glTF and its extensions. */
struct pbr {
	float occlusion;    /* The strength of the occlusion map. */
	vec3s reflectance;  /* A dielectric's F0 in linear RGB, from its IOR and specular colour. */
	float specular;     /* It scales a dielectric's whole specular reflection. */
	float transmission; /* The share of the diffuse light that passes through instead. */
	vec3s sheen_color;
	float sheen_roughness;
	float clearcoat, clearcoat_roughness, clearcoat_normal_scale;
};

/* The properties of SHADING_MTOON, as VRMC_materials_mtoon 1.0 defines them. */
struct mtoon {
	vec3s shade_color;
	float shading_shift, shading_shift_scale, toony; /* The scale is that of the shift's map. */
	vec3s matcap_color, rim_color;
	float rim_power, rim_lift, rim_lighting_mix;

	/* The outline is as wide as the sum of these, times a vertex's `outline_width`. */
	float outline_metres, outline_screen_heights;
	vec3s outline_color;
	float outline_lighting_mix;

	vec2s scroll;       /* The speed of the UVs, a second, with V upwards. */
	float spin;         /* The UVs' anticlockwise turn about (0.5, 0.5), in radians a second. */
	float render_order; /* Of one figure's blended parts, those with less are drawn first. */
};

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

/* Colours are sRGB. A model owns its materials' names, textures and mappings. Every other material
 * borrows its pointers, which may be NULL. */
struct material {
	char *name;
	uint64_t overrides; /* The properties that a section sets in place of a model's or a mesh's. */
	enum shading_model shading;
	vec3s color, skin_color, emission;
	struct optional_color back_color; /* Giving it makes the material two-sided. */
	float opacity, metalness, roughness;
	float gloss; /* The least gloss of any vertex. To SHADING_PBR, gloss is 1 minus roughness. */
	float normal_scale;
	struct pbr pbr;
	struct mtoon mtoon;
	enum alpha_mode alpha;
	float cutout; /* The alpha test's threshold, or 0 for no test. */
	enum sides sides;

	struct texture *textures[TEXTURE_SLOTS];
	struct texture_mapping *mappings; /* A model has one for each slot; see material_mapping(). */
	struct sampler sampler;
	vec2s repeat, offset;

	bool lit;         /* The section has not asked for exact colours, so tone mapping may apply. */
	bool shadow_only; /* The surface is invisible, apart from the shadows that fall on it. */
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
	X(SHADING, shading, .last_choice = SHADING_MTOON) \
	X(COLOR, color, .in_vertices = true) \
	X(OPACITY, opacity, .in_vertices = true) \
	X(METALNESS, metalness, .in_vertices = true) \
	X(ROUGHNESS, roughness, .in_vertices = true) \
	X(EMISSION, emission) \
	X(NORMAL_SCALE, normal_scale) \
	X(PBR, pbr) \
	X(MTOON, mtoon) \
	X(ALPHA, alpha, .last_choice = ALPHA_BLEND) \
	X(CUTOUT, cutout) \
	X(SIDES, sides, .last_choice = SIDES_TWO) \
	X(WIDTH, width)

#define PROPERTY_INDEX(name, ...) PROPERTY_##name,
#define MAP_INDEX(name, ...) PROPERTY_##name##_MAP,
enum { MATERIAL_PROPERTIES(PROPERTY_INDEX) PROPERTY_COUNT };

/* A section can also override each slot's texture, and all slots' samplers. */
enum { PROPERTY_FILTER = PROPERTY_COUNT, PROPERTY_WRAP, TEXTURE_SLOT_TABLE(MAP_INDEX) };

/* A property's bit in a mask of overrides. Overriding one that the vertices carry ignores theirs.
 * Otherwise `color` and `opacity` multiply the vertices' own. */
#define OVERRIDE(name) (UINT64_C(1) << PROPERTY_##name)

/* A property is an enum or some floats. */
struct material_property {
	size_t offset, size;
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

/* Returns a white, opaque, rough dielectric, with glTF's and MToon's defaults for all else. */
struct material material_default(void);

/* Gives `material` the name and properties of a model's material, except for its overrides. */
void material_inherit(struct material *material, const struct material *model);

/* Orders a model's materials. Two are equal if they differ only in what the vertices carry. */
int materials_batch_order(const void *a, const void *b);

/* Frees the name and mappings, and drops the textures, of a material that owns them. */
void material_finish(struct material *material);

/* Returns an unlit, two-sided material with no depth test, for drawing on top of the picture. */
struct material material_flat(vec3s color, float opacity);

/* Returns a material like that for a picture behind the scene, which borrows the texture. */
struct material background_material(struct texture *texture, bool is_panorama);

/* Returns the blend mode in effect, which is never BLEND_AUTO. */
enum blend material_blend(const struct material *material);

/* Returns whether its texture or its model lets light through, even at full opacity. */
bool material_is_translucent(const struct material *material);

/* Returns whether its opacity, and no blend mode, makes it see-through. */
static inline bool material_fades(const struct material *material)
{
	return material->blend == BLEND_AUTO && material->opacity < 1;
}

static inline bool material_is_lit(const struct material *material)
{
	return material->shading != SHADING_UNLIT || material->shadow_only;
}

/* Returns whether it is drawn as glass. A section's blend mode replaces that. */
static inline bool material_transmits(const struct material *material)
{
	return material->shading == SHADING_PBR && material->pbr.transmission > 0 &&
	       material->blend == BLEND_AUTO && !material->shadow_only;
}

/* Returns whether its sRGB textures are best decoded before they are filtered. Shapes and overlays
 * filter in sRGB, so that their pictures are the same on every GPU. */
static inline bool material_filters_linearly(const struct material *material)
{
	return material->shading >= SHADING_PBR;
}

/* The properties, apart from colour, that differ from vertex to vertex. */
struct finish {
	float gloss, metalness;
};

/* These return what a vertex has under the material. The tint is in linear RGB, and `color` is the
 * material's front or back colour. */
struct finish material_finish_of(const struct material *material, struct finish vertex);
vec3s material_tint(const struct material *material, const struct vertex *vertex, vec3s color);

static inline bool material_has_normal_map(const struct material *material)
{
	return material->textures[SLOT_NORMAL] || material->textures[SLOT_CLEARCOAT_NORMAL];
}

static inline bool material_moves_vertices(const struct material *material)
{
	return material->shader && material->shader->has_vertex;
}

/* Returns whether its UVs move with time. */
bool material_animates_uvs(const struct material *material);

/* Returns the mapping in effect for a slot, whose wrap modes are never WRAP_AUTO. */
struct texture_mapping material_mapping(const struct material *material, enum texture_slot slot);

/* Returns a UV of the mapping's own set as the texture is sampled, before it wraps. */
vec2s mapping_transform(const struct texture_mapping *mapping, vec2s uv);

bool material_has_texture_alpha(const struct material *material);

static inline bool material_has_textures(const struct material *material)
{
	uintptr_t any = 0;

#pragma GCC unroll TEXTURE_SLOTS
	for (enum texture_slot slot = 0; slot < TEXTURE_SLOTS; slot++)
		any |= (uintptr_t)material->textures[slot];
	return any;
}

/* Compares bytes, so true means that they draw alike, but false does not prove that they differ. */
bool material_same(const struct material *a, const struct material *b);

/* Works like material_same, but lets `color` differ where it only tints the vertices. */
bool material_same_but_for_tint(const struct material *a, const struct material *b);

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
