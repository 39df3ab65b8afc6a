#include "load/environment/irradiance.h"

#include "load/environment/prefilter.h"

enum { WINDOW_STEPS = 16 };

/* The shaded side may have a false dip of this share of its light. Removing a smaller one would
 * cost more contrast than it is worth. */
#define RINGING_TOLERANCE 0.5f

struct terms {
	float of[SH_COEFFICIENTS];
};

static struct terms terms_at(vec3s n)
{
	return (struct terms){
		{1, n.x, n.y, n.z, n.x * n.y, n.y * n.z, n.z * n.x, n.x * n.x - n.z * n.z, n.y * n.y}};
}

void light_moments_add(struct light_moments *moments, vec3s direction, vec3s flux)
{
	const struct terms terms = terms_at(direction);
	for (int i = 0; i < SH_COEFFICIENTS; i++)
		moments->of[i] = vec3_step(moments->of[i], flux, terms.of[i]);
}

/* A unit flux at a cosine c from the normal gives (1 + 2c + 5/4 P2(c)) / 4pi. A `window` of 1 makes
 * that 3 (1 + c)^2 / 16pi, the sharpest lobe of three bands that falls steadily to zero. */
static void project(const struct light_moments *moments, float window, vec3s *coefficients)
{
	const float band0 = 1 / (4 * GLM_PIf), band1 = band0 * glm_lerp(2, 1.5f, window),
				band2 = band0 * glm_lerp(1.25f, 0.5f, window);
	const vec3s zonal = vec3_step(glms_vec3_scale(moments->of[SH_YY], 3), moments->of[SH_1], -1);

	coefficients[SH_1] =
		vec3_step(glms_vec3_scale(moments->of[SH_1], band0), zonal, -0.25f * band2);
	for (int i = SH_X; i <= SH_ZX; i++)
		coefficients[i] = glms_vec3_scale(moments->of[i], i <= SH_Z ? band1 : 3 * band2);
	coefficients[SH_XX_ZZ] = glms_vec3_scale(moments->of[SH_XX_ZZ], 0.75f * band2);
	coefficients[SH_YY] = glms_vec3_scale(zonal, 0.75f * band2);
}

static float sum_terms(const vec3s *coefficients, int channel, const struct terms *terms, int count)
{
	float sum = 0;
	for (int i = 0; i < count; i++)
		sum += coefficients[i].raw[channel] * terms->of[i];
	return sum;
}

/* Ringing shows as a dark ring about the normal that faces away from the strongest light. */
static bool rings(const vec3s *coefficients, int channel, const vec3s *exact, int side)
{
	float least = INFINITY, least_exact = INFINITY, least_linear = INFINITY;
	float away = 0, away_exact = 0;

	for (int i = 0; i < side * side; i++) {
		const struct terms terms = terms_at(glms_vec3(octahedral_texel(i % side, i / side, side)));
		const float linear = sum_terms(coefficients, channel, &terms, SH_Z + 1);
		const float value = sum_terms(coefficients, channel, &terms, SH_COEFFICIENTS);

		least = MIN(least, value);
		least_exact = MIN(least_exact, exact[i].raw[channel]);
		if (linear < least_linear) {
			least_linear = linear;
			away = value;
			away_exact = exact[i].raw[channel];
		}
	}
	return least < 0.5f * least_exact ||
	       away - least > away_exact - least_exact + RINGING_TOLERANCE * away_exact;
}

void irradiance_fit(const struct light_moments *moments, const vec3s *exact, int side,
                    vec3s coefficients[SH_COEFFICIENTS])
{
	for (int step = 0; step <= WINDOW_STEPS; step++) {
		project(moments, (float)step / WINDOW_STEPS, coefficients);
		if (!rings(coefficients, 0, exact, side) && !rings(coefficients, 1, exact, side) &&
		    !rings(coefficients, 2, exact, side))
			return;
	}
}
