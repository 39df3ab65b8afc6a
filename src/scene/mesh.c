#include "scene/mesh.h"

/* GLib's boxes keep their count to themselves, and the renderer's cache needs to see it. */
struct counted_mesh {
	struct mesh mesh;
	gatomicrefcount references;
};

static gatomicrefcount *references(const struct mesh *mesh)
{
	return &((struct counted_mesh *)mesh)->references;
}

struct mesh *mesh_create(void)
{
	struct counted_mesh *counted = g_new0(struct counted_mesh, 1);
	g_atomic_ref_count_init(&counted->references);
	return &counted->mesh;
}

struct mesh *mesh_ref(struct mesh *mesh)
{
	g_atomic_ref_count_inc(references(mesh));
	return mesh;
}

void mesh_unref(struct mesh *mesh)
{
	if (!mesh || !g_atomic_ref_count_dec(references(mesh)))
		return;
	g_free(mesh->vertices.items);
	g_free(mesh->indices.items);
	g_free(mesh->bones.items);
	g_free(mesh);
}

bool mesh_is_shared(const struct mesh *mesh)
{
	return !g_atomic_ref_count_compare(references(mesh), 1);
}

static void include_in_bone(struct bone *bone, vec3s position)
{
	bone->bounds = bounds_with(bone->bounds, mat4_point(bone->inverse_bind, position));
}

/* Towards the faces, edges and corners of a cube. */
static void stretch_extremes(struct bone *bone, vec3s position)
{
	const vec3s point = mat4_point(bone->inverse_bind, position);
	for (int i = 0; i < BONE_EXTREMES; i++) {
		const int x = i % 3 - 1, y = i / 3 % 3 - 1, z = i / 9 - 1;
		const vec3s beyond = glms_vec3_sub(point, bone->extremes[i]);
		if (!bone->extreme_count || glms_vec3_dot(beyond, VEC3((float)x, (float)y, (float)z)) > 0)
			bone->extremes[i] = point;
	}
	bone->extreme_count = BONE_EXTREMES;
}

void mesh_seal(struct mesh *mesh)
{
	mesh->bounds = BOUNDS_EMPTY;
	array_for_each(bone, &mesh->bones) {
		bone->bounds = BOUNDS_EMPTY;
		bone->extreme_count = 0;
	}

	array_for_each(vertex, &mesh->vertices) {
		mesh->bounds = bounds_with(mesh->bounds, vertex->position);
		if (mesh->bones.count == 0)
			continue;
		const int strongest = vertex->bones[vertex->second_weight > UINT8_MAX / 2];
		stretch_extremes(&mesh->bones.items[strongest], vertex->position);
		include_in_bone(&mesh->bones.items[vertex->bones[0]], vertex->position);
		if (vertex->second_weight) {
			include_in_bone(&mesh->bones.items[vertex->bones[1]], vertex->position);
			mesh->blends_bones = true;
		}
	}
}
