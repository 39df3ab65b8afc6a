/* These formats predate linear light: their colours are taken as sRGB. */
#include <assimp/material.h>
#include <string.h>

#include "base/file.h"
#include "importer/assimp/conversion.h"
#include "math/color.h"

struct slot {
	struct aiString path; /* empty if it is not filled */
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

static struct slot slot_of(const struct aiMaterial *material, enum aiTextureType type)
{
	struct slot slot = {0};
	aiGetMaterialTexture(material, type, 0, &slot.path, NULL, &slot.uv_set, NULL, NULL, slot.modes,
	                     NULL);
	return slot;
}

static const char *last_part(const char *path)
{
	const char *end = path + strlen(path);
	while (end > path && !strchr("/\\", end[-1]))
		end--;
	return end;
}

/* By "*NUMBER", or by the path that it had as a file, or else by the end of that. */
static const struct aiTexture *find_embedded(const struct aiScene *scene, const char *path)
{
	const struct aiTexture *namesake = NULL;

	for (unsigned i = 0; i < scene->mNumTextures; i++) {
		const struct aiTexture *texture = scene->mTextures[i];
		if (texture->mHeight)
			continue; /* bare pixels, which none of these formats has */
		if (*path == '*' ? strtoul(path + 1, NULL, 10) == i
		                 : !strcmp(path, texture->mFilename.data))
			return texture;
		if (!strcmp(last_part(path), last_part(texture->mFilename.data)))
			namesake = texture;
	}
	return namesake;
}

static struct texture *load_texture(const struct conversion *conversion, const struct slot *slot)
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

/* `colors` may be NULL. The mask's alpha counts if it has any, and else its brightness. */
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

/* Hair and leaves are cut out, which needs no sorting. */
static void cut_out(const struct conversion *conversion, const struct aiMaterial *material,
                    struct model_material *model_material)
{
	const struct slot slot = slot_of(material, aiTextureType_OPACITY);
	struct texture *mask = load_texture(conversion, &slot), *colors = model_material->texture;

	if (mask && mask != colors) {
		model_material->texture = with_mask(colors, mask);
		resource_unref(colors);
	}
	if (mask && model_material->texture->has_alpha)
		model_material->alpha = ALPHA_MASK;
	resource_unref(mask);
}

static bool is_made_up(const struct aiMaterial *material)
{
	struct aiString name = {0};
	aiGetMaterialString(material, AI_MATKEY_NAME, &name);
	return !strcmp(name.data, AI_DEFAULT_MATERIAL_NAME);
}

static vec3s base_color(const struct conversion *conversion, const struct aiMaterial *material,
                        const struct slot *slot, bool is_textured)
{
	const vec3s color = color_of(material, AI_MATKEY_COLOR_DIFFUSE, UNPAINTED_COLOR);
	const bool grey = color.r == color.g && color.g == color.b;

	/* Beside a texture, a grey is only what the exporter had by default; often it is black. */
	if (is_textured)
		return conversion->dialect->tints && !grey ? color : GLMS_VEC3_ONE;
	return is_made_up(material) || (slot->path.length && grey) ? UNPAINTED_COLOR : color;
}

/* The inverse of the shader's exponent, where the highlight is bright enough to see. */
static float gloss_of(const struct aiMaterial *material)
{
	const float strength =
		glms_vec3_max(color_of(material, AI_MATKEY_COLOR_SPECULAR, GLMS_VEC3_ZERO)) *
		number_of(material, AI_MATKEY_SHININESS_STRENGTH, 1);
	const float exponent = number_of(material, AI_MATKEY_SHININESS, 0);
	return is_made_up(material)
	           ? UNPAINTED_GLOSS
	           : sqrtf(fmaxf(fminf(fminf(strength, (exponent - 6) / 70), 1), 0)) * 0.7f;
}

struct assimp_material convert_material(struct conversion *conversion,
                                        const struct aiMaterial *material)
{
	const struct slot diffuse = slot_of(material, aiTextureType_DIFFUSE);
	const struct slot emissive = slot_of(material, aiTextureType_EMISSIVE);
	struct model_material model_material = {
		.texture = load_texture(conversion, &diffuse),
		.emission_texture = load_texture(conversion, &emissive),
		.wraps = {convert_wrap(diffuse.modes[0]), convert_wrap(diffuse.modes[1])},
		.cutoff = 0.5f,
		.two_sided =
			conversion->dialect->two_sided || number_of(material, AI_MATKEY_TWOSIDED, 0) != 0,
	};
	const vec3s color = base_color(conversion, material, &diffuse, model_material.texture);

	model_material.emission =
		model_material.emission_texture
			? GLMS_VEC3_ONE
			: color_to_linear(color_of(material, AI_MATKEY_COLOR_EMISSIVE, GLMS_VEC3_ZERO));
	cut_out(conversion, material, &model_material);

	/* Exporters disagree on which end of transparency is which, and nobody means invisible. */
	const float opacity = number_of(material, AI_MATKEY_OPACITY, 1);
	const bool see_through = opacity > 0 && opacity < 1 && model_material.alpha != ALPHA_MASK;
	if (see_through)
		model_material.alpha = ALPHA_BLEND;
	array_append(&conversion->imported->model->materials, model_material);

	struct assimp_material paint = {
		.color = glms_vec4(color_to_linear(color), see_through ? opacity : 1),
		.gloss = gloss_of(material),
		.uv_set = diffuse.uv_set < AI_MAX_NUMBER_OF_TEXTURECOORDS ? diffuse.uv_set : 0,
		.uv_transform.mScaling = {1, 1},
	};
	aiGetMaterialFloatArray(material, AI_MATKEY_UVTRANSFORM_DIFFUSE(0),
	                        (float *)&paint.uv_transform,
	                        &(unsigned){sizeof(paint.uv_transform) / sizeof(float)});
	return paint;
}
