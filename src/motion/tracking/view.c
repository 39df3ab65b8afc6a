#include "motion/tracking/view.h"

#include "base/array.h"

#define WIDEST (16.0f / 9)
#define NO_FLOOR 1e30f /* above any ankle, and yet a number that a snapshot can hold */

/* Cameras' pictures, upright and on their sides, and then boxes around a person. */
static float nearest_aspect(float estimate)
{
	static const float usual[] = {WIDEST, 4.0f / 3, 1, 0.75f, 1 / WIDEST, 0.43f, 0.33f, 0.25f};
	int i = 0;
	while (i + 1 < COUNT_OF(usual) && estimate * estimate < usual[i] * usual[i + 1])
		i++;
	return usual[i];
}

/* A scale so unlike the last means other units or another camera. */
static bool begins_anew(const struct view *view, float scale)
{
	return !(scale < 3 * view->scale && view->scale < 3 * scale);
}

static void begin(struct view *view, float scale, float x)
{
	*view = (struct view){scale, view->aspect, scale, x, .floor = NO_FLOOR};
}

/* Feet also rise in the picture as they walk away, but more slowly; and in a squat that the picture
 * follows, but without the hips. And nobody stays up for long. */
static float height_of_jump(struct view *view, const struct sighting *picture, bool has_legs,
                            float interval)
{
	const float unnoticed = 0.06f, longest = 0.8f;
	const float hips = sighting_middle(picture, KEYPOINT_HIP).y;
	const float ankle = fminf(picture->points[KEYPOINT_ANKLE].y,
	                          picture->points[keypoint_on(RIGHT, KEYPOINT_ANKLE)].y);
	if (!has_legs || !sighting_has_both(picture, KEYPOINT_ANKLE) ||
	    !sighting_has_both(picture, KEYPOINT_HIP)) {
		view->floor = NO_FLOOR;
		return 0;
	}

	const float creep = view->airborne == 0 ? 0.5f : (view->airborne < longest ? 0.1f : 2);
	view->floor = fminf(ankle, view->floor + creep * interval * view->scale);

	const float height = fminf(ankle - view->floor, hips - view->hips) / view->scale;
	view->airborne = height > unnoticed ? view->airborne + interval : 0;
	if (view->airborne == 0)
		view->hips = hips - fmaxf(height, 0) * view->scale;
	return fmaxf(height, 0) * glm_smoothstep(unnoticed, 2 * unnoticed, height);
}

static vec3s travel_of(const struct view *view, const struct sighting *picture, float x,
                       float aspect, float height, float nearer)
{
	const float aside = (picture->centred ? x : x - view->first_x) * aspect / view->scale;
	return glms_vec3_clamp(VEC3(aside, height, nearer), -FARTHEST_TRAVEL, FARTHEST_TRAVEL);
}

static int largest_first(const void *a, const void *b)
{
	return (*(const float *)a < *(const float *)b) - (*(const float *)a > *(const float *)b);
}

/* No bone looks longer than it is, and some lie flat to the camera. The very longest are passed
 * over, for they are as likely to be errors. */
static float apparent_scale(const struct spans *spans, float aspect)
{
	float scales[SPAN_COUNT];
	int count = 0;

	for (int span = 0; span < SPAN_COUNT; span++) {
		const vec3s vector = spans->vectors[span];
		if (spans_have(spans, span) && span_is_long(span))
			scales[count++] = hypotf(vector.x * aspect, vector.y) / span_usual_length(span);
	}
	qsort(scales, count, sizeof(*scales), largest_first);
	return count ? scales[count / 4] : 0;
}

/* The picture can be no wider than leaves the shoulders at their width, and a level arm at its
 * length. That is met as soon as the person faces the camera. */
static void narrow_aspect(struct view *view, const struct spans *spans, float interval)
{
	const float scale = apparent_scale(spans, 0);
	float widest = WIDEST;

	for (int span = 0; spans_have(spans, SPAN_SPINE) && span < SPAN_COUNT; span++) {
		const float slack = span == SPAN_SHOULDERS ? 1.05f : 1.15f;
		const float length = slack * scale * span_usual_length(span);
		const vec3s vector = spans->vectors[span];
		if (spans_have(spans, span) && span_is_long(span) && fabsf(vector.y) < length / 2 &&
		    widest * fabsf(vector.x) > length)
			widest = sqrtf(length * length - vector.y * vector.y) / fabsf(vector.x);
	}
	if (view->aspect == 0)
		view->aspect = spans_have(spans, SPAN_SPINE) ? widest : 0;
	else if (widest < view->aspect)
		view->aspect = glm_lerp(view->aspect, widest, follow_share(interval, 0.3f));
}

