/* What every level of detail must keep: a closed surface, its borders, its seams and its morphs. */
#include "check.h"

#include "geometry/lod.h"
#include "geometry/mesh_builder.h"
#include "geometry/mesh_split.h"

enum { CELLS = 40, SIDE = CELLS + 1 };

static void finish_mesh(struct mesh *mesh, int bones)
{
	for (int i = 0; i < bones; i++)
		array_append(&mesh->bones, (struct bone){i, GLMS_MAT4_IDENTITY_INIT});
	mesh_seal(mesh);
	mesh_add_levels(mesh);
	assert_true(mesh->levels.count >= 4);
}

/* Adds some columns of a flat square from 0 to 1, whose UVs are its coordinates. */
static void add_sheet(struct mesh *mesh, int first_column, int last_column)
{
	const int width = last_column + 1 - first_column, first = mesh->vertices.count;

	for (int i = 0; i < width * SIDE; i++) {
		const int column = first_column + i % width, row = i / width, last = first + i;
		const vec2s at = {{(float)column / CELLS, (float)row / CELLS}};

		array_append(&mesh->vertices, vertex_plain(VEC3(at.x, at.y, 0), AXIS_Z, at));
		if (row > 0 && column > first_column)
			mesh_add_quad(mesh, last - width - 1, last - width, last, last - 1);
	}
}

static const struct vertex *corner_of(const struct mesh *mesh, int index)
{
	return &mesh->vertices.items[mesh->indices.items[index]];
}

static vec3s facing_at(const struct mesh *mesh, int first)
{
	return triangle_facing(corner_of(mesh, first)->position, corner_of(mesh, first + 1)->position,
	                       corner_of(mesh, first + 2)->position);
}

/* By the divergence theorem, the facings of a closed surface cancel, and give its volume. */
static void a_ball_stays_closed_and_keeps_its_volume(void **state)
{
	struct mesh_builder builder = builder_for(mesh_create());
	builder.sides = 64;
	build_ellipsoid(builder, GLMS_VEC3_ZERO, GLMS_VEC3_ONE);
	finish_mesh(builder.mesh, 1);

	array_for_each(level, &builder.mesh->levels) {
		vec3s opening = GLMS_VEC3_ZERO;
		float volume = 0;

		for (int i = 0; i < level->mesh->indices.count; i += 3) {
			opening = glms_vec3_add(opening, facing_at(level->mesh, i));
			volume += glms_vec3_dot(facing_at(level->mesh, i), corner_of(level->mesh, i)->position);
		}
		assert_near(glms_vec3_norm(opening), 0, 1e-4);
		assert_near(volume / 6, 4 * GLM_PI / 3, 0.1);
		array_for_each(vertex, &level->mesh->vertices)
			assert_near(glms_vec3_norm(vertex->position), 1, level->error + 1e-6);
	}
	resource_unref(builder.mesh);
}

static void a_border_keeps_every_vertex(void **state)
{
	struct mesh *mesh = mesh_create();
	add_sheet(mesh, 0, CELLS);
	finish_mesh(mesh, 1);

	array_for_each(level, &mesh->levels) {
		int on_border = 0;
		array_for_each(vertex, &level->mesh->vertices)
			on_border += fabsf(vertex->position.x - 0.5f) == 0.5f ||
			             fabsf(vertex->position.y - 0.5f) == 0.5f;
		assert_int_equal(on_border, 4 * CELLS);
	}
	resource_unref(mesh);
}

