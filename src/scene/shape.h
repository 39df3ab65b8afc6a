/* Lists the built-in shapes that a node can have without a model file, and their parameters. */
#pragma once

#include <glib.h>
#include <stdbool.h>

#include "math/linear.h"

enum shape {
	SHAPE_NONE,
	SHAPE_TRIANGLE,
	SHAPE_QUAD,
	SHAPE_DISC,
	SHAPE_BOX,
	SHAPE_SPHERE,
	SHAPE_CYLINDER,
	SHAPE_CONE,
	SHAPE_CAPSULE,
	SHAPE_TORUS,
	SHAPE_BOXING_RING,
	SHAPE_STANDS,
	/* These are made of a list of points. */
	SHAPE_POINTS,
	SHAPE_LINES,
	SHAPE_POLYLINE,
	SHAPE_CURVE,
	SHAPE_PATCH,
	SHAPE_TRIANGLES,
	SHAPE_COUNT,
};

static inline bool shape_is_convex(enum shape shape)
{
	return shape <= SHAPE_CAPSULE;
}

struct geometry {
	enum shape shape;
	vec3s size;
	float radius;   /* A tube's radius, or 0 for a line. */
	GBytes *points; /* An array of vec3s, or NULL. */
	char *text;     /* The lettering of a ring or stands, or NULL for the built-in one. */
	bool pbr;       /* It is physically based, even with no metalness or roughness. */
};

static inline const vec3s *geometry_points(const struct geometry *geometry, int *count)
{
	size_t size = 0;
	const vec3s *points = geometry->points ? g_bytes_get_data(geometry->points, &size) : NULL;
	*count = (int)(size / sizeof(*points));
	return points;
}
