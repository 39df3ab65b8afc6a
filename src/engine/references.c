#include "engine/references.h"

#include "engine/name_lookup.h"

typedef void edit_map(struct multimap *map, const char *name, int value);

void references_finish(struct references *references)
{
	multimap_finish(&references->nodes);
	multimap_finish(&references->idle_users);
	multimap_finish(&references->clip_owners);
}

static void edit_node(struct references *references, edit_map *edit, const char *name, int id)
{
	g_autofree char *owner = name ? lookup_owner_name(name) : NULL;
	if (owner)
		edit(&references->nodes, owner, id);
}

static void edit_all(struct references *references, edit_map *edit, const struct section *section,
                     int id)
{
	const struct values *values = &section->values;
	const struct model *model = section_model(section);

	edit_node(references, edit, values->parent, id);
	edit_node(references, edit, values->follow, id);
	if (section->kind == SECTION_PART)
		edit_node(references, edit, section->name, id);
	for (char **name = values->contact.nodes; name && *name; name++)
		edit_node(references, edit, *name, id);
	for (char **name = values->contact.against; name && *name; name++)
		edit_node(references, edit, *name, id);
	for (char **name = values->idle; name && *name; name++)
		edit(&references->idle_users, *name, id);
	for (int i = 0; model && i < model->clips.count; i++)
		edit(&references->clip_owners, model->clips.items[i].name, id);
}

void references_add(struct references *references, const struct settings *settings,
                    const struct section *section)
{
	edit_all(references, multimap_add, section, settings_id_of(settings, section->title));
}

void references_remove(struct references *references, const struct settings *settings,
                       const struct section *section)
{
	edit_all(references, multimap_remove, section, settings_id_of(settings, section->title));
}

static bool is_removed(const struct impact *impact, const struct section *section)
{
	return impact->removed_titles && g_hash_table_contains(impact->removed_titles, section->title);
}

static void find_node_users(struct impact *impact, const struct world *world, const char *name)
{
	multimap_for_each(id, &world->references.nodes, name) {
		const struct section *user = settings_by_id(world->settings, id);
		if (is_removed(impact, user))
			continue;
		array_append(&impact->relinked, user);
		impact->needs_rebuild |= section_kind_is_node(user->kind) ||
		                         section_key_is_from_file(user, "nodes") ||
		                         section_key_is_from_file(user, "against");
	}
}

/* A [clip] section overrides a figure's own clip, but a clip in another model's file does not. */
static bool add_clip_user(struct impact *impact, const struct world *world,
                          const struct figure *figure, const char *name, bool from_file)
{
	const struct section *user =
		settings_find_node(world->settings, world->scene.nodes.items[figure->node].name);
	if (is_removed(impact, user) || (from_file && model_find_clip(figure->body.model, name)))
		return false;
	array_append(&impact->relinked, user);
	return true;
}

static void find_clip_users(struct impact *impact, const struct world *world, const char *name,
                            bool from_file)
{
	multimap_for_each(id, &world->references.idle_users, name) {
		const struct section *user = settings_by_id(world->settings, id);
		if (add_clip_user(impact, world, lookup_figure(world, user->name, NULL), name, from_file))
			impact->needs_rebuild |= section_key_is_from_file(user, "idle");
	}
	multimap_for_each(node, &world->motion.players, name)
		add_clip_user(impact, world, motion_figure_of(&world->motion, &world->scene, node), name,
		              from_file);
}

static bool provide_same_clips(const struct section *a, const struct section *b)
{
	const char *const *a_map = (const char *const *)a->values.humanoid;
	const char *const *b_map = (const char *const *)b->values.humanoid;
	return section_model(a) == section_model(b) &&
	       (a_map && b_map ? g_strv_equal(a_map, b_map) : a_map == b_map);
}

/* A clip's name resolves to the first section whose file has such a clip. */
static bool changes_clip_owner(const struct impact *impact, const struct world *world,
                               const struct section *section, const char *name)
{
	const struct section *first = lookup_clip_owner(world, name);
	if (first != section)
		return !first;

	multimap_for_each(id, &world->references.clip_owners, name) {
		const struct section *next = settings_by_id(world->settings, id);
		if (!is_removed(impact, next))
			return !provide_same_clips(section, next);
	}
	return true;
}

static void find_users(struct impact *impact, const struct world *world,
                       const struct section *section)
{
	const struct model *model = section_model(section);

	if (section_kind_is_node(section->kind))
		find_node_users(impact, world, section->name);
	if (section->kind == SECTION_CLIP)
		find_clip_users(impact, world, section->name, false);
	for (int i = 0; model && i < model->clips.count; i++)
		if (changes_clip_owner(impact, world, section, model->clips.items[i].name))
			find_clip_users(impact, world, model->clips.items[i].name, true);
}

struct impact impact_of_adding(const struct world *world, const struct section *section)
{
	struct impact impact = {0};
	find_users(&impact, world, section);
	return impact;
}

static void add_removed(struct impact *impact, struct section *section)
{
	if (g_hash_table_add(impact->removed_titles, section->title))
		array_append(&impact->removed, section_ref(section));
	impact->needs_rebuild |= section->kind == SECTION_CAMERA;
}

/* An orphan that names a joint which the figure lacks is not the figure's child. A part always is.
 */
static void add_children(struct impact *impact, const struct world *world, const char *name)
{
	multimap_for_each(id, &world->references.nodes, name) {
		struct section *user = settings_by_id(world->settings, id);
		const char *parent = user->values.parent;
		g_autofree char *owner = parent ? lookup_owner_name(parent) : NULL;
		if (user->kind == SECTION_PART ||
		    (!g_strcmp0(owner, name) && lookup_node(world, parent, NULL) != NO_NODE))
			add_removed(impact, user);
	}
}

struct impact impact_of_removing(const struct world *world, const struct section *section)
{
	struct impact impact = {.removed_titles = g_hash_table_new(g_str_hash, g_str_equal)};

	add_removed(&impact, settings_find(world->settings, section->title));
	for (int i = 0; i < impact.removed.count; i++)
		if (section_kind_is_node(impact.removed.items[i]->kind))
			add_children(&impact, world, impact.removed.items[i]->name);
	for (int i = 0; i < impact.removed.count; i++)
		find_users(&impact, world, impact.removed.items[i]);
	return impact;
}

void impact_finish(struct impact *impact)
{
	array_release_each(&impact->removed, section_unref);
	g_free(impact->relinked.items);
	g_clear_pointer(&impact->removed_titles, g_hash_table_unref);
}