/* The left quarter of a sheet differs from the rest only in the marked byte. */
static void check_seam(size_t offset, uint8_t mark)
{
	struct mesh *mesh = mesh_create();
	add_sheet(mesh, 0, CELLS / 4);
	array_for_each(vertex, &mesh->vertices)
		((uint8_t *)vertex)[offset] = mark;
	add_sheet(mesh, CELLS / 4, CELLS);
	finish_mesh(mesh, 1);

	array_for_each(level, &mesh->levels) {
		float marked_area = 0;

		for (int i = 0; i < level->mesh->indices.count; i += 3) {
			int marks = 0;
			for (int n = 0; n < 3; n++)
				marks += ((const uint8_t *)corner_of(level->mesh, i + n))[offset] == mark;
			assert_int_equal(marks % 3, 0);
			marked_area += marks ? facing_at(level->mesh, i).z / 2 : 0;
		}
		assert_near(marked_area, 0.25, level->error + 1e-5);
	}
	resource_unref(mesh);
}

static void no_triangle_spans_a_seam_and_no_seam_moves(void **state)
{
	check_seam(offsetof(struct vertex, second_uv) + 3, 0x3f);
	check_seam(offsetof(struct vertex, tangent) + 3, INT8_MAX);
	check_seam(offsetof(struct vertex, color), 0);
}

static float hill(vec3s at)
{
	return 0.2f * expf(-glms_vec3_distance2(at, VEC3(0.4f, 0.6f, 0)) / 0.02f);
}

/* Returns how far the middles of the level's triangles are from the hill that the morph raises. */
static float distance_from_hill(const struct mesh *level)
{
	g_autofree float *heights = g_new0(float, level->vertices.count);
	float farthest = 0;

	array_for_each(delta, &level->morphs.items->deltas)
		heights[delta->vertex] = delta->position.z;
	for (int i = 0; i < level->indices.count; i += 3) {
		vec3s middle = GLMS_VEC3_ZERO;
		float height = 0;

		for (int n = i; n < i + 3; n++) {
			middle = vec3_step(middle, corner_of(level, n)->position, 1 / 3.0f);
			height += heights[level->indices.items[n]] / 3;
		}
		farthest = fmaxf(farthest, fabsf(height - hill(middle)));
	}
	return farthest;
}

static void a_levels_error_holds_with_its_morph_applied(void **state)
{
	struct mesh *mesh = mesh_create();
	struct morph morph = {0};

	add_sheet(mesh, 0, CELLS);
	for (int i = 0; i < mesh->vertices.count; i++)
		array_append(
			&morph.deltas,
			(struct morph_delta){VEC3(0, 0, hill(mesh->vertices.items[i].position)), .vertex = i});
	array_append(&mesh->morphs, morph);
	finish_mesh(mesh, 1);

	array_for_each(level, &mesh->levels)
		assert_near(distance_from_hill(level->mesh), 0,
		            distance_from_hill(mesh) + 2 * level->error);
	resource_unref(mesh);
}

static void pieces_cut_along_a_bone_share_out_each_level(void **state)
{
	struct mesh *mesh = mesh_create();
	add_sheet(mesh, 0, CELLS);
	array_for_each(vertex, &mesh->vertices)
		vertex->bones[0] = vertex->position.x > 0.5f;
	finish_mesh(mesh, 2);

	struct mesh_split *split = mesh_split(mesh, (int[]){0}, (int[]){0, 1});
	const struct mesh *left = split->pieces.items[0].mesh, *right = split->pieces.items[1].mesh;

	assert_true(left->is_cut && right->is_cut);
	assert_int_equal(left->levels.count, mesh->levels.count);
	assert_int_equal(right->levels.count, mesh->levels.count);
	for (int i = 0; i < mesh->levels.count; i++)
		assert_int_equal(left->levels.items[i].mesh->indices.count +
		                     right->levels.items[i].mesh->indices.count,
		                 mesh->levels.items[i].mesh->indices.count);
	resource_unref(split);
	resource_unref(mesh);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_ball_stays_closed_and_keeps_its_volume),
		cmocka_unit_test(a_border_keeps_every_vertex),
		cmocka_unit_test(no_triangle_spans_a_seam_and_no_seam_moves),
		cmocka_unit_test(a_levels_error_holds_with_its_morph_applied),
		cmocka_unit_test(pieces_cut_along_a_bone_share_out_each_level),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
