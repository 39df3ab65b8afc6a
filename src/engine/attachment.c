#include "engine/attachment.h"

#include <string.h>

/* Exporters leave scales such as 0.99999, which mean one. */
#define SCALE_NOISE 0.01f

/* Returns the scale that a humanoid's file gives a joint at rest, or 1 for any other node. */
static float joint_world_scale(const struct world *world, int node)
{
	const struct figure *figure =
		node == NO_NODE ? NULL : motion_figure_of(&world->motion, &world->scene, node);
	if (!figure || !figure->body.model->is_humanoid)
		return 1;

	float factor = 1;
	for (; node != figure->node; node = world->scene.parents.items[node]) {
		const vec3s scale = world->scene.nodes.items[node].rest.scale;
		factor *= cbrtf(fabsf(scale.x * scale.y * scale.z));
	}
	return isnormal(factor) ? factor : 1;
}

bool attachment_is_needed(const struct world *world, int parent)
{
	return fabsf(joint_world_scale(world, parent) - 1) > SCALE_NOISE;
}

int attachment_on(struct world *world, int parent)
{
	if (!attachment_is_needed(world, parent))
		return parent;

	struct scene *scene = &world->scene;
	g_autofree char *name = g_strconcat(scene->nodes.items[parent].name, " (mount)", NULL);
	const int present = scene_find_node(scene, name);
	if (present != NO_NODE)
		return present;

	struct transform rest = TRANSFORM_IDENTITY;
	rest.scale = glms_vec3_broadcast(1 / joint_world_scale(world, parent));
	return scene_add_node(scene, g_steal_pointer(&name), parent, rest);
}

/* Only joints and their attachments have a slash in their names. */
bool attachment_is_unused(const struct scene *scene, int node)
{
	const struct node *attachment = node == NO_NODE ? NULL : &scene->nodes.items[node];
	return attachment && attachment->children == 0 && attachment->figure == NO_INDEX &&
	       strchr(attachment->name, '/');
}
