#include "rig/skin_samples.h"

#include "scene/bone_palette.h"

enum { SAMPLE_COUNT = 16000, ENOUGH_TRIANGLES = 8000 };

struct skin_triangle {
	vec3s corners[3];
	int joints[3];
	float area;
};

typedef ARRAY(struct skin_triangle) skin_triangles;

enum human_joint owning_part(const struct model *model, int joint)
{
	while (joint > 0 && model->joints.items[joint].part == HUMAN_PART_COUNT)
		joint = model->parents.items[joint];

	const enum human_joint part = model->joints.items[joint].part;
	if (part >= HUMAN_FINGERS && part < HUMAN_PART_COUNT)
		return part < human_finger(RIGHT, 0) ? HUMAN_LEFT_WRIST : HUMAN_RIGHT_WRIST;
	return part >= HUMAN_JAW && part <= HUMAN_RIGHT_EYE ? HUMAN_HEAD : part;
}

/* A coarse detail level has the same shape, and bounds the time that a large mesh takes. */
static const struct mesh *coarse_enough(const struct mesh *mesh)
{
	const struct mesh *chosen = mesh;
	array_for_each(level, &mesh->levels)
		if (chosen->indices.count > 3 * ENOUGH_TRIANGLES)
			chosen = level->mesh;
	return chosen;
}

static void add_triangles(skin_triangles *triangles, const struct mesh *mesh, const mat4s *worlds)
{
	g_autofree mat4s *palette = bone_palette_create(mesh, worlds);
	g_autofree vec3s *positions = g_new(vec3s, mesh->vertices.count);

	for (int i = 0; i < mesh->vertices.count; i++)
		positions[i] = skinned_position(&mesh->vertices.items[i], palette);

	for (int first = 0; first < mesh->indices.count; first += 3) {
		struct skin_triangle triangle;
		for (int i = 0; i < 3; i++) {
			const int index = mesh->indices.items[first + i];
			triangle.corners[i] = positions[index];
			triangle.joints[i] = mesh->bones.items[mesh->vertices.items[index].bones[0]].joint;
		}
		triangle.area = glms_vec3_norm(
			triangle_facing(triangle.corners[0], triangle.corners[1], triangle.corners[2]));
		if (isnormal(triangle.area))
			array_append(triangles, triangle);
	}
}

/* The points follow Roberts's R2 sequence, which covers a square evenly. It is folded in half. */
static struct skin_sample sample_triangle(const struct skin_triangle *triangle, int index)
{
	const double along = index * 0.7548776662, across = index * 0.5698402910;
	float u = (float)(along - (int)along), v = (float)(across - (int)across);
	if (u + v > 1) {
		u = 1 - u;
		v = 1 - v;
	}

	const vec3s *corners = triangle->corners;
	const int nearest = 1 - u - v > fmaxf(u, v) ? 0 : 1 + (v > u);
	return (struct skin_sample){vec3_step(glms_vec3_lerp(corners[0], corners[1], u),
	                                      glms_vec3_sub(corners[2], corners[0]), v),
	                            triangle->joints[nearest]};
}

skin_samples skin_sample(const struct posed_model *posed)
{
	const struct model *model = posed->model;
	skin_triangles triangles = {0};
	skin_samples samples = {0};
	double whole = 0, covered = 0;

	array_for_each(mesh, &model->meshes)
		if ((*mesh)->bones.count > 0 && !(*mesh)->strokes)
			add_triangles(&triangles, coarse_enough(*mesh), posed->worlds);
	array_for_each(triangle, &triangles)
		whole += triangle->area;

	array_for_each(triangle, &triangles) {
		covered += triangle->area;
		while (samples.count + 0.5 < covered / whole * SAMPLE_COUNT)
			array_append(&samples, sample_triangle(triangle, samples.count));
	}
	array_for_each(sample, &samples)
		sample->part = owning_part(model, sample->joint);
	g_free(triangles.items);
	return samples;
}
