#include "engine/world.h"

#include "base/limit.h"
#include "engine/apply_section.h"
#include "engine/attachment.h"
#include "engine/figure_parts.h"
#include "engine/fit_to_size.h"
#include "engine/name_lookup.h"
#include "engine/section_ops.h"

enum build_state { NOT_BUILT, WAITING_FOR_PARENT, BUILT };

/* Returns where to report that the name in a key was not found. Returns NULL if a client gave the
 * name in an earlier request, because the section may then wait as an orphan. */
static struct error *error_for(const struct world_builder *builder, const struct section *section,
                               const char *key)
{
	return section_key_is_from_file(section, key) || section == builder->changed ? builder->error
	                                                                             : NULL;
}

/* Handles a failed lookup: makes the section an orphan if that is allowed, and otherwise fails. */
static bool orphan_or_fail(const struct world_builder *builder, const struct section *section,
                           const char *key)
{
	if (error_for(builder, section, key))
		return section_prefix_error(section, key, builder->error);
	g_hash_table_add(builder->world->orphans, g_strdup(section->title));
	return true;
}

bool world_find_linked(const struct world_builder *builder, const struct section *section,
                       const char *key, const char *name, int *node)
{
	/* A grip's own node goes with its last child, so a link to it leads to the wrist. */
	*node = attachment_find_grip(builder->world, name).node;
	if (name && *node == NO_NODE)
		*node = lookup_node(builder->world, name, error_for(builder, section, key));
	return !name || *node != NO_NODE || orphan_or_fail(builder, section, key);
}

static bool find_idle(const struct world_builder *builder, const struct section *section,
                      const struct body *body, struct player *player)
{
	for (char **name = section->values.idle; name && *name; name++) {
		struct clip_binding binding;
		if (lookup_clip_binding(builder->world, body, *name, &binding,
		                        error_for(builder, section, "idle")))
			array_append(&player->idle, binding);
		else if (!orphan_or_fail(builder, section, "idle"))
			return false;
	}
	return true;
}

static bool choose_anchor(const struct section *section, struct figure *figure, struct error *error)
{
	const char *name = section->values.anchor;
	const struct model *model = figure->body.model;
	if (!name)
		return true;

	if (!g_ascii_strcasecmp(name, "auto")) {
		figure->anchor.mode = ANCHOR_LOWER_FOOT;
		return model->is_humanoid ||
		       fail(error, ERROR_BAD_VALUE,
		            "auto needs a humanoid, and this model is none; name a joint");
	}
	figure->anchor.mode = ANCHOR_JOINT;
	figure->anchor.joint = model_need_joint(model, name, error);
	return figure->anchor.joint != NO_JOINT;
}

/* A variant that was chosen before a client changed the model may stay unused. */
static bool choose_variant(const struct section *section, struct figure *figure,
                           struct error *error)
{
	const char *name = section->values.variant;

	figure->variant = name ? model_need_variant(figure->body.model, name, error) : NO_VARIANT;
	return !name || figure->variant != NO_VARIANT || section_outlives(section, "variant", "model");
}

static bool prepare_figure(const struct world_builder *builder, const struct section *section,
                           struct figure *figure)
{
	const struct values *values = &section->values;
	const struct world *world = builder->world;
	struct model *model = lookup_model(world, section, builder->error);
	if (!model)
		return false;

	const float prop_scale = model->has_units ? model->metres_per_unit : 1;
	body_init(&figure->body, model, section->kind == SECTION_NODE ? prop_scale : values->scale,
	          values->up);
	if (!glms_vec3_eq(values->fit, 0))
		body_fit_to_size(&figure->body, values->fit);
	if (!choose_variant(section, figure, builder->error))
		return section_prefix_error(section, "variant", builder->error);
	if (!choose_anchor(section, figure, builder->error))
		return section_prefix_error(section, "anchor", builder->error);
	return find_idle(builder, section, &figure->body, &figure->player);
}

static int deepest_joint(const struct model *model)
{
	g_autofree int *depths = g_new(int, model->joints.count);
	int deepest = depths[0] = 1;
	for (int joint = 1; joint < model->joints.count; joint++) {
		depths[joint] = depths[model->parents.items[joint]] + 1;
		deepest = MAX(deepest, depths[joint]);
	}
	return deepest;
}

static bool fail_too_deep(struct error *error)
{
	return fail(error, ERROR_LIMIT, "the tree is past the limit of %d deep", LIMIT_TREE_DEPTH);
}

