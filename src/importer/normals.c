/* Generates weighted vertex normals, with a crease angle, for triangles that came with none. */
#include <meshoptimizer.h>
#include <string.h>

#include "importer/import_scene.h"

/* At this crease angle a twelve-sided prism is smoothed, and an eight-sided one is not. */
#define CREASE_DEGREES 35

/* If more faces than this meet at a point they stay flat, because smoothing is quadratic. */
enum { LARGEST_FAN = 256 };

/* One face's contribution to the normal at one of its corners. */
struct wedge {
	vec3s normal;
	double weight;
	int corner;
};

/* The corners that lie at one position are a fan. These lists are in the order of the corners. */
struct fans {
	int count;
	int *firsts; /* Each fan's first corner. */
	int *nexts;  /* The corner that follows each corner in its fan, or NO_CORNER. */
};

enum { NO_CORNER = -1 };

/* Uses doubles, so that a face a micron wide still has a normal. The weight is the corner's angle
 * times the face's area, so that a narrow bevel does not bend the shading of a large neighbour. */
static vec3s unit_cross(vec3s a, vec3s b, double *weight)
{
	const double x = (double)a.y * b.z - (double)a.z * b.y,
				 y = (double)a.z * b.x - (double)a.x * b.z,
				 z = (double)a.x * b.y - (double)a.y * b.x, length = sqrt(x * x + y * y + z * z);

	*weight = length * atan2(length, glms_vec3_dot(a, b));
	return length > 0 ? VEC3((float)(x / length), (float)(y / length), (float)(z / length))
	                  : GLMS_VEC3_ZERO;
}

static struct wedge wedge_at(const vec3s *positions, int corner)
{
	const vec3s *face = &positions[corner - corner % 3], point = positions[corner];
	struct wedge wedge = {.corner = corner};

	wedge.normal = unit_cross(glms_vec3_sub(face[(corner + 1) % 3], point),
	                          glms_vec3_sub(face[(corner + 2) % 3], point), &wedge.weight);
	return wedge;
}

static struct fans find_fans(const vec3s *positions, int count)
{
	g_autofree unsigned *numbers = g_new(unsigned, count);
	const int fan_count = (int)meshopt_generateVertexRemap(numbers, NULL, count, positions, count,
	                                                       sizeof(*positions));
	const struct fans fans = {fan_count, g_new(int, fan_count), g_new(int, count)};

	for (int i = 0; i < fans.count; i++)
		fans.firsts[i] = NO_CORNER;
	for (int corner = count - 1; corner >= 0; corner--) {
		fans.nexts[corner] = fans.firsts[numbers[corner]];
		fans.firsts[numbers[corner]] = corner;
	}
	return fans;
}

static vec3s smoothed_normal(const struct wedge *fan, int count, double total, vec3s own)
{
	const float least_cosine = cosf(glm_rad(CREASE_DEGREES));
	vec3s sum = GLMS_VEC3_ZERO;

	for (const struct wedge *other = fan; count <= LARGEST_FAN && other < fan + count; other++)
		if (glms_vec3_dot(own, other->normal) > least_cosine)
			sum = vec3_step(sum, other->normal, (float)(other->weight / total));
	return glms_vec3_norm(sum) > 1e-6f ? glms_vec3_normalize(sum) : own;
}

/* Returns the index of an equal vertex from `first` on, or else appends this one. */
static int add_vertex(struct primitive *primitive, int first, const struct import_vertex *vertex)
{
	for (int i = first; i < MIN(primitive->vertices.count, first + LARGEST_FAN); i++)
		if (!memcmp(&primitive->vertices.items[i], vertex, sizeof(*vertex))) // NOLINT
			return i;
	array_append(&primitive->vertices, *vertex);
	return primitive->vertices.count - 1;
}

/* Moves the fan's corners from the `old` vertices to new ones, which they share where they can. */
static void smooth_fan(struct primitive *primitive, const struct import_vertex *old,
                       const struct wedge *fan, int count)
{
	const int first = primitive->vertices.count;
	double total = DBL_MIN;

	for (int i = 0; i < count; i++)
		total += fan[i].weight;
	for (const struct wedge *own = fan; own < fan + count; own++) {
		int *index = &primitive->indices.items[own->corner];
		struct import_vertex vertex = old[*index];

		vertex.normal = smoothed_normal(fan, count, total, own->normal);
		*index = add_vertex(primitive, first, &vertex);
	}
}

void normals_generate(struct primitive *primitive)
{
	const int count = primitive->indices.count;
	if (primitive->mode != PRIMITIVE_TRIANGLES || primitive->has_normals ||
	    primitive->targets.count || !count)
		return;

	g_autofree struct import_vertex *old = g_steal_pointer(&primitive->vertices.items);
	g_autofree vec3s *positions = g_new(vec3s, count);
	for (int i = 0; i < count; i++) /* Adding zero turns -0 into 0. */
		positions[i] = glms_vec3_adds(old[primitive->indices.items[i]].position, 0);

	const struct fans fans = find_fans(positions, count);
	ARRAY(struct wedge) fan = {0};

	primitive->vertices.count = primitive->vertices.capacity = 0;
	for (int i = 0; i < fans.count; i++) {
		fan.count = 0;
		for (int corner = fans.firsts[i]; corner != NO_CORNER; corner = fans.nexts[corner])
			array_append(&fan, wedge_at(positions, corner));
		smooth_fan(primitive, old, fan.items, fan.count);
	}
	primitive->has_normals = true;
	g_free(fan.items);
	g_free(fans.firsts);
	g_free(fans.nexts);
}
