#include "motion/contact_sweep.h"

/* Poses that come at least 24 times a second leave no more than this many ticks between them. */
enum { LONGEST_PAUSE = 4 };

/* An ease's second move is three times its first. Past 45 degrees of turn from one move to the
 * next, a straight line is a poor guess at the path. */
#define MOST_SPEED_RATIO 4.0f
#define LEAST_COSINE 0.7f

static const struct sweep_sample *sample_at(const struct sweep *sweep, unsigned age)
{
	return &sweep->samples[(sweep->newest + age) % SWEEP_SAMPLES];
}

void sweep_init(struct sweep *sweep, const mat4s *world, struct bounds bounds)
{
	for (int i = 0; i < SWEEP_SAMPLES; i++)
		sweep->samples[i] = (struct sweep_sample){*world, bounds, LONGEST_PAUSE + 1};
	sweep->newest = 0;
	sweep->bounds = bounds;
}

void sweep_extend(struct sweep *sweep, const mat4s *world, struct bounds bounds, int64_t ticks)
{
	struct sweep_sample *last = &sweep->samples[sweep->newest];
	bool still = true;

	for (int column = 0; still && column < 4; column++)
		still = glms_vec4_eqv(world->col[column], last->world.col[column]);
	last->pause += still ? ticks : ticks - 1;
	if (still) {
		sweep->bounds = bounds;
		return;
	}
	sweep->bounds = bounds_merge(bounds, bounds_merge(last->bounds, sample_at(sweep, 1)->bounds));
	sweep->newest = (sweep->newest + SWEEP_SAMPLES - 1) % SWEEP_SAMPLES;
	sweep->samples[sweep->newest] = (struct sweep_sample){*world, bounds};
}

/* Returns whether the move into a sample resembles the move before it, at the corners of the
 * node's bounds. `to_local` inverts the newest sample's matrix. A singular matrix gives false. */
static bool continues(const struct sweep *sweep, const mat4s *to_local, unsigned age)
{
	const struct sweep_sample *to = sample_at(sweep, age), *via = sample_at(sweep, age + 1),
							  *from = sample_at(sweep, age + 2);
	float later = 0, earlier = 0, agreement = 0;

	if (via->pause > LONGEST_PAUSE)
		return false;
	for (int corner = 0; corner < 8; corner++) {
		const vec3s local =
			glms_mat4_mulv3(*to_local, bounds_corner(sample_at(sweep, 0)->bounds, corner), 1);
		const vec3s middle = glms_mat4_mulv3(via->world, local, 1);
		const vec3s second = glms_vec3_sub(glms_mat4_mulv3(to->world, local, 1), middle);
		const vec3s first = glms_vec3_sub(middle, glms_mat4_mulv3(from->world, local, 1));

		later += glms_vec3_norm2(second);
		earlier += glms_vec3_norm2(first);
		agreement += glms_vec3_dot(first, second);
	}
	return agreement > LEAST_COSINE * sqrtf(later * earlier) &&
	       sqrtf(fmaxf(later, earlier) / fminf(later, earlier)) <= MOST_SPEED_RATIO;
}

mat4s sweep_rewind(const struct sweep *sweep)
{
	if (sample_at(sweep, 0)->pause > 0)
		return GLMS_MAT4_IDENTITY;

	const mat4s to_local = glms_mat4_inv(sample_at(sweep, 0)->world);
	if (!continues(sweep, &to_local, 0))
		return GLMS_MAT4_IDENTITY;
	return glms_mat4_mul(sample_at(sweep, continues(sweep, &to_local, 1) ? 1 : 2)->world, to_local);
}
