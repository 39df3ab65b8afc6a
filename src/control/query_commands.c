/* Handles the read-only commands: `get`, `list`, `pick`, `capture`, `subscribe`, `status`,
 * `record` and `dump`. */
#include <string.h>

#include "base/text.h"
#include "control/handlers.h"
#include "engine/name_lookup.h"
#include "geometry/pick.h"
#include "motion/robot_joint_value.h"
#include "record/snapshot_fields.h"
#include "scene/camera.h"
#include "scene/model_parts.h"
#include "scene/skinning.h"

static void put_matrix(json_object *object, const char *key, mat4s matrix)
{
	float numbers[16];
	memcpy(numbers, matrix.raw, sizeof(numbers));
	json_put_floats(object, key, numbers, COUNT_OF(numbers));
}

static void put_node(json_object *object, const struct scene *scene, int node)
{
	const int parent = scene->parents.items[node];
	json_put_string(object, "name", scene->nodes.items[node].name);
	json_put_string(object, "parent", parent == NO_NODE ? NULL : scene->nodes.items[parent].name);
	json_put_floats(object, "position", scene->worlds.items[node].raw[3], 3);
}

/* Returns the anchor's node if `node` is a joint of an anchored figure, or else NO_NODE. */
static int ground_node(const struct motion *motion, const struct scene *scene, int node)
{
	const struct figure *figure = motion_figure_with_joint(motion, scene, node);
	if (!figure)
		return NO_NODE;

	const int joint =
		anchor_ground_joint(&figure->anchor, figure->body.model, figure_pose(figure, scene));
	return joint == NO_JOINT ? NO_NODE : figure_joint_node(figure, joint);
}

/* Returns the next node of the chain to the world, which is routed through a figure's anchor. Sets
 * `matrix` to the node's transform relative to that one. */
static int next_link(const struct motion *motion, const struct scene *scene, int node,
                     mat4s *matrix)
{
	const struct transform *locals = scene->locals.items;
	const int *parents = scene->parents.items;
	const int ground = ground_node(motion, scene, node);

	if (ground == node) {
		const int figure = motion_figure_of(motion, scene, node)->node;
		*matrix = chain_relative(locals, parents, node, figure);
		return figure;
	}
	if (ground != NO_NODE && chain_descends(parents, ground, node)) {
		/* From here to the anchor the chain runs against the tree. */
		int child = ground;
		while (parents[child] != node)
			child = parents[child];
		affine_invert(transform_matrix(&locals[child]), matrix);
		return child;
	}
	*matrix = scene_local_matrix(scene, node);
	return parents[node];
}

static void put_chain(json_object *chain, const struct world *world, int node)
{
	while (node != NO_NODE) {
		json_object *entry = json_append_object(chain);
		mat4s matrix;

		json_put_string(entry, "name", world->scene.nodes.items[node].name);
		node = next_link(&world->motion, &world->scene, node, &matrix);
		put_matrix(entry, "matrix", matrix);
	}
}

static void put_bounds(json_object *reply, struct bounds all)
{
	if (bounds_empty(all))
		return;

	json_object *bounds = json_put_object(reply, "bounds");
	json_put_floats(bounds, "min", all.min.raw, 3);
	json_put_floats(bounds, "max", all.max.raw, 3);
}

/* Rounds to six decimals, because further digits are float rounding error. */
static double rounded(double value)
{
	return round(value * 1e6) / 1e6;
}

/* All 17 digits are written only where 15 would read back as another number. */
static void put_exactly(json_object *object, const char *key, double number)
{
	char text[G_ASCII_DTOSTR_BUF_SIZE];
	if (g_ascii_strtod(g_ascii_formatd(text, sizeof(text), "%.15g", number), NULL) == number)
		json_put_number(object, key, number);
	else
		json_put(object, key, json_object_new_double(number));
}

static double value_of(const struct engine *engine, const struct figure *figure, int node)
{
	const struct scene *scene = &engine->world->scene;
	const double value = joint_value(&engine->world->motion, scene, figure, node, engine->now);
	return scene->nodes.items[node].value_source == VALUE_SENT ? value : rounded(value);
}

/* Adds what a robot's description says of the joint, if the node is one. */
static void put_joint(json_object *object, const struct engine *engine, int node)
{
	const struct figure *figure =
		motion_figure_with_joint(&engine->world->motion, &engine->world->scene, node);
	const struct joint *joint = figure ? figure_joint_of(figure, node) : NULL;
	if (!joint)
		return;

	if (joint->type != JOINT_TYPE_NONE)
		json_put_string(object, "type", joint_type_names[joint->type]);
	if (joint->kind != JOINT_FREE)
		put_exactly(object, "value", value_of(engine, figure, node));
	if (joint->has_limits)
		json_put_floats(object, "limits", (float[]){joint->lower, joint->upper}, 2);
	if (joint->mimic.leader != NO_JOINT)
		json_put_string(
			object, "mimics",
			engine->world->scene.nodes.items[figure_joint_node(figure, joint->mimic.leader)].name);
}

