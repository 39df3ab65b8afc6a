/* Holds the geometry of partial redraw to its promise that nothing is left out. */
#include "check.h"

#include "frame/region.h"
#include "frame/shadow_volume.h"

enum { TRIALS = 2000 };

static float between(float low, float high)
{
	return (float)g_random_double_range(low, high);
}

static vec3s point_in(struct bounds box)
{
	return VEC3(between(box.min.x, box.max.x), between(box.min.y, box.max.y),
	            between(box.min.z, box.max.z));
}

static struct bounds box_around(vec3s point, float reach)
{
	const struct bounds sides = {GLMS_VEC3_ZERO, glms_vec3_broadcast(reach)};
	return (struct bounds){glms_vec3_sub(point, point_in(sides)),
	                       glms_vec3_add(point, point_in(sides))};
}

static vec3s point_within(float reach)
{
	return point_in(bounds_grown((struct bounds){0}, reach));
}

static bool holds(struct area area, int x, int y)
{
	return x >= area.left && x < area.right && y >= area.bottom && y < area.top;
}

static struct tile_region random_region(void)
{
	struct tile_region region = {0};

	for (int count = g_random_int_range(0, 12); count > 0; count--) {
		const int x = g_random_int_range(0, REGION_SIDE), y = g_random_int_range(0, REGION_SIDE);
		const int right = x + g_random_int_range(1, 20), top = y + g_random_int_range(1, 20);

		region_add(&region, (struct area){x, y, MIN(right, REGION_SIDE), MIN(top, REGION_SIDE)});
	}
	return region;
}

static void a_cover_holds_each_tile_of_its_region_once(void **state)
{
	for (int trial = 0; trial < TRIALS / 10; trial++) {
		const struct tile_region region = random_region();
		const struct cover cover = region_cover(&region, trial % 40);

		for (int y = 0; y < REGION_SIDE; y++)
			for (int x = 0; x < REGION_SIDE; x++) {
				int times = 0;
				for (int i = 0; i < cover.count; i++)
					times += holds(cover.areas[i], x, y);
				assert_in_range(times, region.rows[y] >> x & 1, holds(cover.all, x, y));
			}
	}
}

static void a_projection_holds_the_pixels_of_its_box(void **state)
{
	const mat4s clip_from_world = glms_perspective(1.5f, 1, 0.1f, 100);
	int seen = 0;

	for (int trial = 0; trial < 10 * TRIALS; trial++) {
		const struct size size = {g_random_int_range(1, 4097), g_random_int_range(1, 4097)};
		const struct tiling tiling = tiling_for(size, trial % 2);
		const vec3s point = point_within(3);
		const float margin = between(0, 40);
		const struct area tiles = tiling_project(tiling, &clip_from_world,
		                                         box_around(point, trial % 3 ? 0.01f : 2), margin);

		const vec4s clip = glms_mat4_mulv(clip_from_world, glms_vec4(point, 1));
		const float x = (clip.x / clip.w + 1) / 2 * (float)size.width + between(-margin, margin);
		const float y = (clip.y / clip.w + 1) / 2 * (float)size.height + between(-margin, margin);

		assert_true(tiles.right <= REGION_SIDE && tiles.top <= REGION_SIDE);
		if (clip.w <= 0 || x < 0 || y < 0 || x >= (float)size.width || y >= (float)size.height)
			continue;
		assert_true(holds(tiling_pixels(tiling, tiles), (int)x, (int)y));
		seen++;
	}
	assert_true(seen > TRIALS);
}

/* Odd trials have a spot light, and even ones a directional light. */
static void a_shadow_holds_what_lies_behind_its_caster(void **state)
{
	for (int trial = 0; trial < TRIALS; trial++) {
		const vec3s light = point_within(5), blocker = point_within(5);
		const struct shadow_view view = {.light = glms_vec4(light, (float)(trial % 2))};
		const vec3s ray = trial % 2 ? glms_vec3_sub(blocker, light) : glms_vec3_negate(light);
		const vec3s shaded = vec3_step(blocker, ray, between(0, 3));
		const struct bounds part =
			shadow_on(&view, box_around(blocker, 0.3f), box_around(shaded, 4), false);

		assert_true(bounds_meet(part, (struct bounds){shaded, shaded}, 1e-4f));
	}
}

static void a_shadow_is_no_larger_than_its_rays_make_it(void **state)
{
	const struct shadow_view spot = {.light = {{0, 4, 0, 1}}};
	const struct bounds card = {{{1, 2, -1}}, {{2, 2, 1}}}, floor = {{{-9, 0, -9}}, {{9, 0, 9}}};
	const struct bounds ceiling = {{{-9, 3, -9}}, {{9, 3, 9}}};
	const struct bounds part = shadow_on(&spot, card, floor, false);

	assert_point(part.min, 2, 0, -2);
	assert_point(part.max, 4, 0, 2);
	assert_true(bounds_empty(shadow_on(&spot, card, ceiling, false)));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_cover_holds_each_tile_of_its_region_once),
		cmocka_unit_test(a_projection_holds_the_pixels_of_its_box),
		cmocka_unit_test(a_shadow_holds_what_lies_behind_its_caster),
		cmocka_unit_test(a_shadow_is_no_larger_than_its_rays_make_it),
	};

	g_random_set_seed(1);
	return cmocka_run_group_tests(tests, NULL, NULL);
}
