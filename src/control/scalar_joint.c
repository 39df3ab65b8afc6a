#include "control/scalar_joint.h"

#include <string.h>

#include "base/suggest.h"

void pose_draft_finish(struct pose_draft *draft)
{
	g_free(draft->poses.items);
	g_free(draft->morph_weights.items);
}

static bool is_one_number(json_object *value)
{
	return value && (!json_object_is_type(value, json_type_array) || json_length(value) == 1);
}

bool scalar_joint_accepts(const struct joint *joint, json_object *transform)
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

bool scalar_joint_read(struct pose_draft *draft, struct figure *figure, int joint,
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

bool pose_draft_add_morphs(struct pose_draft *draft, struct figure *figure, const char *name,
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

void pose_draft_set_morphs(const struct pose_draft *draft, struct engine *engine, nanoseconds over)
{
	array_for_each(morph, &draft->morph_weights)
		motion_set_morph(&engine->world->motion, &engine->world->scene, morph->figure, morph->morph,
		                 morph->weight, engine->now, over);
}

bool scalar_joint_read_morph(struct pose_draft *draft, struct figure *figure, const char *name,
                             json_object *transform, struct error *error)
{
	double weight = 0;
	return read_value(false, transform, &weight, error) &&
	       pose_draft_add_morphs(draft, figure, name, weight);
}

static bool fail_unknown_morph(const struct model *model, const char *name, struct error *error)
{
	struct suggestion nearest = {.typed = name};
	array_for_each(morph, &model->morphs)
		suggestion_consider(&nearest, morph->label);
	return fail(error, ERROR_UNKNOWN_NODE, "no morph '%.200s'%s", name, suggestion_text(&nearest));
}

bool scalar_joint_read_morphs(struct pose_draft *draft, struct figure *figure, json_object *morphs,
                              struct error *error)
{
	json_object_object_foreach(morphs, name, value) {
		double weight = 0;
		if (!json_to_number(value, &weight, error))
			return fail_within(error, "%.200s", name);
		if (!pose_draft_add_morphs(draft, figure, name, weight))
			return fail_unknown_morph(figure->body.model, name, error);
	}
	return true;
}
