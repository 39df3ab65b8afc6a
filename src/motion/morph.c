#include "motion/morph.h"

void morph_set(struct motion *motion, struct scene *scene, struct figure *figure, int joint,
               float weight, nanoseconds now, nanoseconds over)
{
	const struct transform target = transform_of_weight(weight);
	const int node = figure_joint_node(figure, joint);

	over = over < 0 ? figure->smoothing : over;

	/* An ease starts from wherever a clip has the weight now. */
	if (over && !scene->nodes.items[node].posed)
		motion_advance_figure(motion, scene, figure, now);
	node_tweens_send(&motion->tweens, scene, node, &target, PART_SCALE, now, over);
	scene->nodes.items[node].posed = PART_SCALE;
	motion_feed(motion, figure, now);
}

void morphs_save(struct motion *motion, const struct scene *scene, const struct figure *figure)
{
	motion->saved_weights.count = 0;
	array_for_each(joint, &figure->body.model->weights)
		array_append(&motion->saved_weights, transform_weight(&figure_pose(figure, scene)[*joint]));
}

void morphs_restore(struct motion *motion, struct scene *scene, const struct figure *figure,
                    nanoseconds now)
{
	const struct model *model = figure->body.model;

	for (int i = 0; i < model->weights.count; i++) {
		const int node = figure_joint_node(figure, model->weights.items[i]);
		if (scene->nodes.items[node].posed)
			scene->locals.items[node] = transform_of_weight(motion->saved_weights.items[i]);
		node_tweens_advance(&motion->tweens, scene, node, now);
	}
}

void morphs_release(struct motion *motion, struct scene *scene, const struct figure *figure,
                    const struct clip_binding *binding)
{
	array_for_each(curve, &binding->clip->curves) {
		if (curve->part != CURVE_WEIGHT || binding->retargeted)
			continue;
		node_tweens_halt(&motion->tweens, scene, figure_joint_node(figure, curve->joint));
		scene->nodes.items[figure_joint_node(figure, curve->joint)].posed = 0;
	}
}
