#include "asset/stock.h"

#include "asset/boxing/boxer.h"
#include "asset/boxing/venue.h"
#include "asset/sculpt.h"

enum { ROUND_SIDES = 48 };

void stock_finish(struct stock *stock)
{
	for (enum shape shape = 0; shape < SHAPE_COUNT; shape++)
		mesh_unref(stock->shapes[shape]);
	model_unref(stock->boxer);
}

/* The plain shapes fill a unit cube about the origin, except that a capsule has this height. */
static struct mesh *build_shape(enum shape shape, float height)
{
	static const vec3s triangle[] = {{{-0.5f, -0.5f, 0}}, {{0.5f, -0.5f, 0}}, {{0, 0.5f, 0}}};
	static const vec3s quad[] = {
		{{-0.5f, -0.5f, 0}}, {{0.5f, -0.5f, 0}}, {{0.5f, 0.5f, 0}}, {{-0.5f, 0.5f, 0}}};
	const float straight = (height - 1) / 2;
	struct sculptor sculptor = sculptor_for(mesh_create());
	sculptor.sides = ROUND_SIDES;

	switch (shape) {
	case SHAPE_TRIANGLE:
		sculpt_polygon(sculptor, triangle, COUNT_OF(triangle));
		break;
	case SHAPE_QUAD:
		sculpt_polygon(sculptor, quad, COUNT_OF(quad));
		break;
	case SHAPE_DISC:
		sculpt_disc(sculptor_at(sculptor, GLMS_VEC3_ZERO, rotation_about(0, GLM_PI_2f)), 0, 0.5f);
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
	case SHAPE_NONE:
	case SHAPE_COUNT:
		g_assert_not_reached();
	}
	mesh_seal(sculptor.mesh);
	return sculptor.mesh;
}

struct mesh *stock_shape(struct stock *stock, enum shape shape, struct shape_size size,
                         vec3s *scale)
{
	/* A missing height or depth is the width. */
	*scale = size.numbers;
	for (int axis = size.count; axis < 3; axis++)
		scale->raw[axis] = size.numbers.x;

	if (shape == SHAPE_NONE)
		return NULL;

	/* Stretching would spoil a capsule's round ends, so each has its own mesh. */
	if (shape == SHAPE_CAPSULE && scale->y > scale->x) {
		const float height = scale->y / scale->x;
		scale->y = scale->x;
		return build_shape(shape, height);
	}
	if (shape == SHAPE_CAPSULE)
		shape = SHAPE_SPHERE;

	if (!stock->shapes[shape])
		stock->shapes[shape] = build_shape(shape, 1);
	return mesh_ref(stock->shapes[shape]);
}

struct model *stock_boxer(struct stock *stock)
{
	if (!stock->boxer)
		stock->boxer = boxer_create();
	return stock->boxer;
}
