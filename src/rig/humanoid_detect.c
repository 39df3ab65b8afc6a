/* Maps a skeleton's joints to the humanoid parts, by heuristics on their names and hierarchy. */
#include "rig/calibrate.h"

#include <string.h>

typedef const char *const word_list[];

static const char *const side_words[SIDE_COUNT][3] = {{"left", "l"}, {"right", "r"}};
static word_list no_side = {"", NULL};
static word_list neck_words = {"neck", NULL};
static word_list filler_words = {"joint", "jnt", "bone", "bind", NULL};
static word_list helper_words = {"twist", "roll", "ik",    "pole", "target",
                                 "end",   "nub",  "share", NULL};

struct limb_names {
	enum human_joint top;
	const char *end[4], *middle[8];
};

static const struct limb_names limbs[] = {
	{HUMAN_LEFT_SHOULDER,
     {"hand", "wrist", "glove"},
     {"elbow", "forearm", "lowerarm", "lowarm", "radius"}},
	{HUMAN_LEFT_HIP,
     {"foot", "ankle", "heel"},
     {"knee", "shin", "calf", "lowerleg", "lowleg", "tibia", "leg"}},
};

/* A name's letters in lower case, and where its words begin: "mixamorig:LeftForeArm2" is
 * "mixamorigleftforearm", with words at 0, 9, 13 and 17. */
struct name {
	char letters[192];
	int word_starts[192], word_count;
	bool is_helper;
};

struct rig {
	const struct model *model;
	const int *parents;
	struct name *names;
};

static int word_length(const char *text)
{
	int length = 1;
	while (g_ascii_isupper(text[length - 1]) && g_ascii_isupper(text[length]) &&
	       !g_ascii_islower(text[length + 1]))
		length++;
	while (g_ascii_islower(text[length]))
		length++;
	return length;
}

static void split_name(const char *text, struct name *name)
{
	size_t used = 0;
	for (int length = 1; *text; text += length) {
		length = g_ascii_isalpha(*text) ? word_length(text) : 1;
		if (!g_ascii_isalpha(*text) || used + length >= sizeof(name->letters))
			continue;

		g_autofree char *word = g_ascii_strdown(text, length);
		name->is_helper |= g_strv_contains(helper_words, word);
		if (g_strv_contains(filler_words, word))
			continue;
		name->word_starts[name->word_count++] = (int)used;
		used = g_strlcat(name->letters, word, sizeof(name->letters));
	}
}

static bool is_pair(const char *text, const char *first, const char *second)
{
	return g_str_has_prefix(text, first) && !strcmp(text + strlen(first), second);
}

/* Returns whether the name ends in one of the parts, with one of the sides before or after it. */
static bool name_is(const struct name *name, const char *const *sides, const char *const *parts)
{
	for (int word = 0; !name->is_helper && word < name->word_count; word++) {
		const char *tail = name->letters + name->word_starts[word];
		for (const char *const *side = sides; *side; side++)
			for (const char *const *part = parts; *part; part++)
				if (is_pair(tail, *side, *part) || is_pair(tail, *part, *side))
					return true;
	}
	return false;
}

/* Returns the first joint below `ancestor` whose name matches, or NO_JOINT. */
static int find_named(const struct rig *rig, int ancestor, const char *const *sides,
                      const char *const *parts)
{
	for (int joint = ancestor + 1; joint < rig->model->joints.count; joint++)
		if (name_is(&rig->names[joint], sides, parts) &&
		    chain_descends(rig->parents, joint, ancestor))
			return joint;
	return NO_JOINT;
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
	const int named = find_named(rig, ankle, side_words[side], toe);
	return named != NO_JOINT && has_offset(rig, named) ? named : joint_below(rig, ankle);
}

static void fill(int *joint, int found)
{
	if (*joint == NO_JOINT)
		*joint = found;
}