static void put_driver(json_object *reply, const struct figure *figure, nanoseconds now)
{
	json_put_string(reply, "driver", driver_names[figure->player.driver]);
	json_put(reply, "stale", json_object_new_boolean(figure->feed.stale));
	json_put_number(reply, "data_age",
	                figure->feed.begun ? to_seconds(now - figure->feed.last) : NAN);
}

/* A morph has no place of its own, so this goes over the reply for its owner. */
static void put_morph(json_object *reply, const struct scene *scene, const struct figure *figure,
                      int index)
{
	const struct morph_channel *morph = &figure->body.model->morphs.items[index];
	g_autofree char *name = g_strconcat(figure->name, "/", morph->name, NULL);

	json_put_string(reply, "name", name);
	json_put_string(reply, "parent",
	                scene->nodes.items[figure_joint_node(figure, morph->owner)].name);
	put_matrix(reply, "local", GLMS_MAT4_IDENTITY);
	json_put_number(reply, "value", rounded(figure_weights(figure, scene)[index]));
}

bool handle_get(struct call *call, struct engine *engine, struct error *error)
{
	const char *name = json_string(call->request.json, "node");
	int node = lookup_node(engine->world, name, error), morph = NO_MORPH;
	const struct figure *morphed =
		node == NO_NODE ? lookup_morph_figure(engine->world, name) : NULL;
	if (morphed) {
		morph = model_find_morph(morphed->body.model, strchr(name, '/') + 1);
		node = figure_joint_node(morphed, morphed->body.model->morphs.items[morph].owner);
	}
	if (node == NO_NODE)
		return false;

	const struct scene *scene = framing_follows_poses(engine->world)
	                                ? engine_posed(engine)
	                                : engine_posed_node(engine, node);
	json_object *reply = call_reply(call);
	struct view view = {0};
	vec2s pixel;

	view_begin(&view, scene, engine->picture);
	put_node(reply, scene, node);
	put_matrix(reply, "local", scene_local_matrix(scene, node));
	put_matrix(reply, "world", scene->worlds.items[node]);
	if (camera_pixel(&view, mat4_origin(scene->worlds.items[node]), &pixel))
		json_put_floats(reply, "pixel", pixel.raw, 2);
	else
		json_put(reply, "pixel", NULL);
	put_bounds(reply, scene_node_bounds(scene, node));

	const struct figure *figure = motion_figure_of(&engine->world->motion, scene, node);
	if (morphed)
		put_morph(reply, scene, morphed, morph);
	else
		put_joint(reply, engine, node);
	if (figure && figure->node == node) {
		put_driver(reply, figure, engine->now);
		put_playhead(reply, engine, figure);
	}
	put_chain(json_put_array(reply, "chain"), engine->world, node);
	return true;
}

static void add_clip_name(json_object *clips, GHashTable *listed, const char *name)
{
	if (g_hash_table_add(listed, (char *)name))
		json_object_array_add(clips, json_object_new_string(name));
}

/* A model's own clips come first, so that their places are the indices that `play` takes. */
static void put_clips(json_object *clips, const struct world *world, const struct figure *only)
{
	g_autoptr(GHashTable) listed = g_hash_table_new(g_str_hash, g_str_equal);

	array_for_each(figure, &world->motion.figures) {
		if (only && figure != only)
			continue;
		array_for_each(clip, &figure->body.model->clips)
			add_clip_name(clips, listed, clip->name);
	}
	array_for_each(section, &world->settings->sections)
		if ((*section)->kind == SECTION_CLIP)
			add_clip_name(clips, listed, (*section)->name);
}

/* If several meshes have a morph of the same name, the first one's weight is reported. */
static void put_morphs(json_object *morphs, const struct model *model, const float *weights)
{
	for (int i = 0; i < model->morphs.count; i++)
		if (!json_member(morphs, model->morphs.items[i].label))
			json_put_number(morphs, model->morphs.items[i].label, rounded(weights[i]));
}

static void put_humanoid(json_object *parts, const struct model *model)
{
	for (enum human_joint part = 0; model->is_humanoid && part < HUMAN_PART_COUNT; part++)
		if (model->humanoid.joints[part] != NO_JOINT)
			json_put_string(parts, human_vrm_names[part],
			                model->joints.items[model->humanoid.joints[part]].name);
}

static void put_parts(json_object *reply, const struct model *model)
{
	json_object *parts = json_put_array(reply, "parts");
	json_object *variants = json_put_array(reply, "variants");
	g_auto(GStrv) names = model_part_names(model);

	for (char **name = names; *name; name++)
		json_object_array_add(parts, json_object_new_string(*name));
	array_for_each(variant, &model->variants)
		json_object_array_add(variants, json_object_new_string(variant->name));
}

