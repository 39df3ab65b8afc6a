/* Upgrades the JSON of a stored state from versions 1 and 2 to the current version. */
/* Versions 1 and 2 stored enums as numbers, and structs as their floats in memory order. They
 * differ only in members that version 2 added. The tables here describe files that users keep, so
 * they must never follow a change to the structs or enums, and this file includes none of those. */
#include "record/snapshot_json.h"

#include <string.h>

#define SIDES "left right"
#define LEFT_BONES \
	"hips spine shoulders ears face left_upper_arm left_forearm left_hand left_knuckles " \
	"left_thigh left_shin left_foot"
#define BONES \
	LEFT_BONES \
	" right_upper_arm right_forearm right_hand right_knuckles right_thigh right_shin right_foot"
#define JOINTS \
	"pelvis spine chest neck head left_shoulder left_elbow left_wrist left_hip left_knee " \
	"left_ankle left_toe right_shoulder right_elbow right_wrist right_hip right_knee right_ankle " \
	"right_toe"

/* Consecutive members of one shape in an array of floats. A list of these ends with NULL names. */
struct layout {
	const char *names; /* They are separated by spaces. */
	int floats;        /* The floats in each member, unless it has `members` of its own. */
	const struct layout *members;
	bool is_flag;
};

#define LAYOUT(...) ((const struct layout[]){__VA_ARGS__, {0}})

enum { MOST_JOINTS = 2048, TRANSFORM_FLOATS = 13, SCALE_X = 7, POSED_SCALE = 4 };

static const struct layout transform[] = {{"rotation", 4}, {"position scale shear", 3}, {0}};

static const struct layout estimate[] = {
	{"position velocity", 3},
	{"position_variance covariance velocity_variance likelihood", 1},
	{0},
};

static const struct layout bone_filter[] = {
	{"modes", .members = LAYOUT({"still slow fast", .members = estimate})},
	{"age", 1},
	{"mean predicted_velocity deferred deferred_velocity", 3},
	{"blend_time unseen confidence length", 1},
	{0},
};

static const struct layout depth[] = {
	{"extra_length", .members = LAYOUT({LEFT_BONES, 1})},
	{"facing hips_sine", 1},
	{"smoothed", .members = LAYOUT({BONES, 1})},
	{0},
};

static const struct layout foot[] = {
	{"planted", 1, .is_flag = true},
	{"weight", 1},
	{"position", 3},
	{"heading", 1},
	{"tracked", 3},
	{0},
};

static const struct layout foot_lock[] = {
	{SIDES, .members = foot},
	{"stance pending_shift lag", 3},
	{"crouch", 1},
	{0},
};

/* What becomes of one member. Members that have no rule stay as they are. */
struct rule {
	const char *old_key, *key;
	enum { MOVE, NUMBER, ENUM, MASK, STRUCT, TRANSFORMS } kind;
	const char *group; /* The object that it moves into, or NULL. */
	const char *names; /* The names of an ENUM's values or of a MASK's bits. */
	const struct layout *layout;
};

static const struct rule state_rules[] = {
	{"framed_box", "framing", STRUCT, .layout = LAYOUT({"min max", 3})},
	{0},
};

static const struct rule node_rules[] = {
	{"posed", "posed", MASK, .names = "position rotation scale"},
	{"local", "local", STRUCT, .layout = transform},
	{"ease_from", "ease_from", STRUCT, .layout = transform},
	{"ease_to", "ease_to", STRUCT, .layout = transform},
	{"value_source", "value_source", ENUM, .names = "none sent mimicked"},
	{"spun", "spin_rotation"},
	{0},
};

static const struct rule figure_rules[] = {
	{"scale", "scale", NUMBER},
	{"root", "root", STRUCT, .layout = transform},
	{"driver", "driver", ENUM, .names = "idle clip pose landmarks"},
	{"fade_from", "fade_from", TRANSFORMS},
	{"anchor_mode", "mode", ENUM, "anchor", "none joint lower_foot"},
	{"anchor_joint", "joint", MOVE, "anchor"},
	{"anchor_holding", "holding", MOVE, "anchor"},
	{"anchor_position_only", "position_only", MOVE, "anchor"},
	{"anchor_planted", "planted", ENUM, "anchor", SIDES},
	{"anchor_places", "matrices", STRUCT, "anchor", .layout = LAYOUT({SIDES, 16})},
	{"anchor_floor", "floor", NUMBER, "anchor"},
	{"fed", "has_data"},
	{"fed_ns", "data_ns"},
	{"follower", "tracking"},
	{0},
};

