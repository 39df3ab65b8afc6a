#include "render/environment_map.h"

#include <GLES3/gl3.h>

#include "render/texture_cache.h"

void environment_map_finish(struct environment_map *map)
{
	glDeleteTextures(2, (GLuint[]){map->mipmapped, map->atlas});
	resource_unref(map->environment);
	*map = (struct environment_map){0};
}

int64_t environment_map_bytes(const struct environment *environment)
{
	return (int64_t)texture_bytes((struct size){2 * environment->side, environment->side});
}

static GLuint upload_mipmapped(const struct environment *environment)
{
	const GLuint id = texture_object_create(FILTER_MIPMAP);
	const uint32_t *texels = environment->texels;

	glTexStorage2D(GL_TEXTURE_2D, ENVIRONMENT_LEVELS, GL_RGB9_E5, environment->side, environment->side);
	for (int level = 0, side = environment->side; level < ENVIRONMENT_LEVELS; level++, side /= 2) {
		glTexSubImage2D(GL_TEXTURE_2D, level, 0, 0, side, side, GL_RGB, GL_UNSIGNED_INT_5_9_9_9_REV, texels);
		texels += (size_t)side * side;
	}
	return id;
}

static void compress_radiance(vec3s radiance, uint8_t *rgba)
{
	const float scale = (float)(ATLAS_LIMIT / (ATLAS_KNEE + glms_vec3_max(radiance)));

	for (int i = 0; i < 3; i++)
		rgba[i] = (uint8_t)(UINT8_MAX * sqrtf(MIN(radiance.raw[i] * scale, 1)) + 0.5f);
}

static GLuint upload_atlas(const struct environment *environment)
{
	const size_t width = 2 * (size_t)environment->side;
	g_autofree uint8_t *pixels = g_malloc0(environment_map_bytes(environment));
	const GLuint id = texture_object_create(FILTER_LINEAR);
	const uint32_t *texel = environment->texels;

	for (size_t level = 0, side = width / 2; level < ENVIRONMENT_LEVELS; level++, side /= 2)
		for (size_t y = 0; y < side; y++)
			for (size_t x = width - 2 * side; x < width - side; x++)
				compress_radiance(rgb9e5_decode(*texel++), &pixels[4 * (y * width + x)]);
	glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA, (GLsizei)width, environment->side, 0, GL_RGBA,
	             GL_UNSIGNED_BYTE, pixels);
	return id;
}

void environment_map_bind(struct environment_map *map, struct environment *environment, bool gles3)
{
	GLuint *id = gles3 ? &map->mipmapped : &map->atlas;

	if (map->environment != environment) {
		environment_map_finish(map);
		map->environment = resource_ref(environment);
	}
	glActiveTexture(GL_TEXTURE0 + ENVIRONMENT_UNIT);
	if (!*id)
		*id = gles3 ? upload_mipmapped(environment) : upload_atlas(environment);
	glBindTexture(GL_TEXTURE_2D, *id);
	glActiveTexture(GL_TEXTURE0);
}
