/* Handles the `landmarks` command: converts a pose tracker's points to keypoints for a figure. */
#include "control/handlers.h"
#include "control/landmark_json.h"

#define DEFAULT_MIN_SCORE 0.3

/* The members of a `landmarks` request, before its points are parsed. */
struct landmarks_input {
	const struct landmark_layout *layout;
	struct people people, in_image, scores;
	float min_score;
	struct size size; /* The picture's size in pixels, or zero if it is unknown. */
	bool has_box;
	double box[4];
	bool mirror;
};

static bool read_people(json_object *request, const char *key, struct people *people,
                        struct error *error)
{
	return people_gather(people, json_member(request, key), error) || fail_within(error, "%s", key);
}

static bool read_input(json_object *request, struct landmarks_input *input, struct error *error)
{
	json_object *size = json_member(request, "size"), *box = json_member(request, "box");

	input->layout = layout_find(json_string(request, "layout"), error);
	input->min_score = (float)json_number_or(request, "min_score", DEFAULT_MIN_SCORE);
	input->mirror = json_flag(request, "mirror");
	input->has_box = box;
	if (!input->layout)
		return fail_within(error, "layout");
	if (size && !read_picture_size(size, &input->size, error))
		return fail_within(error, "size");
	if (box && (json_to_numbers(box, input->box, 4, error) != 4 || input->box[2] <= 0 ||
	            input->box[3] <= 0))
		return json_wrong_type(box, "[X, Y, W, H]", error) || fail_within(error, "box");
	return read_people(request, "points", &input->people, error) &&
	       read_people(request, "image_points", &input->in_image, error) &&
	       read_people(request, "scores", &input->scores, error);
}

/* World points lie about the hips, and so on both sides of zero. Those in a picture are all to the
 * right of its corner and below it, but for a few that a tracker has guessed at. */
static bool lie_in_world(const struct sent_points *points, int count)
{
	vec2s low = {{INFINITY, INFINITY}}, high = {{-INFINITY, -INFINITY}};
	for (const struct sent_point *point = points->items; point < points->items + count; point++) {
		low = (vec2s){{fminf(low.x, point->x), fminf(low.y, point->y)}};
		high = (vec2s){{fmaxf(high.x, point->x), fmaxf(high.y, point->y)}};
	}
	return points->have_z && (-low.y > 0.3f * high.y || (low.y < 0 && -low.x > 0.5f * high.x));
}

/* Trackers put what they did not find in the picture's corner, or just outside it. */
static bool is_placeholder(const struct sent_point *point)
{
	return point->x == point->y && (point->x == 0 || point->x == -1);
}

static struct keypoints to_keypoints(const struct landmarks_input *input,
                                     const struct sent_points *points, bool flat)
{
	struct keypoints keypoints = {.flat = flat};

	for (int i = 0; i < input->layout->count; i++) {
		const struct sent_point *point = &points->items[i];
		const int keypoint = input->layout->points[i].keypoint;
		const vec3s place = VEC3(point->x, -point->y, flat ? 0 : -point->z);

		if (keypoint == NO_KEYPOINT || glms_vec3_isnan(place) ||
		    !(point->score >= input->min_score) || (flat && is_placeholder(point)))
			continue;
		keypoints.points[keypoint] = place;
		keypoints.seen |= 1U << keypoint;
	}
	return keypoints;
}

static void remap(struct keypoints *keypoints, vec3s factors, vec3s shift)
{
	for (int point = 0; point < KEYPOINT_COUNT; point++)
		keypoints->points[point] = glms_vec3_muladd(keypoints->points[point], factors, shift);
}

static bool in_fractions(const struct keypoints *keypoints)
{
	return keypoints_spread(keypoints) < 2 && glms_vec3_norm(keypoints_centre(keypoints)) < 4;
}

