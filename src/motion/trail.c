#include "motion/trail.h"

#include <string.h>

#include "scene/strokes.h"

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

void trail_extend(struct trail *trail, vec3s position)
{
	struct points *points = &trail->points;
	if (trail->length == 0)
		return;
	if (points->count == trail->length)
		memmove(points->items, points->items + 1, sizeof(*points->items) * --points->count);
	points->items[points->count++] = position;
}

static struct stroke_end end_at(const struct trail *trail, int index, vec3s head)
{
	const int age = trail->points.count - index;
	return (struct stroke_end){age ? trail->points.items[index] : head,
	                           1 - (float)age / (float)trail->length};
}

struct mesh *trail_mesh(const struct trail *trail, vec3s head)
{
	struct mesh *mesh = strokes_create();

	for (int i = 0; i < trail->points.count; i++)
		strokes_add(mesh, end_at(trail, i, head), end_at(trail, i + 1, head), GLMS_VEC3_ONE);
	mesh_seal(mesh);
	if (mesh->indices.count == 0)
		g_clear_pointer(&mesh, resource_unref);
	return mesh;
}
