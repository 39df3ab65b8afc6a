#include "engine/stale_figures.h"

#include "engine/apply_section.h"
#include "engine/overlay_layout.h"

static const struct section *section_of(const struct world *world, const struct figure *figure)
{
	return settings_find_node(world->settings, figure->name);
}

bool stale_update_appearance(struct world *world)
{
	bool changed = false;

	array_for_each(figure, &world->motion.figures) {
		if (figure->drawn_stale == figure->feed.stale)
			continue;
		figure->drawn_stale = figure->feed.stale;
		apply_appearance(world, section_of(world, figure), &section_of(world, figure)->values);
		changed = true;
	}
	return changed;
}

/* Returns the world-space offset from the figure's node to the centre of its joints' bounds. */
static vec3s middle_of(const struct scene *scene, const struct figure *figure)
{
	const mat4s *worlds = scene->worlds.items;
	const int count = figure_joint_count(figure);
	struct bounds joints = BOUNDS_EMPTY;

	for (int joint = 0; joint < count; joint++)
		joints = bounds_with(joints, mat4_origin(worlds[figure_joint_node(figure, joint)]));
	return glms_vec3_sub(bounds_centre(joints), mat4_origin(worlds[figure->node]));
}

void stale_add_labels(struct world *world, struct view *view)
{
	array_for_each(figure, &world->motion.figures) {
		if (!figure->drawn_stale)
			continue;
		const struct placed_overlay label = {
			.node = figure->node,
			.overlay = {section_of(world, figure)->values.stale.text, .font_size = 40,
		                .background = {true, {{0.8f, 0.1f, 0.1f, 1}}}, .padding = 10,
		                .color = {{1, 1, 1, 1}}, .opacity = 1, .anchor = PLACE_CENTER,
		                .offset = middle_of(&world->scene, figure), .scale = 1, .fit = {720, 720}},
		};
		overlay_layout(world, &label, view);
	}
}
