#include "scene/deform.h"

#include "scene/model.h"

/* From a mesh's or a bone's own frame to the world. `bone` is NULL for a rigid mesh. */
static mat4s frame_of(const struct scene *scene, const struct drawable *drawable,
                      const struct bone *bone)
{
	return glms_scale(scene->worlds.items[drawable->node + (bone ? 1 + bone->joint : 0)],
	                  drawable->size);
}

void drawable_palette(const struct scene *scene, const struct drawable *drawable, mat4s *palette)
{
	if (drawable->mesh->bones.count == 0)
		*palette = frame_of(scene, drawable, NULL);
	array_for_each(bone, &drawable->mesh->bones) {
		const mat4s frame = frame_of(scene, drawable, bone);
		*palette++ = affine_mul(&frame, &bone->inverse_bind);
	}
}

float drawable_morph_weight(const struct scene *scene, const struct drawable *drawable,
                            const struct morph *morph)
{
	return transform_weight(&scene->locals.items[drawable->node + 1 + morph->joint]);
}

/* A figure goes by its root joint. */
bool drawable_mirrored(const struct scene *scene, const struct drawable *drawable)
{
	return mat4_mirrors(scene->worlds.items[drawable->node + (drawable->mesh->bones.count > 0)]);
}

void drawable_morph(const struct scene *scene, const struct drawable *drawable,
                    struct placed_vertex *vertices)
{
	const struct mesh *mesh = drawable->mesh;

	for (int i = 0; i < mesh->vertices.count; i++)
		vertices[i] = (struct placed_vertex){mesh->vertices.items[i].position,
		                                     mesh->vertices.items[i].normal};
	array_for_each(morph, &mesh->morphs) {
		const float weight = drawable_morph_weight(scene, drawable, morph);
		if (weight == 0)
			continue;
		array_for_each(displacement, &morph->displacements) {
			struct placed_vertex *vertex = &vertices[displacement->vertex];
			vertex->position = vec3_step(vertex->position, displacement->position, weight);
			vertex->normal = vec3_step(vertex->normal, displacement->normal, weight);
		}
	}
}

void drawable_skin(const struct scene *scene, const struct drawable *drawable,
                   struct placed_vertex *vertices)
{
	mat4s palette[MESH_MAX_BONES];

	drawable_palette(scene, drawable, palette);
	array_for_each(vertex, &drawable->mesh->vertices) {
		const vec3s first = mat4_point(palette[vertex->bones[0]], vertices->position);
		vec3s point = first;
		for (int i = 1; i < drawable->mesh->influences; i++)
			point = vec3_step(
				point,
				glms_vec3_sub(mat4_point(palette[vertex->bones[i]], vertices->position), first),
				(float)vertex->weights[i - 1] / UINT8_MAX);
		vertices++->position = point;
	}
}

struct placed_vertex *drawable_vertices(const struct scene *scene, const struct drawable *drawable)
{
	struct placed_vertex *vertices = g_new0(struct placed_vertex, drawable->mesh->vertices.count);

	drawable_morph(scene, drawable, vertices);
	drawable_skin(scene, drawable, vertices);
	return vertices;
}

struct bounds drawable_bounds(const struct scene *scene, const struct drawable *drawable)
{
	const struct mesh *mesh = drawable->mesh;
	if (mesh->bones.count == 0) {
		const mat4s frame = frame_of(scene, drawable, NULL);
		return bounds_transform(mesh->bounds, &frame);
	}

	/* A blended vertex lies between where its bones would put it, so this holds it too. */
	struct bounds all = BOUNDS_EMPTY;
	array_for_each(bone, &mesh->bones) {
		const mat4s frame = frame_of(scene, drawable, bone);
		all = bounds_merge(all, bounds_transform(bone->bounds, &frame));
	}
	return all;
}

struct bounds drawable_joint_bounds(const struct scene *scene, const struct drawable *drawable,
                                    int joint)
{
	struct bounds all = BOUNDS_EMPTY;

	array_for_each(bone, &drawable->mesh->bones) {
		const mat4s frame = frame_of(scene, drawable, bone);
		if (bone->joint == joint)
			all = bounds_merge(all, bounds_transform(bone->bounds, &frame));
	}
	return all;
}

struct bounds drawable_exact_bounds(const struct scene *scene, const struct drawable *drawable)
{
	g_autofree struct placed_vertex *vertices = drawable_vertices(scene, drawable);
	struct bounds all = BOUNDS_EMPTY;

	for (int i = 0; i < drawable->mesh->vertices.count; i++)
		all = bounds_with(all, vertices[i].position);
	return all;
}

struct bounds scene_node_bounds(const struct scene *scene, int node)
{
	const struct drawable *drawables = scene->drawables.items;
	struct bounds all = BOUNDS_EMPTY;

	for (int i = scene->nodes.items[node].drawable;
	     i != NO_INDEX && i < scene->drawables.count && drawables[i].node == node; i++)
		if (drawables[i].mesh)
			all = bounds_merge(all, drawable_exact_bounds(scene, &drawables[i]));
	return all;
}