/* Completes the limb's top, middle and end joints. The end may be missing. */
static bool find_limb(const struct rig *rig, enum side side, const struct limb_names *names,
                      int *limb)
{
	fill(&limb[2], find_named(rig, MAX(limb[1], 0), side_words[side], names->end));
	fill(&limb[1], limb[2] != NO_JOINT ? joint_above(rig, limb[2])
	                                   : find_named(rig, 0, side_words[side], names->middle));
	fill(&limb[2], joint_below(rig, limb[1]));
	fill(&limb[0], joint_above(rig, limb[1]));
	return limb[0] != NO_JOINT && hangs_below(rig, limb[1], limb[0]) &&
	       (limb[2] == NO_JOINT || hangs_below(rig, limb[2], limb[1]));
}

static bool has_word(const struct name *name, const char *const *words)
{
	for (int i = 0; i < name->word_count; i++) {
		const char *word = name->letters + name->word_starts[i];
		const size_t length = i + 1 < name->word_count
		                          ? (size_t)(name->word_starts[i + 1] - name->word_starts[i])
		                          : strlen(word);
		for (const char *const *wanted = words; *wanted; wanted++)
			if (strlen(*wanted) == length && g_str_has_prefix(word, *wanted))
				return true;
	}
	return false;
}

/* A finger of one joint is only a marker on the hand, as in CMU's captures. */
static void find_finger(const struct rig *rig, int wrist, int finger, int *joints)
{
	static const char *const words[FINGER_COUNT][4] = {
		{"thumb"}, {"index"}, {"middle", "mid"}, {"ring"}, {"little", "pinky", "small"}};
	static word_list palm = {"metacarpal", "carpal", "palm", NULL};

	for (int joint = wrist + 1; joints[0] == NO_JOINT && joint < rig->model->joints.count;
	     joint++) {
		const struct name *name = &rig->names[joint];
		if (!name->is_helper && has_word(name, words[finger]) &&
		    !(finger && has_word(name, palm)) && hangs_below(rig, joint, wrist) &&
		    joint_below(rig, joint) != NO_JOINT)
			joints[0] = joint;
	}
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
		    !strcmp(rig->names[joint].letters, rig->names[first].letters))
			last = joint;
	return last == first ? NO_JOINT : last;
}

/* If the spine has three joints or more, the arms hang from an upper chest. */
static void find_spine(const struct rig *rig, int top, int *joints)
{
	const int pelvis = joints[HUMAN_PELVIS];
	const int lowest = first_towards(rig, top, pelvis), middle = joint_between(rig, top, pelvis);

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

	fill(&joints[HUMAN_HEAD], find_named(rig, top, no_side, head));
	fill(&joints[HUMAN_HEAD], last_namesake(rig, top));
	fill(&joints[HUMAN_NECK], find_named(rig, top, no_side, neck_words));
	if (joints[HUMAN_HEAD] == NO_JOINT) {
		fill(&joints[HUMAN_NECK], branch_between_arms(rig, top, joints));
		fill(&joints[HUMAN_HEAD], joint_below(rig, joints[HUMAN_NECK]));
	}
	fill(&joints[HUMAN_NECK], first_towards(rig, joints[HUMAN_HEAD], top));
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
		fork > 0 && name_is(&rig->names[fork], no_side, neck_words) ? parents[fork] : fork;

	fill(&joints[HUMAN_PELVIS], chain_common_ancestor(parents, hips, top));
	find_spine(rig, top, joints);
	find_head(rig, top, joints);
	for (enum side side = LEFT; side < SIDE_COUNT; side++)
		fill(&joints[HUMAN_LEFT_COLLAR + side],
		     first_towards(rig, joints[human_joint_on(side, HUMAN_LEFT_SHOULDER)], fork));
	return chain_descends(parents, hips, joints[HUMAN_PELVIS]);
}

static bool find_side(const struct rig *rig, enum side side, int *joints)
{
	for (int i = 0; i < COUNT_OF(limbs); i++)
		if (!find_limb(rig, side, &limbs[i], &joints[human_joint_on(side, limbs[i].top)]))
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
	g_autofree struct name *names = g_new0(struct name, model->joints.count);
	const struct rig rig = {model, model->parents.items, names};

	for (int joint = 0; joint < model->joints.count; joint++)
		split_name(model->joints.items[joint].name, &names[joint]);
	if (!find_side(&rig, LEFT, joints) || !find_side(&rig, RIGHT, joints) ||
	    !find_trunk(&rig, joints))
		return false;
	drop_repeats(joints);
	return true;
}
