/* Prefiltered environments, against sums over every pixel of the panorama. */
#include <string.h>

#include "check.h"
#include "load/environment/panorama.h"
#include "load/environment/serialize.h"
#include "load/environment/studio.h"

enum { WIDTH = 512, HEIGHT = 256, SUN_X = 333, SUN_Y = 70 };

struct sky {
	struct panorama panorama;
	vec4s *rays; /* Each pixel's direction, and its solid angle. */
	struct environment *environment;
};

static vec4s ray_of(int x, int y)
{
	const double azimuth = 2 * M_PI * ((x + 0.5) / WIDTH - 0.5);
	const double top = M_PI * y / HEIGHT, bottom = M_PI * (y + 1) / HEIGHT,
				 polar = (top + bottom) / 2;

	return (vec4s){{sin(polar) * cos(azimuth), cos(polar), sin(polar) * sin(azimuth),
	                2 * M_PI / WIDTH * (cos(top) - cos(bottom))}};
}

/* `sun` is added to one pixel. */
static struct sky sky_create(vec3s (*radiance)(vec3s direction), float sun, int sun_y)
{
	struct sky sky = {panorama_create((struct size){WIDTH, HEIGHT}, WIDTH),
	                  g_new(vec4s, (size_t)WIDTH * HEIGHT)};

	for (int i = 0; i < WIDTH * HEIGHT; i++) {
		sky.rays[i] = ray_of(i % WIDTH, i / WIDTH);
		sky.panorama.pixels[i] =
			glms_vec3_adds(radiance(glms_vec3(sky.rays[i])), i == sun_y * WIDTH + SUN_X ? sun : 0);
	}
	sky.environment = panorama_to_environment(&sky.panorama, WIDTH);
	return sky;
}

static void sky_finish(struct sky *sky)
{
	panorama_finish(&sky->panorama);
	g_free(sky->rays);
	resource_unref(sky->environment);
}

static vec3s black(vec3s direction)
{
	return GLMS_VEC3_ZERO;
}

static vec3s orange(vec3s direction)
{
	return VEC3(1, 0.5f, 0.25f);
}

/* It has a part in every harmonic, and none in higher bands. */
static vec3s smooth(vec3s d)
{
	return VEC3(1 + 0.3f * d.x + 0.5f * d.x * d.y + 0.4f * d.z * d.z,
	            1 + 0.4f * d.y - 0.6f * d.y * d.z + 0.3f * d.x * d.x,
	            1 - 0.3f * d.z + 0.7f * d.z * d.x + 0.5f * d.y * d.y);
}

static vec3s room(vec3s d)
{
	const bool window = d.z > 0.8f && d.y > 0.1f, lamp = d.x < -0.97f;
	return glms_vec3_add(smooth(d), window ? VEC3(9, 12, 20)
	                                : lamp ? VEC3(30, 20, 5)
	                                       : GLMS_VEC3_ZERO);
}

/* Returns the point of the octahedron at a texel's centre. */
static vec3s texel_point(int index, int side)
{
	const int column = index % side, row = index / side;
	const float u = (2.0f * column + 1) / side - 1, v = (2.0f * row + 1) / side - 1;
	const float y = 1 - fabsf(u) - fabsf(v);

	return y >= 0 ? VEC3(u, y, v) : VEC3(copysignf(1 - fabsf(v), u), y, copysignf(1 - fabsf(u), v));
}

static vec3s texel_direction(int index, int side)
{
	return glms_vec3_normalize(texel_point(index, side));
}

static vec3s texel(const struct environment *environment, int level, int index)
{
	return rgb9e5_decode(
		environment->texels[environment_level_offset(environment->side, level) + index]);
}

static double mean_red(const struct environment *environment, int level)
{
	const int side = environment->side >> level;
	double sum = 0, weights = 0;

	for (int i = 0; i < side * side; i++) {
		const double weight = pow(glms_vec3_norm(texel_point(i, side)), -3);
		sum += weight * texel(environment, level, i).r;
		weights += weight;
	}
	return sum / weights;
}

static float roughness_of(int level)
{
	float low = 0, high = 1;
	for (int i = 0; i < 24; i++)
		*(environment_level((low + high) / 2) < level ? &low : &high) = (low + high) / 2;
	return high;
}

