#include "scene/environment.h"

#include <string.h>

static void environment_finish(void *data)
{
	const struct environment *environment = data;
	g_bytes_unref(environment->storage);
	resource_unref(environment->panorama);
}

struct environment *environment_create(int side, uint32_t **texels)
{
	struct environment *environment =
		resource_create(RESOURCE_ENVIRONMENT, sizeof(*environment), environment_finish);
	const size_t bytes = environment_bytes(side);

	environment->side = side;
	environment->texels = *texels = g_malloc(bytes);
	environment->storage = g_bytes_new_take(*texels, bytes);
	return environment;
}

/* Turns the factors of cos(m * azimuth) and sin(m * azimuth) by an angle of m times the turn. */
static void turn_pair(vec3s *of_cosine, vec3s *of_sine, float radians)
{
	const float cosine = cosf(radians), sine = sinf(radians);
	const vec3s a = *of_cosine, b = *of_sine;

	*of_cosine = vec3_step(glms_vec3_scale(a, cosine), b, sine);
	*of_sine = vec3_step(glms_vec3_scale(b, cosine), a, -sine);
}

void environment_turned_irradiance(const struct environment *environment, float degrees,
                                   vec3s turned[SH_COEFFICIENTS])
{
	const float radians = glm_rad(fmodf(degrees, 360));

	memcpy(turned, environment->irradiance, sizeof(environment->irradiance));
	turn_pair(&turned[SH_X], &turned[SH_Z], radians);
	turn_pair(&turned[SH_XY], &turned[SH_YZ], radians);

	/* The partner of x*x - z*z is 2zx. */
	turned[SH_ZX] = glms_vec3_scale(turned[SH_ZX], 0.5f);
	turn_pair(&turned[SH_XX_ZZ], &turned[SH_ZX], 2 * radians);
	turned[SH_ZX] = glms_vec3_scale(turned[SH_ZX], 2);
}

enum { MANTISSA_BITS = 9, MANTISSA_MAX = (1 << MANTISSA_BITS) - 1 };

/* Returns what 1 in a mantissa stands for. The exponent's bias is 15. */
static float mantissa_unit(uint32_t exponent)
{
	return (float)(1U << exponent) / (1 << (15 + MANTISSA_BITS));
}

vec3s rgb9e5_decode(uint32_t texel)
{
	return glms_vec3_scale(VEC3(texel & MANTISSA_MAX, texel >> MANTISSA_BITS & MANTISSA_MAX,
	                            texel >> 2 * MANTISSA_BITS & MANTISSA_MAX),
	                       mantissa_unit(texel >> 3 * MANTISSA_BITS));
}

uint32_t rgb9e5_encode(vec3s color)
{
	color = glms_vec3_clamp(color, 0, RGB9E5_MAX);

	/* The exponent is the lowest with which the largest channel rounds to a mantissa that fits. */
	const uint32_t steps =
		(uint32_t)(glms_vec3_max(color) / (mantissa_unit(0) * (MANTISSA_MAX + 0.499f)));
	const uint32_t exponent = steps ? g_bit_storage(steps) : 0;
	const float scale = 1 / mantissa_unit(exponent);
	uint32_t texel = exponent;

	for (int i = 2; i >= 0; i--)
		texel = texel << MANTISSA_BITS | (uint32_t)(color.raw[i] * scale + 0.5f);
	return texel;
}

/* Each edge of a map folds about its middle, so a texel beyond it is one from its other half. */
static vec3s texel_at(const uint32_t *map, int side, int x, int y)
{
	const int column = CLAMP(x, 0, side - 1), row = CLAMP(y, 0, side - 1);
	return rgb9e5_decode(
		map[(x == column ? row : side - 1 - row) * side + (y == row ? column : side - 1 - column)]);
}

vec3s environment_sample(const struct environment *environment, int level, vec2s uv)
{
	const uint32_t *map = environment->texels + environment_level_offset(environment->side, level);
	const int side = environment->side >> level;
	const float u = uv.x * (float)side + 0.5f, v = uv.y * (float)side + 0.5f;
	const int x = (int)u, y = (int)v;
	vec3s rows[2];

	for (int i = 0; i < 2; i++)
		rows[i] = glms_vec3_lerp(texel_at(map, side, x - 1, y - 1 + i),
		                         texel_at(map, side, x, y - 1 + i), u - (float)x);
	return glms_vec3_lerp(rows[0], rows[1], v - (float)y);
}
