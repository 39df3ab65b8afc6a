#include "check.h"

#include "scene/camera.h"

static mat4s projection(float hfov, float near, float far, int width, int height)
{
	return camera_projection(&(struct view){
		.size = {width, height}, .projection = {.fov = {hfov}, .near = near, .far = far}});
}

static void the_matrix_follows_from_the_horizontal_field_of_view(void **state)
{
	const mat4s matrix = projection(53, 1, 1000, 1280, 720);
	const double m0 = 1 / tan(26.5 * G_PI / 180);
	const double expected[16] = {
		[0] = m0, [5] = m0 * 1280 / 720, [10] = -1001.0 / 999, [11] = -1, [14] = -2000.0 / 999};

	for (int i = 0; i < 16; i++)
		assert_near(matrix.raw[i / 4][i % 4], expected[i], 1e-6);
}

static void the_visible_width_at_a_distance_of_1(void **state)
{
	assert_near(2 / projection(90, 0.1f, 1000, 640, 480).m00, 2, 1e-6);
	assert_near(2 / projection(53, 0.1f, 1000, 480, 640).m00, 0.997, 5e-4);
}

static void a_vertical_field_of_view_fixes_the_height(void **state)
{
	const mat4s matrix = camera_projection(
		&(struct view){.size = {400, 100}, .projection = {.fov = {90, true}, .near = 1, .far = 9}});
	assert_near(matrix.m11, 1, 1e-6);
	assert_near(matrix.m00, 0.25, 1e-6);
}

/* The mask of the planes that a point is outside of, at hfov 90 on 2:1, from 1 to 10. */
static unsigned outside(vec3s point)
{
	const float depth = -point.z;
	return (point.x > depth) | (-point.x > depth) << 1 | (2 * point.y > depth) << 2 |
	       (-2 * point.y > depth) << 3 | (depth < 1) << 4 | (depth > 10) << 5;
}

static void a_box_is_culled_just_when_it_is_outside_one_plane(void **state)
{
	const struct frustum frustum = frustum_from_matrix(projection(90, 1, 10, 200, 100));
	g_autoptr(GRand) rand = g_rand_new_with_seed(1);
	int seen = 0;

	for (int i = 0; i < 5000; i++) {
		struct bounds box;
		for (int axis = 0; axis < 3; axis++) {
			box.min.raw[axis] = (float)g_rand_double_range(rand, -14, 10);
			box.max.raw[axis] = box.min.raw[axis] + (float)g_rand_double_range(rand, 0, 4);
		}
		unsigned planes = ~0U;
		for (int corner = 0; corner < 8; corner++)
			planes &= outside(bounds_corner(box, corner));
		assert_int_equal(frustum_touches(&frustum, &box), planes == 0);
		seen += planes == 0;
	}
	assert_in_range(seen, 200, 4800);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_matrix_follows_from_the_horizontal_field_of_view),
		cmocka_unit_test(the_visible_width_at_a_distance_of_1),
		cmocka_unit_test(a_vertical_field_of_view_fixes_the_height),
		cmocka_unit_test(a_box_is_culled_just_when_it_is_outside_one_plane),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
