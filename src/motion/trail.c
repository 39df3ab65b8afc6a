#include "motion/trail.h"

#include <string.h>

#include "geometry/strokes.h"

void trail_refill(struct trail *trail, struct points points, int length)
{
	const int count = MIN(points.count, length);
	vec3s *items = g_new(vec3s, length);

	if (count > 0)
		memcpy(items, points.items + points.count - count, sizeof(*items) * count);
	g_free(trail->points.items);
	trail->points = (struct points){items, count};
	trail->length = length;
}

void points_extend(struct points *points, int length, vec3s position, int64_t ticks)
{
	const int added = (int)MIN(points->count ? ticks : 1, length);
	const int kept = MIN(points->count, length - added);
	if (added == 0)
		return;

	const vec3s last = points->count ? points->items[points->count - 1] : position;
	memmove(points->items, points->items + points->count - kept, sizeof(*points->items) * kept);
	points->count = kept;
	for (int age = added - 1; age > 0; age--)
		points->items[points->count++] = glms_vec3_lerp(position, last, (float)age / (float)ticks);
	points->items[points->count++] = position;
}

/* Returns the length below which a step is too short to have a direction on the screen. */
static float shortest_step(const struct trail *trail, vec3s head)
{
	struct bounds bounds = {head, head};

	array_for_each(point, &trail->points)
		bounds = bounds_with(bounds, *point);
	return glms_vec3_distance(bounds.min, bounds.max) / 1000;
}

/* The first stroke to reach a pixel keeps it, so the newest goes first. */
void trail_fill_mesh(const struct trail *trail, vec3s head, struct mesh *mesh)
{
	const float shortest = shortest_step(trail, head);
	struct stroke_end newer = {head, 1, .round = true};

	mesh->is_path = true;
	for (int age = 1; age <= trail->points.count; age++) {
		const struct stroke_end older = {trail->points.items[trail->points.count - age],
		                                 1 - (float)age / (float)trail->length, .round = true};
		if (glms_vec3_distance(older.position, newer.position) > shortest) {
			strokes_add(mesh, older, newer, GLMS_VEC3_ONE);
			newer = (struct stroke_end){older.position};
		}
		newer.opacity = older.opacity;
	}
	mesh_seal(mesh);
}
