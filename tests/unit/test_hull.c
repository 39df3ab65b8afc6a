/* Coresets against the meshes that they stand for, and the hulls that are made of them. */
#include "check.h"

#include "geometry/convex_hull_collision.h"
#include "scene/model.h"
#include "scene/skinning.h"

/* Node 0 draws the mesh. Then come its two bones. */
enum { LOWER = 1, UPPER, POINT };
enum { BULGE, STRETCH, MORPH_COUNT };

struct rig {
	struct scene scene;
	GHashTable *cache;
	struct hull hull;
};

static void rig_init(struct rig *rig, struct mesh *mesh)
{
	*rig = (struct rig){.cache = coreset_cache_create()};
	mesh_seal(mesh);
	scene_init(&rig->scene);
	for (int node = 0; node <= POINT; node++)
		scene_add_node(&rig->scene, g_strdup_printf("%d", node), NO_NODE, TRANSFORM_IDENTITY);
	for (int morph = 0; morph < MORPH_COUNT; morph++)
		array_append(&rig->scene.weights, 0);
	rig->scene.nodes.items[0].drawable = 0;
	array_append(&rig->scene.drawables, (struct drawable){.mesh = mesh, .size = GLMS_VEC3_ONE});
	scene_resolve(&rig->scene, 0);
	hull_update(&rig->hull, &rig->scene, rig->cache);
}

static void rig_finish(struct rig *rig)
{
	hull_finish(&rig->hull);
	assert_int_equal(g_hash_table_size(rig->cache), 0);
	g_hash_table_unref(rig->cache);
	scene_finish(&rig->scene);
}

/* `shape` takes the points of a unit sphere, of which there are `rings` squared. */
static struct mesh *create_surface(int rings, vec3s (*shape)(vec3s point))
{
	struct mesh *mesh = mesh_create();

	for (int ring = 0; ring < rings; ring++) {
		for (int step = 0; step < rings; step++) {
			const float up = GLM_PIf * (float)ring / (float)(rings - 1);
			const float round = 2 * GLM_PIf * (float)step / (float)rings;
			const vec3s point = VEC3(sinf(up) * cosf(round), cosf(up), sinf(up) * sinf(round));
			array_append(&mesh->vertices, vertex_plain(shape(point), AXIS_Z, GLMS_VEC2_ZERO));
		}
	}
	return mesh;
}

/* Each shape has a radius of 1. */
static vec3s ball(vec3s point)
{
	return point;
}

static vec3s projection(vec3s point)
{
	return VEC3(point.x, point.y * 0.1f, point.z);
}

static vec3s limb(vec3s point)
{
	return VEC3(point.x * 0.2f, point.y, point.z * 0.2f);
}

static vec3s cube(vec3s point)
{
	return glms_vec3_divs(point, sqrtf(3) * glms_vec3_max(glms_vec3_abs(point)));
}

static vec3s burr(vec3s point)
{
	return glms_vec3_scale(point, 0.8f + 0.2f * sinf(40 * point.x) * sinf(50 * point.y + point.z));
}

enum { DIRECTIONS = 200 };

static void extend_reaches(const struct rig *rig, struct mesh *mesh, float *reaches)
{
	const struct drawable drawable = {.mesh = mesh, .size = GLMS_VEC3_ONE};
	g_autofree struct skinned_vertex *placed = drawable_vertices(&rig->scene, &drawable);

	for (int i = 0; i < DIRECTIONS; i++) {
		const float y = (2 * (float)i + 1) / DIRECTIONS - 1, across = sqrtf(1 - y * y);
		const float x = across * cosf(2.4f * (float)i), z = across * sinf(2.4f * (float)i);
		for (int v = 0; v < mesh->vertices.count; v++) {
			const vec3s *at = &placed[v].position;
			reaches[i] = MAX(reaches[i], at->x * x + at->y * y + at->z * z);
		}
	}
}

/* The most by which the coreset's reach falls short of the mesh's. It must never go beyond it. */
static float shortfall(struct rig *rig)
{
	float exact[DIRECTIONS] = {0}, coarse[DIRECTIONS] = {0}, most = 0;

	scene_resolve(&rig->scene, 0);
	extend_reaches(rig, rig->scene.drawables.items[0].mesh, exact);
	array_for_each(part, &rig->hull.coresets.items[0]->parts)
		extend_reaches(rig, *part, coarse);
	for (int i = 0; i < DIRECTIONS; i++) {
		assert_true(coarse[i] <= exact[i] + 1e-6f);
		most = fmaxf(most, exact[i] - coarse[i]);
	}
	return most;
}

