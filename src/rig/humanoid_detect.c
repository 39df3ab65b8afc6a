/* Maps a skeleton's joints to the humanoid parts, by heuristics on their names and hierarchy. */
#include "rig/calibrate.h"

#include <string.h>

#include "rig/joint_name.h"

static word_list neck_words = {"neck", NULL};

struct rig {
	const struct model *model;
	const int *parents;
	const struct joint_name *names;
	const mat4s *worlds;
};

/* Returns the first of the highest-ranking joints below `ancestor` whose name matches, or NO_JOINT.
 */
static int find_named(const struct rig *rig, int ancestor, enum side side, const char *const *parts)
{
	int best = NO_JOINT;

	for (int joint = ancestor + 1; joint < rig->model->joints.count; joint++)
		if ((best == NO_JOINT || rig->names[joint].rank > rig->names[best].rank) &&
		    joint_name_is(&rig->names[joint], side, parts) &&
		    chain_descends(rig->parents, joint, ancestor))
			best = joint;
	return best;
}

/* Returns the topmost joint between the two that has one of the names, and none of those in
 * `unless`. So of a bone that is cut in two, it finds the first half. */
static int topmost_named(const struct rig *rig, int lower, int upper, enum side side,
                         const char *const *parts, const char *const *unless)
{
	int topmost = NO_JOINT;

	for (int joint = lower; joint > 0 && (joint = rig->parents[joint]) > upper;)
		if (joint_name_is(&rig->names[joint], side, parts) &&
		    !joint_name_is(&rig->names[joint], side, unless))
			topmost = joint;
	return topmost;
}

static bool hangs_below(const struct rig *rig, int joint, int ancestor)
{
	return joint > ancestor && chain_descends(rig->parents, joint, ancestor);
}

static bool has_offset(const struct rig *rig, int joint)
{
	return !glms_vec3_eq(rig->model->rest.items[joint].position, 0);
}

/* Rigify cuts "forearm.L" in two, and calls the second half "forearm.L.001". */
static bool is_second_half(const struct rig *rig, int joint)
{
	const char *name = rig->model->joints.items[joint].name;
	const char *whole = rig->model->joints.items[rig->parents[joint]].name;
	return g_str_has_prefix(name, whole) && g_str_has_suffix(name, "001") &&
	       strlen(name) <= strlen(whole) + strlen(".001");
}

/* Returns the next real joint up the limb, skipping twist bones and second halves of bones. */
static int joint_above(const struct rig *rig, int joint)
{
	while (joint > 0 && !has_offset(rig, joint))
		joint = rig->parents[joint];
	for (joint = joint > 0 ? rig->parents[joint] : NO_JOINT; joint > 0;
	     joint = rig->parents[joint]) {
		if (!rig->names[joint].is_helper && !is_second_half(rig, joint))
			return joint;
	}
	return NO_JOINT;
}

/* Returns the farthest child, because the nearer ones are only corrective bones for the skin. */
static int joint_below(const struct rig *rig, int joint)
{
	int farthest = NO_JOINT;
	float most = 0;
	for (int child = joint + 1; joint != NO_JOINT && child < rig->model->joints.count; child++) {
		const float distance = glms_vec3_norm(rig->model->rest.items[child].position);
		if (rig->parents[child] == joint && !rig->names[child].is_helper && distance > most) {
			farthest = child;
			most = distance;
		}
	}
	return farthest;
}

static int find_toe(const struct rig *rig, enum side side, int ankle)
{
	static word_list toe = {"toe", "toes", "toebase", "ball", NULL};
	const int named = find_named(rig, ankle, side, toe);
	return named != NO_JOINT && has_offset(rig, named) ? named : joint_below(rig, ankle);
}

static void fill(int *joint, int found)
{
	if (*joint == NO_JOINT)
		*joint = found;
}

/* An end that moves no skin and is no part of its limb is a mesh's node, or a mere handle. */
static int find_end(const struct rig *rig, enum side side, const struct limb_names *names,
                    int given_middle)
{
	const int end = find_named(rig, MAX(given_middle, 0), side, names->end);
	const int middle =
		given_middle != NO_JOINT ? given_middle : find_named(rig, 0, side, names->middle);

	return end != NO_JOINT && middle != NO_JOINT && !hangs_below(rig, end, middle) &&
	               rig->names[end].rank < rig->names[middle].rank
	           ? NO_JOINT
	           : end;
}

