#include "motion/evaluate_ancestors.h"

void ancestors_advance(struct motion *motion, struct scene *scene, int node, nanoseconds now)
{
	for (; node != NO_NODE; node = scene->parents.items[node]) {
		struct figure *figure = motion_figure_with_joint(motion, scene, node);
		if (figure) {
			motion_advance_figure(motion, scene, figure, now);
			node = figure->node;
		}
		node_tweens_advance(&motion->tweens, scene, node, now);
	}
}

static void resolve_link(struct scene *scene, int node)
{
	const int parent = scene->parents.items[node];
	const mat4s local = transform_matrix(&scene->locals.items[node]);
	mat4s *worlds = scene->worlds.items;

	worlds[node] = parent == NO_NODE ? local : affine_mul(&worlds[parent], &local);
}

/* Multiplies from the root down, as the whole scene's pass does, so that both round alike. */
static void resolve_ancestry(struct scene *scene, int node)
{
	if (node == NO_NODE)
		return;
	resolve_ancestry(scene, scene->parents.items[node]);
	resolve_link(scene, node);
}

void ancestors_resolve(struct motion *motion, struct scene *scene, int node, nanoseconds now)
{
	const struct figure *figure = motion_figure_of(motion, scene, node);
	const int first = figure ? figure->node : node;
	const int last = first + (figure ? figure_joint_count(figure) : 0);

	ancestors_advance(motion, scene, last, now);
	resolve_ancestry(scene, first);
	for (int joint = first + 1; joint <= last; joint++)
		resolve_link(scene, joint);
}
