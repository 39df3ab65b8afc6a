#include "engine/section_ops.h"

#include "engine/apply_section.h"
#include "engine/figure_parts.h"
#include "engine/name_lookup.h"
#include "load/lettered_shape.h"

#define SMOOTHING (100 * MILLISECOND)

static void apply_render(struct world *world, const struct section *section,
                         const struct values *values)
{
	world->scene.render = values->render;
	world->scene.surroundings = (struct surroundings){
		.environment = (struct environment *)section->files[ROLE_ENVIRONMENT],
		.studio = values->files[ROLE_ENVIRONMENT].word != NULL,
		.background_image = (struct texture *)section->files[ROLE_IMAGE],
		.shows_environment = values->files[ROLE_IMAGE].word != NULL,
	};
}

static void apply_fog(struct world *world, const struct section *section,
                      const struct values *values)
{
	world->scene.fog = values->fog;
}

static void apply_assets(struct world *world, const struct section *section,
                         const struct values *values)
{
	world->scene.limits = memory_limits_for(values->memory, values->max_texture);
}

static void add_camera(struct world *world, int node, int rank, const struct figure *figure)
{
	world->scene.camera = node;
}

static bool link_camera(const struct world_builder *builder, const struct section *section)
{
	return world_find_linked(builder, section, "follow", section->values.follow,
	                         &builder->world->scene.rig.followed);
}

static void apply_camera(struct world *world, const struct section *section,
                         const struct values *values)
{
	world->scene.projection = values->projection;
}

static void add_light(struct world *world, int node, int rank, const struct figure *figure)
{
	world->scene.nodes.items[node].light = world->scene.lights.count;
	array_append(&world->scene.lights, (struct scene_light){.node = node, .rank = rank});
}

static void apply_light(struct world *world, const struct section *section,
                        const struct values *values)
{
	const struct node *node =
		&world->scene.nodes.items[scene_find_node(&world->scene, section->name)];
	world->scene.lights.items[node->light].light = values->light;
}

/* A shape's one drawable gets its mesh when the section is applied. */
static void add_drawables(struct world *world, int node, int rank, const struct figure *figure)
{
	struct scene *scene = &world->scene;

	if (figure) {
		motion_add_figure(&world->motion, scene, *figure);
		figure_add_drawables(world, motion_figure_of(&world->motion, scene, node), rank);
	} else {
		scene_reset_drawables(scene, node, rank, 1);
	}
}

static void apply_figure(struct world *world, const struct section *section,
                         const struct values *values)
{
	struct scene *scene = &world->scene;
	const int node = scene_find_node(scene, section->name);
	struct figure *figure = motion_figure_of(&world->motion, scene, node);

	figure->smoothing = values->smoothing == TOGGLE_ON ? SMOOTHING : 0;
	figure->exact_landmarks = values->smoothing == TOGGLE_OFF;
	figure->body.self_contact = values->self_contact;
	figure->timeout = from_seconds(values->timeout);
	figure->stale_after = from_seconds(values->stale.after);
	figure_apply_materials(world, section, values);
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
	const int node = scene_find_node(scene, section->name);

	if (section_is_figure(section)) {
		apply_figure(world, section, values);
	} else {
		struct drawable *drawable = &scene->drawables.items[scene->nodes.items[node].drawable];
		const struct appearance appearance = section_appearance(section, values);
		const struct material material = appearance_material(&appearance, NULL, NULL);

		if (values->geometry.text)
			lettered_shape(&values->geometry, (const struct font *)section->files[ROLE_FONT],
			               drawable);
		else
			builtins_shape(world->builtins, &values->geometry, drawable);
		drawable->convex = shape_is_convex(values->geometry.shape);
		scene_set_material(scene, drawable, &material);
	}
	apply_trail(world, values, node);
}

static void remove_drawn(struct world *world, const char *name)
{
	g_hash_table_remove(world->parts_by_figure, name);
}

/* A part may wait as an orphan if a client made it, or chose its figure's model. */
static bool link_part(const struct world_builder *builder, const struct section *section)
{
	struct world *world = builder->world;
	g_autofree char *name = lookup_owner_name(section->name);
	const struct section *owner = settings_find_node(world->settings, name);
	const bool may_wait =
		section_by_client(section) ||
		(owner && (section_by_client(owner) || section_key_is_from_client(owner, "model")));

	if (part_attach(world, section, builder->error))
		return true;
	if (!may_wait || section == builder->changed)
		return section_prefix_error(section, NULL, builder->error);
	g_hash_table_add(world->orphans, g_strdup(section->title));
	return true;
}