static const struct rule tracking_rules[] = {
	{"twists", "twists", STRUCT, .layout = LAYOUT({"left_arm right_arm left_leg right_leg", 1})},
	{"view", "image_scale", STRUCT,
     .layout = LAYOUT({"scale aspect first_scale first_x floor hips airborne", 1})},
	{"depth", "depth", STRUCT, .layout = depth},
	{"gripping", "anchored"},
	{"tread", "foot_lock", STRUCT, .layout = foot_lock},
	{"joint_place", "joint_position"},
	{"period", "period", NUMBER, "filter"},
	{"age", "age", NUMBER, "filter"},
	{"stamped", "stamped", MOVE, "filter"},
	{"stamp", "stamp", MOVE, "filter"},
	{"noise", "noise", NUMBER, "filter"},
	{"spans", "bones", STRUCT, "filter", .layout = LAYOUT({BONES, .members = bone_filter})},
	{"travel", "travel", STRUCT, "filter", .layout = bone_filter},
	{0},
};

static const struct rule sensor_rules[] = {
	{"heard", "has_reading", MASK, .names = JOINTS},
	{"zeroed", "has_zero", MASK, .names = JOINTS},
	{"headed", "has_heading", MASK, .names = JOINTS},
	{"readings", "readings", STRUCT, .layout = LAYOUT({JOINTS, 4})},
	{"zeros", "zeros", STRUCT, .layout = LAYOUT({JOINTS, 4})},
	{"headings", "headings", STRUCT, .layout = LAYOUT({JOINTS, 1})},
	{0},
};

static bool is_object(const json_object *json)
{
	return json_object_is_type(json, json_type_object);
}

/* Returns a reference to an array's element, or NULL if there is none. */
static json_object *element(const json_object *array, size_t index)
{
	return index < json_length(array) ? json_object_get(json_object_array_get_idx(array, index))
	                                  : NULL;
}

/* Returns the member that is an object, and makes it in place of anything else. */
static json_object *need_object(json_object *parent, const char *key)
{
	json_object *member = json_member(parent, key);
	return is_object(member) ? member : json_put_object(parent, key);
}

static json_object *unpack_floats(const struct layout *layout, json_object *floats, size_t *next)
{
	if (layout->is_flag) {
		g_autoptr(json_object) number = element(floats, (*next)++);
		return json_object_new_boolean(json_object_get_double(number) > 0);
	}
	if (layout->floats == 1)
		return element(floats, (*next)++);

	json_object *vector = json_object_new_array_ext(layout->floats);
	for (int i = 0; i < layout->floats; i++)
		json_object_array_add(vector, element(floats, (*next)++));
	return vector;
}

/* Names the floats that begin at `next`, and advances it. It gives up past the array's end. */
static json_object *unpack(const struct layout *layout, json_object *floats, size_t *next)
{
	json_object *object = json_object_new_object();

	for (; layout->names && *next <= json_length(floats); layout++) {
		g_auto(GStrv) names = g_strsplit(layout->names, " ", 0);
		for (char **name = names; *name; name++)
			json_put(object, *name,
			         layout->members ? unpack(layout->members, floats, next)
			                         : unpack_floats(layout, floats, next));
	}
	return object;
}

/* Returns the names that an enum or a mask stands for, or NULL if it is out of range. */
static json_object *name_number(const struct rule *rule, json_object *old)
{
	g_auto(GStrv) names = g_strsplit(rule->names, " ", 0);
	const int64_t number = json_object_get_int64(old), count = g_strv_length(names);

	if (!json_object_is_type(old, json_type_int) || number < 0 ||
	    number >= (rule->kind == ENUM ? count : INT64_C(1) << count))
		return NULL;
	if (rule->kind == ENUM)
		return json_object_new_string(names[number]);

	json_object *set = json_object_new_array();
	for (int bit = 0; bit < count; bit++)
		if (number >> bit & 1)
			json_object_array_add(set, json_object_new_string(names[bit]));
	return set;
}

