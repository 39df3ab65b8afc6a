#include "load/builtins.h"

#include <string.h>

#include "geometry/boxing/boxer.h"
#include "geometry/boxing/ring_and_stands.h"
#include "geometry/mesh_builder.h"
#include "geometry/mesh_from_points.h"
#include "geometry/tangents.h"

enum { ROUND_SIDES = 48 };

void builtins_finish(struct builtins *builtins)
{
	for (enum shape shape = 0; shape < SHAPE_COUNT; shape++)
		resource_unref(builtins->shapes[shape]);
	resource_unref(builtins->pbr_ring);
	resource_unref(builtins->boxer);
	humanoid_maps_finish(&builtins->humanoid_maps);
	resource_unref(builtins->typesetter);
}

/* The disc is built as a polygon, so that a texture maps flat onto it. */
static void build_flat_disc(struct mesh_builder builder)
{
	vec3s rim[ROUND_SIDES];
	for (int i = 0; i < ROUND_SIDES; i++) {
		const float angle = 2 * GLM_PIf * ((float)i - 0.5f) / ROUND_SIDES;
		rim[i] = VEC3(sinf(angle) / 2, -cosf(angle) / 2, 0);
	}
	build_polygon(builder, rim, ROUND_SIDES);
}

/* Stretching would spoil a capsule's round ends, so each proportion has its own mesh. */
static float capsule_height(const struct geometry *geometry)
{
	return geometry->shape == SHAPE_CAPSULE ? fmaxf(geometry->size.y / geometry->size.x, 1) : 1;
}

struct mesh *shape_mesh_create(const struct geometry *geometry, const struct tracing *lettering)
{
	static const vec3s triangle[] = {{{-0.5f, -0.5f, 0}}, {{0.5f, -0.5f, 0}}, {{0, 0.5f, 0}}};
	static const vec3s quad[] = {
		{{-0.5f, -0.5f, 0}}, {{0.5f, -0.5f, 0}}, {{0.5f, 0.5f, 0}}, {{-0.5f, 0.5f, 0}}};
	const enum shape shape = geometry->shape;
	const float straight = (capsule_height(geometry) - 1) / 2;
	struct mesh_builder builder = builder_for(mesh_create());
	builder.sides = ROUND_SIDES;

	switch (shape) {
	case SHAPE_TRIANGLE:
		build_polygon(builder, triangle, COUNT_OF(triangle));
		break;
	case SHAPE_QUAD:
		build_polygon(builder, quad, COUNT_OF(quad));
		break;
	case SHAPE_DISC:
		build_flat_disc(builder);
		break;
	case SHAPE_TORUS:
		build_torus(builder, 0.375f, 0.125f);
		break;
	case SHAPE_BOX:
		build_box(builder, GLMS_VEC3_ZERO, GLMS_VEC3_ONE);
		break;
	case SHAPE_SPHERE:
		build_ellipsoid(builder, GLMS_VEC3_ZERO, glms_vec3_broadcast(0.5f));
		break;
	case SHAPE_CYLINDER:
	case SHAPE_CONE:
		build_cylinder(builder, 0.5f, shape == SHAPE_CONE ? 0 : 0.5f, 1);
		break;
	case SHAPE_CAPSULE:
		builder.sides = ROUND_SIDES / 2;
		build_capsule(builder, VEC3(0, -straight, 0), 0.5f, VEC3(0, straight, 0), 0.5f);
		break;
	case SHAPE_BOXING_RING:
		venue_build_ring(builder, lettering, geometry->pbr);
		break;
	case SHAPE_STANDS:
		venue_build_stands(builder, lettering);
		break;
	default:
		g_assert_not_reached();
	}
	mesh_generate_tangents(builder.mesh);
	mesh_seal(builder.mesh);
	return builder.mesh;
}

struct mesh *builtins_mesh(struct builtins *builtins, enum shape shape)
{
	if (!builtins->shapes[shape])
		builtins->shapes[shape] =
			shape_mesh_create(&(struct geometry){shape, GLMS_VEC3_ONE_INIT}, NULL);
	return builtins->shapes[shape];
}

static bool is_pbr_ring(const struct geometry *geometry)
{
	return geometry->shape == SHAPE_BOXING_RING && geometry->pbr;
}

static uint64_t hash_number(uint64_t hash, float number)
{
	uint32_t bits = 0;
	memcpy(&bits, &number, sizeof(bits));
	hash = (hash ^ bits) * UINT64_C(1099511628211);
	return hash ^ hash >> 32;
}

uint64_t geometry_recipe(const struct geometry *geometry, const struct font *font)
{
	uint64_t hash =
		hash_number(hash_number(hash_number(1, (float)geometry->shape), geometry->radius),
	                capsule_height(geometry));
	int count = 0;
	const vec3s *points = geometry_points(geometry, &count);

	for (int i = 0; i < 3 * count; i++)
		hash = hash_number(hash, points[i / 3].raw[i % 3]);
	hash = hash_number(hash, is_pbr_ring(geometry));
	for (const char *at = geometry->text; at && *at; at++)
		hash = hash_number(hash, *at);
	return geometry->text ? hash_number(hash, font ? (float)font->serial : -1) : hash;
}

static struct mesh *make_mesh(struct builtins *builtins, const struct geometry *geometry)
{
	if (geometry->shape == SHAPE_NONE)
		return NULL;
	if (is_pbr_ring(geometry)) {
		if (!builtins->pbr_ring)
			builtins->pbr_ring = shape_mesh_create(geometry, NULL);
		return resource_ref(builtins->pbr_ring);
	}
	if (geometry->shape < SHAPE_POINTS && capsule_height(geometry) == 1)
		return resource_ref(builtins_mesh(
			builtins, geometry->shape == SHAPE_CAPSULE ? SHAPE_SPHERE : geometry->shape));

	struct mesh *own = geometry->shape == SHAPE_CAPSULE ? shape_mesh_create(geometry, NULL)
	                                                    : curve_mesh_create(geometry);
	if (own)
		resource_charge(own, mesh_memory(own));
	return own;
}

void builtins_shape(struct builtins *builtins, const struct geometry *geometry,
                    struct drawable *drawable)
{
	const uint64_t recipe = geometry_recipe(geometry, NULL);

	drawable->size = geometry->size;
	drawable->size.y /= capsule_height(geometry);
	if (recipe != drawable->recipe) {
		resource_unref(drawable->mesh);
		drawable->mesh = make_mesh(builtins, geometry);
		drawable->recipe = recipe;
	}
}

struct model *builtins_boxer(struct builtins *builtins)
{
	if (!builtins->boxer)
		builtins->boxer = boxer_create();
	return builtins->boxer;
}
