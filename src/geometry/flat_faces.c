#include "geometry/flat_faces.h"

/* A face's normals differ by less than these cosines: 6 degrees within a triangle, and on average
 * 15 from their mean. So a gently curved panel is a face too. */
#define TRIANGLE_COSINE 0.9945f
#define FACE_COSINE 0.966f

/* A face is large if it has this fraction of the mesh's area. */
#define LEAST_SHARE 0.001f

struct face {
	int parent; /* It is the face's own index at the root of a set. */
	float area;
	vec3s facing; /* It sums the triangles' normals, weighted by their areas. */
};

static int find_root(struct face *faces, int index)
{
	while (faces[index].parent != index)
		index = faces[index].parent = faces[faces[index].parent].parent;
	return index;
}

static vec3s facing_of(const struct mesh *mesh, const uint16_t *triangle)
{
	const struct vertex *vertices = mesh->vertices.items;
	return triangle_facing(vertices[triangle[0]].position, vertices[triangle[1]].position,
	                       vertices[triangle[2]].position);
}

static bool is_shaded_flat(const struct mesh *mesh, const uint16_t *triangle)
{
	vec3s normals[3];

	for (int i = 0; i < 3; i++)
		normals[i] = glms_vec3_normalize(mesh->vertices.items[triangle[i]].normal);
	for (int i = 0; i < 3; i++)
		if (glms_vec3_dot(normals[i], normals[(i + 1) % 3]) < TRIANGLE_COSINE)
			return false;
	return true;
}

static void join(struct face *faces, int a, int b)
{
	a = find_root(faces, a);
	b = find_root(faces, b);
	if (a == b)
		return;
	faces[b].parent = a;
	faces[a].area += faces[b].area;
	faces[a].facing = glms_vec3_add(faces[a].facing, faces[b].facing);
}

int *mesh_find_flat_faces(const struct mesh *mesh)
{
	const int count = mesh->indices.count / 3;
	g_autofree struct face *faces = g_new0(struct face, mesh->vertices.count);
	int *numbers = g_new0(int, count);
	float area = 0;

	for (int i = 0; i < mesh->vertices.count; i++)
		faces[i].parent = i;
	for (int i = 0; i < count; i++) {
		const uint16_t *triangle = mesh->indices.items + 3 * (ptrdiff_t)i;
		const vec3s facing = facing_of(mesh, triangle);

		area += glms_vec3_norm(facing);
		if (!is_shaded_flat(mesh, triangle))
			continue;
		join(faces, triangle[0], triangle[1]);
		join(faces, triangle[0], triangle[2]);
		numbers[i] = 1 + find_root(faces, triangle[0]);

		struct face *face = &faces[numbers[i] - 1];
		face->area += glms_vec3_norm(facing);
		face->facing = glms_vec3_add(face->facing, facing);
	}
	for (int i = 0; i < count; i++) {
		const int root = numbers[i] ? find_root(faces, numbers[i] - 1) : 0;
		const struct face *face = &faces[root];
		const bool counts = numbers[i] && face->area >= LEAST_SHARE * area &&
		                    glms_vec3_norm(face->facing) >= FACE_COSINE * face->area;
		numbers[i] = counts ? 1 + root : 0;
	}
	return numbers;
}
