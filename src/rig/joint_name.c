#include "rig/joint_name.h"

#include <string.h>

#define WORDS(...) ((word_list){__VA_ARGS__, NULL})

const struct limb_names limb_names[LIMB_KINDS] = {
	[ARM] = {HUMAN_LEFT_SHOULDER, WORDS("upperarm", "uparm", "arm", "humerus", "shldr"),
             WORDS("elbow", "forearm", "lowerarm", "lowarm", "radius"),
             WORDS("hand", "wrist", "glove")},
	[LEG] = {HUMAN_LEFT_HIP, WORDS("thigh", "upperleg", "upleg", "femur"),
             WORDS("knee", "shin", "calf", "lowerleg", "lowleg", "tibia"),
             WORDS("foot", "ankle", "heel")},
};

/* MikuMikuDance's names, with the longer of two that overlap first. Its "D" bones copy the legs,
 * and are those that move the skin. */
static const char *const japanese[][2] = {
	{"左", "left"},    {"右", "right"},     {"足首D", "ankle"},  {"足首", "ankle"},
	{"足先EX", "toe"}, {"つま先", "toe"},   {"足D", "thigh"},    {"足", "thigh"},
	{"ひざD", "knee"}, {"ひざ", "knee"},    {"膝", "knee"},      {"手首", "wrist"},
	{"ひじ", "elbow"}, {"肘", "elbow"},     {"腕", "arm"},       {"肩", "shoulder"},
	{"捩", "twist"},   {"ＩＫ", "ik"},      {"先", "end"},       {"ダミー", "end"},
	{"首", "neck"},    {"頭", "head"},      {"上半身", "spine"}, {"下半身", "pelvis"},
	{"両目", "eyes"},  {"目", "eye"},       {"顎", "jaw"},       {"あご", "jaw"},
	{"親指", "thumb"}, {"人差指", "index"}, {"人指", "index"},   {"中指", "middle"},
	{"薬指", "ring"},  {"小指", "little"},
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

/* Moves past the word or the byte that the text begins with. Returns the word in lower-case
 * English, for the caller to free, or NULL if there was none. */
static char *take_word(const char **text)
{
	const char *start = *text;

	if (g_ascii_isalpha(*start)) {
		*text += word_length(start);
		return g_ascii_strdown(start, *text - start);
	}
	for (int i = 0; (*start & 0x80) && i < COUNT_OF(japanese); i++) {
		if (g_str_has_prefix(start, japanese[i][0])) {
			*text += strlen(japanese[i][0]);
			return g_strdup(japanese[i][1]);
		}
	}
	++*text;
	return NULL;
}

static void split_name(const char *text, struct joint_name *name)
{
	static word_list fillers = {"joint", "jnt", "bone", "bind", "bend", NULL};
	static word_list helpers = {"twist", "roll", "ik",    "pole", "target",
	                            "end",   "nub",  "share", NULL};

	for (size_t used = 0; *text;) {
		g_autofree char *word = take_word(&text);
		if (!word || used + strlen(word) >= sizeof(name->letters) || g_strv_contains(fillers, word))
			continue;

		name->is_helper |= g_strv_contains(helpers, word);
		name->word_starts[name->word_count++] = (uint8_t)used;
		used = g_strlcat(name->letters, word, sizeof(name->letters));
	}
}

/* In a file with no skin, only the names tell deforming bones from controls. */
struct joint_name *joint_names_of(const struct model *model)
{
	static word_list deforming = {"def", "deform", NULL};
	static word_list controls = {"org", "mch", "vis", "fk", "tweak", "ctrl", "control", NULL};
	struct joint_name *names = g_new0(struct joint_name, model->joints.count);
	g_autofree bool *moves_skin = g_new0(bool, model->joints.count);

	array_for_each(mesh, &model->meshes)
		array_for_each(bone, &(*mesh)->bones) {
			moves_skin[bone->joint] = true;
			names[bone->joint].deforms = model->joints.items[bone->joint].has_bind;
		}
	for (int joint = model->joints.count - 1; joint >= 0; joint--) {
		struct joint_name *name = &names[joint];

		split_name(model->joints.items[joint].name, name);
		name->deforms |= joint_name_has(name, deforming);
		name->rank = 4 * moves_skin[joint] + joint_name_has(name, deforming) -
		             joint_name_has(name, controls);
		if (joint > 0)
			moves_skin[model->parents.items[joint]] |= moves_skin[joint];
	}
	return names;
}

static bool is_pair(const char *text, const char *first, const char *second)
{
	return g_str_has_prefix(text, first) && !strcmp(text + strlen(first), second);
}

bool joint_name_is(const struct joint_name *name, enum side side, const char *const *parts)
{
	static const char *const sides[][3] = {{"left", "l"}, {"right", "r"}, [ANY_SIDE] = {""}};

	for (int word = 0; !name->is_helper && word < name->word_count; word++) {
		const char *tail = name->letters + name->word_starts[word];
		for (const char *const *spelling = sides[side]; *spelling; spelling++)
			for (const char *const *part = parts; *part; part++)
				if (is_pair(tail, *spelling, *part) || is_pair(tail, *part, *spelling))
					return true;
	}
	return false;
}

bool joint_name_has(const struct joint_name *name, const char *const *words)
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