static vec3s convolved(const struct sky *sky, vec3s normal, float roughness)
{
	const double alpha2 = pow(roughness, 4);
	double sum[3] = {0}, weights = 0;

	for (int i = 0; i < WIDTH * HEIGHT; i++) {
		const vec3s light = glms_vec3(sky->rays[i]);
		const double n_dot_l = glms_vec3_dot(normal, light);
		if (n_dot_l <= 0)
			continue;

		const double n_dot_h =
			glms_vec3_dot(normal, glms_vec3_normalize(glms_vec3_add(normal, light)));
		const double root = n_dot_h * n_dot_h * (alpha2 - 1) + 1;
		const double weight = alpha2 / (M_PI * root * root) * n_dot_l * sky->rays[i].w;
		for (int c = 0; c < 3; c++)
			sum[c] += weight * sky->panorama.pixels[i].raw[c];
		weights += weight;
	}
	return VEC3(sum[0] / weights, sum[1] / weights, sum[2] / weights);
}

static vec3s evaluate(const vec3s *sh, vec3s n)
{
	const float terms[] = {
		1, n.x, n.y, n.z, n.x * n.y, n.y * n.z, n.z * n.x, n.x * n.x - n.z * n.z, n.y * n.y};
	vec3s sum = {0};

	for (int i = 0; i < SH_COEFFICIENTS; i++)
		sum = vec3_step(sum, sh[i], terms[i]);
	return sum;
}

/* The tolerance is a share of the brightest channel, since the channels share an exponent. */
#define assert_color(actual, expected, share) \
	for (int c = 0; c < 3; c++) \
	assert_near((actual).raw[c], (expected).raw[c], (share)*glms_vec3_max(expected))

static void rgb9e5_has_the_layout_of_gl(void **state)
{
	assert_int_equal(rgb9e5_encode(VEC3(1, 0.5f, 0.25f)), 16U << 27 | 64 << 18 | 128 << 9 | 256);
	assert_int_equal(rgb9e5_encode(VEC3(1e9f, 65408, 1e5f)), UINT32_MAX);
	assert_int_equal(rgb9e5_encode(GLMS_VEC3_ZERO), 0);
	assert_point(rgb9e5_decode(17U << 27 | 3 << 18 | 2 << 9 | 384), 3, 2 / 128.0f, 3 / 128.0f);
	for (int i = -14000; i < 15990; i++) {
		const float value = exp2f(i / 1000.0f);
		assert_near(rgb9e5_decode(rgb9e5_encode(VEC3(0, value, 0))).g, value, value / 510);
	}
}

static void uniform_light_stays_uniform(void **state)
{
	struct sky sky = sky_create(orange, 0, 0);

	assert_int_equal(environment_bytes(256), 4 * (65536 + 16384 + 4096 + 1024 + 256));
	for (size_t i = 0; i < environment_bytes(256) / 4; i++)
		assert_point(rgb9e5_decode(sky.environment->texels[i]), 1, 0.5f, 0.25f);
	for (int i = 0; i < 64; i++)
		assert_color(evaluate(sky.environment->irradiance, texel_direction(i, 8)), orange(AXIS_X),
		             1e-3);
	sky_finish(&sky);
}

static void the_first_level_lies_where_octahedral_uv_looks(void **state)
{
	struct sky sky = sky_create(smooth, 0, 0);

	for (int i = 0; i < WIDTH * HEIGHT; i += 7) {
		const vec2s uv = octahedral_uv(glms_vec3(sky.rays[i]));
		const int index = (int)(uv.y * 256) * 256 + (int)(uv.x * 256);
		assert_color(texel(sky.environment, 0, index), sky.panorama.pixels[i], 0.015);
	}
	sky_finish(&sky);
}

/* Returns the index of the nth of some texels that are scattered about the inside of a map. */
static int inner_texel(int n, int side)
{
	return (1 + (int)(fmod(n * 0.7548777, 1) * (side - 2))) * side + 1 +
	       (int)(fmod(n * 0.5698403, 1) * (side - 2));
}

static void each_level_is_convolved_with_ggx(void **state)
{
	struct sky sky = sky_create(room, 50000, SUN_Y);

	for (int level = 1; level < ENVIRONMENT_LEVELS; level++) {
		for (int n = 0, side = 256 >> level; n < 30; n++) {
			const int index = inner_texel(n, side);
			const vec3s expected =
				convolved(&sky, texel_direction(index, side), roughness_of(level));
			assert_color(texel(sky.environment, level, index), expected, 0.03);
		}
	}
	sky_finish(&sky);
}

