/* Removes a section without a rebuild, in time proportional to the section and not to the scene.
 * Its resources are released at once, but its array slots stay vacant until a rebuild. */
#include "engine/apply_section.h"
#include "engine/section_ops.h"

/* A small scene is not rebuilt for every few removals. */
enum { LEAST_VACANCIES = 256 };

static void vacate_drawables(struct world *world, int node)
{
	struct scene *scene = &world->scene;

	for (int i = scene->nodes.items[node].drawable;
	     i != NO_INDEX && i < scene->drawables.count && scene->drawables.items[i].node == node;
	     i++) {
		scene_clear_drawable(scene, &scene->drawables.items[i]);
		world->vacancies++;
	}
}

static void remove_light(struct scene *scene, int light)
{
	array_remove(&scene->lights, light);
	for (int i = light; i < scene->lights.count; i++)
		scene->nodes.items[scene->lights.items[i].node].light = i;
}

/* The node keeps its name, because events that are still queued may refer to it. */
static void vacate_node(struct world *world, int index)
{
	struct scene *scene = &world->scene;
	struct node *node = &scene->nodes.items[index];

	vacate_drawables(world, index);
	node_tweens_halt(&world->motion.tweens, scene, index);
	if (node->light != NO_INDEX)
		remove_light(scene, node->light);
	if (node->trail != NO_INDEX)
		trail_refill(&world->motion.trails.items[node->trail], (struct points){0}, 0);
	if (scene->parents.items[index] != NO_NODE)
		scene->nodes.items[scene->parents.items[index]].children--;

	g_hash_table_remove(scene->node_by_name, node->name);
	node->figure = node->light = node->trail = NO_INDEX;
	scene->posed.items[index] = 0;
	node->value_source = VALUE_NONE;
	node->hidden = node->vacant = true;
	scene->vacancies++;
}

/* Only joints and their attachments have a slash in their names. */
static bool attachment_is_unused(const struct scene *scene, int node)
{
	const struct node *attachment = node == NO_NODE ? NULL : &scene->nodes.items[node];
	return attachment && attachment->children == 0 && attachment->figure == NO_INDEX &&
	       strchr(attachment->name, '/');
}

static void prune_node(struct world *world, const char *name, nanoseconds now)
{
	struct scene *scene = &world->scene;
	const int node = scene_find_node(scene, name), parent = scene->parents.items[node];
	struct figure *figure = motion_figure_of(&world->motion, scene, node);
	const int last = node + (figure ? figure_joint_count(figure) : 0);

	if (figure)
		motion_remove_figure(&world->motion, scene, figure, now);
	for (int i = node; i <= last; i++)
		vacate_node(world, i);
	if (attachment_is_unused(scene, parent))
		vacate_node(world, parent);
}

void world_prune(struct world *world, const struct section *section, nanoseconds now)
{
	if (!section_kind_is_named(section->kind)) {
		const struct section *defaults = settings_reset(world->settings, section->kind);
		apply_appearance(world, defaults, &defaults->values);
		return;
	}
	if (section_kind_is_node(section->kind))
		prune_node(world, section->name, now);
	if (section_ops[section->kind].remove)
		section_ops[section->kind].remove(world, section->name);
	g_hash_table_remove(world->orphans, section->title);
	references_remove(&world->references, world->settings, section);
	settings_remove(world->settings, section->title);
}

bool world_is_sparse(const struct world *world)
{
	const struct scene *scene = &world->scene;
	const int places = scene->nodes.count + scene->drawables.count + world->overlays.count +
	                   world->contacts.count + world->settings->sections.count;

	return scene->vacancies + world->vacancies > MAX(places / 2, LEAST_VACANCIES);
}