static void a_large_mesh_keeps_few_vertices_and_loses_under_a_hundredth(void **state)
{
	vec3s (*const shapes[])(vec3s point) = {ball, projection, limb, cube, burr};

	for (int i = 0; i < COUNT_OF(shapes); i++) {
		struct rig rig;
		rig_init(&rig, create_surface(200, shapes[i]));
		assert_in_range(rig.hull.coresets.items[0]->parts.items[0]->vertices.count, 8, 1536);
		assert_near(shortfall(&rig), 0, 0.01);
		rig_finish(&rig);
	}
}

static void a_small_mesh_loses_nothing(void **state)
{
	struct rig rig;
	rig_init(&rig, create_surface(39, burr));
	assert_near(shortfall(&rig), 0, 0);
	rig_finish(&rig);
}

/* A limb whose two bones blend across its middle. One morph raises a narrow spike from a patch of
 * it, and the other stretches and twists it all. */
static struct mesh *create_skinned_limb(void)
{
	struct mesh *mesh = create_surface(160, limb);

	for (int node = LOWER; node <= UPPER; node++)
		array_append(&mesh->bones, (struct bone){node - 1, GLMS_MAT4_IDENTITY_INIT});
	for (int morph = 0; morph < MORPH_COUNT; morph++)
		array_append(&mesh->morphs, (struct morph){morph});

	for (int i = 0; i < mesh->vertices.count; i++) {
		struct vertex *vertex = &mesh->vertices.items[i];
		const vec3s at = vertex->position;
		vertex->bones[0] = at.y > 0;
		vertex->bones[1] = at.y <= 0;
		vertex->weights[0] = (uint8_t)(127 * fmaxf(1 - fabsf(at.y) / 0.3f, 0));
		if (i == 50 * 160 + 3)
			array_append(&mesh->morphs.items[0].deltas,
			             (struct morph_delta){VEC3(0.5f, 0, 0), .vertex = i});
		array_append(
			&mesh->morphs.items[1].deltas,
			(struct morph_delta){VEC3(at.y * at.z, 0.3f * at.y, -at.y * at.x), .vertex = i});
	}
	return mesh;
}

static void a_bent_and_morphed_limb_loses_under_a_hundredth(void **state)
{
	struct rig rig;
	rig_init(&rig, create_skinned_limb());

	for (int step = 0; step < 12; step++) {
		struct transform *locals = rig.scene.locals.items;
		locals[UPPER].rotation = rotation_about(2, glm_rad(45) * (float)(step % 4));
		rig.scene.weights.items[BULGE] = (float)(step % 3) / 2;
		rig.scene.weights.items[STRETCH] = (float)step / 11;

		/* Each bone's half of the limb has a radius of 0.54. */
		assert_near(shortfall(&rig), 0, 0.0054);
	}
	rig_finish(&rig);
}

static bool touches_point(struct rig *rig, vec3s position)
{
	const struct hull point = {POINT};
	vec3s where;

	rig->scene.locals.items[POINT].position = position;
	scene_resolve(&rig->scene, 0);
	return hulls_touch(&rig->hull, &point, &rig->scene, NULL, 0, &where);
}

static void a_hull_bone_vectors_all_its_bones_and_follows_its_morphs(void **state)
{
	struct rig rig;
	rig_init(&rig, create_skinned_limb());

	assert_true(touches_point(&rig, VEC3(0, 0.99f, 0)));
	assert_true(touches_point(&rig, VEC3(0, -0.99f, 0)));
	assert_false(touches_point(&rig, VEC3(0, 1.01f, 0)));
	assert_false(touches_point(&rig, VEC3(-0.45f, -0.45f, 0)));

	rig.scene.locals.items[UPPER].rotation = rotation_about(2, glm_rad(90));
	assert_true(touches_point(&rig, VEC3(-0.45f, -0.45f, 0)));
	assert_false(touches_point(&rig, VEC3(-1.29f, 0, 0)));

	rig.scene.weights.items[STRETCH] = 1;
	assert_true(touches_point(&rig, VEC3(-1.29f, 0, 0)));
	rig_finish(&rig);
}

static void a_coreset_is_chosen_once(void **state)
{
	struct rig rig;
	struct hull other = {0};

	rig_init(&rig, create_surface(10, ball));
	const struct coreset *first = rig.hull.coresets.items[0];
	hull_update(&rig.hull, &rig.scene, rig.cache);
	hull_update(&other, &rig.scene, rig.cache);
	assert_ptr_equal(other.coresets.items[0], first);
	hull_finish(&other);
	rig_finish(&rig);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_large_mesh_keeps_few_vertices_and_loses_under_a_hundredth),
		cmocka_unit_test(a_small_mesh_loses_nothing),
		cmocka_unit_test(a_bent_and_morphed_limb_loses_under_a_hundredth),
		cmocka_unit_test(a_hull_bone_vectors_all_its_bones_and_follows_its_morphs),
		cmocka_unit_test(a_coreset_is_chosen_once),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