/* Checks for a name clash and the scene's limits. `model` is NULL unless it adds a figure. */
static bool check_limits(const struct world *world, const struct section *section,
                         struct attachment parent, const struct model *model, struct error *error)
{
	const struct scene *scene = &world->scene;
	const int attachments = attachment_is_needed(world, parent);
	const int depth =
		parent.node == NO_NODE ? 0 : scene->nodes.items[parent.node].depth + attachments;

	/* Each morph counts as a node, which bounds the memory that weights take. */
	const int nodes = scene->nodes.count - scene->vacancies + scene->weights.count + attachments;

	if (scene_find_node(scene, section->name) != NO_NODE)
		return fail(error, ERROR_BAD_VALUE, "another section already has the name '%s'",
		            section->name);
	if (nodes + (model ? model->joints.count + model->morphs.count : 0) >= LIMIT_NODES)
		return fail(error, ERROR_LIMIT, "the scene is past the limit of %d nodes", LIMIT_NODES);
	if (depth + (model ? deepest_joint(model) : 0) >= LIMIT_TREE_DEPTH)
		return fail_too_deep(error);
	if (section->kind == SECTION_LIGHT && scene->lights.count == LIMIT_LIGHTS)
		return fail(error, ERROR_LIMIT, "the scene is past the limit of %d lights", LIMIT_LIGHTS);
	return true;
}

/* If a reload fails on a section that is not in the file, the error says that a client made it. */
static bool prefix_limit_error(const struct world_builder *builder, const struct section *section)
{
	if (section_by_client(section) && section != builder->changed)
		error_prefix(builder->error, "a client made it");
	return section_prefix_error(section, NULL, builder->error);
}

static bool build_node(const struct world_builder *builder, const struct section *section, int rank)
{
	struct world *world = builder->world;
	struct attachment parent = attachment_find_grip(world, section->values.parent);
	if (!world_find_linked(builder, section, "parent", section->values.parent, &parent.node))
		return false;

	struct figure figure = {0};
	const bool ok = (!section_is_figure(section) || prepare_figure(builder, section, &figure)) &&
	                (check_limits(world, section, parent, figure.body.model, builder->error) ||
	                 prefix_limit_error(builder, section));
	if (!ok) {
		figure_finish(&figure);
		return false;
	}

	const int node = scene_add_node(&world->scene, g_strdup(section->name),
	                                attachment_use(world, parent), TRANSFORM_IDENTITY);
	section_ops[section->kind].add(world, node, rank, figure.body.model ? &figure : NULL);
	world->scene.nodes.items[node].orphaned =
		section->values.parent && parent.node == NO_NODE && section->kind != SECTION_CAMERA;
	apply_section(world, section, PART_ALL, builder->now, 0);
	return true;
}

static bool build_section(const struct world_builder *builder, int index, int depth);

/* A section may name a parent that comes later, but the scene needs parents first. */
static bool build_parent(const struct world_builder *builder, const struct section *section,
                         int depth)
{
	const struct settings *settings = builder->world->settings;
	const char *name = section->values.parent;
	g_autofree char *owner_name = lookup_owner_name(name);
	const struct section *owner = settings_find_node(settings, owner_name);
	if (!owner)
		return true;

	const int index = settings_index(settings, owner->title);
	if (builder->progress[index] == WAITING_FOR_PARENT)
		error_set(builder->error, ERROR_PARENT_CYCLE, "a cycle: '%s' hangs from '%s'", name,
		          section->name);
	else if (depth == LIMIT_TREE_DEPTH)
		fail_too_deep(builder->error);
	else
		return build_section(builder, index, depth + 1);
	return section_prefix_error(section, "parent", builder->error);
}

static bool build_section(const struct world_builder *builder, int index, int depth)
{
	const struct section *section = builder->world->settings->sections.items[index];
	if (builder->progress[index] == BUILT)
		return true;

	builder->progress[index] = WAITING_FOR_PARENT;
	if (section_kind_is_node(section->kind) &&
	    ((section->values.parent && !build_parent(builder, section, depth)) ||
	     !build_node(builder, section, index)))
		return false;
	builder->progress[index] = BUILT;
	return true;
}

bool world_can_show(struct world *world, const struct section *section, struct error *error)
{
	const bool has_text = section->values.overlay.text || section->values.geometry.text ||
	                      section->values.stale.after > 0 ||
	                      section->values.render.debug & DEBUG_NAMES;
	return !has_text || builtins_prepare_text(world->builtins, error) ||
	       section_prefix_error(section, "text", error);
}

