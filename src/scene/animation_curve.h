/* A keyframe animation curve for a joint's position, rotation or scale, or a morph's weight. It
 * is sampled with step, linear or cubic Hermite interpolation. */
#pragma once

#include "math/transform.h"

enum curve_part { CURVE_POSITION, CURVE_ROTATION, CURVE_SCALE, CURVE_WEIGHT, CURVE_PART_COUNT };
enum interpolation { INTERPOLATE_LINEAR, INTERPOLATE_STEP, INTERPOLATE_CUBIC };

struct curve {
	int target; /* The index of a joint or, for CURVE_WEIGHT, of a morph. */
	enum curve_part part;
	enum interpolation interpolation;
	int key_count; /* There is at least one keyframe. */
	float *times;  /* Keyframe times in seconds, never decreasing. */
	float *values; /* A cubic keyframe has three values: in-tangent, value and out-tangent. */
};

/* Returns the number of floats in one value. A rotation is stored as x, y, z, w. */
static inline int curve_width(enum curve_part part)
{
	return (const int[]){3, 4, 3, 1}[part];
}

/* Returns the number of floats in one keyframe. */
static inline int curve_stride(const struct curve *curve)
{
	return curve_width(curve->part) * (curve->interpolation == INTERPOLATE_CUBIC ? 3 : 1);
}

/* Returns the value at a time, which is clamped to the first and last keyframes. */
vec4s curve_value(const struct curve *curve, float seconds);

/* Writes the part of `local` that a joint's curve animates. */
void curve_sample(const struct curve *curve, float seconds, struct transform *local);
