#include "control/landmark_json.h"

#include <string.h>

#include "base/array.h"
#include "base/did_you_mean.h"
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

/* Returns a point's index, or -1. It accepts left_wrist, leftWrist, LEFT_WRIST and LWrist alike. */
static int layout_find_point(const struct landmark_layout *layout, const char *name,
                             struct error *error)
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

/* A point has at most x, y, z, visibility and presence. */
enum { MOST_NUMBERS = 5 };

static bool is_array(json_object *value)
{
	return json_object_is_type(value, json_type_array);
}

static bool is_object(json_object *value)
{
	return json_object_is_type(value, json_type_object);
}

static json_object *any_member(json_object *object, const char *const *keys)
{
	json_object *member = NULL;
	while (*keys && !member)
		member = json_member(object, *keys++);
	return member;
}

static json_object *first_element(json_object *array)
{
	json_object *element = NULL;
	for (size_t i = 0; !element && i < json_length(array); i++)
		element = json_object_array_get_idx(array, i);
	return element;
}

static json_object *name_of(json_object *point)
{
	return is_object(point) ? any_member(point, (const char *[]){"name", "part", NULL}) : NULL;
}

/* Returns whether `value` is a collection of points, as opposed to a number or a single point. */
static bool holds_points(json_object *value)
{
	if (is_object(value))
		return !json_object_object_get_ex(value, "x", NULL) && !name_of(value) &&
		       json_object_object_length(value) > 0;
	json_object *first = first_element(value);
	return json_length(value) > MOST_NUMBERS || is_array(first) || is_object(first);
}

bool people_gather(struct people *people, json_object *value, struct error *error)
{
	static const char *const wrappers[] = {"people", "pose_keypoints_2d", "keypoints", NULL};
	json_object *wrapped = is_object(value) ? any_member(value, wrappers) : NULL;

	if (wrapped)
		return people_gather(people, wrapped, error);
	if (holds_points(first_element(value))) {
		for (size_t i = 0; i < json_length(value); i++)
			if (!people_gather(people, json_object_array_get_idx(value, i), error))
				return false;
		return true;
	}
	if (!value || (is_array(value) && !first_element(value)))
		return true;
	if (people->count == LIMIT_PEOPLE)
		return fail(error, ERROR_LIMIT, "past the limit of %d people", LIMIT_PEOPLE);
	people->items[people->count++] = value;
	return true;
}

static bool read_number(json_object *value, float *number, struct error *error)
{
	double wide = NAN;
	const bool missing = !value || (json_is_number(value) && isnan(json_object_get_double(value)));
	const bool valid = missing || json_to_number(value, &wide, error);

	*number = valid ? (float)wide : NAN;
	return valid;
}

struct reader {
	struct sent_points *points;
	const struct landmark_layout *layout;
	struct error *error;
};

static bool fits_a_point(const struct landmark_layout *layout, size_t numbers)
{
	return numbers >= 2 && numbers <= (layout->has_z ? MOST_NUMBERS : 3);
}

static const char *shape_of_point(const struct landmark_layout *layout)
{
	if (layout->has_z)
		return "x, y, z and perhaps a visibility";
	return layout->y_first ? "y, x and perhaps a score" : "x, y and perhaps a score";
}

static bool read_numbers(const struct reader *reader, struct sent_point *point, json_object *array,
                         size_t first, size_t count)
{
	const struct landmark_layout *layout = reader->layout;
	float *const places[] = {layout->y_first ? &point->y : &point->x,
	                         layout->y_first ? &point->x : &point->y,
	                         layout->has_z ? &point->z : &point->score, &point->score};

	reader->points->have_z |= layout->has_z && count > 2;
	for (size_t i = 0; i < MIN(count, G_N_ELEMENTS(places)); i++)
		if (!read_number(json_object_array_get_idx(array, first + i), places[i], reader->error))
			return false;
	return true;
}