/* The tolerance allows for the sun being moved to the centres of the texels that it falls in. */
static void a_sun_is_a_smooth_lobe_at_every_level(void **state)
{
	struct sky sky = sky_create(black, 50000, SUN_Y);
	const vec3s sun = glms_vec3(ray_of(SUN_X, SUN_Y));

	for (int level = 1; level < ENVIRONMENT_LEVELS; level++) {
		const int side = 256 >> level;
		const double alpha2 = pow(roughness_of(level), 4);
		const double peak = convolved(&sky, sun, roughness_of(level)).r;

		for (int n = 0; n < 4 * side * side; n++) {
			const int index = inner_texel(n, side);
			const double cosine = glms_vec3_dot(texel_direction(index, side), sun);
			const double expected =
				peak * MAX(cosine, 0) * pow(alpha2 / ((1 + cosine) / 2 * (alpha2 - 1) + 1), 2);
			assert_near(texel(sky.environment, level, index).r, expected,
			            0.1 * expected + 0.004 * peak * alpha2);
		}
	}
	sky_finish(&sky);
}

static void a_sun_keeps_its_energy(void **state)
{
	static const struct {
		float radiance;
		int row;
	} suns[] = {{50000, SUN_Y}, {50000, 0}, {50000, HEIGHT / 2}, {50000, 200}, {2e6f, SUN_Y}};

	for (int i = 0; i < COUNT_OF(suns); i++) {
		struct sky sky = sky_create(black, suns[i].radiance, suns[i].row);
		const double mean = suns[i].radiance * ray_of(SUN_X, suns[i].row).w / (4 * M_PI);

		for (int level = 0; level < ENVIRONMENT_LEVELS; level++)
			assert_near(mean_red(sky.environment, level), mean, (level ? 0.02 : 0.06) * mean);
		sky_finish(&sky);
	}
}

static void sampling_shows_no_seam_at_a_maps_edges(void **state)
{
	struct sky sky = sky_create(room, 0, 0);

	for (int level = 0; level < ENVIRONMENT_LEVELS; level++) {
		for (int i = 0; i <= 100; i++) {
			const float along = (float)i / 100, edge = (float)(i % 2);
			assert_color(environment_sample(sky.environment, level, (vec2s){{along, edge}}),
			             environment_sample(sky.environment, level, (vec2s){{1 - along, edge}}),
			             1e-3);
			assert_color(environment_sample(sky.environment, level, (vec2s){{edge, along}}),
			             environment_sample(sky.environment, level, (vec2s){{edge, 1 - along}}),
			             1e-3);
		}
	}
	sky_finish(&sky);
}

static void soft_light_gives_its_exact_irradiance(void **state)
{
	struct sky sky = sky_create(smooth, 0, 0);

	for (int i = 0; i < 36; i++) {
		const vec3s normal = texel_direction(i, 6), expected = convolved(&sky, normal, 1);
		assert_color(evaluate(sky.environment->irradiance, normal), expected, 0.002);
	}
	sky_finish(&sky);
}

static void a_lone_sun_neither_rings_nor_darkens(void **state)
{
	struct sky sky = sky_create(black, 50000, SUN_Y);
	const vec3s sun = glms_vec3(ray_of(SUN_X, SUN_Y)),
				across = glms_vec3_normalize(vec3_reject(AXIS_X, sun));
	const float exact = convolved(&sky, sun, 1).r;
	float before = evaluate(sky.environment->irradiance, sun).r;

	assert_true(before > 0.74f * exact);
	for (int degrees = 2; degrees <= 180; degrees += 2) {
		const vec3s normal = glms_vec3_rotate(sun, glm_rad(degrees), across);
		const float light = evaluate(sky.environment->irradiance, normal).r;
		assert_true(light > -1e-4f * exact && light < before + 1e-4f * exact);
		before = light;
	}
	sky_finish(&sky);
}

static void irradiance_turns_as_a_node_does(void **state)
{
	struct sky sky = sky_create(smooth, 0, 0);
	vec3s turned[SH_COEFFICIENTS];

	environment_turned_irradiance(sky.environment, 90, turned);
	assert_color(evaluate(turned, AXIS_X), evaluate(sky.environment->irradiance, AXIS_Z), 1e-5);
	environment_turned_irradiance(sky.environment, 397, turned);
	for (int i = 0; i < 36; i++) {
		const vec3s normal = texel_direction(i, 6),
					moved = glms_vec3_rotate(normal, glm_rad(37), AXIS_Y);
		assert_color(evaluate(turned, moved), evaluate(sky.environment->irradiance, normal), 1e-5);
	}
	sky_finish(&sky);
}

