/* Converts assimp's materials. These formats predate linear lighting, so their colours are read as
 * sRGB, except for Blender's, which are linear. */
#include <string.h>

#include "importer/assimp/material.h"
#include "importer/derived_texture.h"
#include "math/color.h"

/* The number of texels by which a picture is judged, and the difference in level that counts. */
enum { SAMPLED_TEXELS = 1024, CLEARLY_MORE = 8 };

/* Returns `colors`, or white if that is NULL, with alpha from the mask. The mask's alpha is used if
 * it has any, and otherwise its brightness. */
static struct texture *with_mask(const struct texture *colors, const struct texture *mask)
{
	const struct size size = (colors ?: mask)->size;
	struct texture *both = texture_create(size);

	both->full_size = size;
	both->has_alpha = true;
	for (size_t i = 0; i < (size_t)size.width * size.height; i++) {
		const size_t x = i % size.width * mask->size.width / size.width;
		const size_t y = i / size.width * mask->size.height / size.height;

		memcpy(&both->pixels[4 * i], colors ? &colors->pixels[4 * i] : (uint8_t[]){255, 255, 255},
		       3);
		both->pixels[4 * i + 3] =
			mask->pixels[4 * (y * mask->size.width + x) + (mask->has_alpha ? 3 : 1)];
	}
	return both;
}

/* An opacity map, as on hair and leaves, is alpha-tested, which needs no sorting. */
static void apply_opacity_map(const struct material_reader *reading)
{
	const struct map map = map_of(reading, aiTextureType_OPACITY, aiTextureType_NONE);
	struct material *material = reading->material;
	struct texture *mask = map_load(reading, &map), *colors = material->textures[SLOT_COLOR];

	if (mask && !colors)
		material->mappings[SLOT_COLOR] = map.mapping;
	if (mask && mask != colors) {
		material->textures[SLOT_COLOR] = with_mask(colors, mask);
		resource_unref(colors);
	}
	if (mask && material->textures[SLOT_COLOR]->has_alpha) {
		material->alpha = ALPHA_AUTO;
		material->cutout = 0.5f;
	}
	resource_unref(mask);
}

static void read_opacity(const struct material_reader *reading)
{
	const float opacity = number_of(reading, AI_MATKEY_OPACITY, 1);

	apply_opacity_map(reading);

	/* Exporters disagree on whether 0 or 1 is opaque, and none means invisible, so both are. */
	if (opacity > 0 && opacity < 1 && reading->material->cutout == 0) {
		reading->material->alpha = ALPHA_BLEND;
		reading->material->opacity = opacity;
	}
}

static vec3s as_srgb(const struct material_reader *reading, vec3s color)
{
	return reading->conversion->dialect->blender_shininess > 0 ? color_to_srgb(color) : color;
}

static void read_color(const struct material_reader *reading, const struct map *map)
{
	vec3s color = color_of(reading, AI_MATKEY_COLOR_DIFFUSE, DEFAULT_COLOR);
	color = color_of(reading, FBX_KEY("Maya|baseColor"), color);
	color = as_srgb(reading, color_of(reading, AI_MATKEY_BASE_COLOR, color));

	/* With a texture, a grey colour is only the exporter's default, and it is often black. */
	const bool grey = color.r == color.g && color.g == color.b;
	if (map_fill_slot(reading, map, SLOT_COLOR))
		color = reading->conversion->dialect->tints && !grey ? color : GLMS_VEC3_ONE;
	else if (map->path.length && grey)
		color = DEFAULT_COLOR;
	reading->material->color = color;
}

static void read_emission(const struct material_reader *reading)
{
	const struct map map = map_of(reading, aiTextureType_EMISSION_COLOR, aiTextureType_EMISSIVE);
	const float intensity = glm_clamp_zo(number_of(reading, AI_MATKEY_EMISSIVE_INTENSITY, 1));
	vec3s color = as_srgb(reading, color_of(reading, AI_MATKEY_COLOR_EMISSIVE, GLMS_VEC3_ZERO));

	/* Without its texture, the whole surface would glow. */
	if (map.path.length && intensity > 0)
		color = map_fill_slot(reading, &map, SLOT_EMISSION) ? GLMS_VEC3_ONE : GLMS_VEC3_ZERO;
	reading->material->emission = glms_vec3_scale(color, intensity);
}

