#include "stage/prune.h"

#include "stage/dress.h"
#include "stage/mount.h"

/* A small scene is not rebuilt for every few removals. */
enum { LEAST_VACANCIES = 256 };

static void vacate_drawables(struct exhibit *exhibit, int node)
{
	struct scene *scene = &exhibit->scene;

	for (int i = scene->nodes.items[node].drawable;
	     i != NO_INDEX && i < scene->drawables.count && scene->drawables.items[i].node == node;
	     i++) {
		struct drawable *drawable = &scene->drawables.items[i];
		exhibit->scene.timed_shaders -= drawable->timed;
		resource_unref(drawable->mesh);
		g_free(drawable->material.uniforms);
		*drawable = (struct drawable){.node = node, .rank = drawable->rank};
		exhibit->vacancies++;
	}
}

static void remove_light(struct scene *scene, int light)
{
	array_remove(&scene->lights, light);
	for (int i = light; i < scene->lights.count; i++)
		scene->nodes.items[scene->lights.items[i].node].light = i;
}

/* The node keeps its name, for notices about it that have yet to be announced. */
static void vacate_node(struct exhibit *exhibit, int index)
{
	struct scene *scene = &exhibit->scene;
	struct node *node = &scene->nodes.items[index];

	vacate_drawables(exhibit, index);
	movers_halt(&exhibit->motion.movers, scene, index);
	if (node->light != NO_INDEX)
		remove_light(scene, node->light);
	if (node->trail != NO_INDEX)
		trail_refill(&exhibit->motion.trails.items[node->trail], (struct points){0}, 0);
	if (scene->parents.items[index] != NO_NODE)
		scene->nodes.items[scene->parents.items[index]].children--;

	g_hash_table_remove(scene->node_by_name, node->name);
	node->figure = node->light = node->trail = NO_INDEX;
	node->posed = 0;
	node->value_source = VALUE_NONE;
	node->hidden = node->vacant = true;
	scene->vacancies++;
}

static void prune_node(struct exhibit *exhibit, const char *name, nanoseconds now)
{
	struct scene *scene = &exhibit->scene;
	const int node = scene_find_node(scene, name), parent = scene->parents.items[node];
	struct figure *figure = motion_figure_of(&exhibit->motion, scene, node);
	const int last = node + (figure ? figure_joint_count(figure) : 0);

	if (figure)
		motion_remove_figure(&exhibit->motion, scene, figure, now);
	for (int i = node; i <= last; i++)
		vacate_node(exhibit, i);
	if (mount_is_unused(scene, parent))
		vacate_node(exhibit, parent);
}

/* Returns the index that the name had. */
static int vacate_name(struct exhibit *exhibit, GHashTable *by_name, const char *name)
{
	const int index = GPOINTER_TO_INT(g_hash_table_lookup(by_name, name));
	g_hash_table_remove(by_name, name);
	exhibit->vacancies++;
	return index;
}

static void prune_named(struct exhibit *exhibit, const struct section *section, nanoseconds now)
{
	if (section_kind_is_node(section->kind))
		prune_node(exhibit, section->name, now);
	else if (section->kind == SECTION_OVERLAY)
		exhibit->overlays.items[vacate_name(exhibit, exhibit->overlay_by_name, section->name)] =
			(struct placed_overlay){.node = NO_NODE, .hidden = true};
	else if (section->kind == SECTION_CONTACT)
		contact_finish(&exhibit->contacts
		                    .items[vacate_name(exhibit, exhibit->contact_by_name, section->name)]);

	g_hash_table_remove(exhibit->orphans, section->title);
	references_remove(&exhibit->references, exhibit->settings, section);
	settings_remove(exhibit->settings, section->title);
}

void exhibit_prune(struct exhibit *exhibit, const struct section *section, nanoseconds now)
{
	if (section_kind_is_named(section->kind)) {
		prune_named(exhibit, section, now);
		return;
	}
	const struct section *defaults = settings_reset(exhibit->settings, section->kind);
	dress_looks(exhibit, defaults, &defaults->values);
}

bool exhibit_is_sparse(const struct exhibit *exhibit)
{
	const struct scene *scene = &exhibit->scene;
	const int places = scene->nodes.count + scene->drawables.count + exhibit->overlays.count +
	                   exhibit->contacts.count + exhibit->settings->sections.count;

	return scene->vacancies + exhibit->vacancies > MAX(places / 2, LEAST_VACANCIES);
}