/* Builds the parts of a section that may name any node, so all nodes must exist by now. */
static bool link_section(const struct world_builder *builder, const struct section *section)
{
	const struct section_ops *ops = &section_ops[section->kind];

	if (!world_can_show(builder->world, section, builder->error) ||
	    (ops->link && !ops->link(builder, section)))
		return false;
	if (!section_kind_is_node(section->kind))
		apply_appearance(builder->world, section, &section->values);
	return true;
}

static bool build_all(const struct world_builder *builder)
{
	struct world *world = builder->world;

	array_for_each(section, &world->settings->sections)
		references_add(&world->references, world->settings, *section);
	for (int index = 0; index < world->settings->sections.count; index++)
		if (!build_section(builder, index, 0))
			return false;
	array_for_each(section, &world->settings->sections)
		if (!link_section(builder, *section))
			return false;
	scene_sort_by_rank(&world->scene);
	return true;
}

struct world *world_build(struct settings *settings, struct builtins *builtins,
                          GHashTable *coreset_cache, const struct section *changed,
                          struct error *error)
{
	struct world *world = g_new0(struct world, 1);
	world->settings = settings;
	world->builtins = builtins;
	world->overlay_by_name = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	world->contact_by_name = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	world->parts_by_figure =
		g_hash_table_new_full(g_str_hash, g_str_equal, g_free, figure_parts_destroy);
	world->orphans = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	world->coreset_cache = coreset_cache;
	scene_init(&world->scene);

	g_autofree unsigned char *progress = g_malloc0(settings->sections.count);
	if (!build_all(&(struct world_builder){world, changed, 0, progress, error}))
		g_clear_pointer(&world, world_destroy);
	return world;
}

void world_destroy(struct world *world)
{
	if (!world)
		return;
	array_finish_each(&world->contacts, contact_finish);
	g_free(world->unprimed_contacts.items);
	g_free(world->overlays.items);
	g_hash_table_unref(world->overlay_by_name);
	g_hash_table_unref(world->contact_by_name);
	g_hash_table_unref(world->parts_by_figure);
	g_hash_table_unref(world->orphans);
	references_finish(&world->references);
	motion_blur_finish(&world->blur);
	motion_finish(&world->motion);
	scene_finish(&world->scene);
	settings_destroy(world->settings);
	g_free(world);
}

bool world_extend(struct world *world, struct section *section, nanoseconds now,
                  struct error *error)
{
	const struct world_builder builder = {world, section, now, NULL, error};
	const int rank = world->settings->sections.count;

	if (rank >= LIMIT_NODES)
		return fail(error, ERROR_LIMIT, "past the limit of %d sections", LIMIT_NODES);
	if (section_kind_is_node(section->kind) ? !build_node(&builder, section, rank)
	                                        : !link_section(&builder, section))
		return false;
	settings_put(world->settings, section_ref(section));
	references_add(&world->references, world->settings, section);
	return true;
}

static bool relink_figure(const struct world_builder *builder, const struct section *section)
{
	struct world *world = builder->world;
	struct scene *scene = &world->scene;
	struct figure *figure = lookup_figure(world, section->name, NULL);
	struct player player = {0};

	if (scene->nodes.items[figure->node].orphaned)
		g_hash_table_add(world->orphans, g_strdup(section->title));
	if (!find_idle(builder, section, &figure->body, &player)) {
		player_finish(&player);
		return false;
	}

	motion_advance_figure(&world->motion, scene, figure, builder->now);
	struct saved_figure saved = figure_save(figure, scene, builder->now);
	lookup_saved_clip(world, &saved);
	figure_restore_player(&world->motion, scene, figure, player, &saved, builder->now);
	saved_figure_finish(&saved);
	return true;
}

bool world_relink(struct world *world, const struct section *section, const struct section *changed,
                  nanoseconds now, struct error *error)
{
	const struct world_builder builder = {world, changed, now, NULL, error};

	g_hash_table_remove(world->orphans, section->title);
	return section_is_figure(section) ? relink_figure(&builder, section)
	                                  : link_section(&builder, section);
}

void world_inherit_contacts(struct world *world, const struct world *old)
{
	array_for_each(contact, &world->contacts) {
		void *index = NULL;
		if (g_hash_table_lookup_extended(old->contact_by_name, contact->name, NULL, &index))
			contact_inherit(contact, &world->scene, &old->contacts.items[GPOINTER_TO_INT(index)],
			                &old->scene);
	}
}
