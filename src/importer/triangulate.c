/* Triangulates polygons by ear clipping. An ear is a convex corner whose triangle contains no
 * other vertex. */
#include <string.h>

#include "importer/import_scene.h"

struct outline {
	const struct import_vertex *vertices;
	int *ring, count;
	int across, up; /* The axes of the largest projection, which runs counter-clockwise. */
};

static vec3s point_at(const struct outline *outline, int place)
{
	return outline->vertices[outline->ring[place % outline->count]].position;
}

static void choose_axes(struct outline *outline)
{
	const vec3s origin = point_at(outline, 0);
	vec3s area = GLMS_VEC3_ZERO;
	int normal = 0;

	for (int i = 1; i + 1 < outline->count; i++)
		area =
			glms_vec3_add(area, glms_vec3_cross(glms_vec3_sub(point_at(outline, i), origin),
		                                        glms_vec3_sub(point_at(outline, i + 1), origin)));
	for (int axis = 1; axis < 3; axis++)
		normal = fabsf(area.raw[axis]) > fabsf(area.raw[normal]) ? axis : normal;
	outline->across = (normal + (area.raw[normal] < 0 ? 2 : 1)) % 3;
	outline->up = 3 - normal - outline->across;
}

/* Returns a positive value if `c` lies to the left of the line from `a` to `b`. */
static double signed_area(const struct outline *outline, vec3s a, vec3s b, vec3s c)
{
	const int x = outline->across, y = outline->up;
	return ((double)b.raw[x] - a.raw[x]) * ((double)c.raw[y] - a.raw[y]) -
	       ((double)b.raw[y] - a.raw[y]) * ((double)c.raw[x] - a.raw[x]);
}

/* Whether the corner after `place` is convex. */
static bool is_convex_corner(const struct outline *outline, int place)
{
	return signed_area(outline, point_at(outline, place), point_at(outline, place + 1),
	                   point_at(outline, place + 2)) > 0;
}

static bool is_ear(const struct outline *outline, int place)
{
	const vec3s a = point_at(outline, place), b = point_at(outline, place + 1),
				c = point_at(outline, place + 2);

	if (!is_convex_corner(outline, place))
		return false;
	for (int other = 3; other < outline->count; other++) {
		const vec3s p = point_at(outline, place + other);
		if (signed_area(outline, a, b, p) >= 0 && signed_area(outline, b, c, p) >= 0 &&
		    signed_area(outline, c, a, p) >= 0 && !glms_vec3_eqv(p, a) && !glms_vec3_eqv(p, b) &&
		    !glms_vec3_eqv(p, c))
			return false;
	}
	return true;
}

static bool is_convex(const struct outline *outline)
{
	for (int place = 0; place < outline->count; place++)
		if (!is_convex_corner(outline, place))
			return false;
	return true;
}

static void add_triangle(struct primitive *primitive, int a, int b, int c)
{
	array_append(&primitive->indices, a);
	array_append(&primitive->indices, b);
	array_append(&primitive->indices, c);
}

/* Stops early if the polygon crosses itself or has no area, and so runs out of ears. */
static void cut_ears(struct primitive *primitive, struct outline *outline)
{
	int *const ring = outline->ring;

	for (int place = 0, misses = 0; outline->count > 3 && misses < outline->count;
	     place = (place + 1) % outline->count) {
		const int tip = (place + 1) % outline->count;
		misses = is_ear(outline, place) ? 0 : misses + 1;
		if (misses)
			continue;

		add_triangle(primitive, ring[place], ring[tip], ring[(tip + 1) % outline->count]);
		outline->count--;
		memmove(&ring[tip], &ring[tip + 1], (outline->count - tip) * sizeof(*ring));
	}
}

void primitive_add_face(struct primitive *primitive, int *ring, int count)
{
	struct outline outline = {primitive->vertices.items, ring, count};

	for (int i = 0; primitive->mode != PRIMITIVE_TRIANGLES && i < count; i++)
		array_append(&primitive->indices, ring[i]);
	if (count > 3) {
		choose_axes(&outline);
		if (!is_convex(&outline))
			cut_ears(primitive, &outline);
	}
	for (int i = 2; i < outline.count; i++)
		add_triangle(primitive, ring[0], ring[i - 1], ring[i]);
}
