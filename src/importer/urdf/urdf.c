/* Reads robots in ROS's Unified Robot Description Format (URDF). */
#include "base/text.h"
#include "importer/urdf/robot.h"

static bool list_members(struct robot *robot, const struct element *root, struct error *error)
{
	array_for_each(child, &root->children) {
		if (element_is(*child, "link") || element_is(*child, "joint"))
			array_append(&robot->members, (struct member){.element = *child, .joint = NO_JOINT});
	}
	if (robot->members.count > LIMIT_JOINTS)
		return fail(error, ERROR_LIMIT, "its links and joints are past the limit of %d",
		            LIMIT_JOINTS);

	array_for_each(member, &robot->members) {
		member->name = element_require(member->element, "name", error);
		if (!member->name)
			return false;
		if (!g_hash_table_insert(is_link(member) ? robot->links : robot->joints,
		                         (void *)member->name, member))
			return element_fail(member->element, error, "there is already a %s named '%.80s'",
			                    member->element->tag, member->name);
	}
	return true;
}

/* Returns the member that the element's attribute `kind` ("link" or "joint") names, or NULL. */
static struct member *find_member(const struct robot *robot, const struct element *element,
                                  const char *kind, struct error *error)
{
	const char *name = element_require(element, kind, error);
	if (!name)
		return NULL;

	GHashTable *members = g_str_equal(kind, "link") ? robot->links : robot->joints;
	return g_hash_table_lookup(members, name)
	           ?: element_fail_null(element, error, "there is no %s named '%.80s'", kind, name);
}

static bool join_links(const struct robot *robot, struct member *joint, struct error *error)
{
	const struct element *above = element_child(joint->element, "parent");
	const struct element *below = element_child(joint->element, "child");
	if (!above || !below)
		return element_fail(joint->element, error, "a joint needs a <parent> and a <child>");

	joint->parent = find_member(robot, above, "link", error);
	struct member *child = joint->parent ? find_member(robot, below, "link", error) : NULL;
	if (!child)
		return false;
	if (child->parent)
		return element_fail(below, error, "'%.80s' already hangs from the joint '%.80s'",
		                    child->name, child->parent->name);
	child->parent = joint;
	return true;
}

static char *name_in_model(const struct robot *robot, const struct member *member)
{
	GString *name = g_string_new(member->name);
	if (is_link(member) && g_hash_table_contains(robot->joints, name->str)) {
		while (g_hash_table_contains(robot->joints, name->str) ||
		       g_hash_table_contains(robot->links, name->str))
			g_string_append(name, "_link");
	}
	return g_string_free(name, false);
}

static void add_branch(struct robot *robot, struct member *member)
{
	g_autofree char *name = name_in_model(robot, member);
	member->joint =
		model_add_joint(robot->imported->model, name,
	                    member->parent ? member->parent->joint : NO_PARENT, GLMS_VEC3_ZERO);
	array_for_each(child, &robot->members) {
		if (child->parent == member)
			add_branch(robot, child);
	}
}

static bool build_tree(struct robot *robot, struct error *error)
{
	array_for_each(member, &robot->members) {
		if (!is_link(member) && !join_links(robot, member, error))
			return false;
	}
	array_for_each(member, &robot->members) {
		if (member->parent)
			continue;
		if (robot->imported->model->joints.count)
			return element_fail(member->element, error, "no joint ties '%.80s' to '%.80s'",
			                    member->name, robot->imported->model->joints.items[0].name);
		add_branch(robot, member);
	}
	array_for_each(member, &robot->members) {
		if (member->joint == NO_JOINT)
			return element_fail(member->element, error, "the joints above '%.80s' form a loop",
			                    member->name);
	}
	return true;
}

/* Limits do not change how a robot looks, so bad ones only cause a warning. As in ROS, a bound that
 * is left out is 0. */
static void read_limits(const struct robot *robot, const struct element *limit, struct joint *joint)
{
	float lower = 0, upper = 0;
	struct error error;

	if (!element_text(limit, "lower") && !element_text(limit, "upper"))
		return;
	if (!element_numbers(limit, "lower", &lower, 1, &error) ||
	    !element_numbers(limit, "upper", &upper, 1, &error)) {
		input_warn(robot->input, "a joint's limits are left out: %s", error.message);
		return;
	}
	joint->has_limits = true;
	joint->lower = lower;
	joint->upper = upper;
}

