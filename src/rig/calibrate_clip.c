/* Finds where a clip begins, which way is up and forward in it, and where its floor lies. */
#include <stdlib.h>
#include <string.h>

#include "rig/calibrate.h"
#include "rig/foot_contacts.h"
#include "rig/still_collars.h"

enum { SAMPLED_FRAMES = 400 };

/* Keys that are further apart than this were set by hand, and not captured. */
#define LONGEST_CAPTURE_STEP 0.11

/* The moments at which a clip has keyframes. */
struct keyframes {
	const struct model *model;
	const struct clip *clip;
	const float *times; /* It is NULL if they are the clip's frames. */
	int count;
	struct transform *poses; /* There is room for two. */
};

static double time_of(const struct keyframes *keys, int key)
{
	return keys->times ? keys->times[key] : key * keys->clip->frame_time;
}

/* A capture that has become curves has its frames in whichever joint has the most keys. */
static struct keyframes keyframes_of(const struct model *model, const struct clip *clip)
{
	struct keyframes keys = {model, clip, NULL, clip->curves.count ? 0 : clip->frame_count,
	                         g_new(struct transform, 2 * (size_t)model->joints.count)};

	array_for_each(curve, &clip->curves) {
		if (curve->part == CURVE_ROTATION && curve->key_count > keys.count) {
			keys.times = curve->times;
			keys.count = curve->key_count;
		}
	}
	return keys;
}

/* Returns the largest rotation of a humanoid joint from this keyframe to the next, in degrees. */
static float step_after(const struct keyframes *keys, int key)
{
	const struct model *model = keys->model;
	struct transform *before = keys->poses, *after = before + model->joints.count;
	float largest = 0;

	clip_sample(model, keys->clip, time_of(keys, key), before);
	clip_sample(model, keys->clip, time_of(keys, key + 1), after);
	for (enum human_joint part = 0; part < HUMAN_JOINT_COUNT; part++) {
		const int joint = model->humanoid.joints[part];
		if (joint != NO_JOINT)
			largest = fmaxf(largest,
			                rotation_angle_between(before[joint].rotation, after[joint].rotation));
	}
	return glm_deg(largest);
}

/* A calibration pose has straight limbs, is held perfectly still, and ends in a jump that neither
 * a body nor the frames after it could make. */
static int count_calibration_frames(struct posed_model *posed, const struct clip *clip)
{
	const struct keyframes keys = keyframes_of(posed->model, clip);
	g_autofree struct transform *poses = keys.poses;
	int last = 0;

	posed_model_set_pose(posed, clip, 0, NO_ALIGNMENT);
	if (posed_model_most_bend(posed) > glm_rad(35))
		return 0;
	while (last + 2 < keys.count && step_after(&keys, last) < 0.05f)
		last++;
	if (last + 2 >= keys.count)
		return 0;

	const double step = time_of(&keys, last + 1) - time_of(&keys, last);
	const float jump = step_after(&keys, last);
	const bool sudden = jump > 15 && jump > 300 * step && jump > 2 * step_after(&keys, last + 1);
	const double first = ceil(time_of(&keys, last + 1) / clip->frame_time - 1e-3);

	return sudden && (clip->captured || step < LONGEST_CAPTURE_STEP)
	           ? (int)CLAMP(first, 0, clip->frame_count - 1)
	           : 0;
}

static int sample_stride(const struct clip *clip)
{
	return (clip->frame_count - clip->first_frame) / SAMPLED_FRAMES + 1;
}

/* A clip usually has the rest pose's up axis, but some exporters build the skeleton along one axis
 * and turn the root to another. A floor exercise also lies along another axis, yet stays on the
 * usual floor. */
