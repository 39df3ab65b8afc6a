/* Handles the `pose` command: parses and applies transforms, joint values and morph weights. */
#include <string.h>

#include "base/did_you_mean.h"
#include "base/text.h"
#include "control/handlers.h"
#include "engine/name_lookup.h"
#include "motion/apply_pose.h"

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

struct morph_weight {
	struct figure *figure;
	int morph;
	float weight;
};

/* What a pose request has asked for so far. */
struct pose_draft {
	const struct world *world;
	struct figure *figure; /* Names are relative to it. If it is NULL, they are full node names. */
	int space;
	ARRAY(struct node_pose) poses;
	ARRAY(struct morph_weight) morph_weights;
};

static bool is_one_number(json_object *value)
{
	return value && (!json_object_is_type(value, json_type_array) || json_length(value) == 1);
}

/* Returns whether a transform is to be read as one number for that joint. */
static bool is_joint_value(const struct joint *joint, json_object *transform)
{
	return joint->kind != JOINT_FREE &&
	       (json_is_number(transform) || json_member(transform, "value") ||
	        is_one_number(json_member(transform, "deg") ?: json_member(transform, "rad")));
}

/* Reads a joint's value in radians or metres, or a morph's weight. */
static bool read_value(bool is_angle, json_object *transform, double *value, struct error *error)
{
	if (json_is_number(transform))
		return json_to_number(transform, value, error);

	json_object *degrees = is_angle ? json_member(transform, "deg") : NULL;
	json_object *radians = is_angle ? json_member(transform, "rad") : NULL;
	json_object *given = json_member(transform, "value") ?: degrees ?: radians;
	if (!is_one_number(given) || json_object_object_length(transform) != 1)
		return fail(error, ERROR_BAD_VALUE, "takes one number and nothing else, as %s",
		            is_angle ? "{\"value\":RADIANS} or {\"deg\":DEGREES}" : "{\"value\":NUMBER}");
	if (json_to_numbers(given, value, 1, error) != 1)
		return false;
	*value *= given == degrees ? M_PI / 180 : 1;
	return true;
}

static bool read_robot_joint(struct pose_draft *draft, struct figure *figure, int joint,
                             json_object *transform, struct error *error)
{
	const struct joint *moving = &figure->body.model->joints.items[joint];
	double value = 0;
	if (!read_value(moving->kind == JOINT_HINGE, transform, &value, error))
		return false;

	const struct placement placement = {
		.parts = joint_moving_part(moving),
		.given = body_joint_at(&figure->body, joint, value),
		.rotation_key = PLACEMENT_XYZW,
	};
	array_append(&draft->poses, (struct node_pose){figure_joint_node(figure, joint), SPACE_LOCAL,
	                                               placement, .goal = {VALUE_SENT, value}});
	return true;
}

/* Adds the weight for every morph of that name, and returns whether there is any. */
static bool add_morphs(struct pose_draft *draft, struct figure *figure, const char *name,
                       double weight)
{
	const struct model *model = figure->body.model;
	const int before = draft->morph_weights.count;

	for (int i = 0; i < model->morphs.count; i++)
		if (!strcmp(model->morphs.items[i].label, name) ||
		    !strcmp(model->morphs.items[i].name, name))
			array_append(&draft->morph_weights, (struct morph_weight){figure, i, (float)weight});
	return draft->morph_weights.count > before;
}

static bool read_morph(struct pose_draft *draft, struct figure *figure, const char *name,
                       json_object *transform, struct error *error)
{
	double weight = 0;
	return read_value(false, transform, &weight, error) && add_morphs(draft, figure, name, weight);
}

static bool fail_unknown_morph(const struct model *model, const char *name, struct error *error)
{
	struct suggestion nearest = {.typed = name};
	array_for_each(morph, &model->morphs)
		suggestion_consider(&nearest, morph->label);
	return fail(error, ERROR_UNKNOWN_NODE, "no morph '%.200s'%s", name, suggestion_text(&nearest));
}

/* Adds the weights in a request's "morphs", where names cannot clash with those of joints. */
static bool read_morphs(struct pose_draft *draft, json_object *morphs, struct error *error)
{
	json_object_object_foreach(morphs, name, value) {
		double weight = 0;
		if (!json_to_number(value, &weight, error))
			return fail_within(error, "%.200s", name);
		if (!add_morphs(draft, draft->figure, name, weight))
			return fail_unknown_morph(draft->figure->body.model, name, error);
	}
	return true;
}

