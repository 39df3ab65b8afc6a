#include "engine/apply_section.h"

#include "engine/section_ops.h"

/* Returns the properties of a model's materials that the section replaces. */
static uint64_t overrides_of(const struct section *section)
{
	uint64_t overrides = 0;

	array_for_each(assignment, &section->assignments)
		overrides |= assignment->text ? assignment->option->overrides : 0;
	return overrides;
}

struct material section_material(const struct section *section, const struct values *values)
{
	const uint64_t physical = OVERRIDE(METALNESS) | OVERRIDE(ROUGHNESS) | OVERRIDE(NORMAL_MAP);
	const struct material defaults = material_default();
	struct material material = values->material;

	material.overrides = overrides_of(section);
	material.shading = material.overrides & physical ? SHADING_PBR : SHADING_BLINN_PHONG;
	if (!material.lit)
		material.shading = SHADING_UNLIT;
	material.normal_scale = defaults.normal_scale;
	material.pbr = defaults.pbr;
	material.color = glms_vec3(values->color);
	material.opacity *= values->color.w;
	material.textures[SLOT_COLOR] = (struct texture *)section->files[ROLE_IMAGE];
	material.textures[SLOT_NORMAL] = (struct texture *)section->files[ROLE_NORMAL_MAP];
	material.shader = (const struct shader *)section->files[ROLE_SHADER];
	return material;
}

/* Returns 0 for the config and all that it includes, 1 for --set and 2 for the socket. */
static int layer_of(const struct assignment *assignment)
{
	if (!assignment->origin.file)
		return 2;
	return assignment->origin.line == 0;
}

/* A colour from an earlier layer than the model was meant for what the model replaced. */
static bool is_tinted(const struct section *section)
{
	const struct assignment *color = section_assignment(section, "color");
	const struct assignment *kit = section_assignment(section, "kit_color");

	return section_gives(section, "color") && !(kit && kit > color) &&
	       layer_of(color) >= layer_of(section_assignment(section, "model"));
}

vec4s section_color(const struct section *section)
{
	const struct model *model = section_is_figure(section) ? section_model(section) : NULL;
	const vec4s color = section->values.color;

	return model && model->materials.count > 0 && !is_tinted(section)
	           ? glms_vec4(GLMS_VEC3_ONE, color.w)
	           : color;
}

static void inherit_material(struct drawable *drawable, const struct section *section,
                             const struct model *model)
{
	struct material *material = &drawable->material;
	const struct material *own = &model->materials.items[drawable->mesh->material];

	material_inherit(material, own);
	if (material->shading == SHADING_BLINN_PHONG)
		material->shading = own->shading == SHADING_UNLIT ? SHADING_PBR : own->shading;
	if (!is_tinted(section))
		material->color = GLMS_VEC3_ONE;

	/* The UVs of a model's lines and points hold their shape. */
	if (drawable->mesh->strokes)
		material->textures[SLOT_COLOR] = material->textures[SLOT_NORMAL] = NULL;
}

/* Uniforms are copied, because a tween's uniforms last only for the call. */
void apply_material(struct world *world, struct drawable *drawable, const struct section *section,
                    const struct values *values, const struct model *model)
{
	struct uniforms *own = drawable->material.uniforms;

	drawable->material = section_material(section, values);
	drawable->material.uniforms = g_memdup2(values->material.uniforms, sizeof(*own));
	g_free(own);
	if (model && model->materials.count > 0)
		inherit_material(drawable, section, model);

	const bool timed = (drawable->material.shader && drawable->material.shader->uses_time) ||
	                   material_animates_uvs(&drawable->material);
	world->scene.timed_shaders += timed - drawable->timed;
	drawable->timed = timed;
}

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

	resting->posed &= ~parts;
	parts |= transform_differences(&resting->rest, &rest) & ~resting->posed;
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