static bool link_clip(const struct world_builder *builder, const struct section *section)
{
	struct model *model = NULL;
	return lookup_section_clip(builder->world, section, &model, builder->error);
}

/* Returns the index stored under the name. A new name gets the index `next`. */
static int index_for(GHashTable *by_name, const char *name, int next)
{
	if (!g_hash_table_contains(by_name, name))
		g_hash_table_insert(by_name, g_strdup(name), GINT_TO_POINTER(next));
	return GPOINTER_TO_INT(g_hash_table_lookup(by_name, name));
}

/* Returns the index that the name had. */
static int vacate_name(struct world *world, GHashTable *by_name, const char *name)
{
	const int index = index_for(by_name, name, 0);

	g_hash_table_remove(by_name, name);
	world->vacancies++;
	return index;
}

static bool link_overlay(const struct world_builder *builder, const struct section *section)
{
	struct world *world = builder->world;
	int node = NO_NODE;
	if (!world_find_linked(builder, section, "parent", section->values.parent, &node))
		return false;

	const int index = index_for(world->overlay_by_name, section->name, world->overlays.count);
	if (index == world->overlays.count)
		array_append(&world->overlays, (struct placed_overlay){0});
	world->overlays.items[index].node = node;
	world->overlays.items[index].orphaned = section->values.parent && node == NO_NODE;
	return true;
}

static void apply_overlay(struct world *world, const struct section *section,
                          const struct values *values)
{
	struct placed_overlay *placed =
		&world->overlays.items[index_for(world->overlay_by_name, section->name, 0)];

	placed->overlay = values->overlay;
	placed->hidden = !values->visible;
	placed->image = (struct texture *)section->files[ROLE_IMAGE];
	placed->font = (const struct font *)section->files[ROLE_FONT];
}

static void remove_overlay(struct world *world, const char *name)
{
	world->overlays.items[vacate_name(world, world->overlay_by_name, name)] =
		(struct placed_overlay){.node = NO_NODE, .hidden = true};
}

static bool fill_side(const struct world_builder *builder, const struct section *section,
                      const char *key, char **names, struct contact *contact,
                      struct contact_side *side)
{
	for (char **name = names; *name; name++) {
		int node = NO_NODE;
		if (!world_find_linked(builder, section, key, *name, &node))
			return false;
		if (node != NO_NODE)
			contact_add_node(contact, side, &builder->world->scene, node);
	}
	return true;
}

static bool link_contact(const struct world_builder *builder, const struct section *section)
{
	struct world *world = builder->world;
	const struct values *values = &section->values;
	struct contact contact = {g_strdup(section->name), .margin = values->contact.margin,
	                          .coreset_cache = world->coreset_cache};

	if (!fill_side(builder, section, "nodes", values->contact.nodes, &contact, &contact.nodes) ||
	    !fill_side(builder, section, "against", values->contact.against, &contact,
	               &contact.against)) {
		contact_finish(&contact);
		return false;
	}

	const int index = index_for(world->contact_by_name, section->name, world->contacts.count);
	if (index == world->contacts.count)
		array_append(&world->contacts, (struct contact){0});
	contact_inherit(&contact, &world->scene, &world->contacts.items[index], &world->scene);
	contact_finish(&world->contacts.items[index]);
	world->contacts.items[index] = contact;
	array_append(&world->unprimed_contacts, index);
	return true;
}

static void remove_contact(struct world *world, const char *name)
{
	contact_finish(&world->contacts.items[vacate_name(world, world->contact_by_name, name)]);
}

const struct section_ops section_ops[SECTION_KIND_COUNT] = {
	[SECTION_RENDER] = {.apply = apply_render},
	[SECTION_FOG] = {.apply = apply_fog},
	[SECTION_ASSETS] = {.apply = apply_assets},
	[SECTION_CAMERA] = {add_camera, link_camera, apply_camera},
	[SECTION_LIGHT] = {add_light, .apply = apply_light},
	[SECTION_NODE] = {add_drawables, .apply = apply_node, remove_drawn},
	[SECTION_FIGURE] = {add_drawables, .apply = apply_figure, remove_drawn},
	[SECTION_CLIP] = {.link = link_clip},
	[SECTION_OVERLAY] = {.link = link_overlay, apply_overlay, remove_overlay},
	[SECTION_CONTACT] = {.link = link_contact, .remove = remove_contact},
	[SECTION_PART] = {.link = link_part, part_apply, part_detach},
};