static bool read_members(const struct reader *reader, struct sent_point *point, json_object *object)
{
	json_object *score =
		any_member(object, (const char *[]){"visibility", "score", "confidence", NULL});
	json_object *place =
		is_object(json_member(object, "position")) ? json_member(object, "position") : object;
	const bool has_z = reader->layout->has_z && json_object_object_get_ex(place, "z", NULL);

	reader->points->have_z |= has_z;
	return read_number(json_member(place, "x"), &point->x, reader->error) &&
	       read_number(json_member(place, "y"), &point->y, reader->error) &&
	       (!has_z || read_number(json_member(place, "z"), &point->z, reader->error)) &&
	       (!score || read_number(score, &point->score, reader->error));
}

static bool blame(const struct reader *reader, int index)
{
	return fail_within(reader->error, "%s", reader->layout->points[index].name);
}

static bool read_point(const struct reader *reader, int index, json_object *value)
{
	struct sent_point *point = &reader->points->items[index];
	bool valid = true;

	if (is_object(value))
		valid = read_members(reader, point, value);
	else if (fits_a_point(reader->layout, json_length(value)))
		valid = read_numbers(reader, point, value, 0, json_length(value));
	else if (value && !(is_array(value) && json_length(value) == 0))
		valid = json_wrong_type(value, shape_of_point(reader->layout), reader->error);
	return valid || blame(reader, index);
}

static bool read_named(const struct reader *reader, const char *name, json_object *value)
{
	const int index = layout_find_point(reader->layout, name, reader->error);
	return index >= 0 && read_point(reader, index, value);
}

static bool read_list_of_named(const struct reader *reader, json_object *list)
{
	for (size_t i = 0; i < json_length(list); i++) {
		json_object *point = json_object_array_get_idx(list, i);
		if (point && !json_is_text(name_of(point)))
			return json_wrong_type(point, "a name, like the first point", reader->error);
		if (point && !read_named(reader, json_object_get_string(name_of(point)), point))
			return false;
	}
	return true;
}

static bool read_flat_list(const struct reader *reader, json_object *list)
{
	const struct landmark_layout *layout = reader->layout;
	const size_t each = json_length(list) / layout->count;

	if (json_length(list) % layout->count || !fits_a_point(layout, each))
		return fail(reader->error, ERROR_BAD_VALUE,
		            "%s has %d points, each %s, but here are %zu numbers", layout->name,
		            layout->count, shape_of_point(layout), json_length(list));
	for (int i = 0; i < layout->count; i++)
		if (!read_numbers(reader, &reader->points->items[i], list, i * each, each))
			return blame(reader, i);
	return true;
}

static bool check_count(const struct landmark_layout *layout, json_object *list,
                        struct error *error)
{
	return json_length(list) == (size_t)layout->count ||
	       fail(error, ERROR_BAD_VALUE, "%s has %d points, not %zu", layout->name, layout->count,
	            json_length(list));
}

bool points_read(struct sent_points *points, const struct landmark_layout *layout,
                 json_object *person, struct error *error)
{
	const struct reader reader = {points, layout, error};
	json_object *first = first_element(person);

	points->have_z = false;
	for (int i = 0; i < MOST_LAYOUT_POINTS; i++)
		points->items[i] = (struct sent_point){NAN, NAN, 0, 1};

	if (is_object(person)) {
		json_object_object_foreach(person, name, value)
			if (!read_named(&reader, name, value))
				return false;
		return true;
	}
	if (json_is_text(name_of(first)))
		return read_list_of_named(&reader, person);
	if (json_is_number(first) && json_length(person) != (size_t)layout->count)
		return read_flat_list(&reader, person);
	if (!check_count(layout, person, error))
		return false;
	for (int i = 0; i < layout->count; i++)
		if (!read_point(&reader, i, json_object_array_get_idx(person, i)))
			return false;
	return true;
}

bool points_read_scores(struct sent_points *points, const struct landmark_layout *layout,
                        json_object *scores, struct error *error)
{
	if (!check_count(layout, scores, error))
		return false;
	for (int i = 0; i < layout->count; i++)
		if (!read_number(json_object_array_get_idx(scores, i), &points->items[i].score, error))
			return false;
	return true;
}