static void reducing_shares_a_pixel_by_its_overlap(void **state)
{
	const struct size from = {5, 3};
	struct panorama panorama = panorama_create(from, 3);

	panorama_add_row(&panorama, from, 1, (vec3s[5]){[1] = VEC3(15, 0, 0), [4] = VEC3(0, 15, 0)});
	assert_true(size_equal(panorama.size, (struct size){3, 2}));
	for (const vec3s *row = panorama.pixels; row < panorama.pixels + 6; row += 3) {
		assert_point(row[0], 2, 0, 0);
		assert_point(row[1], 1, 0, 0);
		assert_point(row[2], 0, 3, 0);
	}
	panorama_finish(&panorama);
}

/* The bytes were worked out from the formulas of Khronos PBR Neutral and sRGB. */
static void the_background_is_tone_mapped_and_bottom_row_first(void **state)
{
	static const uint8_t expected[] = {0,   0,   0,  255, 253, 158, 158, 255,
	                                   181, 139, 69, 255, 240, 240, 240, 255};
	vec3s pixels[] = {VEC3(0.5f, 0.3f, 0.1f), VEC3(1, 1, 1), VEC3(0, 0, 0), VEC3(4.5f, 0, 0)};
	g_autoptr(GBytes) bytes = panorama_tone_map(&(struct panorama){{2, 2}, pixels});

	for (int i = 0; i < COUNT_OF(expected); i++)
		assert_near(((const uint8_t *)g_bytes_get_data(bytes, NULL))[i], expected[i], 1);
}

static void an_environment_survives_serializing_and_damage_is_refused(void **state)
{
	struct sky sky = sky_create(room, 0, 0);
	struct environment *small = panorama_to_environment(&sky.panorama, 100);
	char *data = NULL;
	size_t written = 0;
	FILE *stream = open_memstream(&data, &written);
	serialize_environment(small, stream);
	fclose(stream);
	g_autoptr(GBytes) packed = g_bytes_new_take(data, written);
	assert_int_equal(serialize_environment(small, NULL), written);
	struct error error;
	struct environment *read = deserialize_environment(packed, &error);

	assert_memory_equal(read->texels, sky.environment->texels, environment_bytes(256));
	assert_memory_equal(read->irradiance, sky.environment->irradiance, sizeof(read->irradiance));
	assert_true(size_equal(read->panorama->size, (struct size){100, 50}));
	assert_memory_equal(read->panorama->pixels, small->panorama->pixels,
	                    texture_bytes(read->panorama->size));
	for (size_t size = g_bytes_get_size(packed) - 1; size > 0; size /= 2) {
		g_autoptr(GBytes) part = g_bytes_new_from_bytes(packed, 0, size);
		assert_null(deserialize_environment(part, &error));
	}
	resource_unref(read);
	resource_unref(small);
	sky_finish(&sky);
}

static void the_studio_is_white_with_a_mean_of_one_and_no_black(void **state)
{
	const int textures = resource_count(RESOURCE_TEXTURE);
	const struct environment *studio = environment_studio();
	const vec3s *sh = studio->irradiance;

	assert_ptr_equal(studio, environment_studio());
	assert_non_null(studio->panorama);
	assert_int_equal(resource_count(RESOURCE_TEXTURE), textures);
	assert_near(mean_red(studio, 0), 1, 1e-3);
	assert_near(sh[SH_1].r + sh[SH_YY].r / 3, 1, 1e-4);
	for (size_t i = 0; i < environment_bytes(studio->side) / 4; i++) {
		const vec3s color = rgb9e5_decode(studio->texels[i]);
		assert_true(color.r > 0.2f && color.r == color.g && color.r == color.b);
	}
	assert_true(sh[SH_X].r < 0 && sh[SH_Y].r > 0 && sh[SH_Z].r > 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(rgb9e5_has_the_layout_of_gl),
		cmocka_unit_test(uniform_light_stays_uniform),
		cmocka_unit_test(the_first_level_lies_where_octahedral_uv_looks),
		cmocka_unit_test(each_level_is_convolved_with_ggx),
		cmocka_unit_test(a_sun_is_a_smooth_lobe_at_every_level),
		cmocka_unit_test(a_sun_keeps_its_energy),
		cmocka_unit_test(sampling_shows_no_seam_at_a_maps_edges),
		cmocka_unit_test(soft_light_gives_its_exact_irradiance),
		cmocka_unit_test(a_lone_sun_neither_rings_nor_darkens),
		cmocka_unit_test(irradiance_turns_as_a_node_does),
		cmocka_unit_test(reducing_shares_a_pixel_by_its_overlap),
		cmocka_unit_test(the_background_is_tone_mapped_and_bottom_row_first),
		cmocka_unit_test(an_environment_survives_serializing_and_damage_is_refused),
		cmocka_unit_test(the_studio_is_white_with_a_mean_of_one_and_no_black),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