/* "Leg" is the shin only in a rig that has another word for the thigh. */
static int find_middle(const struct rig *rig, enum side side, const struct limb_names *names,
                       int end)
{
	static word_list leg = {"leg", NULL}, nothing = {NULL};
	if (end == NO_JOINT)
		return find_named(rig, 0, side, names->middle);

	const int top = topmost_named(rig, end, 0, side, names->top, names->middle);
	int middle = topmost_named(rig, end, 0, side, names->middle, nothing);

	if (top != NO_JOINT)
		fill(&middle, topmost_named(rig, end, top, side, leg, names->top));
	fill(&middle, joint_above(rig, end));
	return middle;
}

/* Completes the limb's top, middle and end joints. The end may be missing. */
static bool find_limb(const struct rig *rig, enum side side, const struct limb_names *names,
                      int *limb)
{
	fill(&limb[2], find_end(rig, side, names, limb[1]));
	fill(&limb[1], find_middle(rig, side, names, limb[2]));
	fill(&limb[2], joint_below(rig, limb[1]));
	fill(&limb[0], topmost_named(rig, limb[1], 0, side, names->top, names->middle));
	fill(&limb[0], joint_above(rig, limb[1]));
	return limb[0] != NO_JOINT && hangs_below(rig, limb[1], limb[0]) &&
	       (limb[2] == NO_JOINT || hangs_below(rig, limb[2], limb[1]));
}

static float distance_between(const struct rig *rig, int a, int b)
{
	return glms_vec3_distance(mat4_origin(rig->worlds[a]), mat4_origin(rig->worlds[b]));
}

/* Whatever it is called, a bone that starts nearer to the wrist than it is long lies in the palm.
 */
static bool is_in_palm(const struct rig *rig, int wrist, int joint)
{
	static word_list palm = {"metacarpal", "carpal", "palm", NULL};
	const struct joint_name *name = &rig->names[joint];
	const int next = joint_below(rig, joint);

	return joint_name_has(name, palm) || strstr(name->letters, "inhand") ||
	       (distance_between(rig, wrist, joint) < distance_between(rig, joint, next) &&
	        joint_below(rig, joint_below(rig, next)) != NO_JOINT);
}

/* A finger of one joint is only a marker on the hand, as in CMU's captures. */
static int find_named_finger(const struct rig *rig, int wrist, int finger)
{
	static const char *const words[FINGER_COUNT][4] = {{"thumb"},
	                                                   {"index", "fore"},
	                                                   {"middle", "mid"},
	                                                   {"ring", "third"},
	                                                   {"little", "pinky", "small"}};
	int best = NO_JOINT;

	for (int joint = wrist + 1; joint < rig->model->joints.count; joint++) {
		const struct joint_name *name = &rig->names[joint];
		if ((best == NO_JOINT || name->rank > rig->names[best].rank) && !name->is_helper &&
		    joint_name_has(name, words[finger]) && hangs_below(rig, joint, wrist) &&
		    joint_below(rig, joint) != NO_JOINT && !(finger && is_in_palm(rig, wrist, joint)))
			best = joint;
	}
	return best;
}

/* MakeHuman and 3ds Max only number the fingers, from the thumb. */
static int find_numbered_finger(const struct rig *rig, int wrist, int finger)
{
	static word_list word = {"finger", NULL};
	const struct joint *joints = rig->model->joints.items;
	int roots[FINGER_COUNT], count = 0;

	for (int joint = wrist + 1; joint < rig->model->joints.count; joint++) {
		if (!joint_name_has(&rig->names[joint], word) || !hangs_below(rig, joint, wrist) ||
		    joint_name_has(&rig->names[rig->parents[joint]], word) ||
		    joint_below(rig, joint) == NO_JOINT)
			continue;
		if (count == FINGER_COUNT ||
		    (count && !joint_names_match(&rig->names[joint], &rig->names[roots[0]])))
			return NO_JOINT;
		roots[count++] = joint;
	}
	for (int i = 0; count > 1 && i < count; i++) {
		int before = 0;
		for (int other = 0; other < count; other++)
			before += strverscmp(joints[roots[other]].name, joints[roots[i]].name) < 0;
		if (before == finger)
			return roots[i];
	}
	return NO_JOINT;
}

static void find_finger(const struct rig *rig, int wrist, int finger, int *joints)
{
	fill(&joints[0], find_named_finger(rig, wrist, finger));
	fill(&joints[0], find_numbered_finger(rig, wrist, finger));
	for (int i = 1; i < FINGER_JOINTS; i++)
		fill(&joints[i], joint_below(rig, joints[i - 1]));
}

