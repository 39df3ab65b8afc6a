/* Splits a joint's name into words, and matches it against the vocabulary of humanoid rigs. */
#pragma once

#include "scene/model.h"

/* A list of words ends with NULL. */
typedef const char *const word_list[];

/* As a side, this matches a name whatever side it has. */
#define ANY_SIDE SIDE_COUNT

/* A name's letters in lower case, and where its words begin: "mixamorig:LeftForeArm2" is
 * "mixamorigleftforearm", with words at 0, 9, 13 and 17. */
struct joint_name {
	char letters[192];
	uint8_t word_starts[192];
	int word_count;
	bool is_helper; /* It is a twist bone, an IK handle or an end marker. */
	bool deforms;   /* It is a bone of a skin that has weight on it, or is named as one. */

	/* Of joints with one meaning, the highest rank is the body's. Bones that move the skin rank
	 * above the controls that lie beside them. */
	int rank;
};

struct limb_names {
	enum human_joint part; /* The left limb's top joint. */
	const char *const *top, *const *middle, *const *end;
};

enum { ARM, LEG, LIMB_KINDS };
extern const struct limb_names limb_names[LIMB_KINDS];

/* Returns the name of each of the model's joints. The caller frees the array. */
struct joint_name *joint_names_of(const struct model *model);

/* Returns whether the name ends in one of the parts, with the side before or after it. A helper's
 * name matches nothing. */
bool joint_name_is(const struct joint_name *name, enum side side, const char *const *parts);

bool joint_name_has(const struct joint_name *name, const char *const *words);

/* Returns whether the names differ only in numbers and punctuation. */
static inline bool joint_names_match(const struct joint_name *a, const struct joint_name *b)
{
	return g_str_equal(a->letters, b->letters);
}
