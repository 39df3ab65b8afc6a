#include "importer/urdf/urdf.h"

#include "base/text.h"
#include "importer/urdf/visual.h"

/* A link or a joint. Each becomes a joint of the model, and they take turns down the tree. */
struct member {
	const struct element *element;
	const char *name;
	struct member *parent;
	int joint; /* of the model, or NO_JOINT */
};

struct robot {
	struct model *model;
	ARRAY(struct member) members;
	GHashTable *links, *joints; /* members by name */
};

static bool is_link(const struct member *member)
{
	return element_is(member->element, "link");
}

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

/* What the `link` or `joint` of an element names, or NULL. */
static struct member *follow(const struct robot *robot, const struct element *element,
                             const char *kind, struct error *error)
{
	const char *name = element_require(element, kind, error);
	if (!name)
		return NULL;

	GHashTable *members = g_str_equal(kind, "link") ? robot->links : robot->joints;
	struct member *member = g_hash_table_lookup(members, name);
	if (!member) {
		error_set(error, ERROR_BAD_FILE, "there is no %s named '%.80s'", kind, name);
		element_blame(element, error);
	}
	return member;
}

static bool join_links(const struct robot *robot, struct member *joint, struct error *error)
{
	const struct element *above = element_child(joint->element, "parent");
	const struct element *below = element_child(joint->element, "child");
	if (!above || !below)
		return element_fail(joint->element, error, "a joint needs a <parent> and a <child>");

	joint->parent = follow(robot, above, "link", error);
	struct member *child = joint->parent ? follow(robot, below, "link", error) : NULL;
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
	member->joint = model_add_joint(
		robot->model, name, member->parent ? member->parent->joint : NO_PARENT, GLMS_VEC3_ZERO);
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
		if (robot->model->joints.count)
			return element_fail(member->element, error, "no joint ties '%.80s' to '%.80s'",
			                    member->name, robot->model->joints.items[0].name);
		add_branch(robot, member);
	}
	array_for_each(member, &robot->members) {
		if (member->joint == NO_JOINT)
			return element_fail(member->element, error, "the joints above '%.80s' form a loop",
			                    member->name);
	}
	return true;
}

static bool read_joint(struct model *model, const struct member *member, struct error *error)
{
	static const char *const types[] = {"revolute", "continuous", "prismatic", "fixed",
	                                    "floating", "planar",     "spherical", NULL};
	static const enum joint_kind kinds[COUNT_OF(types)] = {JOINT_HINGE, JOINT_HINGE, JOINT_SLIDE};
	const struct element *element = member->element, *axis = element_child(element, "axis");
	struct joint *joint = &model->joints.items[member->joint];

	const char *word = element_require(element, "type", error);
	if (!word || !element_origin(element, &model->rest.items[member->joint], error))
		return false;
	const int type = text_parse_choice(word, types, error);
	if (type < 0)
		return element_blame(element, error);
	joint->kind = kinds[type];
	if (joint->kind == JOINT_FREE)
		return true;

	joint->axis = AXIS_X;
	if (!element_numbers(axis, "xyz", joint->axis.raw, 3, error))
		return false;
	joint->axis = glms_vec3_normalize(joint->axis);
	return !glms_vec3_eq(joint->axis, 0) ||
	       element_fail(axis, error, "the axis of '%.80s' has no direction", member->name);
}

static const struct element *mimic_of(const struct robot *robot, const struct member *member)
{
	const bool moves = robot->model->joints.items[member->joint].kind != JOINT_FREE;
	return moves ? element_child(member->element, "mimic") : NULL;
}

/* Follows a chain of mimics to the joint that leads them all. */
static bool read_mimic(const struct robot *robot, const struct member *member, struct error *error)
{
	struct mimic whole = {.leader = NO_JOINT, .factor = 1};
	const struct member *leader = member;

	for (int steps = 0; mimic_of(robot, leader); steps++) {
		const struct element *mimic = mimic_of(robot, leader);
		float factor = 1, offset = 0;
		if (steps > robot->members.count)
			return element_fail(mimic, error, "'%.80s' mimics itself in the end", leader->name);

		leader = follow(robot, mimic, "joint", error);
		if (!leader || !element_numbers(mimic, "multiplier", &factor, 1, error) ||
		    !element_numbers(mimic, "offset", &offset, 1, error))
			return false;
		whole = (struct mimic){leader->joint, whole.factor * factor,
		                       whole.offset + whole.factor * offset};
	}
	if (leader != member && robot->model->joints.items[leader->joint].kind != JOINT_FREE)
		robot->model->joints.items[member->joint].mimic = whole;
	return true;
}

static bool read_members(const struct robot *robot, struct wardrobe *wardrobe, struct error *error)
{
	array_for_each(member, &robot->members) {
		if (!is_link(member) && !read_joint(robot->model, member, error))
			return false;
	}
	array_for_each(member, &robot->members) {
		if (is_link(member) ? !wardrobe_dress(wardrobe, member->element, member->joint, error)
		                    : !read_mimic(robot, member, error))
			return false;
	}
	return true;
}

bool urdf_read(struct input *input, struct sketch *sketch, struct error *error)
{
	g_autoptr(GPtrArray) elements = elements_parse(input, error);
	if (!elements)
		return false;

	const struct element *root = elements->pdata[0];
	if (!element_is(root, "robot") || !element_child(root, "link"))
		return element_fail(root, error, "URDF needs a <robot> with a <link> in it");

	g_autoptr(GHashTable) links = g_hash_table_new(g_str_hash, g_str_equal);
	g_autoptr(GHashTable) joints = g_hash_table_new(g_str_hash, g_str_equal);
	struct robot robot = {.model = sketch->model, .links = links, .joints = joints};
	struct wardrobe wardrobe;
	wardrobe_init(&wardrobe, input, sketch, root);

	const bool ok = list_members(&robot, root, error) && build_tree(&robot, error) &&
	                read_members(&robot, &wardrobe, error);
	wardrobe_finish(&wardrobe);
	g_free(robot.members.items);
	sketch->model->has_units = sketch->model->is_robot = true;
	sketch->model->up = UP_Z;
	return ok;
}