/* Most texels of a tangent-space normal map are unit vectors that point outwards, so are blue. */
static bool is_normal_map(const struct texture *texture)
{
	const size_t count = (size_t)texture->size.width * texture->size.height;
	int normals = 0;

	/* A large prime step spreads the samples over the rows and the columns alike. */
	for (uint64_t i = 0; i < SAMPLED_TEXELS; i++) {
		const uint8_t *texel = &texture->pixels[4 * (i * 1000003 % count)];
		const vec3s vector =
			glms_vec3_subs(glms_vec3_divs(VEC3(texel[0], texel[1], texel[2]), 127.5f), 1);

		normals += texel[2] > MAX(texel[0], texel[1]) + CLEARLY_MORE && vector.z > 0 &&
		           fabsf(glms_vec3_norm(vector) - 1) < 0.2f;
	}
	return normals > SAMPLED_TEXELS / 8;
}

/* Exporters put either kind of map under either name, so the pixels decide which it is. */
static void read_normal_map(const struct material_reader *reading)
{
	struct material *material = reading->material;
	struct map map = map_of(reading, aiTextureType_NORMAL_CAMERA, aiTextureType_NORMALS);

	if (!map.path.length)
		map = map_of(reading, aiTextureType_HEIGHT, aiTextureType_NONE);
	if (!map_fill_slot(reading, &map, SLOT_NORMAL))
		return;

	struct texture *given = material->textures[SLOT_NORMAL];
	input_use_as_data(reading->conversion->input, given);
	if (!is_normal_map(given)) {
		material->textures[SLOT_NORMAL] =
			derive_normals_from_heights(reading->conversion->input, given);
		resource_unref(given);
	}

	/* Blender writes a factor of 0 whatever the map's strength. */
	float scale = number_of(reading, AI_MATKEY_BUMPSCALING, 1);
	scale = number_of(reading, FBX_KEY("3dsMax|main|bump_map_amt"), scale);
	scale = number_of(reading, "$tex.bumpmult", map.type, 0, scale);
	material->normal_scale = scale != 0 ? scale : 1;
}

/* assimp takes COLLADA's ambient texture for a light map, but it often only repeats the colour. */
static void read_occlusion(const struct material_reader *reading, const struct map *color)
{
	const struct map map = map_of(reading, aiTextureType_AMBIENT_OCCLUSION, aiTextureType_LIGHTMAP);

	if (strcmp(map.path.data, color->path.data) != 0)
		map_fill_slot(reading, &map, SLOT_OCCLUSION);
}

struct assimp_material convert_material(struct conversion *conversion,
                                        const struct aiMaterial *source)
{
	struct aiString name = {0};

	aiGetMaterialString(source, AI_MATKEY_NAME, &name);
	const bool is_default = !strcmp(name.data, AI_DEFAULT_MATERIAL_NAME);
	struct material *material =
		import_scene_add_material(conversion->imported, is_default ? NULL : name.data);
	const struct material_reader reading = {conversion, source, material};
	const struct map color = map_of(&reading, aiTextureType_BASE_COLOR, aiTextureType_DIFFUSE);

	read_color(&reading, &color);
	read_opacity(&reading);
	read_emission(&reading);
	read_normal_map(&reading);
	read_occlusion(&reading, &color);
	if (!is_default)
		convert_finish(&reading);
	else if (!material->textures[SLOT_COLOR])
		material->color = DEFAULT_COLOR;
	if (conversion->dialect->two_sided || number_of(&reading, AI_MATKEY_TWOSIDED, 0) != 0)
		material->sides = SIDES_TWO;
	return (struct assimp_material){
		.is_converted = true,
		.index = conversion->imported->model->materials.count - 1,
		.uvs = material_assign_uv_sets(conversion->input, material, false),
	};
}
