#include "motion/sweep.h"

#include <string.h>

/* Poses that come at least 24 times a second leave no more than this many ticks between them. */
enum { LONGEST_PAUSE = 4 };

/* An ease's second move is three times its first. Past 45 degrees of turn from one move to the
 * next, a straight line is a poor guess at the path. */
#define MOST_SPEED_RATIO 4.0f
#define LEAST_COSINE 0.7f

void sweep_init(struct sweep *sweep, const mat4s *world, struct bounds bounds)
{
	for (int i = 0; i < SWEEP_STATIONS; i++)
		sweep->stations[i] = (struct station){*world, bounds, LONGEST_PAUSE + 1};
	sweep->bounds = bounds;
}

void sweep_extend(struct sweep *sweep, const mat4s *world, struct bounds bounds, int64_t ticks)
{
	struct station *stations = sweep->stations;

	sweep->bounds = bounds;
	if (glms_vec4_eqv(world->col[3], stations->world.col[3]) &&
	    glms_vec4_eqv(world->col[0], stations->world.col[0]) &&
	    glms_vec4_eqv(world->col[1], stations->world.col[1]) &&
	    glms_vec4_eqv(world->col[2], stations->world.col[2])) {
		stations->pause += ticks;
		return;
	}
	stations->pause += ticks - 1;
	memmove(stations + 1, stations, sizeof(*stations) * (SWEEP_STATIONS - 1));
	*stations = (struct station){*world, bounds};
	sweep->bounds = bounds_merge(bounds, bounds_merge(stations[1].bounds, stations[2].bounds));
}

/* Whether the move into a station resembles the move before it, at the corners of the node's box.
 * `to_local` undoes the newest station's matrix. If that is singular, the answer is no. */
static bool continues(const struct sweep *sweep, const mat4s *to_local, int station)
{
	const struct station *at = &sweep->stations[station];
	float later = 0, earlier = 0, agreement = 0;

	if (at[1].pause > LONGEST_PAUSE)
		return false;
	for (int corner = 0; corner < 8; corner++) {
		const vec3s local =
			glms_mat4_mulv3(*to_local, bounds_corner(sweep->stations->bounds, corner), 1);
		const vec3s middle = glms_mat4_mulv3(at[1].world, local, 1);
		const vec3s second = glms_vec3_sub(glms_mat4_mulv3(at[0].world, local, 1), middle);
		const vec3s first = glms_vec3_sub(middle, glms_mat4_mulv3(at[2].world, local, 1));

		later += glms_vec3_norm2(second);
		earlier += glms_vec3_norm2(first);
		agreement += glms_vec3_dot(first, second);
	}
	return agreement > LEAST_COSINE * sqrtf(later * earlier) &&
	       sqrtf(fmaxf(later, earlier) / fminf(later, earlier)) <= MOST_SPEED_RATIO;
}

mat4s sweep_rewind(const struct sweep *sweep)
{
	if (sweep->stations->pause > 0)
		return GLMS_MAT4_IDENTITY;

	const mat4s to_local = glms_mat4_inv(sweep->stations->world);
	if (!continues(sweep, &to_local, 0))
		return GLMS_MAT4_IDENTITY;
	return glms_mat4_mul(sweep->stations[continues(sweep, &to_local, 1) ? 1 : 2].world, to_local);
}
