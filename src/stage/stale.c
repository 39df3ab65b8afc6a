#include "stage/stale.h"

#include "stage/dress.h"
#include "stage/layout.h"

static const struct section *section_of(const struct exhibit *exhibit, const struct figure *figure)
{
	return settings_find_node(exhibit->settings, exhibit->scene.nodes.items[figure->node].name);
}

bool stale_redress(struct exhibit *exhibit)
{
	bool changed = false;

	array_for_each(figure, &exhibit->motion.figures) {
		if (figure->looks_stale == figure->feed.stale)
			continue;
		figure->looks_stale = figure->feed.stale;
		dress_looks(exhibit, section_of(exhibit, figure), &section_of(exhibit, figure)->values);
		changed = true;
	}
	return changed;
}

/* From the figure's node, in the world. */
static vec3s middle_of(const struct scene *scene, const struct figure *figure)
{
	const mat4s *worlds = scene->worlds.items;
	const int count = figure_joint_count(figure);
	struct bounds joints = BOUNDS_EMPTY;

	for (int joint = 0; joint < count; joint++)
		joints = bounds_with(joints, mat4_origin(worlds[figure_joint_node(figure, joint)]));
	return glms_vec3_sub(bounds_centre(joints), mat4_origin(worlds[figure->node]));
}

void stale_add_labels(struct exhibit *exhibit, struct size picture)
{
	array_for_each(figure, &exhibit->motion.figures) {
		if (!figure->looks_stale)
			continue;
		const struct placed_overlay label = {
			.node = figure->node,
			.overlay = {section_of(exhibit, figure)->values.stale.text, .font_size = 40,
		                .background = {true, {{0.8f, 0.1f, 0.1f, 1}}}, .padding = 10,
		                .color = {{1, 1, 1, 1}}, .opacity = 1, .anchor = PLACE_CENTER,
		                .offset = middle_of(&exhibit->scene, figure), .scale = 1,
		                .fit = {720, 720}},
		};
		layout_overlay(exhibit, &label, picture);
	}
}
