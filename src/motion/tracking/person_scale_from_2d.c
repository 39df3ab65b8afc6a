#include "motion/tracking/person_scale_from_2d.h"

#include "base/array.h"

#define WIDEST (16.0f / 9)
#define NO_FLOOR 1e30f /* It is above any ankle, but finite so that a snapshot can store it. */

/* Snaps to a usual aspect ratio: a camera's, landscape or portrait, or a box around a person. */
static float nearest_aspect(float estimate)
{
	static const float usual[] = {WIDEST, 4.0f / 3, 1, 0.75f, 1 / WIDEST, 0.43f, 0.33f, 0.25f};
	int i = 0;
	while (i + 1 < COUNT_OF(usual) && estimate * estimate < usual[i] * usual[i + 1])
		i++;
	return usual[i];
}

/* A scale that is very unlike the last one means other units or another camera. */
static void restart_if_unlike(struct image_scale *image_scale, float scale, float x)
{
	if (!(scale < 3 * image_scale->scale && image_scale->scale < 3 * scale))
		*image_scale =
			(struct image_scale){scale, image_scale->aspect, scale, x, .floor = NO_FLOOR};
}

/* Returns a jump's height in metres. Feet also rise in the picture as they walk away, but more
 * slowly, and in a squat that the picture follows, but without the hips. No jump lasts long. */
static float height_of_jump(struct image_scale *image_scale, const struct keypoints *picture,
                            bool has_legs, float interval)
{
	const float unnoticed = 0.06f, longest = 0.8f;
	const float hips = keypoints_middle(picture, KEYPOINT_HIP).y;
	const float ankle = fminf(picture->points[KEYPOINT_ANKLE].y,
	                          picture->points[keypoint_on(RIGHT, KEYPOINT_ANKLE)].y);
	if (!has_legs || !keypoints_has_both(picture, KEYPOINT_ANKLE) ||
	    !keypoints_has_both(picture, KEYPOINT_HIP)) {
		image_scale->floor = NO_FLOOR;
		return 0;
	}

	const float creep =
		image_scale->airborne == 0 ? 0.5f : (image_scale->airborne < longest ? 0.1f : 2);
	image_scale->floor = fminf(ankle, image_scale->floor + creep * interval * image_scale->scale);

	const float height =
		fminf(ankle - image_scale->floor, hips - image_scale->hips) / image_scale->scale;
	image_scale->airborne = height > unnoticed ? image_scale->airborne + interval : 0;
	if (image_scale->airborne == 0)
		image_scale->hips = hips - fmaxf(height, 0) * image_scale->scale;
	return fmaxf(height, 0) * glm_smoothstep(unnoticed, 2 * unnoticed, height);
}

static vec3s travel_of(const struct image_scale *image_scale, const struct keypoints *picture,
                       float x, float aspect, float height, float nearer)
{
	const float aside =
		(picture->centred ? x : x - image_scale->first_x) * aspect / image_scale->scale;
	return glms_vec3_clamp(VEC3(aside, height, nearer), -FARTHEST_TRAVEL, FARTHEST_TRAVEL);
}

/* No bone looks longer than it is, and some lie flat to the camera, so the upper quartile gives the
 * scale. The very longest are skipped, because they are as likely to be errors. */
static float apparent_scale(const struct bone_vectors *bones, float aspect)
{
	float scales[BONE_VECTOR_COUNT];
	int count = 0;

	for (int bone = 0; bone < BONE_VECTOR_COUNT; bone++) {
		const vec3s vector = bones->vectors[bone];
		if (bone_vectors_have(bones, bone) && bone_vector_is_long(bone))
			scales[count++] = hypotf(vector.x * aspect, vector.y) / bone_vector_usual_length(bone);
	}
	qsort(scales, count, sizeof(*scales), floats_ascending);
	return count ? scales[count - 1 - count / 4] : 0;
}

/* Lowers the aspect estimate until neither the shoulders nor a level arm look longer than they are.
 * That bound is reached as soon as the person faces the camera. */
static void narrow_aspect(struct image_scale *image_scale, const struct bone_vectors *bones,
                          float interval)
{
	const float scale = apparent_scale(bones, 0);
	float widest = WIDEST;

	for (int bone = 0; bone_vectors_have(bones, BONE_VECTOR_SPINE) && bone < BONE_VECTOR_COUNT;
	     bone++) {
		const float slack = bone == BONE_VECTOR_SHOULDERS ? 1.05f : 1.15f;
		const float length = slack * scale * bone_vector_usual_length(bone);
		const vec3s vector = bones->vectors[bone];
		if (bone_vectors_have(bones, bone) && bone_vector_is_long(bone) &&
		    fabsf(vector.y) < length / 2 && widest * fabsf(vector.x) > length)
			widest = sqrtf(length * length - vector.y * vector.y) / fabsf(vector.x);
	}
	if (image_scale->aspect == 0)
		image_scale->aspect = bone_vectors_have(bones, BONE_VECTOR_SPINE) ? widest : 0;
	else if (widest < image_scale->aspect)
		image_scale->aspect = glm_lerp(image_scale->aspect, widest, follow_share(interval, 0.3f));
}

