#include "scene/material.h"

#include <string.h>

#define PROPERTY_ROW(name, member, ...) \
	{offsetof(struct material, member), sizeof(((struct material *)NULL)->member), __VA_ARGS__},
const struct material_property material_properties[] = {MATERIAL_PROPERTIES(PROPERTY_ROW)};

void material_inherit(struct material *material, const struct material *model, unsigned overrides)
{
	material->name = model->name;
	for (int i = 0; i < PROPERTY_COUNT; i++)
		if (!(overrides & 1U << i) && !material_properties[i].in_vertices)
			memcpy(material_value(material, i), material_value(model, i),
			       material_properties[i].size);

	/* Whoever gives an opaque model a texture or a cutout means its alpha to count. */
	if (material->alpha == ALPHA_OPAQUE && overrides & (OVERRIDE(COLOR_TEXTURE) | OVERRIDE(CUTOUT)))
		material->alpha = ALPHA_AUTO;
}

int materials_batch_order(const void *a, const void *b)
{
	int order = 0;

	for (int i = 0; i < PROPERTY_COUNT && order == 0; i++)
		if (!material_properties[i].in_vertices)
			order = memcmp(material_value(a, i), material_value(b, i), material_properties[i].size);
	return order;
}

void material_finish(struct material *material)
{
	g_free(material->name);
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
		.filter = FILTER_LINEAR,
		.wraps = {WRAP_CLAMP},
		.repeat = {{1, 1}},
	};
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

bool material_is_translucent(const struct material *material)
{
	return (material->alpha == ALPHA_BLEND || material_has_texture_alpha(material)) &&
	       material->cutout == 0;
}

enum blend material_blend(const struct material *material)
{
	if (material->blend != BLEND_AUTO)
		return material->blend;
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

/* A texture that is not tiled is clamped, so that filtering does not blend its opposite edges. */
enum wrap material_wrap(const struct material *material, int axis)
{
	const bool once = glms_vec2_eq(material->repeat, 1) && glms_vec2_eq(material->offset, 0);
	return chosen(material->wraps[axis], material->wraps[0], once ? WRAP_CLAMP : WRAP_REPEAT);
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

	uv = glms_vec2_add(glms_vec2_mul(uv, material->repeat), material->offset);
	const size_t x = wrapped_texel(uv.x, material_wrap(material, 0), texture->size.width);
	const size_t y = wrapped_texel(uv.y, material_wrap(material, 1), texture->size.height);
	return (float)texture->pixels[4 * (y * texture->size.width + x) + 3] / UINT8_MAX;
}
