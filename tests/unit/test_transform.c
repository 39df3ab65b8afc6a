#include "check.h"

#include "math/matrix_chain.h"

/* The reference: plain doubles, indexed [row][column]. */
struct plain {
	double at[4][4];
};

static const struct plain plain_identity = {{{1}, {0, 1}, {0, 0, 1}, {0, 0, 0, 1}}};

static struct plain plain_mul(struct plain a, struct plain b)
{
	struct plain product = {0};
	for (int row = 0; row < 4; row++)
		for (int column = 0; column < 4; column++)
			for (int i = 0; i < 4; i++)
				product.at[row][column] += a.at[row][i] * b.at[i][column];
	return product;
}

static struct plain plain_turn(int axis, double radians)
{
	const int a = (axis + 1) % 3, b = (axis + 2) % 3;
	struct plain turn = plain_identity;
	turn.at[a][a] = turn.at[b][b] = cos(radians);
	turn.at[b][a] = sin(radians);
	turn.at[a][b] = -sin(radians);
	return turn;
}

static void assert_matrix(mat4s actual, struct plain expected, double tolerance)
{
	for (int row = 0; row < 4; row++)
		for (int column = 0; column < 4; column++)
			assert_near(actual.raw[column][row], expected.at[row][column], tolerance);
}

static void assert_in_memory(struct transform transform, const float expected[16])
{
	const mat4s matrix = transform_matrix(&transform);
	for (int i = 0; i < 16; i++)
		assert_near(matrix.raw[i / 4][i % 4], expected[i], 1e-7);
}

static vec3s random_vector(GRand *rand, double low, double high)
{
	vec3s vector;
	for (int i = 0; i < 3; i++)
		vector.raw[i] = (float)g_rand_double_range(rand, low, high);
	return vector;
}

/* In any order of turns, with shear, and sometimes mirrored. */
static struct transform random_link(GRand *rand, struct plain *matrix)
{
	const enum euler_order order = g_rand_int_range(rand, 0, 6);
	const vec3s angles = random_vector(rand, -G_PI, G_PI);
	struct transform link = {.rotation = rotation_from_euler(angles, order)};
	link.position = random_vector(rand, -1, 1);
	link.scale = random_vector(rand, 0.8, 1.2);
	link.shear = g_rand_int_range(rand, 0, 4) ? GLMS_VEC3_ZERO : random_vector(rand, -0.2, 0.2);
	link.scale.y *= g_rand_boolean(rand) ? 1 : -1;

	*matrix = (struct plain){{{link.scale.x, link.shear.x, link.shear.y},
	                          {0, link.scale.y, link.shear.z},
	                          {0, 0, link.scale.z},
	                          {0, 0, 0, 1}}};
	for (const char *letter = euler_order_names[order]; *letter; letter++)
		*matrix = plain_mul(plain_turn(*letter - 'x', angles.raw[*letter - 'x']), *matrix);
	for (int i = 0; i < 3; i++)
		matrix->at[i][3] = link.position.raw[i];
	return link;
}

static void a_turn_and_a_move_in_memory_order(void **state)
{
	assert_in_memory(
		transform_rigid(VEC3(0, 0, 0), rotation_from_degrees(0, 30, 0)),
		(float[]){0.8660254f, 0, -0.5f, 0, 0, 1, 0, 0, 0.5f, 0, 0.8660254f, 0, 0, 0, 0, 1});
	assert_in_memory(transform_rigid(VEC3(0.440625f, -0.758333f, 0), NO_ROTATION),
	                 (float[]){1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0.440625f, -0.758333f, 0, 1});
}

static void a_later_operation_stands_on_the_left(void **state)
{
	const struct transform links[] = {
		transform_rigid(AXIS_X, NO_ROTATION),
		transform_rigid(VEC3(0, 0, 0), rotation_from_degrees(0, 90, 0)),
	};
	const mat4s move = transform_matrix(&links[0]), turn = transform_matrix(&links[1]);

	assert_point(mat4_origin(affine_mul(&turn, &move)), 0, 0, -1);
	assert_point(mat4_origin(affine_mul(&move, &turn)), 1, 0, 0);
}

static void positive_angles_turn_counter_clockwise(void **state)
{
	assert_point(rotation_apply(rotation_from_degrees(90, 0, 0), AXIS_Y), 0, 0, 1);
	assert_point(rotation_apply(rotation_from_degrees(0, 90, 0), AXIS_Z), 1, 0, 0);
	assert_point(rotation_apply(rotation_from_degrees(0, 0, 90), AXIS_X), 0, 1, 0);
}

static void a_point_turned_clockwise_in_the_plane(void **state)
{
	static const float cases[][3] = {{30, 7.098f, 6.294f}, {60, 9.294f, 1.902f}};
	for (int i = 0; i < COUNT_OF(cases); i++) {
		const vec3s turned =
			rotation_apply(rotation_from_degrees(0, 0, -cases[i][0]), VEC3(3, 9, 0));
		assert_near(turned.x, cases[i][1], 5e-4);
		assert_near(turned.y, cases[i][2], 5e-4);
	}
}

