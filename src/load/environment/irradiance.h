/* Projects irradiance onto three bands of spherical harmonics, after Ramamoorthi and Hanrahan. */
#pragma once

#include "scene/environment.h"

/* The integrals of the radiance times each term of the polynomial. It starts zeroed. */
struct light_moments {
	vec3s of[SH_COEFFICIENTS];
};

void light_moments_add(struct light_moments *moments, vec3s direction, vec3s flux);

/* Writes the coefficients, with the weakest window that keeps them from ringing. `exact` is an
 * octahedral map of the true irradiance over pi, by which the ringing is judged. */
void irradiance_fit(const struct light_moments *moments, const vec3s *exact, int side,
                    vec3s coefficients[SH_COEFFICIENTS]);
