#include "scene/mesh.h"

#include <string.h>

#include "scene/humanoid.h"

static void mesh_finish(void *data)
{
	struct mesh *mesh = data;

	if (mesh->vertex_owner)
		resource_unref(mesh->vertex_owner);
	else
		g_free(mesh->vertices.items);
	g_free(mesh->submeshes.items);
	g_free(mesh->indices.items);
	g_free(mesh->bones.items);
	array_for_each(morph, &mesh->morphs)
		g_free(morph->deltas.items);
	g_free(mesh->morphs.items);
	array_for_each(level, &mesh->levels)
		resource_unref(level->mesh);
	g_free(mesh->levels.items);
}

struct mesh *mesh_create(void)
{
	return resource_create(RESOURCE_MESH, sizeof(struct mesh), mesh_finish);
}

int64_t mesh_memory(const struct mesh *mesh)
{
	const int64_t on_gpu = array_bytes(&mesh->vertices) + array_bytes(&mesh->indices);
	int64_t bytes = on_gpu + (mesh->vertex_owner ? array_bytes(&mesh->indices) : on_gpu) +
	                array_bytes(&mesh->submeshes) + array_bytes(&mesh->bones);

	array_for_each(morph, &mesh->morphs)
		bytes += array_bytes(&morph->deltas);
	array_for_each(level, &mesh->levels)
		bytes += mesh_memory(level->mesh);
	return bytes;
}

struct vertex vertex_plain(vec3s position, vec3s normal, vec2s uv)
{
	return (struct vertex){position, normal, uv,
	                       .color = {UINT16_MAX, UINT16_MAX, UINT16_MAX, UINT16_MAX},
	                       .params.tint = UINT8_MAX};
}

void mesh_add_quad(struct mesh *mesh, int a, int b, int c, int d)
{
	const int corners[] = {a, b, c, a, c, d};
	for (int i = 0; i < COUNT_OF(corners); i++)
		array_append(&mesh->indices, (uint16_t)corners[i]);
}

void mesh_close_quad(struct mesh *mesh)
{
	const int first = mesh->vertices.count - 4;
	mesh_add_quad(mesh, first, first + 1, first + 2, first + 3);
}

struct mesh *mesh_create_quad(void)
{
	static const vec2s corners[] = {{{0, 0}}, {{1, 0}}, {{1, 1}}, {{0, 1}}};
	struct mesh *mesh = mesh_create();

	for (int i = 0; i < COUNT_OF(corners); i++)
		array_append(
			&mesh->vertices,
			vertex_plain(VEC3(corners[i].x - 0.5f, corners[i].y - 0.5f, 0), AXIS_Z, corners[i]));
	mesh_close_quad(mesh);
	mesh_seal(mesh);
	return mesh;
}

/* Updates the bone's extreme points towards the faces, edges and corners of a cube. */
static void update_extremes(struct bone *bone, vec3s position)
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

static int influences_on(const struct vertex *vertex)
{
	int count = 1;
	while (count < VERTEX_BONES && vertex->weights[count - 1])
		count++;
	return count;
}

bool vertex_same_color(const struct vertex *a, const struct vertex *b)
{
	return !memcmp(a->color, b->color, 3 * sizeof(*a->color)) && a->params.tint == b->params.tint &&
	       a->params.skin == b->params.skin && a->params.glow == b->params.glow &&
	       a->metalness == b->metalness;
}

static bool same_normal(const struct vertex *a, const struct vertex *b)
{
	return glms_vec3_distance2(a->normal, b->normal) < 1e-6f;
}

static bool same_matt_facet(const struct vertex *a, const struct vertex *b)
{
	return !a->params.gloss && !b->params.gloss && !a->metalness && vertex_same_color(a, b) &&
	       a->bones[0] == b->bones[0] && !a->weights[0] && !b->weights[0] && same_normal(a, b);
}