/* Where the hips are, or would be. */
static float middle_x(const struct sighting *picture)
{
	if (sighting_has_both(picture, KEYPOINT_HIP))
		return sighting_middle(picture, KEYPOINT_HIP).x;
	return sighting_has_both(picture, KEYPOINT_SHOULDER)
	           ? sighting_middle(picture, KEYPOINT_SHOULDER).x
	           : sighting_centre(picture).x;
}

/* A tracker that gives no scores makes up the legs that are out of the picture. If both thighs look
 * short the person squats or sits, and then has both feet on the floor. */
static void drop_invented_legs(struct spans *spans)
{
	const vec3s *left = &spans->vectors[SPAN_THIGH];
	const vec3s *right = &spans->vectors[span_on(RIGHT, SPAN_THIGH)];
	const uint32_t legs = 3U << SPAN_THIGH | 3U << span_on(RIGHT, SPAN_THIGH);
	const float thigh = span_usual_length(SPAN_THIGH);

	if ((spans->seen & legs) == legs &&
	    fmaxf(glms_vec3_norm(left[0]), glms_vec3_norm(right[0])) < 0.65f * thigh &&
	    fabsf(left[0].y + left[1].y - right[0].y - right[1].y) > 0.4f * thigh)
		spans->seen &= ~(legs | legs << 1);
}

vec3s view_measure(struct view *view, const struct sighting *picture, struct spans *spans,
                   float interval)
{
	if (picture->stretched)
		narrow_aspect(view, spans, interval);

	const float aspect =
		picture->stretched ? nearest_aspect(view->aspect > 0 ? view->aspect : 4.0f / 3) : 1;
	const float scale = fmaxf(apparent_scale(spans, aspect), 1e-6f);
	if (begins_anew(view, scale))
		begin(view, scale, middle_x(picture));

	/* A crouch shortens every bone for a while, and nothing but coming nearer lengthens them. */
	view->scale =
		glm_lerp(view->scale, scale, follow_share(interval, scale > view->scale ? 0.3f : 1.5f));
	spans_scale(spans, VEC3(aspect / view->scale, 1 / view->scale, 0));
	drop_invented_legs(spans);
	return travel_of(view, picture, middle_x(picture), aspect,
	                 height_of_jump(view, picture, spans_have(spans, SPAN_SHIN), interval), 0);
}

/* The sums of a least-squares fit of the picture to the world, for x and y each. */
struct fit {
	vec3s picture_centre, world_centre;
	vec3s products, squares;
};

static struct fit fit_picture(struct sighting picture, struct sighting world)
{
	picture.seen = world.seen = picture.seen & world.seen;
	struct fit fit = {sighting_centre(&picture), sighting_centre(&world)};

	for (int point = 0; point < KEYPOINT_COUNT; point++) {
		if (!sighting_has(&picture, point))
			continue;
		const vec3s real = glms_vec3_sub(world.points[point], fit.world_centre);
		const vec3s shown = glms_vec3_sub(picture.points[point], fit.picture_centre);
		fit.products = glms_vec3_muladd(real, shown, fit.products);
		fit.squares = glms_vec3_muladd(real, real, fit.squares);
	}
	return fit;
}

bool view_compare(struct view *view, const struct sighting *picture, const struct sighting *world,
                  float interval, vec3s *travel)
{
	const struct fit fit = fit_picture(*picture, *world);
	if (!(fit.squares.y > 0.01f && fit.products.y > 1e-6f * fit.squares.y))
		return false;

	if (picture->stretched && fit.squares.x > 0.01f && fit.products.x > 1e-6f * fit.squares.x) {
		const float found = fit.products.y / fit.squares.y * fit.squares.x / fit.products.x;
		view->aspect = glm_lerp(view->aspect, fminf(found, 2 * WIDEST),
		                        view->aspect > 0 ? follow_share(interval, 2) : 1);
	}
	const float aspect = picture->stretched && view->aspect > 0 ? nearest_aspect(view->aspect) : 1;
	const float scale = fit.products.y / fit.squares.y;
	const float hips = sighting_has_both(picture, KEYPOINT_HIP)
	                       ? middle_x(picture)
	                       : fit.picture_centre.x - fit.world_centre.x * scale / aspect;
	if (begins_anew(view, scale))
		begin(view, scale, hips);
	view->scale = glm_lerp(view->scale, scale, follow_share(interval, 0.3f));

	/* A webcam sees about 45 degrees from top to bottom. Pixels do not say how many there are, and
	 * then the person is taken to have been three metres away at first. */
	const float focal_length = picture->in_shares ? 1.2f : 3 * view->first_scale;
	*travel = travel_of(view, picture, hips, aspect, height_of_jump(view, picture, true, interval),
	                    focal_length / view->first_scale - focal_length / view->scale);
	return true;
}