/* Returns the first joint on the way from `lower` up to `upper`, if there is any between them. */
static int first_towards(const struct rig *rig, int upper, int lower)
{
	int first = NO_JOINT;
	for (int joint = upper; joint > lower && rig->parents[joint] != lower; joint = first)
		first = rig->parents[joint];
	return first;
}

/* Returns the joint half way between two others in the tree, if there is any. */
static int joint_between(const struct rig *rig, int upper, int lower)
{
	int steps = 0;
	for (int joint = upper; joint > lower; joint = rig->parents[joint])
		steps++;
	if (steps < 2)
		return NO_JOINT;
	for (int i = 0; i < steps / 2; i++)
		upper = rig->parents[upper];
	return upper;
}

/* Follows a chain of joints that share a name: Rigify numbers one spine from pelvis to head. */
static int last_namesake(const struct rig *rig, int first)
{
	int last = first;
	for (int joint = first + 1; joint < rig->model->joints.count; joint++)
		if (rig->parents[joint] == last &&
		    joint_names_match(&rig->names[joint], &rig->names[first]))
			last = joint;
	return last == first ? NO_JOINT : last;
}

/* The spine begins above `base`, which carries the legs. If it has three joints or more, the arms
 * hang from an upper chest. */
static void find_spine(const struct rig *rig, int base, int top, int *joints)
{
	const int lowest = first_towards(rig, top, base), middle = joint_between(rig, top, base);

	fill(&joints[HUMAN_SPINE], lowest);
	fill(&joints[HUMAN_CHEST], middle == lowest ? top : middle);
	fill(&joints[HUMAN_UPPER_CHEST], top);
}

/* Returns the only child of `fork` that leads to no arm, or NO_JOINT. */
static int branch_between_arms(const struct rig *rig, int fork, const int *joints)
{
	int branch = NO_JOINT, count = 0;

	for (int child = fork + 1; child < rig->model->joints.count; child++) {
		if (rig->parents[child] == fork && !rig->names[child].is_helper &&
		    !chain_descends(rig->parents, joints[HUMAN_LEFT_SHOULDER], child) &&
		    !chain_descends(rig->parents, joints[HUMAN_RIGHT_SHOULDER], child)) {
			branch = child;
			count++;
		}
	}
	return count == 1 ? branch : NO_JOINT;
}

/* If no name identifies the head, it is the end of the neck. */
static void find_head(const struct rig *rig, int top, int *joints)
{
	static word_list head = {"head", NULL};

	fill(&joints[HUMAN_HEAD], find_named(rig, top, ANY_SIDE, head));
	fill(&joints[HUMAN_HEAD], last_namesake(rig, top));
	fill(&joints[HUMAN_NECK], find_named(rig, top, ANY_SIDE, neck_words));
	if (joints[HUMAN_HEAD] == NO_JOINT) {
		fill(&joints[HUMAN_NECK], branch_between_arms(rig, top, joints));
		fill(&joints[HUMAN_HEAD], joint_below(rig, joints[HUMAN_NECK]));
	}
	fill(&joints[HUMAN_NECK], first_towards(rig, joints[HUMAN_HEAD], top));
}

/* Character Creator has an upper jaw, and Rigify a jaw on each side, besides the one that opens. */
static void find_face(const struct rig *rig, int *joints)
{
	static word_list eye = {"eye", "faceeye", NULL}, jaw = {"jaw", "jawroot", "jawmaster", NULL};
	static word_list not_the_jaw = {"upper", "l", "r", "left", "right", NULL};
	const int head = joints[HUMAN_HEAD];

	for (enum side side = LEFT; head != NO_JOINT && side < SIDE_COUNT; side++)
		fill(&joints[HUMAN_LEFT_EYE + side], find_named(rig, head, side, eye));
	for (int joint = head + 1; head != NO_JOINT && joint < rig->model->joints.count; joint++)
		if (joint_name_is(&rig->names[joint], ANY_SIDE, jaw) &&
		    !joint_name_has(&rig->names[joint], not_the_jaw) && hangs_below(rig, joint, head))
			fill(&joints[HUMAN_JAW], joint);
}

/* 3ds Max hangs the legs from the spine, so its pelvis is the joint above their fork. */
static int find_pelvis(const struct rig *rig, int fork)
{
	static word_list spine = {"spine", NULL}, pelvis = {"pelvis", "hips", NULL};
	const int above = rig->parents[fork];

	return fork > 0 && joint_name_is(&rig->names[fork], ANY_SIDE, spine) &&
	               joint_name_is(&rig->names[above], ANY_SIDE, pelvis) &&
	               rig->names[above].rank >= rig->names[fork].rank
	           ? above
	           : fork;
}

