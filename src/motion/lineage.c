#include "motion/lineage.h"

void lineage_advance(struct motion *motion, struct scene *scene, int node, nanoseconds now)
{
	for (; node != NO_NODE; node = scene->parents.items[node]) {
		struct figure *figure = motion_figure_with_joint(motion, scene, node);
		if (figure) {
			motion_advance_figure(motion, scene, figure, now);
			node = figure->node;
		}
		movers_advance(&motion->movers, scene, node, now);
	}
}
