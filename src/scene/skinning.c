#include "scene/skinning.h"

#include <string.h>

#include "scene/model.h"

/* A column of a matrix, or a point, in one register: the compiler makes NEON or SSE of it. */
typedef float lanes __attribute__((vector_size(16), aligned(4), may_alias));
typedef int32_t lane_bits __attribute__((vector_size(16)));

#define INLINE static inline __attribute__((always_inline))
#define SHUFFLE __builtin_shufflevector

struct affine {
	lanes x, y, z, origin;
};

/* A bounding box held in SIMD registers. */
struct box {
	lanes min, max;
};

#define BOX_EMPTY ((struct box){FLT_MAX + (lanes){0}, -FLT_MAX + (lanes){0}})

INLINE lanes absolute(lanes v)
{
	return (lanes)((lane_bits)v & INT32_MAX);
}

INLINE lanes lanes_min(lanes a, lanes b)
{
	glm_vec4_minv((float *)&a, (float *)&b, (float *)&a);
	return a;
}

INLINE lanes lanes_max(lanes a, lanes b)
{
	glm_vec4_maxv((float *)&a, (float *)&b, (float *)&a);
	return a;
}

INLINE vec3s to_vec3(lanes v)
{
	vec3s three;
	memcpy(&three, &v, sizeof(three));
	return three;
}

INLINE lanes apply_linear(struct affine matrix, const float *v)
{
	return matrix.x * v[0] + matrix.y * v[1] + matrix.z * v[2];
}

/* Returns a joint's world matrix, or with NO_JOINT the node's, scaled by `size`. */
INLINE struct affine frame_of(const mat4s *node_world, int joint, vec3s size)
{
	const lanes *world = (const lanes *)node_world[1 + joint].raw;
	return (struct affine){world[0] * size.x, world[1] * size.y, world[2] * size.z, world[3]};
}

INLINE struct affine with_inverse_bind(struct affine frame, const mat4s *inverse_bind)
{
	return (struct affine){apply_linear(frame, inverse_bind->raw[0]),
	                       apply_linear(frame, inverse_bind->raw[1]),
	                       apply_linear(frame, inverse_bind->raw[2]),
	                       apply_linear(frame, inverse_bind->raw[3]) + frame.origin};
}

/* Returns the box around `bounds` after the matrix's linear part, without its translation. */
INLINE struct box linear_bounds(struct affine matrix, const struct bounds *bounds)
{
	const lanes min = *(const lanes *)&bounds->min, tail = *(const lanes *)&bounds->min.z;
	const lanes max = SHUFFLE(tail, tail, 1, 2, 3, 3);
	const lanes middle = (min + max) * 0.5f, half = max - middle;
	const lanes centre = matrix.x * middle[0] + matrix.y * middle[1] + matrix.z * middle[2];
	const lanes reach =
		absolute(matrix.x) * half[0] + absolute(matrix.y) * half[1] + absolute(matrix.z) * half[2];

	return (struct box){centre - reach, centre + reach};
}

/* Returns the box around all that a bone moves. `morphing` is from morph_bounds(), or NULL. */
INLINE struct box bone_box(struct affine frame, const struct bounds *bounds, struct affine matrix,
                           const struct bounds *morphing)
{
	const struct box box = linear_bounds(frame, bounds);
	const struct box more = morphing ? linear_bounds(matrix, morphing) : (struct box){0};

	return morphing
	           ? (struct box){frame.origin + box.min + more.min, frame.origin + box.max + more.max}
	           : (struct box){frame.origin + box.min, frame.origin + box.max};
}

INLINE struct box box_merge(struct box a, struct box b)
{
	return (struct box){lanes_min(a.min, b.min), lanes_max(a.max, b.max)};
}

INLINE struct bounds box_bounds(struct box box)
{
	return (struct bounds){to_vec3(box.min), to_vec3(box.max)};
}

INLINE void store_rows(struct affine matrix, lanes *rows)
{
	const lanes left_top = SHUFFLE(matrix.x, matrix.y, 0, 4, 1, 5),
				right_top = SHUFFLE(matrix.z, matrix.origin, 0, 4, 1, 5);

	rows[0] = SHUFFLE(left_top, right_top, 0, 1, 4, 5);
	rows[1] = SHUFFLE(left_top, right_top, 2, 3, 6, 7);
	rows[2] = SHUFFLE(SHUFFLE(matrix.x, matrix.y, 2, 6, 3, 7),
	                  SHUFFLE(matrix.z, matrix.origin, 2, 6, 3, 7), 0, 1, 4, 5);
}