/* Returns the x of the hips' midpoint, or an estimate of it if they are not seen. */
static float middle_x(const struct keypoints *picture)
{
	if (keypoints_has_both(picture, KEYPOINT_HIP))
		return keypoints_middle(picture, KEYPOINT_HIP).x;
	return keypoints_has_both(picture, KEYPOINT_SHOULDER)
	           ? keypoints_middle(picture, KEYPOINT_SHOULDER).x
	           : keypoints_centre(picture).x;
}

/* A tracker that gives no scores makes up the legs that are out of the picture. If both thighs look
 * short the person squats or sits, and then has both feet on the floor. */
static void drop_invented_legs(struct bone_vectors *bones)
{
	const vec3s *left = &bones->vectors[BONE_VECTOR_THIGH];
	const vec3s *right = &bones->vectors[bone_vector_on(RIGHT, BONE_VECTOR_THIGH)];
	const uint32_t legs = 3U << BONE_VECTOR_THIGH | 3U << bone_vector_on(RIGHT, BONE_VECTOR_THIGH);
	const float thigh = bone_vector_usual_length(BONE_VECTOR_THIGH);

	if ((bones->seen & legs) == legs &&
	    fmaxf(glms_vec3_norm(left[0]), glms_vec3_norm(right[0])) < 0.65f * thigh &&
	    fabsf(left[0].y + left[1].y - right[0].y - right[1].y) > 0.4f * thigh)
		bones->seen &= ~(legs | legs << 1);
}

vec3s image_scale_measure(struct image_scale *image_scale, const struct keypoints *picture,
                          struct bone_vectors *bones, float interval)
{
	if (picture->stretched)
		narrow_aspect(image_scale, bones, interval);

	const float aspect =
		picture->stretched
			? nearest_aspect(image_scale->aspect > 0 ? image_scale->aspect : 4.0f / 3)
			: 1;
	const float scale = fmaxf(apparent_scale(bones, aspect), 1e-6f);
	restart_if_unlike(image_scale, scale, middle_x(picture));

	/* A crouch shortens every bone for a while, but only coming nearer lengthens them. */
	image_scale->scale = glm_lerp(image_scale->scale, scale,
	                              follow_share(interval, scale > image_scale->scale ? 0.3f : 1.5f));
	bone_vectors_scale(bones, VEC3(aspect / image_scale->scale, 1 / image_scale->scale, 0));
	drop_invented_legs(bones);
	return travel_of(
		image_scale, picture, middle_x(picture), aspect,
		height_of_jump(image_scale, picture, bone_vectors_have(bones, BONE_VECTOR_SHIN), interval),
		0);
}

/* The sums of a least-squares fit of the picture to the world, for x and y each. */
struct fit {
	vec3s picture_centre, world_centre;
	vec3s products, squares;
};

static struct fit fit_picture(struct keypoints picture, struct keypoints world)
{
	picture.seen = world.seen = picture.seen & world.seen;
	struct fit fit = {keypoints_centre(&picture), keypoints_centre(&world)};

	for (int point = 0; point < KEYPOINT_COUNT; point++) {
		if (!keypoints_has(&picture, point))
			continue;
		const vec3s real = glms_vec3_sub(world.points[point], fit.world_centre);
		const vec3s shown = glms_vec3_sub(picture.points[point], fit.picture_centre);
		fit.products = glms_vec3_muladd(real, shown, fit.products);
		fit.squares = glms_vec3_muladd(real, real, fit.squares);
	}
	return fit;
}

bool image_scale_compare(struct image_scale *image_scale, const struct keypoints *picture,
                         const struct keypoints *world, float interval, vec3s *travel)
{
	const struct fit fit = fit_picture(*picture, *world);
	if (!(fit.squares.y > 0.01f && fit.products.y > 1e-6f * fit.squares.y))
		return false;

	if (picture->stretched && fit.squares.x > 0.01f && fit.products.x > 1e-6f * fit.squares.x) {
		const float found = fit.products.y / fit.squares.y * fit.squares.x / fit.products.x;
		image_scale->aspect = glm_lerp(image_scale->aspect, fminf(found, 2 * WIDEST),
		                               image_scale->aspect > 0 ? follow_share(interval, 2) : 1);
	}
	const float aspect =
		picture->stretched && image_scale->aspect > 0 ? nearest_aspect(image_scale->aspect) : 1;
	const float scale = fit.products.y / fit.squares.y;
	const float hips = keypoints_has_both(picture, KEYPOINT_HIP)
	                       ? middle_x(picture)
	                       : fit.picture_centre.x - fit.world_centre.x * scale / aspect;
	restart_if_unlike(image_scale, scale, hips);
	image_scale->scale = glm_lerp(image_scale->scale, scale, follow_share(interval, 0.3f));

	/* A webcam's vertical field of view is about 45 degrees. Pixel coordinates do not give the
	 * picture's height, so with those the person is assumed to have started three metres away. */
	const float focal_length = picture->unit_height ? 1.2f : 3 * image_scale->first_scale;
	*travel = travel_of(
		image_scale, picture, hips, aspect, height_of_jump(image_scale, picture, true, interval),
		focal_length / image_scale->first_scale - focal_length / image_scale->scale);
	return true;
}
