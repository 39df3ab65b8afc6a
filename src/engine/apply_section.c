#include "engine/apply_section.h"

#include "engine/section_ops.h"

void apply_appearance(struct world *world, const struct section *section,
                      const struct values *values)
{
	if (section_kind_is_node(section->kind)) {
		struct node *node =
			&world->scene.nodes.items[scene_find_node(&world->scene, section->name)];
		node->hidden = !values->visible || node->orphaned;
	}
	if (section_ops[section->kind].apply)
		section_ops[section->kind].apply(world, section, values);
}

/* Only parts that changed or were named are sent, so that setting another key ends no tween. */
void apply_rest(struct world *world, int node, struct transform rest, unsigned parts,
                nanoseconds now, nanoseconds over)
{
	struct node *resting = &world->scene.nodes.items[node];
	uint8_t *posed = &world->scene.posed.items[node];

	*posed &= ~parts;
	parts |= transform_differences(&resting->rest, &rest) & ~*posed;
	resting->rest = rest;
	if (parts)
		node_tweens_send(&world->motion.tweens, &world->scene, node, &rest, parts, now, over);
}

void apply_section(struct world *world, const struct section *section, unsigned parts,
                   nanoseconds now, nanoseconds over)
{
	apply_appearance(world, section, &section->values);
	if (!section_kind_is_node(section->kind))
		return;

	struct scene *scene = &world->scene;
	const int node = scene_find_node(scene, section->name);
	const struct placement *placement = &section->values.placement;
	const bool aimed = placement_has_target(placement);

	if (!section_frames_scene(section)) {
		apply_rest(world, node, placement_apply(placement, TRANSFORM_IDENTITY), parts, now, over);
		node_tweens_aim(
			&world->motion.tweens, scene, node,
			(struct look_at){aimed ? placement->angles_or_target : GLMS_VEC3_ZERO, aimed}, now);
	}
	if (parts & PART_ROTATION)
		node_tweens_rewind(&world->motion.tweens, scene, node, now);
	node_tweens_spin(&world->motion.tweens, scene, node, section->values.spin, now);
}