static void the_chain_equals_plain_products_on_random_trees(void **state)
{
	enum { LINKS = 40 };
	g_autoptr(GRand) rand = g_rand_new_with_seed(1);
	struct transform locals[LINKS];
	struct plain expected[LINKS];
	int parents[LINKS];
	mat4s worlds[LINKS];

	for (int tree = 0; tree < 200; tree++) {
		for (int i = 0; i < LINKS; i++) {
			parents[i] = g_rand_int_range(rand, MAX(NO_PARENT, i - 8), i);
			locals[i] = random_link(rand, &expected[i]);
			if (parents[i] != NO_PARENT)
				expected[i] = plain_mul(expected[parents[i]], expected[i]);
		}

		/* Links go four at a time, so every remainder is tried, and nothing past it is written. */
		const int count = LINKS - 1 - tree % 4;
		worlds[count] = GLMS_MAT4_IDENTITY;
		chain_resolve(locals, parents, count, worlds);
		assert_matrix(worlds[count], plain_identity, 0);
		for (int i = 0; i < count; i++) {
			assert_matrix(worlds[i], expected[i], 5e-5);
			assert_matrix(chain_relative(locals, parents, i, NO_PARENT), expected[i], 5e-5);
		}
	}
}

static void an_inverse_undoes_its_matrix_and_a_flat_one_has_none(void **state)
{
	g_autoptr(GRand) rand = g_rand_new_with_seed(2);
	struct plain unused;
	mat4s inverse;

	for (int i = 0; i < 1000; i++) {
		const struct transform link = random_link(rand, &unused);
		const mat4s matrix = transform_matrix(&link);
		assert_true(affine_invert(matrix, &inverse));
		assert_matrix(affine_mul(&inverse, &matrix), plain_identity, 1e-5);
	}
	assert_false(affine_invert(glms_scale_make(VEC3(1, 0, 1)), &inverse));
}

/* Small whole numbers make flat, mirrored and half-turned matrices common. */
static void any_affine_matrix_survives_being_taken_apart(void **state)
{
	g_autoptr(GRand) rand = g_rand_new_with_seed(3);
	for (int i = 0; i < 40000; i++) {
		const double size = pow(10, i % 7 - 3);
		struct plain expected = plain_identity;
		mat4s matrix = GLMS_MAT4_IDENTITY_INIT;

		for (int cell = 0; cell < 12; cell++) {
			const double value =
				i % 2 ? g_rand_int_range(rand, -1, 2) : g_rand_double_range(rand, -1, 1);
			matrix.raw[cell / 3][cell % 3] = (float)(size * value);
			expected.at[cell % 3][cell / 3] = size * value;
		}
		const struct transform parts = transform_from_matrix(matrix);
		assert_matrix(transform_matrix(&parts), expected, 1e-5 * size);
	}
}

/* One column is a multiple of another, but for a little. */
static void a_nearly_flat_matrix_survives_being_taken_apart(void **state)
{
	g_autoptr(GRand) rand = g_rand_new_with_seed(4);
	for (int i = 0; i < 10000; i++) {
		struct plain expected = plain_identity;
		mat4s matrix = GLMS_MAT4_IDENTITY_INIT;
		vec3s columns[3];

		for (int column = 0; column < 3; column++)
			columns[column] = random_vector(rand, -1, 1);
		columns[1] = vec3_step(columns[0], columns[1], powf(10, (float)-(i % 9)));
		for (int cell = 0; cell < 9; cell++)
			expected.at[cell % 3][cell / 3] = matrix.raw[cell / 3][cell % 3] =
				columns[cell / 3].raw[cell % 3];
		const struct transform parts = transform_from_matrix(matrix);
		assert_matrix(transform_matrix(&parts), expected, 3e-5);
	}
}

static void a_blend_takes_the_shorter_arc_at_constant_speed(void **state)
{
	const versors from = rotation_from_degrees(0, 0, 100), to = rotation_from_degrees(0, 0, -140);
	for (int step = 0; step <= 4; step++) {
		const struct transform blend =
			transform_rigid(VEC3(0, 0, 0), rotation_blend(from, to, (float)step / 4));
		assert_matrix(transform_matrix(&blend), plain_turn(2, (100 + 30 * step) * G_PI / 180),
		              1e-6);
	}
	const versors negated = {{0, 0, 0, -1}};
	assert_point(rotation_apply(rotation_blend(NO_ROTATION, negated, 0.5f), AXIS_X), 1, 0, 0);
}

static void the_turn_between_directions_takes_one_to_the_other(void **state)
{
	g_autoptr(GRand) rand = g_rand_new_with_seed(5);
	for (int i = 0; i < 3000; i++) {
		const vec3s from = glms_vec3_normalize(random_vector(rand, -1, 1));
		const vec3s targets[] = {from, glms_vec3_negate(from), AXIS_Y};
		const vec3s turned = rotation_apply(rotation_between(from, targets[i % 3]), from);
		assert_near(glms_vec3_distance(turned, targets[i % 3]), 0, 1e-4);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_turn_and_a_move_in_memory_order),
		cmocka_unit_test(a_later_operation_stands_on_the_left),
		cmocka_unit_test(positive_angles_turn_counter_clockwise),
		cmocka_unit_test(a_point_turned_clockwise_in_the_plane),
		cmocka_unit_test(the_chain_equals_plain_products_on_random_trees),
		cmocka_unit_test(an_inverse_undoes_its_matrix_and_a_flat_one_has_none),
		cmocka_unit_test(any_affine_matrix_survives_being_taken_apart),
		cmocka_unit_test(a_nearly_flat_matrix_survives_being_taken_apart),
		cmocka_unit_test(a_blend_takes_the_shorter_arc_at_constant_speed),
		cmocka_unit_test(the_turn_between_directions_takes_one_to_the_other),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
