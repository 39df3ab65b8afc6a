/* The shapes that a node can have without a model file. */
#pragma once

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
	SHAPE_BOXING_RING,
	SHAPE_STANDS,
	SHAPE_COUNT,
};

/* One to three numbers, as written. What they mean depends on the shape. */
struct shape_size {
	vec3s numbers;
	int count;
};
