#include "scene/material.h"

#include <string.h>

#include "math/color.h"

#define PROPERTY_ROW(name, member, ...) \
	{offsetof(struct material, member), sizeof(((struct material *)NULL)->member), __VA_ARGS__},
const struct material_property material_properties[] = {MATERIAL_PROPERTIES(PROPERTY_ROW)};

const struct texture_mapping default_mapping = {{FILTER_MIPMAP, {WRAP_REPEAT, WRAP_REPEAT}},
                                                .transform = {{{1, 0, 0}}, {{0, 1, 0}}}};

struct material material_default(void)
{
	return (struct material){
		.shading = SHADING_PBR,
		.color = GLMS_VEC3_ONE_INIT,
		.opacity = 1,
		.roughness = 1,
		.normal_scale = 1,
		.pbr = {.occlusion = 1,
	            .reflectance = {{0.04f, 0.04f, 0.04f}},
	            .specular = 1,
	            .clearcoat_normal_scale = 1},
		.mtoon = {.shading_shift_scale = 1,
	              .toony = 0.9f,
	              .matcap_color = GLMS_VEC3_ONE_INIT,
	              .rim_power = 5,
	              .rim_lighting_mix = 1,
	              .outline_lighting_mix = 1},
		.alpha = ALPHA_OPAQUE,
		.sides = SIDES_ONE,
		.width = 2,
	};
}

void material_inherit(struct material *material, const struct material *model)
{
	const uint64_t overrides = material->overrides;

	material->name = model->name;
	material->mappings = model->mappings;
	for (int i = 0; i < PROPERTY_COUNT; i++)
		if (!(overrides >> i & 1) && !material_properties[i].in_vertices)
			memcpy(material_value(material, i), material_value(model, i),
			       material_properties[i].size);
	for (enum texture_slot slot = 0; slot < TEXTURE_SLOTS; slot++)
		if (!(overrides & OVERRIDE(COLOR_MAP) << slot))
			material->textures[slot] = model->textures[slot];

	/* MToon's shaded side would otherwise keep the picture that the section has replaced. */
	if (material->shading == SHADING_MTOON && overrides & OVERRIDE(COLOR_MAP))
		material->textures[SLOT_SHADE] = material->textures[SLOT_COLOR];

	/* Whoever gives an opaque model a texture or a cutout means its alpha to count. */
	if (material->alpha == ALPHA_OPAQUE && overrides & (OVERRIDE(COLOR_MAP) | OVERRIDE(CUTOUT)))
		material->alpha = ALPHA_AUTO;
}

int materials_batch_order(const void *a, const void *b)
{
	const struct material *first = a, *second = b;
	int order = memcmp((const char *)first->textures, (const char *)second->textures,
	                   sizeof(first->textures));

	for (enum texture_slot slot = 0; slot < TEXTURE_SLOTS && order == 0; slot++)
		if (first->textures[slot])
			order = memcmp((const char *)&first->mappings[slot],
			               (const char *)&second->mappings[slot], sizeof(*first->mappings));
	for (int i = 0; i < PROPERTY_COUNT && order == 0; i++)
		if (!material_properties[i].in_vertices)
			order = memcmp(material_value(a, i), material_value(b, i), material_properties[i].size);
	return order;
}

void material_finish(struct material *material)
{
	g_free(material->name);
	g_free(material->mappings);
	for (enum texture_slot slot = 0; slot < TEXTURE_SLOTS; slot++)
		resource_unref(material->textures[slot]);
}

struct material material_flat(vec3s color, float opacity)
{
	return (struct material){
		.color = color,
		.opacity = opacity,
		.color_write = true,
		.raster = {CULL_NONE, WINDING_CCW, TOGGLE_OFF, TOGGLE_OFF, DEPTH_ALWAYS},
		.blend = BLEND_NORMAL,
		.sampler = {FILTER_LINEAR, {WRAP_CLAMP}},
		.repeat = {{1, 1}},
	};
}

/* A panorama has no mipmaps, which would blur its poles, and its ends meet. */
struct material background_material(struct texture *texture, bool is_panorama)
{
	struct material material = material_flat(GLMS_VEC3_ONE, 1);

