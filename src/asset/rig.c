#include "asset/rig.h"

#include <string.h>

typedef const char *const word_list[];

static const char *const side_words[SIDE_COUNT][3] = {{"left", "l"}, {"right", "r"}};
static word_list no_side = {"", NULL};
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

/* Whether the name ends in one of the parts, with one of the sides before or after it. */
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

/* The first joint so named below `ancestor`. */
static int find_named(const struct rig *rig, int ancestor, const char *const *sides,
                      const char *const *parts)
{
	for (int joint = ancestor + 1; joint < rig->model->joints.count; joint++)
		if (name_is(&rig->names[joint], sides, parts) &&
		    chain_descends(rig->parents, joint, ancestor))
			return joint;
	return NO_JOINT;
}

static bool has_offset(const struct rig *rig, int joint)
{
	return !glms_vec3_eq(rig->model->rest.items[joint].position, 0);
}

/* The next real joint up the limb: not a twist bone, nor the second half of a bone such as
 * Rigify's "forearm.L.001". */
static int joint_above(const struct rig *rig, int joint)
{
	while (joint > 0 && !has_offset(rig, joint))
		joint = rig->parents[joint];
	for (joint = joint > 0 ? rig->parents[joint] : NO_JOINT; joint > 0;
	     joint = rig->parents[joint]) {
		const struct name *name = &rig->names[joint], *above = &rig->names[rig->parents[joint]];
		if (!name->is_helper && strcmp(name->letters, above->letters) != 0)
			return joint;
	}
	return NO_JOINT;
}

/* The farthest child: the nearer ones only correct the skin. */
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

/* Writes the limb's top, middle and end joints. The end may be missing. */
static bool find_limb(const struct rig *rig, enum side side, const struct limb_names *names,
                      int *limb)
{
	limb[2] = find_named(rig, 0, side_words[side], names->end);
	if (limb[2] != NO_JOINT) {
		limb[1] = joint_above(rig, limb[2]);
	} else {
		limb[1] = find_named(rig, 0, side_words[side], names->middle);
		limb[2] = joint_below(rig, limb[1]);
	}
	limb[0] = joint_above(rig, limb[1]);
	return limb[0] != NO_JOINT;
}

/* The joint half way between two others in the tree, if there is any. */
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

/* Rigify numbers one spine from the pelvis up to the head. */
static int last_namesake(const struct rig *rig, int first)
{
	int last = first;
	for (int joint = first + 1; joint < rig->model->joints.count; joint++)
		if (rig->parents[joint] == last &&
		    !strcmp(rig->names[joint].letters, rig->names[first].letters))
			last = joint;
	return last == first ? NO_JOINT : last;
}

/* The first joint on the way from the chest to the head, whatever it is called. */
static int neck_under(const struct rig *rig, int head, int chest)
{
	int neck = NO_JOINT;
	for (int joint = head; joint != NO_JOINT && rig->parents[joint] != chest; joint = neck)
		neck = rig->parents[joint];
	return neck;
}

static bool find_trunk(const struct rig *rig, int *joints)
{
	static word_list neck = {"neck", NULL}, head = {"head", NULL};
	const int *parents = rig->parents;
	const int hips =
		chain_common_ancestor(parents, joints[HUMAN_LEFT_HIP], joints[HUMAN_RIGHT_HIP]);
	int chest =
		chain_common_ancestor(parents, joints[HUMAN_LEFT_SHOULDER], joints[HUMAN_RIGHT_SHOULDER]);
	if (hips >= MIN(joints[HUMAN_LEFT_HIP], joints[HUMAN_RIGHT_HIP]) ||
	    chest >= MIN(joints[HUMAN_LEFT_SHOULDER], joints[HUMAN_RIGHT_SHOULDER]))
		return false;

	/* 3ds Max hangs the collar bones from the neck. */
	if (chest > 0 && name_is(&rig->names[chest], no_side, neck))
		chest = parents[chest];

	const int pelvis = chain_common_ancestor(parents, hips, chest);
	joints[HUMAN_PELVIS] = pelvis;
	joints[HUMAN_SPINE] = joint_between(rig, chest, pelvis);
	joints[HUMAN_CHEST] = chest == pelvis ? NO_JOINT : chest;
	joints[HUMAN_HEAD] = find_named(rig, chest, no_side, head);
	if (joints[HUMAN_HEAD] == NO_JOINT)
		joints[HUMAN_HEAD] = last_namesake(rig, chest);
	joints[HUMAN_NECK] = find_named(rig, chest, no_side, neck);
	if (joints[HUMAN_NECK] == NO_JOINT)
		joints[HUMAN_NECK] = neck_under(rig, joints[HUMAN_HEAD], chest);
	return true;
}

bool rig_find_joints(const struct model *model, int joints[HUMAN_JOINT_COUNT])
{
	g_autofree struct name *names = g_new0(struct name, model->joints.count);
	const struct rig rig = {model, model->parents.items, names};
	for (int joint = 0; joint < model->joints.count; joint++)
		split_name(model->joints.items[joint].name, &names[joint]);

	for (enum side side = LEFT; side < SIDE_COUNT; side++) {
		for (int i = 0; i < COUNT_OF(limbs); i++)
			if (!find_limb(&rig, side, &limbs[i], &joints[human_joint_on(side, limbs[i].top)]))
				return false;

		const int ankle = joints[human_joint_on(side, HUMAN_LEFT_ANKLE)];
		if (ankle == NO_JOINT)
			return false;
		joints[human_joint_on(side, HUMAN_LEFT_TOE)] = find_toe(&rig, side, ankle);
	}
	return find_trunk(&rig, joints);
}