/* Returns a reference to the member's new value, or to its old one if that does not fit the rule.
 */
static json_object *convert(const struct rule *rule, json_object *old)
{
	json_object *value = NULL;
	size_t used = 0;

	if (rule->kind == ENUM || rule->kind == MASK)
		value = name_number(rule, old);
	if (rule->kind == NUMBER)
		value = element(old, used++);
	if (rule->kind == STRUCT)
		value = unpack(rule->layout, old, &used);
	if (rule->kind == TRANSFORMS && json_length(old) / TRANSFORM_FLOATS <= MOST_JOINTS) {
		value = json_object_new_array();
		do
			json_object_array_add(value, unpack(transform, old, &used));
		while (used < json_length(old));
	}
	if (value && used == json_length(old))
		return value;
	json_object_put(value);
	return json_object_get(old);
}

static void apply(const struct rule *rules, json_object *object)
{
	for (const struct rule *rule = rules; rule->old_key; rule++) {
		json_object *old = json_member(object, rule->old_key);
		if (!old)
			continue;

		json_object *value = convert(rule, old);
		json_object_object_del(object, rule->old_key);
		json_put(rule->group ? need_object(object, rule->group) : object, rule->key, value);
	}
}

/*
 * A morph's weight was the X scale of a hidden joint, and these joints came after all the real
 * ones. Only the model can tell the two kinds apart, and it is not at hand. So whatever may be a
 * weight is offered as both, and motion_restore() takes the reading that the model has a use for.
 */
static void offer_as_morph(json_object *figures, const char *node_name, json_object *node)
{
	static const char *const timing[] = {"ease_since_ns", "ease_ns", "ease_under_way"};
	const int posed = json_object_get_int(json_member(node, "posed"));
	const char *slash = strchr(node_name, '/');
	g_autofree char *figure_name = g_strndup(node_name, strcspn(node_name, "/"));
	json_object *figure = json_member(figures, figure_name);

	if (!slash || !is_object(figure) || (posed && !(posed & POSED_SCALE)))
		return;

	json_object *morph = json_put_object(need_object(figure, "morphs"), slash + 1);
	json_object *target = json_member(node, json_flag(node, "moves") ? "ease_to" : "local");
	json_put(morph, "posed", json_object_new_boolean(posed != 0));
	json_put(morph, "weight", element(target, SCALE_X));
	json_put(morph, "ease_from", element(json_member(node, "ease_from"), SCALE_X));
	for (size_t i = 0; i < G_N_ELEMENTS(timing); i++)
		json_put(morph, timing[i], json_object_get(json_member(node, timing[i])));
}

static void offer_as_weights(json_object *figure, json_object *pose)
{
	json_object *weights = json_put_array(figure, "fade_from_weights");
	for (size_t i = SCALE_X; i < json_length(pose); i += TRANSFORM_FLOATS)
		json_object_array_add(weights, element(pose, i));
}

static void migrate_figure(json_object *figure)
{
	if (json_member(figure, "fade_from"))
		offer_as_weights(figure, json_member(figure, "fade_from"));
	apply(figure_rules, figure);
	apply(sensor_rules, json_member(figure, "sensors"));

	/* These versions stored no tracker's pose. A build that stops reading this tag must therefore
	 * make one here, from the filter's estimates. */
	json_object *tracking = json_member(figure, "tracking");
	apply(tracking_rules, tracking);
	if (is_object(tracking))
		json_put_string(need_object(tracking, "filter"), "tag", "imm-kalman-1");
}

json_object *state_migrate(json_object *old_state)
{
	json_object *state = NULL;
	if (!is_object(old_state) || json_object_deep_copy(old_state, &state, NULL) < 0)
		return NULL;

	json_object *figures = json_member(state, "figures"), *nodes = json_member(state, "nodes");
	apply(state_rules, state);
	if (!is_object(figures) || !is_object(nodes))
		return state;

	json_object_object_foreach(nodes, node_name, node) {
		offer_as_morph(figures, node_name, node);
		apply(node_rules, node);
	}
	for (struct lh_entry *figure = lh_table_head(json_object_get_object(figures)); figure;
	     figure = lh_entry_next(figure))
		migrate_figure(lh_entry_v(figure));
	return state;
}
