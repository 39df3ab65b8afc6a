#include "render/environment_map.h"

#include <GLES3/gl3.h>

#include "render/texture_cache.h"

void environment_map_finish(struct environment_map *map)
{
	glDeleteTextures(2, (GLuint[]){map->cube, map->atlas});
	resource_unref(map->environment);
	*map = (struct environment_map){0};
}

int64_t environment_map_bytes(const struct environment *environment)
{
	return (int64_t)texture_bytes((struct size){2 * environment->side, environment->side});
}

/* Returns the direction of a point on a cube map's face, where s and t run from -1 to 1. */
static vec3s cube_direction(int face, float s, float t)
{
	const vec3s directions[] = {{{1, -t, -s}}, {{-1, -t, s}}, {{s, 1, t}},
	                            {{s, -1, -t}}, {{s, -t, 1}},  {{-s, -t, -1}}};
	return directions[face];
}

static void upload_face(const struct environment *environment, int level, int face,
                        uint32_t *texels)
{
	const int side = environment->side / 2 >> level;
	const float step = 2 / (float)side;

	for (int y = 0; y < side; y++) {
		for (int x = 0; x < side; x++) {
			const vec3s direction =
				cube_direction(face, ((float)x + 0.5f) * step - 1, ((float)y + 0.5f) * step - 1);
			texels[y * side + x] =
				rgb9e5_encode(environment_sample(environment, level, octahedral_uv(direction)));
		}
	}
	glTexSubImage2D(GL_TEXTURE_CUBE_MAP_POSITIVE_X + face, level, 0, 0, side, side, GL_RGB,
	                GL_UNSIGNED_INT_5_9_9_9_REV, texels);
}

static GLuint upload_cube(const struct environment *environment)
{
	const int side = environment->side / 2;
	g_autofree uint32_t *texels = g_new(uint32_t, (size_t)side * side);
	GLuint id = 0;

	glGenTextures(1, &id);
	glBindTexture(GL_TEXTURE_CUBE_MAP, id);
	glTexParameteri(GL_TEXTURE_CUBE_MAP, GL_TEXTURE_MIN_FILTER, GL_LINEAR_MIPMAP_LINEAR);
	glTexStorage2D(GL_TEXTURE_CUBE_MAP, ENVIRONMENT_LEVELS, GL_RGB9_E5, side, side);
	for (int level = 0; level < ENVIRONMENT_LEVELS; level++)
		for (int face = 0; face < 6; face++)
			upload_face(environment, level, face, texels);
	return id;
}

static void compress_radiance(vec3s radiance, uint8_t *rgba)
{
	const float scale = (float)(ATLAS_LIMIT / (ATLAS_KNEE + glms_vec3_max(radiance)));

	for (int i = 0; i < 3; i++)
		rgba[i] = (uint8_t)(UINT8_MAX * sqrtf(MIN(radiance.raw[i] * scale, 1)) + 0.5f);
}

/* The centres of a level's outer texels lie on its edges, so that filtering shows no seam. */
static GLuint upload_atlas(const struct environment *environment)
{
	const size_t width = 2 * (size_t)environment->side;
	g_autofree uint8_t *pixels = g_malloc0(environment_map_bytes(environment));
	const GLuint id = texture_object_create(FILTER_LINEAR);

	for (int level = 0; level < ENVIRONMENT_LEVELS; level++) {
		const size_t side = width / 2 >> level;
		const float step = 1 / (float)(side - 1);

		for (size_t y = 0; y < side; y++)
			for (size_t x = 0; x < side; x++)
				compress_radiance(environment_sample(environment, level,
				                                     (vec2s){{(float)x * step, (float)y * step}}),
				                  &pixels[4 * ((y + 1) * width - 2 * side + x)]);
	}
	glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA, (GLsizei)width, environment->side, 0, GL_RGBA,
	             GL_UNSIGNED_BYTE, pixels);
	return id;
}

void environment_map_bind(struct environment_map *map, struct environment *environment, bool gles3)
{
	GLuint *id = gles3 ? &map->cube : &map->atlas;

	if (map->environment != environment) {
		environment_map_finish(map);
		map->environment = resource_ref(environment);
	}
	glActiveTexture(GL_TEXTURE0 + ENVIRONMENT_UNIT);
	if (!*id)
		*id = gles3 ? upload_cube(environment) : upload_atlas(environment);
	glBindTexture(gles3 ? GL_TEXTURE_CUBE_MAP : GL_TEXTURE_2D, *id);
	glActiveTexture(GL_TEXTURE0);
}