	material.textures[SLOT_COLOR] = texture;
	material.blend = BLEND_AUTO;
	material.sampler = is_panorama ? (struct sampler){FILTER_LINEAR, {WRAP_REPEAT, WRAP_CLAMP}}
	                               : (struct sampler){FILTER_MIPMAP, {WRAP_CLAMP}};
	return material;
}

struct finish material_finish_of(const struct material *material, struct finish vertex)
{
	if (material->overrides & OVERRIDE(ROUGHNESS))
		vertex.gloss = 1 - material->roughness;
	if (material->overrides & OVERRIDE(METALNESS))
		vertex.metalness = material->metalness;
	return (struct finish){fmaxf(vertex.gloss, material->gloss), vertex.metalness};
}

/* This matches the vertex shader. */
vec3s material_tint(const struct material *material, const struct vertex *vertex, vec3s color)
{
	if (material->overrides & OVERRIDE(COLOR))
		return color_to_linear(color);

	const vec3s own =
		glms_vec3_divs(VEC3(vertex->color[0], vertex->color[1], vertex->color[2]), UINT16_MAX);
	const vec3s tint = glms_vec3_lerp(GLMS_VEC3_ONE, color_to_linear(color),
	                                  (float)vertex->params.tint / UINT8_MAX);
	const vec3s skin = glms_vec3_lerp(GLMS_VEC3_ONE, color_to_linear(material->skin_color),
	                                  (float)vertex->params.skin / UINT8_MAX);
	return glms_vec3_mul(own, glms_vec3_mul(tint, skin));
}

bool material_has_texture_alpha(const struct material *material)
{
	const struct texture *texture = material->textures[SLOT_COLOR];
	return texture && texture->has_alpha && material->alpha != ALPHA_OPAQUE;
}

bool material_same(const struct material *a, const struct material *b)
{
	return !memcmp((const char *)a, (const char *)b, sizeof(*a));
}

/* MToon's shade takes the colour too, and a white unlit texture has a shader of its own. */
bool material_same_but_for_tint(const struct material *a, const struct material *b)
{
	const size_t start = offsetof(struct material, color), end = start + sizeof(a->color);
	const bool only_tints =
		a->shading != SHADING_MTOON && !(a->shading == SHADING_UNLIT && a->textures[SLOT_COLOR]);

	return (only_tints || glms_vec3_eqv(a->color, b->color)) && !memcmp(a, b, start) &&
	       !memcmp((const char *)a + end, (const char *)b + end, sizeof(*a) - end);
}

bool material_is_translucent(const struct material *material)
{
	return ((material->alpha == ALPHA_BLEND || material_has_texture_alpha(material)) &&
	        material->cutout == 0) ||
	       material_transmits(material) || material->shadow_only;
}

enum blend material_blend(const struct material *material)
{
	if (material->blend != BLEND_AUTO)
		return material->blend;
	if (material->shadow_only)
		return BLEND_MULTIPLY;
	return material->opacity < 1 || material_is_translucent(material) ? BLEND_NORMAL : BLEND_OFF;
}

/* 0 is "auto" in each of these enums. */
static int chosen(int by_node, int by_scene, int otherwise)
{
	if (by_node)
		return by_node;
	return by_scene ? by_scene : otherwise;
}

struct raster material_raster(const struct material *material, const struct render_options *render)
{
	const struct raster *own = &material->raster, *all = &render->raster;
	const bool hides = material_blend(material) == BLEND_OFF && material->color_write;
	const bool two_sided = material->sides == SIDES_TWO || material->back_color.given;

	return (struct raster){
		.cull = chosen(own->cull, all->cull, two_sided ? CULL_NONE : CULL_BACK),
		.front_face = chosen(own->front_face, all->front_face, WINDING_CCW),
		.depth_test = chosen(own->depth_test, all->depth_test, TOGGLE_ON),
		.depth_write = chosen(own->depth_write, hides ? all->depth_write : TOGGLE_OFF, TOGGLE_ON),
		.depth_func = chosen(own->depth_func, all->depth_func, DEPTH_LEQUAL),
	};
}