static int find_node(const struct pose_draft *draft, const char *name, struct error *error)
{
	if (!draft->figure)
		return lookup_node(draft->world, name, error);

	const int joint = model_need_joint(draft->figure->body.model, name, error);
	if (joint != NO_JOINT)
		return figure_joint_node(draft->figure, joint);
	error_prefix(error, "%s", draft->figure->name);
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

static bool read_node(struct pose_draft *draft, int node, const char *name, json_object *transform,
                      struct error *error)
{
	struct figure *figure =
		motion_figure_with_joint(&draft->world->motion, &draft->world->scene, node);
	if (figure && is_joint_value(figure_joint_of(figure, node), transform))
		return read_robot_joint(draft, figure, figure_joint_index(figure, node), transform, error);

	struct node_pose *pose = &draft->poses.items[draft->poses.count++];
	*pose = (struct node_pose){node, draft->space == SPACE_BY_NAME
	                                     ? pose_default_space(draft->world, name, node)
	                                     : (enum pose_space)draft->space};
	return pose_read_transform(transform, &pose->placement, error);
}

/* Returns the figure that has a morph of that name, or NULL. */
static struct figure *find_morph_figure(const struct pose_draft *draft, const char *name)
{
	if (!draft->figure)
		return lookup_morph_figure(draft->world, name);
	return model_find_morph(draft->figure->body.model, name) == NO_MORPH ? NULL : draft->figure;
}

static bool read_joints(struct pose_draft *draft, json_object *joints, struct error *error)
{
	const int count = json_object_object_length(joints);

	json_object_object_foreach(joints, name, transform) {
		const int node = find_node(draft, name, error);
		struct figure *morphed = node == NO_NODE ? find_morph_figure(draft, name) : NULL;
		if (node == NO_NODE && !morphed)
			return false;

		array_reserve(&draft->poses, MAX(count, draft->poses.count + 1));
		if (!(morphed ? read_morph(draft, morphed, draft->figure ? name : strchr(name, '/') + 1,
		                           transform, error)
		              : read_node(draft, node, name, transform, error)))
			return fail_within(error, "%.200s", name);
	}
	return true;
}

/* A request with only morph weights does not take a figure over from its clips. */
static void apply_draft(struct engine *engine, struct pose_request pose,
                        const struct pose_draft *draft, bool names_morphs)
{
	struct world *world = engine->world;

	pose.items = draft->poses.items;
	pose.count = draft->poses.count;
	if (pose.count || pose.reset || !(names_morphs || draft->morph_weights.count))
		motion_pose(&world->motion, &world->scene, &pose, engine->now);
	array_for_each(posed, &draft->poses)
		if (posed->node == world->scene.camera)
			engine_place_camera(engine, posed->placement.parts, MAX(pose.over, 0));
	array_for_each(morph, &draft->morph_weights)
		motion_set_morph(&world->motion, &world->scene, morph->figure, morph->morph, morph->weight,
		                 engine->now, pose.over);
}

bool handle_pose(struct call *call, struct engine *engine, struct error *error)
{
	static const char *const spaces[] = {"local", "rest", "world", NULL};
	json_object *request = call->request.json, *joints = json_member(request, "joints");
	json_object *morphs = json_member(request, "morphs");
	const char *space = json_string(request, "space");
	const bool packed = call->request.payload || json_member(request, "layout");
	const struct pose_request pose = {
		.figure = call->figure, .reset = json_flag(request, "reset"), .over = read_ease(request)};

	if (morphs && (packed || !pose.figure))
		return fail(error, ERROR_BAD_REQUEST, "'morphs' needs a 'figure', and no 'layout'");
	if (!joints && !morphs && !packed && !(pose.figure && pose.reset))
		return fail(error, ERROR_BAD_REQUEST, "pose needs 'joints', or 'figure' and 'reset'");

	struct pose_draft draft = {engine->world, pose.figure,
	                           space ? text_parse_choice(space, spaces, error) : SPACE_BY_NAME};
	if (space && draft.space < 0)
		return fail_within(error, "space");
	if (packed)
		return pose_packed(call, engine, pose, draft.space, error);

	const bool ok = (!joints || read_joints(&draft, joints, error)) &&
	                (!morphs || read_morphs(&draft, morphs, error));
	if (ok) {
		call->is_empty = !draft.poses.count && !draft.morph_weights.count && !pose.reset;
		apply_draft(engine, pose, &draft, morphs);
	}
	g_free(draft.poses.items);
	g_free(draft.morph_weights.items);
	return ok;
}