bool handle_list(struct call *call, struct engine *engine, struct error *error)
{
	const struct figure *figure = call->figure;
	const struct scene *scene = engine_posed(engine);
	const int end =
		figure ? figure_joint_node(figure, figure_joint_count(figure)) : scene->nodes.count;
	json_object *nodes = json_put_array(call_reply(call), "nodes");

	for (int node = figure ? figure->node : 0; node < end; node++) {
		if (scene->nodes.items[node].vacant)
			continue;
		json_object *entry = json_append_object(nodes);
		put_node(entry, scene, node);
		put_joint(entry, engine, node);
	}
	put_clips(json_put_array(call_reply(call), "clips"), engine->world, figure);
	if (figure) {
		put_morphs(json_put_object(call_reply(call), "morphs"), figure->body.model,
		           figure_weights(figure, scene));
		put_humanoid(json_put_object(call_reply(call), "humanoid"), figure->body.model);
		put_parts(call_reply(call), figure->body.model);
	}
	return true;
}

/* Returns the name of the file's material that was hit, or NULL. */
static const char *material_name(const struct world *world, struct hit hit)
{
	const struct figure *figure =
		hit.node == NO_NODE ? NULL : motion_figure_of(&world->motion, &world->scene, hit.node);
	const struct material *material =
		figure ? model_material(figure->body.model, hit.material, figure->variant) : NULL;
	return material ? material->name : NULL;
}

/* Whole coordinates name a pixel, so the ray goes through that pixel's centre. */
bool handle_pick(struct call *call, struct engine *engine, struct error *error)
{
	json_object *pixel = json_member(call->request.json, "pixel");
	double at[2];
	if (json_to_numbers(pixel, at, 2, error) != 2)
		return json_wrong_type(pixel, "a pixel as [X, Y]", error);

	const float middle = at[0] == floor(at[0]) && at[1] == floor(at[1]) ? 0.5f : 0;
	const struct scene *scene = engine_posed(engine);
	struct view view = {0};
	view_begin(&view, scene, engine->picture);
	const struct hit hit =
		view_pick(&view, (vec2s){{(float)at[0] + middle, (float)at[1] + middle}});
	json_object *reply = call_reply(call);

	json_put_string(reply, "node", hit.node == NO_NODE ? NULL : scene->nodes.items[hit.node].name);
	json_put(reply, "position", NULL);
	json_put(reply, "triangle", NULL);
	json_put_string(reply, "material", material_name(engine->world, hit));
	if (hit.node != NO_NODE) {
		json_put_floats(reply, "position", hit.position.raw, 3);
		json_put_integer(reply, "triangle", hit.triangle);
	}
	return true;
}

bool handle_subscribe(struct call *call, struct engine *engine, struct error *error)
{
	json_object *events = json_member(call->request.json, "events");

	call->events = events ? 0 : (1U << EVENT_KIND_COUNT) - 1;
	for (size_t i = 0; i < json_length(events); i++) {
		const int kind = text_parse_choice(
			json_object_get_string(json_object_array_get_idx(events, i)) ?: "null", event_names,
			error);
		if (kind < 0)
			return fail_within(error, "events");
		call->events |= 1U << kind;
	}
	call->need = NEED_EVENTS;
	return true;
}

bool read_picture_size(json_object *value, struct size *size, struct error *error)
{
	if (json_is_text(value))
		return text_parse_size(json_object_get_string(value), &size->width, &size->height, error);

	double sides[2];
	if (json_to_numbers(value, sides, 2, error) != 2)
		return json_wrong_type(value, "\"WxH\" or [W, H]", error);
	g_autofree char *text = g_strdup_printf("%.10gx%.10g", sides[0], sides[1]);
	return text_parse_size(text, &size->width, &size->height, error);
}

bool handle_capture(struct call *call, struct engine *engine, struct error *error)
{
	json_object *size = json_member(call->request.json, "size");
	const int format = read_choice(call->request.json, "format", picture_format_names, error);

	if (format < 0)
		return false;
	if (size && !read_picture_size(size, &call->capture.size, error))
		return fail_within(error, "size");
	call->capture.format = format;
	call->need = NEED_PICTURE;
	return true;
}

bool handle_status(struct call *call, struct engine *engine, struct error *error)
{
	json_object *reply = call_reply(call);

	json_put_string(reply, "version", RINGSIDE_VERSION);
	json_put_integer(reply, "protocol", PROTOCOL_VERSION);
	json_put_number(reply, "time", to_seconds(engine->now));
	json_put_number(reply, "speed", engine->speed);
	json_put_integer(reply, "nodes",
	                 engine->world->scene.nodes.count - engine->world->scene.vacancies);
	json_put_integer(reply, "figures", engine->world->motion.figures.count);

	json_object *stale = json_put_array(reply, "stale");
	array_for_each(figure, &engine->world->motion.figures)
		if (figure_is_stale(figure, engine->now))
			json_object_array_add(stale, json_object_new_string(figure->name));

	json_object *orphans = json_put_array(reply, "orphans");
	array_for_each(section, &engine->world->settings->sections)
		if (g_hash_table_contains(engine->world->orphans, (*section)->title))
			json_object_array_add(orphans, json_object_new_string((*section)->title));
	call->need = NEED_STATUS;
	return true;
}

bool handle_record(struct call *call, struct engine *engine, struct error *error)
{
	call->need = NEED_LIVE_RECORDING;
	return true;
}

bool handle_dump(struct call *call, struct engine *engine, struct error *error)
{
	call->need = NEED_HISTORY;
	return true;
}
