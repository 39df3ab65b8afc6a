#include "engine/attachment.h"

#include "engine/name_lookup.h"
#include "rig/hand_grip.h"

/* Exporters leave scales such as 0.99999, which mean one. */
#define SCALE_NOISE 0.01f

struct attachment attachment_find_grip(const struct world *world, const char *name)
{
	const struct attachment none = {NO_NODE, SIDE_COUNT};
	const char *slash = name ? strchr(name, '/') : NULL;
	const enum side side = slash ? grip_side_by_name(slash + 1) : SIDE_COUNT;
	if (side == SIDE_COUNT)
		return none;

	g_autofree char *owner = lookup_owner_name(name);
	const struct figure *figure = lookup_figure(world, owner, NULL);
	if (!figure || !figure->body.model->is_humanoid ||
	    model_find_joint(figure->body.model, slash + 1) != NO_JOINT)
		return none;

	const int wrist = humanoid_joint(&figure->body.model->humanoid, side, HUMAN_LEFT_WRIST);
	return wrist == NO_JOINT ? none : (struct attachment){figure_joint_node(figure, wrist), side};
}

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

/* A humanoid's skeleton is often in centimetres, under a root that shrinks it. */
bool attachment_is_needed(const struct world *world, struct attachment attachment)
{
	return attachment.grip != SIDE_COUNT ||
	       fabsf(joint_world_scale(world, attachment.node) - 1) > SCALE_NOISE;
}

static char *name_of(const struct world *world, struct attachment attachment)
{
	const struct figure *figure = motion_figure_of(&world->motion, &world->scene, attachment.node);
	if (attachment.grip != SIDE_COUNT)
		return g_strconcat(figure->name, "/", grip_names[attachment.grip], NULL);
	return g_strconcat(world->scene.nodes.items[attachment.node].name, " (mount)", NULL);
}

static struct transform rest_of(const struct world *world, struct attachment attachment)
{
	const struct figure *figure = motion_figure_of(&world->motion, &world->scene, attachment.node);
	struct transform rest = TRANSFORM_IDENTITY;

	if (attachment.grip != SIDE_COUNT) {
		rest = grip_measure(figure->body.model, attachment.grip);
		rest.position = glms_vec3_scale(rest.position, figure->body.scale);
	} else {
		rest.scale = glms_vec3_broadcast(1 / joint_world_scale(world, attachment.node));
	}
	return rest;
}

int attachment_use(struct world *world, struct attachment attachment)
{
	if (!attachment_is_needed(world, attachment))
		return attachment.node;

	g_autofree char *name = name_of(world, attachment);
	const int present = scene_find_node(&world->scene, name);
	if (present != NO_NODE)
		return present;
	return scene_add_node(&world->scene, g_steal_pointer(&name), attachment.node,
	                      rest_of(world, attachment));
}