struct uniform_value *uniforms_find(struct uniforms *uniforms, const char *name)
{
	for (int i = 0; uniforms && i < uniforms->count; i++)
		if (!strcmp(uniforms->items[i].name, name))
			return &uniforms->items[i];
	return NULL;
}

static void texture_finish(void *texture)
{
	g_bytes_unref(((struct texture *)texture)->storage);
}

void texture_set_pixels(struct texture *texture, struct size size, GBytes *pixels)
{
	g_bytes_unref(texture->storage);
	texture->size = size;
	texture->storage = pixels;
	texture->pixels = (uint8_t *)g_bytes_get_data(pixels, NULL);
}

struct texture *texture_wrap(struct size size, GBytes *pixels)
{
	struct texture *texture = resource_create(RESOURCE_TEXTURE, sizeof(*texture), texture_finish);
	texture->full_size = size;
	texture_set_pixels(texture, size, pixels);
	return texture;
}

struct texture *texture_create(struct size size)
{
	const size_t bytes = texture_bytes(size);
	struct texture *texture = texture_wrap(size, g_bytes_new_take(g_malloc0(bytes), bytes));

	resource_charge(texture, (int64_t)bytes);
	return texture;
}

bool material_animates_uvs(const struct material *material)
{
	return material->shading == SHADING_MTOON &&
	       (material->mtoon.spin != 0 || !glms_vec2_eq(material->mtoon.scroll, 0));
}

/* A section's texture that is not tiled is clamped, so that filtering does not blend its opposite
 * edges. */
struct texture_mapping material_mapping(const struct material *material, enum texture_slot slot)
{
	if (slot == SLOT_SHADE && material->overrides & OVERRIDE(COLOR_MAP))
		slot = SLOT_COLOR;

	const bool once = glms_vec2_eq(material->repeat, 1) && glms_vec2_eq(material->offset, 0);
	const struct sampler *own = &material->sampler;
	struct texture_mapping mapping =
		material->mappings ? material->mappings[slot] : default_mapping;

	if (!material->mappings ||
	    material->overrides & (OVERRIDE(FILTER) | OVERRIDE(COLOR_MAP) << slot))
		mapping.sampler.filter = own->filter;
	if (!material->mappings || (material->overrides & OVERRIDE(WRAP) && own->wraps[0] != WRAP_AUTO))
		for (int axis = 0; axis < 2; axis++)
			mapping.sampler.wraps[axis] =
				chosen(own->wraps[axis], own->wraps[0], once ? WRAP_CLAMP : WRAP_REPEAT);
	return mapping;
}

vec2s mapping_transform(const struct texture_mapping *mapping, vec2s uv)
{
	const vec3s point = VEC3(uv.x, uv.y, 1);
	return (vec2s){
		{glms_vec3_dot(mapping->transform[0], point), glms_vec3_dot(mapping->transform[1], point)}};
}

static size_t wrapped_texel(float coordinate, enum wrap wrap, int count)
{
	if (wrap == WRAP_REPEAT)
		coordinate -= floorf(coordinate);
	else if (wrap == WRAP_MIRROR)
		coordinate = fabsf(remainderf(coordinate, 2));
	return (size_t)fminf(fmaxf(coordinate * (float)count, 0), (float)count - 1);
}

float material_alpha_at(const struct material *material, vec2s uv)
{
	const struct texture *texture = material->textures[SLOT_COLOR];
	if (!material_has_texture_alpha(material))
		return 1;

	const struct texture_mapping mapping = material_mapping(material, SLOT_COLOR);

	uv = mapping_transform(&mapping,
	                       glms_vec2_add(glms_vec2_mul(uv, material->repeat), material->offset));
	const size_t x = wrapped_texel(uv.x, mapping.sampler.wraps[0], texture->size.width);
	const size_t y = wrapped_texel(uv.y, mapping.sampler.wraps[1], texture->size.height);
	return (float)texture->pixels[4 * (y * texture->size.width + x) + 3] / UINT8_MAX;
}
