/* Generates weighted vertex normals, with a crease angle, for triangles that came with none. */
#include <string.h>

#include "importer/import_scene.h"

/* At this crease angle a twelve-sided prism is smoothed, and an eight-sided one is not. */
#define CREASE_DEGREES 35

/* If more faces than this meet at a point they stay flat, because smoothing is quadratic. */
enum { LARGEST_FAN = 256 };

/* One face's contribution to the normal at one of its corners. */
struct wedge {
	vec3s position, normal;
	double weight;
	int corner;
};

static int by_position(const void *a, const void *b)
{
	const struct wedge *first = a, *second = b;
	return memcmp(&first->position, &second->position, sizeof(first->position)) // NOLINT
	           ?: first->corner - second->corner;
}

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

static struct wedge wedge_at(const struct import_vertex *vertices, int corner)
{
	const struct import_vertex *face = &vertices[corner - corner % 3];
	const vec3s point = glms_vec3_adds(vertices[corner].position, 0); /* -0 becomes 0. */
	struct wedge wedge = {point, .corner = corner};

	wedge.normal = unit_cross(glms_vec3_sub(face[(corner + 1) % 3].position, point),
	                          glms_vec3_sub(face[(corner + 2) % 3].position, point), &wedge.weight);
	return wedge;
}

static void smooth_fan(const struct wedge *fan, int count, struct import_vertex *vertices)
{
	const float least_cosine = cosf(glm_rad(CREASE_DEGREES));
	double total = DBL_MIN;

	for (int i = 0; i < count; i++)
		total += fan[i].weight;
	for (const struct wedge *own = fan; own < fan + count; own++) {
		vec3s sum = GLMS_VEC3_ZERO;
		for (const struct wedge *other = fan; count <= LARGEST_FAN && other < fan + count; other++)
			if (glms_vec3_dot(own->normal, other->normal) > least_cosine)
				sum = vec3_step(sum, other->normal, (float)(other->weight / total));
		vertices[own->corner].normal =
			glms_vec3_norm(sum) > 1e-6f ? glms_vec3_normalize(sum) : own->normal;
	}
}

static bool shares_vertices(const struct primitive *primitive)
{
	for (int i = 0; i < primitive->indices.count; i++)
		if (primitive->indices.items[i] != i)
			return true;
	return false;
}

void normals_generate(struct primitive *primitive)
{
	if (primitive->mode != PRIMITIVE_TRIANGLES || primitive->has_normals ||
	    primitive->targets.count || !primitive->indices.count)
		return;
	if (shares_vertices(primitive))
		primitive_unshare_vertices(primitive);
	primitive->has_normals = true;

	const int count = primitive->indices.count;
	struct import_vertex *vertices = primitive->vertices.items;
	g_autofree struct wedge *wedges = g_new(struct wedge, count);

	for (int i = 0; i < count; i++)
		wedges[i] = wedge_at(vertices, i);
	qsort(wedges, count, sizeof(*wedges), by_position);
	for (int first = 0, end = 1; first < count; first = end++) {
		while (end < count && glms_vec3_eqv(wedges[end].position, wedges[first].position))
			end++;
		smooth_fan(&wedges[first], end - first, vertices);
	}
}
