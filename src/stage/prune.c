#include "stage/prune.h"

static void vacate(struct exhibit *exhibit, int index)
{
	struct scene *scene = &exhibit->scene;
	struct node *node = &scene->nodes.items[index];
	struct drawable *drawable = &scene->drawables.items[node->drawable];

	exhibit->timed_shaders -= drawable->timed;
	resource_unref(drawable->mesh);
	g_free(drawable->material.uniforms);
	*drawable = (struct drawable){.node = index, .rank = drawable->rank};

	movers_halt(&exhibit->motion.movers, scene, index);
	g_hash_table_remove(scene->node_by_name, node->name);
	if (scene->parents.items[index] != NO_NODE)
		scene->nodes.items[scene->parents.items[index]].dependents--;
	node->posed = 0;
	node->hidden = node->vacant = true;
	scene->vacancies++;
}

bool exhibit_prune(struct exhibit *exhibit, const struct section *section)
{
	const struct scene *scene = &exhibit->scene;
	if (section->kind != SECTION_NODE || section_is_figure(section) || exhibit->has_orphans ||
	    scene->vacancies > scene->nodes.count / 2)
		return false;

	const int index = scene_find_node(scene, section->name);
	if (scene->nodes.items[index].dependents || scene->nodes.items[index].trail != NO_INDEX)
		return false;
	vacate(exhibit, index);
	settings_remove(exhibit->settings, section->title);
	return true;
}