float drawable_morph_weight(const struct scene *scene, const struct drawable *drawable,
                            const struct morph *morph)
{
	return scene->weights.items[scene->nodes.items[drawable->node].first_weight + morph->channel];
}

/* Returns the bounds of what all the morphs together can add to a vertex, in the mesh's frame. */
static struct bounds morph_bounds(const struct scene *scene, const struct drawable *drawable)
{
	struct bounds reach = {0};

	array_for_each(morph, &drawable->mesh->morphs) {
		const float weight = drawable_morph_weight(scene, drawable, morph);
		reach.min =
			vec3_step(reach.min, weight < 0 ? morph->bounds.max : morph->bounds.min, weight);
		reach.max =
			vec3_step(reach.max, weight < 0 ? morph->bounds.min : morph->bounds.max, weight);
	}
	return reach;
}

/* Writes the bone palette and merges the bones' boxes. A blended vertex lies between where its
 * bones would put it, so those hold it too. Callers' constants make the loop branch-free. */
INLINE struct drawable_extent prepare_bones(const struct scene *scene,
                                            const struct drawable *drawable,
                                            const struct bone *bones, int count, bool identity_bind,
                                            const struct bounds *morphing, lanes *rows)
{
	const mat4s *node_world = &scene->worlds.items[drawable->node];
	const vec3s size = drawable->size;
	struct box all = BOX_EMPTY;
	lanes squares = {0};

	for (const struct bone *bone = bones; bone < bones + count; bone++, rows += 3) {
		const struct affine frame = frame_of(node_world, bone->joint, size);
		const struct affine matrix =
			identity_bind ? frame : with_inverse_bind(frame, &bone->inverse_bind);

		all = box_merge(all, bone_box(frame, &bone->bounds, matrix, morphing));
		squares =
			lanes_max(squares, matrix.x * matrix.x + matrix.y * matrix.y + matrix.z * matrix.z);
		store_rows(matrix, rows);
	}
	return (struct drawable_extent){box_bounds(all), sqrtf(glms_vec3_max(to_vec3(squares)))};
}

struct drawable_extent drawable_prepare(const struct scene *scene, const struct drawable *drawable,
                                        vec4s *rows)
{
	const struct mesh *mesh = drawable->mesh;
	const struct bone *bones = mesh->bones.items;

	if (mesh->bones.count == 0) {
		struct bone whole;
		whole.joint = NO_JOINT;
		whole.bounds = mesh->bounds;
		return prepare_bones(scene, drawable, &whole, 1, true, NULL, (lanes *)rows);
	}
	if (mesh->identity_bind && mesh->morphs.count == 0)
		return prepare_bones(scene, drawable, bones, mesh->bones.count, true, NULL, (lanes *)rows);

	const struct bounds morphing = morph_bounds(scene, drawable);
	return prepare_bones(scene, drawable, bones, mesh->bones.count, false, &morphing,
	                     (lanes *)rows);
}

struct bounds drawable_bounds(const struct scene *scene, const struct drawable *drawable)
{
	vec4s rows[3 * MESH_MAX_BONES];
	return drawable_prepare(scene, drawable, rows).bounds;
}

struct bounds drawable_joint_bounds(const struct scene *scene, const struct drawable *drawable,
                                    int joint)
{
	const struct bounds morphing = morph_bounds(scene, drawable);
	struct bounds all = BOUNDS_EMPTY;
	lanes rows[3];

	array_for_each(bone, &drawable->mesh->bones)
		if (bone->joint == joint)
			all = bounds_merge(
				all, prepare_bones(scene, drawable, bone, 1, false, &morphing, rows).bounds);
	return all;
}

/* A skinned mesh counts as mirrored if its root joint is. */
bool drawable_mirrored(const struct scene *scene, const struct drawable *drawable)
{
	return mat4_mirrors(scene->worlds.items[drawable->node + (drawable->mesh->bones.count > 0)]);
}

void drawable_morph(const struct scene *scene, const struct drawable *drawable,
                    struct skinned_vertex *vertices)
{
	const struct mesh *mesh = drawable->mesh;
	struct skinned_vertex *copy = vertices;