static bool find_trunk(const struct rig *rig, int *joints)
{
	const int *parents = rig->parents;
	const int hips =
		chain_common_ancestor(parents, joints[HUMAN_LEFT_HIP], joints[HUMAN_RIGHT_HIP]);
	const int fork =
		chain_common_ancestor(parents, joints[HUMAN_LEFT_SHOULDER], joints[HUMAN_RIGHT_SHOULDER]);
	if (hips >= MIN(joints[HUMAN_LEFT_HIP], joints[HUMAN_RIGHT_HIP]) ||
	    fork >= MIN(joints[HUMAN_LEFT_SHOULDER], joints[HUMAN_RIGHT_SHOULDER]))
		return false;

	/* 3ds Max hangs the collar bones from the neck. */
	const int top =
		fork > 0 && joint_name_is(&rig->names[fork], ANY_SIDE, neck_words) ? parents[fork] : fork;
	const int base = chain_common_ancestor(parents, hips, top);

	fill(&joints[HUMAN_PELVIS], find_pelvis(rig, base));
	find_spine(rig, MAX(base, joints[HUMAN_PELVIS]), top, joints);
	find_head(rig, top, joints);
	find_face(rig, joints);
	for (enum side side = LEFT; side < SIDE_COUNT; side++)
		fill(&joints[HUMAN_LEFT_COLLAR + side],
		     first_towards(rig, joints[human_joint_on(side, HUMAN_LEFT_SHOULDER)], fork));
	return chain_descends(parents, hips, joints[HUMAN_PELVIS]);
}

static bool find_side(const struct rig *rig, enum side side, int *joints)
{
	for (int i = 0; i < LIMB_KINDS; i++)
		if (!find_limb(rig, side, &limb_names[i],
		               &joints[human_joint_on(side, limb_names[i].part)]))
			return false;

	const int ankle = joints[human_joint_on(side, HUMAN_LEFT_ANKLE)];
	const int wrist = joints[human_joint_on(side, HUMAN_LEFT_WRIST)];
	if (ankle == NO_JOINT)
		return false;
	fill(&joints[human_joint_on(side, HUMAN_LEFT_TOE)], find_toe(rig, side, ankle));
	for (int finger = 0; wrist != NO_JOINT && finger < FINGER_COUNT; finger++)
		find_finger(rig, wrist, finger, &joints[human_finger(side, finger)]);
	return true;
}

/* In a short spine, one joint is found for several parts. Only the first part keeps it. */
static void drop_repeats(int *joints)
{
	static const enum human_joint optional[] = {HUMAN_UPPER_CHEST, HUMAN_CHEST, HUMAN_SPINE,
	                                            HUMAN_NECK};
	for (int i = 0; i < COUNT_OF(optional); i++)
		for (enum human_joint other = 0; other < HUMAN_PART_COUNT; other++)
			if (other != optional[i] && joints[other] == joints[optional[i]])
				joints[optional[i]] = NO_JOINT;
}

bool rig_find_joints(const struct model *model, int joints[HUMAN_PART_COUNT])
{
	g_autofree struct joint_name *names = joint_names_of(model);
	g_autofree mat4s *worlds = g_new(mat4s, model->joints.count);
	const struct rig rig = {model, model->parents.items, names, worlds};

	chain_resolve(model->rest.items, model->parents.items, model->joints.count, worlds);
	if (!find_side(&rig, LEFT, joints) || !find_side(&rig, RIGHT, joints) ||
	    !find_trunk(&rig, joints))
		return false;
	drop_repeats(joints);
	return true;
}

static bool has_name(const struct model *model, const char *name)
{
	array_for_each(joint, &model->joints)
		if (g_str_equal(joint->name, name))
			return true;
	return false;
}

void rig_rename_controls(struct model *model)
{
	g_autofree struct joint_name *names = joint_names_of(model);

	for (int joint = 0; joint < model->joints.count; joint++) {
		char **name = &model->joints.items[joint].name;
		const enum human_joint part = human_part_by_name(*name);
		const int bone = part < HUMAN_PART_COUNT ? model->humanoid.joints[part] : NO_JOINT;
		if (bone == NO_JOINT || !names[bone].deforms || names[joint].rank >= names[bone].rank)
			continue;

		char *renamed = g_strconcat(*name, "_control", NULL);
		if (!has_name(model, renamed)) {
			g_free(*name);
			*name = g_steal_pointer(&renamed);
		}
		g_free(renamed);
	}
}