/* Normalises 2D points. `whole` says that fractions are surely of the whole picture, not a box. */
static void normalize_picture(const struct landmarks_input *input, struct keypoints *keypoints,
                              bool whole)
{
	const float width = (float)input->size.width, height = (float)input->size.height;
	const double *box = input->box;

	if (input->has_box)
		remap(keypoints, VEC3((float)box[2], (float)box[3], 0),
		      VEC3((float)box[0], (float)-box[1], 0));

	const bool fractions = in_fractions(keypoints);
	keypoints->unit_height = fractions || height > 0;
	keypoints->centred = height > 0 || (fractions && whole);
	keypoints->stretched = fractions && height == 0;
	if (height > 0)
		remap(keypoints, fractions ? VEC3(width / height, 1, 0) : VEC3(1 / height, 1 / height, 0),
		      VEC3(-width / height / 2, 0.5f, 0));
	else if (keypoints->centred)
		remap(keypoints, GLMS_VEC3_ONE, VEC3(-0.5f, 0.5f, 0));
}

static bool read_person(const struct landmarks_input *input, const struct people *people, int index,
                        struct keypoints *keypoints, struct error *error)
{
	const bool is_image = people == &input->in_image;
	struct sent_points points;

	if (!points_read(&points, input->layout, people->items[index], error))
		return fail_within(error, is_image ? "image_points" : "points");
	if (index < input->scores.count &&
	    !points_read_scores(&points, input->layout, input->scores.items[index], error))
		return fail_within(error, "scores");

	*keypoints =
		to_keypoints(input, &points, is_image || !lie_in_world(&points, input->layout->count));
	if (keypoints->flat)
		normalize_picture(input, keypoints, is_image);
	if (input->mirror)
		keypoints_mirror(keypoints);
	return true;
}

/* World points are all about the same origin, so people are told apart by their pictures. */
static bool read_frame(const struct landmarks_input *input, const struct tracker *tracker,
                       struct tracker_frame *frame, struct error *error)
{
	struct keypoints points[LIMIT_PEOPLE], pictures[LIMIT_PEOPLE];
	const int count = input->people.count;
	const bool in_image = input->in_image.count > 0;

	if (count == 0)
		return true;
	if (in_image && input->in_image.count != count)
		return fail(error, ERROR_BAD_VALUE, "points has %d people, and image_points %d", count,
		            input->in_image.count);
	for (int i = 0; i < count; i++)
		if (!read_person(input, &input->people, i, &points[i], error) ||
		    (in_image && !read_person(input, &input->in_image, i, &pictures[i], error)))
			return false;

	const int chosen = tracker_choose(tracker, in_image ? pictures : points, count);
	frame->points = points[chosen];
	if (in_image)
		frame->picture = pictures[chosen];
	return true;
}

bool check_humanoid(const struct figure *figure, struct error *error)
{
	return figure->body.model->is_humanoid ||
	       fail(error, ERROR_BAD_VALUE,
	            "no human arms and legs were found on '%.200s': its joints need names such as "
	            "LeftHand and LeftFoot, or a humanoid key",
	            figure->name);
}

bool handle_landmarks(struct call *call, struct engine *engine, struct error *error)
{
	json_object *request = call->request.json;
	struct world *world = engine->world;
	struct figure *figure = call->figure;
	struct landmarks_input input = {0};
	struct tracker_frame frame = {.stamp = json_number_or(request, "time", NAN)};
	if (!check_humanoid(figure, error) || !read_input(request, &input, error))
		return false;

	/* The figure's tracking may have timed out since it was last advanced. */
	motion_advance_figure(&world->motion, &world->scene, figure, engine->now);
	const struct tracker *tracker = figure->follower ? &figure->follower->tracker : NULL;

	frame.timeless = engine->speed == 0 && (!tracker || tracker->time == engine->now);
	if (!read_frame(&input, tracker, &frame, error))
		return false;

	call->is_empty = !motion_follow(&world->motion, &world->scene, figure, frame, engine->now);
	return true;
}
