/* Converts assimp's materials and loads their textures. These formats predate linear lighting, so
 * their colours are read as sRGB. */
#include <assimp/material.h>
#include <string.h>

#include "base/file.h"
#include "importer/assimp/conversion.h"

struct assimp_texture_slot {
	struct aiString path; /* The path is empty if the slot has no texture. */
	unsigned uv_set;
	enum aiTextureMapMode modes[3];
};

static vec3s color_of(const struct aiMaterial *material, const char *key, unsigned type,
                      unsigned index, vec3s otherwise)
{
	struct aiColor4D color;
	return aiGetMaterialColor(material, key, type, index, &color) == aiReturn_SUCCESS
	           ? glms_vec3_clamp(VEC3(color.r, color.g, color.b), 0, 1)
	           : otherwise;
}

static float number_of(const struct aiMaterial *material, const char *key, unsigned type,
                       unsigned index, float otherwise)
{
	aiGetMaterialFloatArray(material, key, type, index, &otherwise, NULL);
	return otherwise;
}

static struct assimp_texture_slot slot_of(const struct aiMaterial *material,
                                          enum aiTextureType type)
{
	struct assimp_texture_slot slot = {0};
	aiGetMaterialTexture(material, type, 0, &slot.path, NULL, &slot.uv_set, NULL, NULL, slot.modes,
	                     NULL);
	return slot;
}

static const char *base_name(const char *path)
{
	const char *end = path + strlen(path);
	while (end > path && !strchr("/\\", end[-1]))
		end--;
	return end;
}

/* Finds an embedded texture by "*NUMBER", by its original path, or else by its base name. */
static const struct aiTexture *find_embedded(const struct aiScene *scene, const char *path)
{
	const struct aiTexture *same_name = NULL;

	for (unsigned i = 0; i < scene->mNumTextures; i++) {
		const struct aiTexture *texture = scene->mTextures[i];
		if (texture->mHeight)
			continue; /* None of these formats embeds raw pixels. */
		if (*path == '*' ? strtoul(path + 1, NULL, 10) == i
		                 : !strcmp(path, texture->mFilename.data))
			return texture;
		if (!strcmp(base_name(path), base_name(texture->mFilename.data)))
			same_name = texture;
	}
	return same_name;
}

static struct texture *load_texture(const struct conversion *conversion,
                                    const struct assimp_texture_slot *slot)
{
	const char *path = slot->path.data, *folder = conversion->materials_folder;
	if (!*path)
		return NULL;

	const struct aiTexture *embedded = find_embedded(conversion->scene, path);
	if (embedded) {
		g_autoptr(GBytes) bytes = g_bytes_new_static(embedded->pcData, embedded->mWidth);
		return input_embedded_texture(conversion->input, bytes, embedded->mFilename.data);
	}
	const bool elsewhere = folder && strcmp(folder, ".") != 0 && *path != '/';
	g_autofree char *reference = g_build_filename(elsewhere ? folder : "", path, NULL);
	return input_texture(conversion->input, reference);
}

static enum wrap convert_wrap(enum aiTextureMapMode mode)
{
	if (mode == aiTextureMapMode_Wrap)
		return WRAP_REPEAT;
	return mode == aiTextureMapMode_Mirror ? WRAP_MIRROR : WRAP_CLAMP;
}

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
static void apply_opacity_map(const struct conversion *conversion, const struct aiMaterial *source,
                              struct material *material)
{
	const struct assimp_texture_slot slot = slot_of(source, aiTextureType_OPACITY);
	struct texture *mask = load_texture(conversion, &slot),
				   *colors = material->textures[SLOT_COLOR];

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

static vec3s base_color(const struct conversion *conversion, const struct aiMaterial *material,
                        const struct assimp_texture_slot *slot, bool is_textured)
{
	const vec3s color = color_of(material, AI_MATKEY_COLOR_DIFFUSE, DEFAULT_COLOR);
	const bool grey = color.r == color.g && color.g == color.b;

	/* With a texture, a grey colour is only the exporter's default, and it is often black. */
	if (is_textured)
		return conversion->dialect->tints && !grey ? color : GLMS_VEC3_ONE;
	return slot->path.length && grey ? DEFAULT_COLOR : color;
}

/* Inverts the shader's mapping from gloss to specular exponent, capped by specular strength. */
static float gloss_of(const struct aiMaterial *material)
{
	const float strength =
		glms_vec3_max(color_of(material, AI_MATKEY_COLOR_SPECULAR, GLMS_VEC3_ZERO)) *
		number_of(material, AI_MATKEY_SHININESS_STRENGTH, 1);
	const float exponent = number_of(material, AI_MATKEY_SHININESS, 0);
	return sqrtf(fmaxf(fminf(fminf(strength, (exponent - 6) / 70), 1), 0)) * 0.7f;
}

static void read_properties(const struct conversion *conversion, const struct aiMaterial *source,
                            struct material *material)
{
	const struct assimp_texture_slot diffuse = slot_of(source, aiTextureType_DIFFUSE);
	const struct assimp_texture_slot emissive = slot_of(source, aiTextureType_EMISSIVE);

	material->textures[SLOT_COLOR] = load_texture(conversion, &diffuse);
	material->textures[SLOT_EMISSION] = load_texture(conversion, &emissive);
	material->mappings[SLOT_COLOR].sampler.wraps[0] = convert_wrap(diffuse.modes[0]);
	material->mappings[SLOT_COLOR].sampler.wraps[1] = convert_wrap(diffuse.modes[1]);
	material->color = base_color(conversion, source, &diffuse, material->textures[SLOT_COLOR]);
	material->emission = material->textures[SLOT_EMISSION]
	                         ? GLMS_VEC3_ONE
	                         : color_of(source, AI_MATKEY_COLOR_EMISSIVE, GLMS_VEC3_ZERO);
	apply_opacity_map(conversion, source, material);

	/* Exporters disagree on whether 0 or 1 is opaque, and none means invisible, so both are. */
	const float opacity = number_of(source, AI_MATKEY_OPACITY, 1);
	if (opacity > 0 && opacity < 1 && material->cutout == 0) {
		material->alpha = ALPHA_BLEND;
		material->opacity = opacity;
	}
}

struct assimp_material convert_material(struct conversion *conversion,
                                        const struct aiMaterial *source)
{
	const unsigned uv_set = slot_of(source, aiTextureType_DIFFUSE).uv_set;
	struct assimp_material converted = {
		.is_converted = true,
		.index = conversion->imported->model->materials.count,
		.uv_set = uv_set < AI_MAX_NUMBER_OF_TEXTURECOORDS ? uv_set : 0,
		.uv_transform.mScaling = {1, 1},
	};
	struct aiString name = {0};

	aiGetMaterialString(source, AI_MATKEY_NAME, &name);
	const bool is_default = !strcmp(name.data, AI_DEFAULT_MATERIAL_NAME);
	struct material *material =
		import_scene_add_material(conversion->imported, is_default ? NULL : name.data);

	read_properties(conversion, source, material);
	if (!is_default)
		material->roughness = 1 - gloss_of(source);
	else if (!material->textures[SLOT_COLOR])
		material->color = DEFAULT_COLOR;
	if (conversion->dialect->two_sided || number_of(source, AI_MATKEY_TWOSIDED, 0) != 0)
		material->sides = SIDES_TWO;
	aiGetMaterialFloatArray(source, AI_MATKEY_UVTRANSFORM_DIFFUSE(0),
	                        (float *)&converted.uv_transform,
	                        &(unsigned){sizeof(converted.uv_transform) / sizeof(float)});
	return converted;
}
