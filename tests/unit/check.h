/* cmocka, and comparisons of numbers that NaN cannot pass. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

/* The product has a fail() of its own. */
#undef fail

#include "base/array.h"
#include "math/linear.h"

#define assert_near(actual, expected, tolerance) \
	check_near(actual, expected, tolerance, __FILE__, __LINE__)

#define assert_point(actual, x, y, z) check_point(actual, VEC3(x, y, z), __FILE__, __LINE__)

static inline void check_near(double actual, double expected, double tolerance, const char *file,
                              int line)
{
	if (fabs(actual - expected) <= tolerance)
		return;
	print_error("%.9g is not within %g of %.9g\n", actual, tolerance, expected);
	_fail(file, line);
}

static inline void check_point(vec3s actual, vec3s expected, const char *file, int line)
{
	for (int i = 0; i < 3; i++)
		check_near(actual.raw[i], expected.raw[i], 1e-5, file, line);
}
