#include "engine/apply_section.h"

#include "engine/stale_figures.h"

#define SMOOTHING (100 * MILLISECOND)

static struct material material_with_files(const struct section *section,
                                           const struct values *values)
{
	struct material material = values->material;
	material.shading = values->lit ? SHADING_BLINN_PHONG : SHADING_UNLIT;
	material.color = glms_vec3(values->color);
	material.opacity *= values->color.w;
	material.textures[SLOT_COLOR] = (struct texture *)section->files[FILE_IMAGE];
	material.shader = (const struct shader *)section->files[FILE_SHADER];
	return material;
}

struct material section_material(const struct section *section)
{
	return material_with_files(section, &section->values);
}

static bool is_timed(const struct material *material)
{
	return material->shader && material->shader->uses_time;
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

/* Returns the properties of a model's materials that the section replaces. */
static unsigned overrides_of(const struct section *section)
{
	const unsigned wraps = OVERRIDE(WRAP_U) | OVERRIDE(WRAP_V);
	unsigned overrides = 0;

	array_for_each(assignment, &section->assignments)
		overrides |= assignment->text ? assignment->option->overrides : 0;
	return section->values.material.wraps[0] == WRAP_AUTO ? overrides & ~wraps : overrides;
}

static void inherit_material(struct drawable *drawable, const struct section *section,
                             const struct model *model)
{
	struct material *material = &drawable->material;

	material_inherit(material, &model->materials.items[drawable->mesh->material],
	                 overrides_of(section));
	if (!is_tinted(section))
		material->color = GLMS_VEC3_ONE;

	/* The UVs of a model's lines and points hold their shape. */
	if (drawable->mesh->strokes)
		material->textures[SLOT_COLOR] = NULL;
}

/* Uniforms are copied, because a tween's uniforms last only for the call. */
static void apply_drawable(struct world *world, struct drawable *drawable,
                           const struct section *section, const struct values *values)
{
	struct uniforms *own = drawable->material.uniforms;

	drawable->material = material_with_files(section, values);
	drawable->material.uniforms = g_memdup2(values->material.uniforms, sizeof(*own));
	g_free(own);

	world->scene.timed_shaders += is_timed(&drawable->material) - drawable->timed;
	drawable->timed = is_timed(&drawable->material);
}

static void apply_figure(struct world *world, const struct section *section,
                         const struct values *values, int node)
{
	struct scene *scene = &world->scene;
	struct figure *figure = motion_figure_of(&world->motion, scene, node);
	const struct model *model = figure->body.model;

	figure->smoothing = values->smoothing == TOGGLE_ON ? SMOOTHING : 0;
	figure->exact_landmarks = values->smoothing == TOGGLE_OFF;
	figure->timeout = from_seconds(values->timeout);
	figure->stale_after = from_seconds(values->stale.after);
	for (int i = 0; i < model->meshes.count; i++) {
		struct drawable *drawable = &scene->drawables.items[scene->nodes.items[node].drawable + i];
		drawable->size = glms_vec3_broadcast(figure->body.scale);
		apply_drawable(world, drawable, section, values);
		if (model->materials.count > 0)
			inherit_material(drawable, section, model);
		if (figure->drawn_stale)
			drawable->material.opacity *= STALE_OPACITY;
	}
}

static void apply_trail(struct world *world, const struct values *values, int node)
{
	int *index = &world->scene.nodes.items[node].trail;
	const int length = (int)(from_seconds(values->trail.seconds) / TICK);
	if (*index == NO_INDEX && length == 0)
		return;
	if (*index == NO_INDEX) {
		*index = world->motion.trails.count;
		array_append(&world->motion.trails, (struct trail){node});
	}

	struct trail *trail = &world->motion.trails.items[*index];
	trail->width = values->trail.width;
	trail->color = values->trail.color;
	if (length != trail->length)
		trail_refill(trail, trail->points, length);
}

static void apply_node(struct world *world, const struct section *section,
                       const struct values *values)
{
	struct scene *scene = &world->scene;
	const int index = scene_find_node(scene, section->name);
	struct node *node = &scene->nodes.items[index];

	node->hidden = !values->visible || node->orphaned;
	if (section->kind == SECTION_CAMERA) {
		scene->projection = values->projection;
	} else if (section->kind == SECTION_LIGHT) {
		scene->lights.items[node->light].light = values->light;
	} else if (!section_is_figure(section)) {
		struct drawable *drawable = &scene->drawables.items[node->drawable];
		builtins_shape(world->builtins, &values->geometry, drawable);
		drawable->convex = shape_is_convex(values->geometry.shape);
		apply_drawable(world, drawable, section, values);
	} else {
		apply_figure(world, section, values, index);
	}
	if (section->kind == SECTION_NODE)
		apply_trail(world, values, index);
}

static void apply_overlay(struct world *world, const struct section *section,
                          const struct values *values)
{
	struct placed_overlay *placed =
		&world->overlays
			 .items[GPOINTER_TO_INT(g_hash_table_lookup(world->overlay_by_name, section->name))];

	placed->overlay = values->overlay;
	placed->hidden = !values->visible;
	placed->image = (struct texture *)section->files[FILE_IMAGE];
	placed->font = (const struct font *)section->files[FILE_FONT];
}

void apply_appearance(struct world *world, const struct section *section,
                      const struct values *values)
{
	if (section->kind == SECTION_RENDER)
		world->scene.render = values->render;
	else if (section->kind == SECTION_FOG)
		world->scene.fog = values->fog;
	else if (section->kind == SECTION_ASSETS)
		world->scene.limits = memory_limits_for(values->memory, values->max_texture);
	else if (section->kind == SECTION_OVERLAY)
		apply_overlay(world, section, values);
	else if (section_kind_is_node(section->kind))
		apply_node(world, section, values);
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
