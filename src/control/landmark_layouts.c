#include "control/landmark_layouts.h"

#include <string.h>

#include "base/array.h"
#include "base/suggest.h"
#include "base/text.h"

#define ON_LEFT(name, keypoint) \
	{ \
		"left_" name, KEYPOINT_##keypoint \
	}
#define ON_RIGHT(name, keypoint) \
	{ \
		"right_" name, KEYPOINT_##keypoint + KEYPOINTS_A_SIDE \
	}
#define PAIR(name, keypoint) ON_LEFT(name, keypoint), ON_RIGHT(name, keypoint)
#define UNUSED(name) \
	{ \
		name, NO_KEYPOINT \
	}

/* clang-format off */
static const struct layout_point mediapipe[MOST_LAYOUT_POINTS] = {
	{"nose", KEYPOINT_NOSE},
	UNUSED("left_eye_inner"), UNUSED("left_eye"), UNUSED("left_eye_outer"),
	UNUSED("right_eye_inner"), UNUSED("right_eye"), UNUSED("right_eye_outer"),
	PAIR("ear", EAR), UNUSED("mouth_left"), UNUSED("mouth_right"),
	PAIR("shoulder", SHOULDER), PAIR("elbow", ELBOW), PAIR("wrist", WRIST),
	PAIR("pinky", PINKY), PAIR("index", INDEX), UNUSED("left_thumb"), UNUSED("right_thumb"),
	PAIR("hip", HIP), PAIR("knee", KNEE), PAIR("ankle", ANKLE),
	PAIR("heel", HEEL), PAIR("foot_index", TOE),
};

static const struct layout_point coco[] = {
	{"nose", KEYPOINT_NOSE}, UNUSED("left_eye"), UNUSED("right_eye"), PAIR("ear", EAR),
	PAIR("shoulder", SHOULDER), PAIR("elbow", ELBOW), PAIR("wrist", WRIST),
	PAIR("hip", HIP), PAIR("knee", KNEE), PAIR("ankle", ANKLE),
};

static const struct layout_point openpose[] = {
	{"nose", KEYPOINT_NOSE}, UNUSED("neck"),
	ON_RIGHT("shoulder", SHOULDER), ON_RIGHT("elbow", ELBOW), ON_RIGHT("wrist", WRIST),
	ON_LEFT("shoulder", SHOULDER), ON_LEFT("elbow", ELBOW), ON_LEFT("wrist", WRIST),
	UNUSED("mid_hip"),
	ON_RIGHT("hip", HIP), ON_RIGHT("knee", KNEE), ON_RIGHT("ankle", ANKLE),
	ON_LEFT("hip", HIP), ON_LEFT("knee", KNEE), ON_LEFT("ankle", ANKLE),
	UNUSED("right_eye"), UNUSED("left_eye"), ON_RIGHT("ear", EAR), ON_LEFT("ear", EAR),
	ON_LEFT("big_toe", TOE), UNUSED("left_small_toe"), ON_LEFT("heel", HEEL),
	ON_RIGHT("big_toe", TOE), UNUSED("right_small_toe"), ON_RIGHT("heel", HEEL),
};
/* clang-format on */

static const struct landmark_layout layouts[] = {
	{"mediapipe33", mediapipe, COUNT_OF(mediapipe), .has_z = true},
	{"coco17", coco, COUNT_OF(coco)},
	{"movenet17", coco, COUNT_OF(coco), .y_first = true},
	{"body25", openpose, COUNT_OF(openpose)},
};

const struct landmark_layout *layout_find(const char *name, struct error *error)
{
	const char *names[COUNT_OF(layouts) + 1] = {NULL};
	for (int i = 0; i < COUNT_OF(layouts); i++)
		names[i] = layouts[i].name;

	const int index = text_parse_choice(name, names, error);
	return index < 0 ? NULL : &layouts[index];
}

static bool same_letters(const char *a, const char *b)
{
	for (;; a++, b++) {
		a += strspn(a, "_ ");
		b += strspn(b, "_ ");
		if (!*a || g_ascii_tolower(*a) != g_ascii_tolower(*b))
			return !*a && !*b;
	}
}

static bool is_called(const char *own, const char *name)
{
	const bool sided = g_str_has_prefix(own, "left_") || g_str_has_prefix(own, "right_");
	return same_letters(own, name) ||
	       (sided && g_ascii_tolower(*name) == *own && same_letters(strchr(own, '_'), name + 1));
}

int layout_find_point(const struct landmark_layout *layout, const char *name, struct error *error)
{
	for (int i = 0; i < layout->count; i++)
		if (is_called(layout->points[i].name, name))
			return i;

	struct suggestion nearest = {.typed = name};
	for (int i = 0; i < layout->count; i++)
		suggestion_consider(&nearest, layout->points[i].name);
	error_set(error, ERROR_BAD_VALUE, "%s has no point '%.80s'%s", layout->name, name,
	          suggestion_text(&nearest));
	return -1;
}
