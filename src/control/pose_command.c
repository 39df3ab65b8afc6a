/* Handles the `pose` command: parses and applies transforms, joint values and morph weights. */
#include "motion/pose.h"

#include <string.h>

#include "base/text.h"
#include "control/handlers.h"
#include "control/scalar_joint.h"
#include "engine/name_lookup.h"

G_STATIC_ASSERT(TRANSFORM_ORDER == PLACEMENT_MATRIX + 1);

static bool read_order(json_object *value, struct placement *placement, struct error *error)
{
	if (!json_is_text(value))
		return json_wrong_type(value, "a string such as \"xyz\"", error);
	const int order = text_parse_choice(json_object_get_string(value), euler_order_names, error);
	placement->order = order;
	return order >= 0;
}

static bool read_part(enum placement_key key, json_object *value, struct placement *placement,
                      struct error *error)
{
	if (placement->parts & placement_key_parts(key))
		return fail(error, ERROR_BAD_VALUE, "a transform has one rotation, or else only a matrix");

	double numbers[PLACEMENT_MAX_NUMBERS];
	const int count = json_to_numbers(value, numbers, PLACEMENT_MAX_NUMBERS, error);
	return count >= 0 && placement_set(placement, key, numbers, count, error);
}

bool pose_read_transform(json_object *transform, struct placement *placement, struct error *error)
{
	if (!json_object_is_type(transform, json_type_object))
		return json_wrong_type(transform, "a transform such as {\"deg\":[0,90,0]}", error);

	json_object_object_foreach(transform, name, value) {
		const int key = text_parse_choice(name, transform_keys, error);
		if (key < 0) {
			error->code = ERROR_UNKNOWN_KEY;
			return false;
		}
		if (key == TRANSFORM_VALUE)
			return fail(error, ERROR_BAD_VALUE,
			            "only a robot's moving joint or a morph takes a value");
		if (!(key == TRANSFORM_ORDER ? read_order(value, placement, error)
		                             : read_part(key, value, placement, error)))
			return fail_within(error, "%s", name);
	}
	return true;
}

/* What the names of a request are relative to. */
struct scope {
	const struct world *world;
	struct figure *figure; /* If it is NULL, the names are full node names. */
	int space;
};

static int find_node(const struct scope *scope, const char *name, struct error *error)
{
	if (!scope->figure)
		return lookup_node(scope->world, name, error);

	const int joint = model_need_joint(scope->figure->body.model, name, error);
	if (joint != NO_JOINT)
		return figure_joint_node(scope->figure, joint);
	error_prefix(error, "%s", scope->figure->name);
	return NO_NODE;
}

/* If the model rests in a T-pose, as the boxer does, the spaces are equal and local is cheaper. */
enum pose_space pose_default_space(const struct world *world, const char *name, int node)
{
	const struct figure *figure = motion_figure_with_joint(&world->motion, &world->scene, node);
	if (!figure || !figure->body.model->is_humanoid || figure->body.rests_in_t_pose)
		return SPACE_LOCAL;

	const char *slash = strchr(name, '/'), *joint = slash ? slash + 1 : name;
	return human_joint_by_name(joint) < HUMAN_JOINT_COUNT ? SPACE_REST : SPACE_LOCAL;
}

static bool read_node(const struct scope *scope, int node, const char *name, json_object *transform,
                      struct pose_draft *draft, struct error *error)
{
	struct figure *figure =
		motion_figure_with_joint(&scope->world->motion, &scope->world->scene, node);
	if (figure && scalar_joint_accepts(figure_joint_of(figure, node), transform))
		return scalar_joint_read(draft, figure, node - figure_joint_node(figure, 0), transform,
		                         error);

	struct node_pose *pose = &draft->poses.items[draft->poses.count++];
	*pose = (struct node_pose){node, scope->space == SPACE_BY_NAME
	                                     ? pose_default_space(scope->world, name, node)
	                                     : (enum pose_space)scope->space};
	return pose_read_transform(transform, &pose->placement, error);
}

/* Returns the figure that has a morph of that name, or NULL. */
static struct figure *find_morph_figure(const struct scope *scope, const char *name)
{
	if (!scope->figure)
		return lookup_morph_figure(scope->world, name);
	return model_find_morph(scope->figure->body.model, name) == NO_MORPH ? NULL : scope->figure;
}

static bool read_joints(const struct scope *scope, json_object *joints, struct pose_draft *draft,
                        struct error *error)
{
	const int count = json_object_object_length(joints);

	json_object_object_foreach(joints, name, transform) {
		const int node = find_node(scope, name, error);
		struct figure *morphed = node == NO_NODE ? find_morph_figure(scope, name) : NULL;
		if (node == NO_NODE && !morphed)
			return false;

		array_reserve(&draft->poses, MAX(count, draft->poses.count + 1));
		if (!(morphed ? scalar_joint_read_morph(draft, morphed,
		                                        scope->figure ? name : strchr(name, '/') + 1,
		                                        transform, error)
		              : read_node(scope, node, name, transform, draft, error)))
			return fail_within(error, "%.200s", name);
	}
	return true;
}

/* A request with only morph weights does not take a figure over from its clips. */
static void apply_draft(struct engine *engine, struct pose_request pose,
                        const struct pose_draft *draft, bool names_morphs)
{
	struct world *world = engine->world;

	pose.poses = draft->poses.items;
	pose.count = draft->poses.count;
	if (pose.count || pose.reset || !(names_morphs || draft->morph_weights.count))
		motion_pose(&world->motion, &world->scene, &pose, engine->now);
	array_for_each(posed, &draft->poses)
		if (posed->node == world->scene.camera)
			engine_place_camera(engine, posed->placement.parts, MAX(pose.over, 0));
	pose_draft_set_morphs(draft, engine, pose.over);
}

bool handle_pose(struct call *call, struct engine *engine, struct error *error)
{
	static const char *const spaces[] = {"local", "rest", "world", NULL};
	json_object *request = call->request.json, *joints = json_member(request, "joints");
	json_object *morphs = json_member(request, "morphs");
	const char *figure_name = json_string(request, "figure"),
			   *space = json_string(request, "space");
	const bool packed = call->request.payload || json_member(request, "layout");
	struct world *world = engine->world;

	struct pose_request pose = {
		.figure = figure_name ? lookup_figure(world, figure_name, error) : NULL,
		.reset = json_flag(request, "reset"),
		.over = read_ease(request),
	};
	if (figure_name && !pose.figure)
		return false;
	if (morphs && (packed || !pose.figure))
		return fail(error, ERROR_BAD_REQUEST, "'morphs' needs a 'figure', and no 'layout'");
	if (!joints && !morphs && !packed && !(pose.figure && pose.reset))
		return fail(error, ERROR_BAD_REQUEST, "pose needs 'joints', or 'figure' and 'reset'");

	const struct scope scope = {world, pose.figure,
	                            space ? text_parse_choice(space, spaces, error) : SPACE_BY_NAME};
	if (space && scope.space < 0)
		return fail_within(error, "space");
	if (packed)
		return pose_packed(call, engine, pose, scope.space, error);

	g_auto(pose_draft_t) draft = {0};
	if ((joints && !read_joints(&scope, joints, &draft, error)) ||
	    (morphs && !scalar_joint_read_morphs(&draft, pose.figure, morphs, error)))
		return false;
	call->is_empty = !draft.poses.count && !draft.morph_weights.count && !pose.reset;
	apply_draft(engine, pose, &draft, morphs);
	return true;
}
