/* One part of one joint's motion, with keys at times of their own. */
#pragma once

#include "math/transform.h"

enum curve_part { CURVE_POSITION, CURVE_ROTATION, CURVE_SCALE, CURVE_WEIGHT, CURVE_PART_COUNT };
enum interpolation { INTERPOLATE_LINEAR, INTERPOLATE_STEP, INTERPOLATE_CUBIC };

struct curve {
	int joint;
	enum curve_part part;
	enum interpolation interpolation;
	int key_count; /* at least one */
	float *times;  /* seconds, never decreasing */
	float *values; /* a cubic key has three: the slope before it, its value, and the slope after */
};

/* Floats in one value: a rotation is x, y, z, w. */
static inline int curve_width(enum curve_part part)
{
	return (const int[]){3, 4, 3, 1}[part];
}

/* Floats in one key. */
static inline int curve_stride(const struct curve *curve)
{
	return curve_width(curve->part) * (curve->interpolation == INTERPOLATE_CUBIC ? 3 : 1);
}

/* Writes its part of the joint's transform. Times outside the keys take the first or the last. */
void curve_sample(const struct curve *curve, float seconds, struct transform *local);