static versors find_clip_upright(struct posed_model *posed, const struct clip *clip)
{
	const struct root_alignment usual = {.upright = posed->model->alignment.upright};
	vec3s up = GLMS_VEC3_ZERO, lowest = GLMS_VEC3_ZERO;

	for (int frame = clip->first_frame; frame < clip->frame_count; frame += sample_stride(clip)) {
		posed_model_set_pose(posed, clip, frame, usual);
		if (posed_model_up(posed).y > 0.7f)
			return usual.upright;
		up = glms_vec3_add(up, posed_model_up(posed));
		lowest = glms_vec3_add(lowest, glms_vec3_abs(posed_model_bounds(posed).min));
	}

	const vec3s file_up = rotation_apply(rotation_inverse(usual.upright), snap_to_axis(up, LEAN));
	if (file_up.y < 0.999f && file_up.z < 0.999f)
		return usual.upright;

	const struct root_alignment other = {.upright = rotation_between(file_up, AXIS_Y)};
	float off_other_floor = 0;
	for (int frame = clip->first_frame; frame < clip->frame_count; frame += sample_stride(clip)) {
		posed_model_set_pose(posed, clip, frame, other);
		off_other_floor += fabsf(posed_model_bounds(posed).min.y);
	}
	return off_other_floor <= lowest.y ? other.upright : usual.upright;
}

/* Sorts the heights and returns the 10th percentile, so that a glitch cannot set the floor. */
static float low_level(float *heights, int count)
{
	qsort(heights, count, sizeof(*heights), floats_ascending);
	return heights[count / 10];
}

/* Returns a clip that borrows everything from this one but `curves.items`, which the caller frees.
 * For a humanoid in its file's tree, it has only the curves that move the feet, which are few. */
static struct clip clip_for_floor(const struct model *model, const struct clip *clip)
{
	static const enum human_joint feet[] = {HUMAN_LEFT_ANKLE, HUMAN_LEFT_TOE, HUMAN_RIGHT_ANKLE,
	                                        HUMAN_RIGHT_TOE};
	g_autofree bool *moves_feet = g_new0(bool, model->joints.count);
	const bool keeps_all = !model->is_humanoid || model->in_file.count > 0;
	struct clip reduced = *clip;

	for (int i = 0; !keeps_all && i < COUNT_OF(feet); i++)
		for (int joint = model->humanoid.joints[feet[i]]; joint != NO_JOINT;
		     joint = model->parents.items[joint])
			moves_feet[joint] = true;

	memset(&reduced.curves, 0, sizeof(reduced.curves));
	array_for_each(curve, &clip->curves)
		if (curve->part != CURVE_WEIGHT && (keeps_all || moves_feet[curve->target]))
			array_append(&reduced.curves, *curve);
	return reduced;
}

static float calibrate_floor(struct posed_model *posed, struct clip *clip)
{
	const struct model *model = posed->model;
	const struct clip sampled = clip_for_floor(model, clip);
	float ankles[SAMPLED_FRAMES + 1], toes[SAMPLED_FRAMES + 1];
	int count = 0;

	for (int frame = clip->first_frame; frame < clip->frame_count; frame += sample_stride(clip)) {
		posed_model_set_pose(posed, &sampled, frame, clip->alignment);
		const float bottom = model->is_humanoid ? 0 : posed_model_bounds(posed).min.y;
		const struct foot_heights feet = model->is_humanoid
		                                     ? humanoid_feet(&model->humanoid, posed->worlds)
		                                     : (struct foot_heights){bottom, bottom};
		ankles[count] = feet.ankle;
		toes[count++] = feet.toe;
	}
	g_free(sampled.curves.items);

	const struct foot_heights low = {low_level(ankles, count), low_level(toes, count)};
	const float floor = foot_clearance(low, model->humanoid.sole);
	clip->planted = (struct foot_heights){low.ankle - floor, low.toe - floor};
	return floor;
}

/* An animator's floor is the file's: where the rest pose stands, at zero, or where the skeleton has
 * been put. Returns the highest of those that is under the clip. */
static float floor_of_file(struct posed_model *posed, const struct clip *clip, float lowest)
{
	const struct model *model = posed->model;
	const int carrier = model->parents.items[model_pelvis(model)];

	posed_model_set_pose(posed, NULL, 0, clip->alignment);

	const float at_rest =
		foot_clearance(humanoid_feet(&model->humanoid, posed->worlds), model->humanoid.sole);
	const float carried = carrier == NO_PARENT ? 0 : mat4_origin(posed->worlds[carrier]).y;
	const float floor =
		carried < lowest + LEAST_CLIMB * model->humanoid.leg_length ? fmaxf(carried, 0) : 0;

	/* Feet that rest at zero, give or take a sole, stand on it. */
	return model->rest_is_posed || at_rest < floor + LEAST_CLIMB * model->humanoid.leg_length
	           ? floor
	           : at_rest;
}

