/* Finds and loads the textures of assimp's materials, each with its own mapping. */
#include <string.h>

#include "importer/assimp/material.h"

static enum wrap convert_wrap(enum aiTextureMapMode mode)
{
	if (mode == aiTextureMapMode_Wrap)
		return WRAP_REPEAT;
	return mode == aiTextureMapMode_Mirror ? WRAP_MIRROR : WRAP_CLAMP;
}

static void read_transform(const struct material_reader *reading, const char *key, struct map *map)
{
	struct aiUVTransform by = {.mScaling = {1, 1}};

	aiGetMaterialFloatArray(reading->source, key, map->type, 0, (float *)&by,
	                        &(unsigned){sizeof(by) / sizeof(float)});
	if (reading->conversion->dialect->inverts_uv_scale && by.mScaling.x * by.mScaling.y != 0)
		by.mScaling = (struct aiVector2D){1 / by.mScaling.x, 1 / by.mScaling.y};

	const float sine = sinf(by.mRotation), cosine = cosf(by.mRotation);
	map->mapping.transform[0] =
		VEC3(cosine * by.mScaling.x, 0 - sine * by.mScaling.y, by.mTranslation.x);
	map->mapping.transform[1] =
		VEC3(sine * by.mScaling.x, cosine * by.mScaling.y, by.mTranslation.y);
}

struct map map_of(const struct material_reader *reading, enum aiTextureType type,
                  enum aiTextureType otherwise)
{
	struct map map = {.type = aiGetMaterialTextureCount(reading->source, type) ? type : otherwise,
	                  .mapping = default_mapping};
	enum aiTextureMapMode modes[3] = {aiTextureMapMode_Wrap, aiTextureMapMode_Wrap};
	struct aiString name = {0};

	aiGetMaterialTexture(reading->source, map.type, 0, &map.path, NULL, &map.mapping.uv_set, NULL,
	                     NULL, modes, NULL);
	for (int axis = 0; axis < 2; axis++)
		map.mapping.sampler.wraps[axis] = convert_wrap(modes[axis]);
	read_transform(reading, _AI_MATKEY_UVTRANSFORM_BASE, &map);
	aiGetMaterialString(reading->source, AI_MATKEY_NAME, &name);
	mtl_find_transform(reading->conversion->mtl_transforms, name.data, map.path.data, &map.mapping);
	return map;
}

struct map map_of_property(const struct material_reader *reading, const char *name)
{
	g_autofree char *file = g_strdup_printf("$raw.%s|file", name);
	g_autofree char *uv_set = g_strdup_printf("$raw.%s|uvwsrc", name);
	g_autofree char *transform = g_strdup_printf("$raw.%s|uvtrafo", name);
	struct map map = {.type = aiTextureType_UNKNOWN, .mapping = default_mapping};

	aiGetMaterialString(reading->source, file, map.type, 0, &map.path);
	map.mapping.uv_set = (unsigned)fmaxf(number_of(reading, uv_set, map.type, 0, 0), 0);
	read_transform(reading, transform, &map);
	return map;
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

struct texture *map_load(const struct material_reader *reading, const struct map *map)
{
	const struct conversion *conversion = reading->conversion;
	const char *path = map->path.data, *folder = conversion->materials_folder;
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

bool map_fill_slot(const struct material_reader *reading, const struct map *map,
                   enum texture_slot slot)
{
	reading->material->mappings[slot] = map->mapping;
	reading->material->textures[slot] = map_load(reading, map);
	return reading->material->textures[slot];
}