/* Flat matt triangles get their own draw call and a cheaper shader if they are most of the area. */
static void analyze_triangles(struct mesh *mesh)
{
	float area = 0, flat_area = 0, facet_area = 0;
	vec3s all_facing = GLMS_VEC3_ZERO;

	mesh->flat_colored = true;
	mesh->first_facet = 0;
	for (int i = 0; i < mesh->indices.count; i += 3) {
		const struct vertex *a = &mesh->vertices.items[mesh->indices.items[i]],
							*b = &mesh->vertices.items[mesh->indices.items[i + 1]],
							*c = &mesh->vertices.items[mesh->indices.items[i + 2]];
		const vec3s facing = triangle_facing(a->position, b->position, c->position);
		const float own = glms_vec3_norm(facing);

		mesh->flat_colored &= vertex_same_color(a, b) && vertex_same_color(a, c);
		all_facing = glms_vec3_add(all_facing, facing);
		area += own;
		flat_area += same_normal(a, b) && same_normal(a, c) ? own : 0;
		facet_area += own;
		if (!same_matt_facet(a, b) || !same_matt_facet(a, c)) {
			mesh->first_facet = i + 3;
			facet_area = 0;
		}
	}
	mesh->is_curved = flat_area < area / 4 && glms_vec3_norm(all_facing) < 0.75f * area;
	if (mesh->morphs.count > 0 || !(facet_area >= area / 2))
		mesh->first_facet = mesh->indices.count;
}

void mesh_analyze(struct mesh *mesh)
{
	const struct vertex *first = mesh->vertices.items;

	mesh->bounds = BOUNDS_EMPTY;
	mesh->influences = 1;
	mesh->glows = mesh->has_vertex_alpha = mesh->metallic = mesh->has_tangents = false;
	mesh->most_gloss = 0;
	mesh->uniform_color = mesh->vertices.count > 0;
	array_for_each(vertex, &mesh->vertices) {
		mesh->bounds = bounds_with(mesh->bounds, vertex->position);
		mesh->influences = MAX(mesh->influences, influences_on(vertex));
		mesh->most_gloss = MAX(mesh->most_gloss, (float)vertex->params.gloss / UINT8_MAX);
		mesh->metallic |= vertex->metalness > 0;
		mesh->has_tangents |= vertex->tangent[3] != 0;
		mesh->glows |= vertex->params.glow > 0;
		mesh->has_vertex_alpha |= vertex->color[3] < UINT16_MAX;
		mesh->uniform_color &=
			vertex_same_color(vertex, first) && vertex->params.gloss == first->params.gloss;
	}
	analyze_triangles(mesh);
}

static void seal_bones(struct mesh *mesh)
{
	mesh->identity_bind = true;
	array_for_each(bone, &mesh->bones) {
		bone->bounds = BOUNDS_EMPTY;
		bone->extreme_count = 0;
		mesh->identity_bind &= mat4_equal(&bone->inverse_bind, &(mat4s)GLMS_MAT4_IDENTITY_INIT);
	}
	array_for_each(vertex, &mesh->vertices) {
		update_extremes(&mesh->bones.items[vertex->bones[0]], vertex->position);
		for (int i = 0; i < influences_on(vertex); i++) {
			struct bone *bone = &mesh->bones.items[vertex->bones[i]];
			bone->bounds =
				bounds_with(bone->bounds, mat4_point(bone->inverse_bind, vertex->position));
		}
	}
}

void mesh_seal_level(struct mesh *level, const struct mesh *owner)
{
	array_assign(&level->bones, owner->bones.items, owner->bones.count);
	mesh_analyze(level);
}

void mesh_seal(struct mesh *mesh)
{
	mesh_analyze(mesh);
	if (mesh->bones.count > 0)
		seal_bones(mesh);
	if (mesh->bones.count > 0 && mesh->submeshes.count == 0)
		array_append(&mesh->submeshes,
		             (struct submesh){NO_JOINT, NO_MATERIAL, mesh->indices.count});
	array_for_each(morph, &mesh->morphs) {
		morph->bounds = (struct bounds){0};
		array_for_each(delta, &morph->deltas)
			morph->bounds = bounds_with(morph->bounds, delta->position);
	}
	array_for_each(level, &mesh->levels)
		mesh_seal_level(level->mesh, mesh);
}
