#include "motion/anchored_chain.h"

/* Returns the anchor's node if `node` is a joint of an anchored figure, or else NO_NODE. */
static int ground_node(const struct motion *motion, const struct scene *scene, int node)
{
	const struct figure *figure = motion_figure_with_joint(motion, scene, node);
	if (!figure)
		return NO_NODE;

	const int joint =
		anchor_ground_joint(&figure->anchor, figure->body.model, figure_pose(figure, scene));
	return joint == NO_JOINT ? NO_NODE : figure_joint_node(figure, joint);
}

/* Sets the link's matrix and returns the next link's node. */
static int next_link(const struct motion *motion, const struct scene *scene, struct link *link)
{
	const struct transform *locals = scene->locals.items;
	const int *parents = scene->parents.items;
	const int node = link->node, ground = ground_node(motion, scene, node);

	if (ground == node) {
		const int figure = motion_figure_of(motion, scene, node)->node;
		link->matrix = chain_relative(locals, parents, node, figure);
		return figure;
	}
	if (ground != NO_NODE && chain_descends(parents, ground, node)) {
		/* From here to the anchor the chain runs against the tree. */
		int child = ground;
		while (parents[child] != node)
			child = parents[child];
		affine_invert(transform_matrix(&locals[child]), &link->matrix);
		return child;
	}
	link->matrix = scene_local_matrix(scene, node);
	return parents[node];
}

struct anchored_chain anchored_chain_of(const struct motion *motion, const struct scene *scene,
                                        int node)
{
	struct anchored_chain links = {0};
	while (node != NO_NODE) {
		struct link link = {.node = node};
		node = next_link(motion, scene, &link);
		array_append(&links.all, link);
	}
	return links;
}
