#include "asset/stock.h"

#include <string.h>

#include "asset/boxing/boxer.h"
#include "asset/boxing/venue.h"
#include "asset/drawing.h"
#include "asset/sculpt.h"

enum { ROUND_SIDES = 48 };

void stock_finish(struct stock *stock)
{
	for (enum shape shape = 0; shape < SHAPE_COUNT; shape++)
		resource_unref(stock->shapes[shape]);
	resource_unref(stock->boxer);
	mappings_finish(&stock->mappings);
	resource_unref(stock->typesetter);
}

/* As a polygon, so that a texture lies flat on it. */
static void sculpt_flat_disc(struct sculptor sculptor)
{
	vec3s rim[ROUND_SIDES];
	for (int i = 0; i < ROUND_SIDES; i++) {
		const float angle = 2 * GLM_PIf * ((float)i - 0.5f) / ROUND_SIDES;
		rim[i] = VEC3(sinf(angle) / 2, -cosf(angle) / 2, 0);
	}
	sculpt_polygon(sculptor, rim, ROUND_SIDES);
}

/* The plain shapes fill a unit cube about the origin, except that a capsule has this height. */
static struct mesh *build_shape(enum shape shape, float height)
{
	static const vec3s triangle[] = {{{-0.5f, -0.5f, 0}}, {{0.5f, -0.5f, 0}}, {{0, 0.5f, 0}}};
	const float straight = (height - 1) / 2;
	struct sculptor sculptor = sculptor_for(mesh_create());
	sculptor.sides = ROUND_SIDES;

	switch (shape) {
	case SHAPE_TRIANGLE:
		sculpt_polygon(sculptor, triangle, COUNT_OF(triangle));
		break;
	case SHAPE_DISC:
		sculpt_flat_disc(sculptor);
		break;
	case SHAPE_TORUS:
		sculpt_torus(sculptor, 0.375f, 0.125f);
		break;
	case SHAPE_BOX:
		sculpt_box(sculptor, GLMS_VEC3_ZERO, GLMS_VEC3_ONE);
		break;
	case SHAPE_SPHERE:
		sculpt_ellipsoid(sculptor, GLMS_VEC3_ZERO, glms_vec3_broadcast(0.5f));
		break;
	case SHAPE_CYLINDER:
	case SHAPE_CONE:
		sculpt_cylinder(sculptor, 0.5f, shape == SHAPE_CONE ? 0 : 0.5f, 1);
		break;
	case SHAPE_CAPSULE:
		sculptor.sides = ROUND_SIDES / 2;
		sculpt_capsule(sculptor, VEC3(0, -straight, 0), 0.5f, VEC3(0, straight, 0), 0.5f);
		break;
	case SHAPE_BOXING_RING:
		venue_sculpt_ring(sculptor);
		break;
	case SHAPE_STANDS:
		venue_sculpt_stands(sculptor);
		break;
	default:
		g_assert_not_reached();
	}
	mesh_seal(sculptor.mesh);
	return sculptor.mesh;
}

struct mesh *stock_mesh(struct stock *stock, enum shape shape)
{
	if (!stock->shapes[shape])
		stock->shapes[shape] = shape == SHAPE_QUAD ? mesh_create_quad() : build_shape(shape, 1);
	return stock->shapes[shape];
}

/* Stretching would spoil a capsule's round ends, so each proportion has its own mesh. */
static float capsule_height(const struct geometry *geometry)
{
	return geometry->shape == SHAPE_CAPSULE ? fmaxf(geometry->size.y / geometry->size.x, 1) : 1;
}

static uint64_t hash_number(uint64_t hash, float number)
{
	uint32_t bits = 0;
	memcpy(&bits, &number, sizeof(bits));
	hash = (hash ^ bits) * UINT64_C(1099511628211);
	return hash ^ hash >> 32;
}

static uint64_t recipe_of(const struct geometry *geometry)
{
	uint64_t hash =
		hash_number(hash_number(hash_number(1, (float)geometry->shape), geometry->radius),
	                capsule_height(geometry));
	int count = 0;
	const vec3s *points = geometry_points(geometry, &count);

	for (int i = 0; i < 3 * count; i++)
		hash = hash_number(hash, points[i / 3].raw[i % 3]);
	return hash;
}

static struct mesh *make_mesh(struct stock *stock, const struct geometry *geometry)
{
	if (geometry->shape == SHAPE_NONE)
		return NULL;
	if (geometry->shape < SHAPE_POINTS && capsule_height(geometry) == 1)
		return resource_ref(
			stock_mesh(stock, geometry->shape == SHAPE_CAPSULE ? SHAPE_SPHERE : geometry->shape));

	struct mesh *own = geometry->shape == SHAPE_CAPSULE
	                       ? build_shape(SHAPE_CAPSULE, capsule_height(geometry))
	                       : drawing_create(geometry);
	if (own)
		resource_charge(own, mesh_memory(own));
	return own;
}

void stock_shape(struct stock *stock, const struct geometry *geometry, struct drawable *drawable)
{
	const uint64_t recipe = recipe_of(geometry);

	drawable->size = geometry->size;
	drawable->size.y /= capsule_height(geometry);
	if (recipe != drawable->recipe) {
		resource_unref(drawable->mesh);
		drawable->mesh = make_mesh(stock, geometry);
		drawable->recipe = recipe;
	}
}

struct model *stock_boxer(struct stock *stock)
{
	if (!stock->boxer)
		stock->boxer = boxer_create();
	return stock->boxer;
}