static bool read_joint(const struct robot *robot, const struct member *member, struct error *error)
{
	static const enum joint_kind kinds[JOINT_TYPE_NONE] = {[JOINT_TYPE_REVOLUTE] = JOINT_HINGE,
	                                                       [JOINT_TYPE_CONTINUOUS] = JOINT_HINGE,
	                                                       [JOINT_TYPE_PRISMATIC] = JOINT_SLIDE};
	struct model *model = robot->imported->model;
	const struct element *element = member->element, *axis = element_child(element, "axis");
	struct joint *joint = &model->joints.items[member->joint];

	const char *word = element_require(element, "type", error);
	if (!word || !element_origin(element, &model->rest.items[member->joint], error))
		return false;
	const int type = text_parse_choice(word, joint_type_names, error);
	if (type < 0)
		return element_prefix_error(element, error);
	joint->type = type;
	joint->kind = kinds[type];
	if (joint->kind == JOINT_FREE)
		return true;

	if (type != JOINT_TYPE_CONTINUOUS)
		read_limits(robot, element_child(element, "limit"), joint);
	joint->axis = AXIS_X;
	if (!element_numbers(axis, "xyz", joint->axis.raw, 3, error))
		return false;
	joint->axis = glms_vec3_normalize(joint->axis);
	return !glms_vec3_eq(joint->axis, 0) ||
	       element_fail(axis, error, "the axis of '%.80s' has no direction", member->name);
}

/* Returns the joint that this one mimics, or NULL. */
static const struct member *leader_of(const struct robot *robot, const struct member *member)
{
	const char *name = element_text(element_child(member->element, "mimic"), "joint");
	const bool moves = robot->imported->model->joints.items[member->joint].kind != JOINT_FREE;
	return moves && name ? g_hash_table_lookup(robot->joints, name) : NULL;
}

static void warn_of_mimic(const struct robot *robot, const struct member *member, const char *fault)
{
	input_warn(robot->input, "'%.80s' moves on its own: %s:%d: %s", member->name,
	           member->element->path, member->element->line, fault);
}

/* Follows a chain of mimics to the joint that leads them all. */
static bool read_mimic(const struct robot *robot, const struct member *member, struct error *error)
{
	const struct element *own = element_child(member->element, "mimic");
	struct joint *joints = robot->imported->model->joints.items;
	struct mimic whole = {.leader = NO_JOINT, .factor = 1};
	const struct member *leader = member;

	if (own && joints[member->joint].kind != JOINT_FREE && !leader_of(robot, member)) {
		g_autofree char *fault = g_strdup_printf("there is no joint named '%.80s' to mimic",
		                                         element_text(own, "joint") ?: "");
		warn_of_mimic(robot, member, fault);
	}
	for (int steps = 0; leader_of(robot, leader); steps++) {
		const struct element *mimic = element_child(leader->element, "mimic");
		float factor = 1, offset = 0;
		if (steps > robot->members.count) {
			warn_of_mimic(robot, member, "the joints that it mimics form a loop");
			return true;
		}
		if (!element_numbers(mimic, "multiplier", &factor, 1, error) ||
		    !element_numbers(mimic, "offset", &offset, 1, error))
			return false;
		leader = leader_of(robot, leader);
		whole = (struct mimic){leader->joint, whole.factor * factor,
		                       whole.offset + whole.factor * offset};
	}
	if (leader != member && joints[leader->joint].kind != JOINT_FREE)
		joints[member->joint].mimic = whole;
	return true;
}

static bool read_joints(const struct robot *robot, struct error *error)
{
	array_for_each(member, &robot->members) {
		if (!is_link(member) && !read_joint(robot, member, error))
			return false;
	}
	array_for_each(member, &robot->members) {
		if (!is_link(member) && !read_mimic(robot, member, error))
			return false;
	}
	return true;
}

bool urdf_read(struct input *input, struct import_scene *imported, struct error *error)
{
	g_autoptr(GPtrArray) elements = elements_parse(input, error);
	if (!elements)
		return false;

	const struct element *root = elements->pdata[0];
	if (!element_is(root, "robot") || !element_child(root, "link"))
		return element_fail(root, error, "URDF needs a <robot> with a <link> in it");

	g_autoptr(GHashTable) links = g_hash_table_new(g_str_hash, g_str_equal);
	g_autoptr(GHashTable) joints = g_hash_table_new(g_str_hash, g_str_equal);
	g_autoptr(GHashTable) materials = g_hash_table_new(g_str_hash, g_str_equal);
	struct robot robot = {input, imported, .links = links, .joints = joints,
	                      .materials = materials};

	const bool ok = list_members(&robot, root, error) && build_tree(&robot, error) &&
	                read_joints(&robot, error) && robot_read_visuals(&robot, root, error);
	g_free(robot.members.items);
	imported->model->has_units = imported->model->is_robot = true;
	imported->model->up = UP_Z;
	return ok;
}