/* Returns the mean of the left of the hips, the shoulders and the head, or of the last two. */
static vec3s body_left(const struct posed_model *posed, bool with_hips)
{
	const struct humanoid *human = &posed->model->humanoid;
	const int head = human->joints[HUMAN_HEAD];
	vec3s sum = vec3_step(posed_model_left(posed, HUMAN_LEFT_SHOULDER),
	                      posed_model_left(posed, HUMAN_LEFT_HIP), with_hips);

	if (head != NO_JOINT)
		sum = glms_vec3_add(
			sum, rotation_apply(humanoid_turn(human, posed->rotations, HUMAN_HEAD), AXIS_X));
	return glms_vec3_normalize(vec3_reject(sum, AXIS_Y));
}

/* In a strafe the hips turn towards the way of travel, but the upper body faces across it from
 * start to end. Returns the travel, or its opposite if that is the body's left; or else zero. */
static vec3s left_of_strafe(struct posed_model *posed, const struct clip *clip)
{
	enum { STEPS = 8 };
	const struct humanoid *human = &posed->model->humanoid;
	vec3s lefts[STEPS + 1], places[STEPS + 1];

	for (int i = 0; i <= STEPS; i++) {
		posed_model_set_pose(posed, clip,
		                     clip->first_frame +
		                         (clip->frame_count - 1 - clip->first_frame) * i / STEPS,
		                     clip->alignment);
		lefts[i] = body_left(posed, false);
		places[i] = vec3_reject(humanoid_hips(human, posed->worlds), AXIS_Y);
	}

	const vec3s travel = glms_vec3_sub(places[STEPS], places[0]);
	const vec3s left = glms_vec3_scale_as(travel, glms_vec3_dot(travel, lefts[0]) < 0 ? -1 : 1);
	for (int i = 0; i <= STEPS; i++)
		if (glms_vec3_dot(lefts[i], left) < cosf(glm_rad(35)))
			return GLMS_VEC3_ZERO;
	return glms_vec3_norm(travel) > human->leg_length ? left : GLMS_VEC3_ZERO;
}

/* An animator's clip is made for the way that its model faces, even if it stands side-on. */
static versors opening_rotation(struct posed_model *posed, const struct clip *clip)
{
	const vec3s hips = posed_model_left(posed, HUMAN_LEFT_HIP);
	const bool is_capture = clip->captured || clip->first_frame > 0;

	if (!is_capture && body_left(posed, true).x > cosf(glm_rad(80)))
		return NO_ROTATION;

	const vec3s strafe = left_of_strafe(posed, clip);
	return facing_front(glms_vec3_eq(strafe, 0) ? hips : strafe);
}

static void find_contacts(struct posed_model *posed, struct clip *clip)
{
	const struct clip sampled = clip_for_floor(posed->model, clip);

	foot_contacts_measure(posed, &sampled, clip);
	g_free(sampled.curves.items);
}

void rig_calibrate_clip(const struct model *model, struct clip *clip)
{
	clip->alignment = (struct root_alignment){.upright = model->alignment.upright};
	if (!clip->captured && !model->is_humanoid)
		return;

	struct posed_model posed;
	posed_model_init(&posed, model);
	if (model->is_humanoid)
		clip->first_frame = count_calibration_frames(&posed, clip);
	if (model->is_humanoid && clip->captured)
		clip->alignment.upright = find_clip_upright(&posed, clip);

	const float lowest = calibrate_floor(&posed, clip);
	const float stated =
		clip->captured || clip->first_frame > 0 ? lowest : floor_of_file(&posed, clip, lowest);
	const bool is_airborne = lowest - stated > LEAST_CLIMB * model->humanoid.leg_length;

	if (is_airborne)
		clip->planted = model->humanoid.sole;
	posed_model_set_pose(&posed, clip, clip->first_frame, clip->alignment);
	clip->alignment.origin =
		posed_model_origin(&posed, clip->alignment.upright, is_airborne ? stated : lowest);
	if (model->is_humanoid)
		clip->to_front = opening_rotation(&posed, clip);
	if (model->is_humanoid && !is_airborne) {
		floor_profile_measure(&posed, clip);
		find_contacts(&posed, clip);
	}
	clip->moves_collars = model->is_humanoid && clip_moves_collars(model, clip);
	posed_model_finish(&posed);
}