	array_for_each(vertex, &mesh->vertices) {
		*copy = (struct skinned_vertex){vertex->position, vertex->normal};
		memcpy(copy++->tangent, vertex->tangent, sizeof(vertex->tangent));
	}
	array_for_each(morph, &mesh->morphs) {
		const float weight = drawable_morph_weight(scene, drawable, morph);
		if (weight == 0)
			continue;
		array_for_each(delta, &morph->deltas) {
			struct skinned_vertex *vertex = &vertices[delta->vertex];
			vertex->position = vec3_step(vertex->position, delta->position, weight);
			vertex->normal = vec3_step(vertex->normal, delta->normal, weight);
		}
	}
}

/* This matches rs_vertex_matrix in the vertex shader. */
INLINE struct affine blend_bones(const struct affine *palette, const struct vertex *vertex)
{
	const struct affine *first = &palette[vertex->bones[0]];
	struct affine blend = *first;

	for (int i = 1; i < VERTEX_BONES && vertex->weights[i - 1]; i++) {
		const struct affine *other = &palette[vertex->bones[i]];
		const float weight = (float)vertex->weights[i - 1] * (1.0f / UINT8_MAX);

		blend.x += (other->x - first->x) * weight;
		blend.y += (other->y - first->y) * weight;
		blend.z += (other->z - first->z) * weight;
		blend.origin += (other->origin - first->origin) * weight;
	}
	return blend;
}

INLINE lanes cross(lanes a, lanes b)
{
	const lanes zxy = a * SHUFFLE(b, b, 1, 2, 0, 3) - SHUFFLE(a, a, 1, 2, 0, 3) * b;
	return SHUFFLE(zxy, zxy, 1, 2, 0, 3);
}

/* This matches rs_transform_normal in the vertex shader. */
INLINE lanes transform_normal(struct affine matrix, const float *normal)
{
	const struct affine cofactors = {cross(matrix.y, matrix.z), cross(matrix.z, matrix.x),
	                                 cross(matrix.x, matrix.y)};
	const lanes volume = cofactors.x * matrix.x;

	return apply_linear(cofactors, normal) * copysignf(1, volume[0] + volume[1] + volume[2]);
}

/* The vertex shader normalizes the tangent, so here it need only fit its type. */
INLINE void transform_tangent(struct affine matrix, int8_t *tangent)
{
	const lanes turned = apply_linear(matrix, (float[]){tangent[0], tangent[1], tangent[2]});
	const lanes volume = cross(matrix.y, matrix.z) * matrix.x;
	const float scale = INT8_MAX / MAX(glms_vec3_max(to_vec3(absolute(turned))), 1e-30f);

	for (int i = 0; i < 3; i++)
		tangent[i] = (int8_t)(turned[i] * scale);
	if (volume[0] + volume[1] + volume[2] < 0)
		tangent[3] = (int8_t)-tangent[3];
}

void drawable_skin(const struct scene *scene, const struct drawable *drawable,
                   struct skinned_vertex *vertices)
{
	const struct mesh *mesh = drawable->mesh;
	const mat4s *node_world = &scene->worlds.items[drawable->node];
	const bool strokes = mesh->strokes,
			   needs_tangents = material_has_normal_map(&drawable->material);
	struct affine palette[MESH_MAX_BONES];

	palette[0] = frame_of(node_world, NO_JOINT, drawable->size);
	for (int i = 0; i < mesh->bones.count; i++)
		palette[i] =
			with_inverse_bind(frame_of(node_world, mesh->bones.items[i].joint, drawable->size),
		                      &mesh->bones.items[i].inverse_bind);

	array_for_each(vertex, &mesh->vertices) {
		const struct affine matrix = blend_bones(palette, vertex);
		const lanes position = apply_linear(matrix, vertices->position.raw) + matrix.origin;
		lanes normal = transform_normal(matrix, vertices->normal.raw);

		if (strokes)
			normal = apply_linear(matrix, vertices->normal.raw) + matrix.origin;
		if (needs_tangents)
			transform_tangent(matrix, vertices->tangent);
		vertices->position = to_vec3(position);
		vertices++->normal = to_vec3(normal);
	}
}

struct skinned_vertex *drawable_vertices(const struct scene *scene, const struct drawable *drawable)
{
	struct skinned_vertex *vertices = g_new0(struct skinned_vertex, drawable->mesh->vertices.count);

	drawable_morph(scene, drawable, vertices);
	drawable_skin(scene, drawable, vertices);
	return vertices;
}

static struct bounds drawable_exact_bounds(const struct scene *scene,
                                           const struct drawable *drawable)
{
	g_autofree struct skinned_vertex *vertices = drawable_vertices(scene, drawable);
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
