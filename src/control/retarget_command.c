/* Handles the `retarget` command, which carries another humanoid's bones and expressions. Those
 * that the figure lacks are skipped, since the sender knows nothing about it. */
#include <string.h>

#include "control/handlers.h"
#include "motion/vrm_retarget.h"

/* These are the expression presets that VRM 1 renamed, apart from changes of letter case. */
static const char *const renamed_expressions[][2] = {
	{"Joy", "happy"},
	{"Sorrow", "sad"},
	{"Fun", "relaxed"},
	{"A", "aa"},
	{"I", "ih"},
	{"U", "ou"},
	{"Blink_L", "blinkLeft"},
	{"E", "ee"},
	{"O", "oh"},
	{"Blink_R", "blinkRight"},
};

/* Returns a morph with that label in any letter case, or NULL. An exact match wins. */
static const struct morph_channel *find_morph(const struct model *model, const char *wanted)
{
	const struct morph_channel *alike = NULL;
	array_for_each(morph, &model->morphs)
		if (!g_ascii_strcasecmp(morph->label, wanted) && (!alike || !strcmp(morph->label, wanted)))
			alike = morph;
	return alike;
}

/* Looks for a preset under VRM 1's name first, since the older name is often a raw morph's too. */
static const struct morph_channel *find_expression(const struct model *model,
                                                   const char *expression)
{
	for (int i = 0; i < COUNT_OF(renamed_expressions); i++) {
		const char *const *names = renamed_expressions[i];
		if (!g_ascii_strcasecmp(expression, names[0]) || !g_ascii_strcasecmp(expression, names[1]))
			return find_morph(model, names[1]) ?: find_morph(model, names[0]);
	}
	return find_morph(model, expression);
}

static bool check_expressions(json_object *expressions, struct error *error)
{
	double weight = 0;
	json_object_object_foreach(expressions, name, value)
		if (!json_to_number(value, &weight, error))
			return fail_within(error, "%.200s", name);
	return true;
}

/* Returns whether the figure has any of them. */
static bool set_expressions(json_object *expressions, struct engine *engine, struct figure *figure,
                            nanoseconds over)
{
	const struct model *model = figure->body.model;
	bool any = false;

	json_object_object_foreach(expressions, name, value) {
		const struct morph_channel *found = find_expression(model, name);
		const float weight = glm_clamp_zo((float)json_object_get_double(value));

		any |= found != NULL;
		for (int morph = 0; found && morph < model->morphs.count; morph++)
			if (!strcmp(model->morphs.items[morph].label, found->label))
				motion_set_morph(&engine->world->motion, &engine->world->scene, figure, morph,
				                 weight, engine->now, over);
	}
	return any;
}

static bool read_bones(json_object *bones, struct normalized_pose *pose, struct error *error)
{
	*pose = (struct normalized_pose){.root = TRANSFORM_IDENTITY};
	for (enum human_joint part = 0; part < HUMAN_PART_COUNT; part++)
		pose->bones[part] = TRANSFORM_IDENTITY;

	json_object_object_foreach(bones, name, value) {
		const enum human_joint part = human_part_by_name(name);
		struct placement placement = {0};
		if (!pose_read_transform(value, &placement, error))
			return fail_within(error, "%.200s", name);

		if (part < HUMAN_PART_COUNT)
			pose->bones[part] = placement_apply(&placement, TRANSFORM_IDENTITY);
		else if (!strcmp(name, "root"))
			pose->root = placement_apply(&placement, TRANSFORM_IDENTITY);
		pose->has_upper_chest |= part == HUMAN_UPPER_CHEST;
	}
	return true;
}

bool handle_retarget(struct call *call, struct engine *engine, struct error *error)
{
	json_object *request = call->request.json, *bones = json_member(request, "bones");
	json_object *expressions = json_member(request, "expressions");
	struct world *world = engine->world;
	struct figure *figure = call->figure;
	struct normalized_pose pose;

	if ((bones && !read_bones(bones, &pose, error)) ||
	    (expressions && !check_expressions(expressions, error)))
		return false;
	if (!figure->body.model->is_humanoid && !figure_morph_count(figure))
		return fail(error, ERROR_BAD_VALUE,
		            "'%s' is not a humanoid and has no expressions; see `ringside inspect`",
		            figure->name);

	const bool moves = bones && json_object_object_length(bones) && figure->body.model->is_humanoid;
	if (moves)
		pose_from_normalized(&world->motion, &world->scene, figure, &pose, engine->now,
		                     read_ease(request));
	const bool morphs =
		expressions && set_expressions(expressions, engine, figure, read_ease(request));
	call->is_empty = !moves && !morphs;
	return true;
}
