#include "asset/survey.h"

#include <stdlib.h>

#include "asset/footholds.h"
#include "asset/rig.h"
#include "asset/specimen.h"

enum { SURVEYED_FRAMES = 400 };

/* The nearest axis, if the direction is within 25 degrees of one. A file's axes are exact even
 * where its performer leans. */
static vec3s snap_to_axis(vec3s direction)
{
	direction = glms_vec3_normalize(direction);
	for (int axis = 0; axis < 3; axis++) {
		vec3s snapped = GLMS_VEC3_ZERO;
		snapped.raw[axis] = copysignf(1, direction.raw[axis]);
		if (fabsf(direction.raw[axis]) > 0.9f)
			return snapped;
	}
	return direction;
}

/* The turn about Y that takes a body's left to +X, so that it faces +Z. */
static versors facing_front(vec3s left)
{
	return rotation_about(1, atan2f(left.z, left.x));
}

static versors standing_turn(const struct specimen *specimen)
{
	const versors up = rotation_between(snap_to_axis(specimen_up(specimen)), AXIS_Y);
	const vec3s left = rotation_apply(up, specimen_left(specimen, HUMAN_LEFT_HIP));
	return rotation_mul(facing_front(snap_to_axis(vec3_reject(left, AXIS_Y))), up);
}

/* The point on the floor under the body, in the file's frame. */
static vec3s origin_under(const struct specimen *specimen, versors upright, float floor)
{
	const struct model *model = specimen->model;
	const vec3s centre = model->is_humanoid ? humanoid_hips(&model->humanoid, specimen->worlds)
	                                        : mat4_origin(specimen->worlds[0]);
	return rotation_apply(rotation_inverse(upright), VEC3(centre.x, floor, centre.z));
}

/* `rotation` is in the model's frame. */
static void turn_joint_to(struct specimen *specimen, int joint, versors rotation)
{
	const versors above = specimen->rotations[specimen->model->parents.items[joint]];
	specimen->pose[joint].rotation = rotation_mul(rotation_inverse(above), rotation);
	specimen_resolve(specimen);
}

static void straighten_bone(struct specimen *specimen, enum human_joint part, vec3s direction)
{
	const int joint = specimen->model->humanoid.joints[part];
	const versors turn = rotation_between(specimen_bone(specimen, part), direction);
	turn_joint_to(specimen, joint, rotation_mul(turn, specimen->rotations[joint]));
}

/* A body at rest stands on flat feet, which must stay so. Only skeletons from ASF files, such as
 * CMU's, splay each leg by 20 degrees with its foot. */
static void straighten_leg(struct specimen *specimen, enum side side)
{
	const enum human_joint knee = human_joint_on(side, HUMAN_LEFT_KNEE);
	const int ankle = specimen->model->humanoid.joints[knee + 1];
	const versors foot = specimen->rotations[ankle];
	const float splay = asinf(glms_vec3_normalize(specimen_bone(specimen, knee)).x);

	straighten_bone(specimen, knee - 1, VEC3(0, -1, 0));
	straighten_bone(specimen, knee, VEC3(0, -1, 0));
	if (fabsf(splay) < glm_rad(15))
		turn_joint_to(specimen, ankle, foot);
}

static void straighten_limbs(struct specimen *specimen)
{
	for (enum side side = LEFT; side < SIDE_COUNT; side++) {
		const vec3s outwards = VEC3(side == LEFT ? 1 : -1, 0, 0);
		straighten_bone(specimen, human_joint_on(side, HUMAN_LEFT_SHOULDER), outwards);
		straighten_bone(specimen, human_joint_on(side, HUMAN_LEFT_ELBOW), outwards);
		straighten_leg(specimen, side);
	}
}

/* Takes the specimen standing upright, and leaves it in the T-pose. */
static void survey_t_pose(struct model *model, struct specimen *specimen, versors upright)
{
	struct humanoid *human = &model->humanoid;
	straighten_limbs(specimen);

	for (int joint = 0; joint < model->joints.count; joint++)
		model->joints.items[joint].straight = specimen->pose[joint].rotation;
	model->joints.items[0].straight =
		rotation_mul(rotation_inverse(upright), specimen->pose[0].rotation);
	for (enum human_joint part = 0; part < HUMAN_JOINT_COUNT; part++)
		if (human->joints[part] != NO_JOINT)
			human->t_pose[part] = specimen->rotations[human->joints[part]];

	for (enum side side = LEFT; side < SIDE_COUNT; side++)
		human->foot_tips[side] =
			model->joints.items[humanoid_joint(human, side, HUMAN_LEFT_ANKLE)].tip;
	human->leg_length = glms_vec3_norm(specimen_bone(specimen, HUMAN_LEFT_HIP)) +
	                    glms_vec3_norm(specimen_bone(specimen, HUMAN_LEFT_KNEE));
}

/* Some rigs fold into a knot with all their rotations at zero; their first frame is a body. */
static void take_reference_pose(struct specimen *specimen, struct footing footing)
{
	const struct model *model = specimen->model;
	specimen_take(specimen, NULL, 0, footing);
	if (!specimen_stands(specimen) && model->clips.count)
		specimen_take(specimen, &model->clips.items[0], 0, footing);
}

/* Returns the height from sole to crown. */
static float survey_humanoid(struct model *model, struct specimen *specimen, float sole)
{
	take_reference_pose(specimen, NO_FOOTING);
	model->footing.upright = standing_turn(specimen);
	take_reference_pose(specimen, model->footing);
	survey_t_pose(model, specimen, model->footing.upright);

	const struct bounds bounds = specimen_bounds(specimen);
	const float floor = bounds.min.y - sole * (bounds.max.y - bounds.min.y);
	const struct foot_heights feet = humanoid_feet(&model->humanoid, specimen->worlds);
	model->humanoid.sole = (struct foot_heights){feet.ankle - floor, feet.toe - floor};
	return bounds.max.y - floor;
}

void survey_skeleton(struct model *model, float sole)
{
	struct specimen specimen;
	specimen_init(&specimen, model);

	model->is_humanoid = rig_find_joints(model, model->humanoid.joints);
	float height = model->is_humanoid ? survey_humanoid(model, &specimen, sole) : 0;
	model->is_humanoid &= model->humanoid.leg_length > 0;

	specimen_take(&specimen, NULL, 0, model->footing);
	const struct bounds bounds = specimen_bounds(&specimen);
	if (!model->is_humanoid)
		height = 2 * glms_vec3_max(bounds_half_size(bounds));
	model->metres_per_unit = height > 1e-6f ? HUMAN_HEIGHT / height : 1;
	model->footing.origin =
		origin_under(&specimen, model->footing.upright, bounds.min.y - sole * height);
	specimen_finish(&specimen);
}

/* The largest turn of a human joint from one frame to the next, in degrees. */
static float step_after(const struct model *model, const struct clip *clip, int frame)
{
	float largest = 0;
	for (enum human_joint part = 0; part < HUMAN_JOINT_COUNT; part++) {
		const int joint = model->humanoid.joints[part];
		const versors *keys = joint == NO_JOINT ? NULL : clip->tracks[joint].rotations;
		if (keys)
			largest = fmaxf(largest, rotation_angle_between(keys[frame], keys[frame + 1]));
	}
	return glm_deg(largest);
}

static bool limbs_are_straight(const struct specimen *specimen)
{
	static const enum human_joint tops[] = {HUMAN_LEFT_SHOULDER, HUMAN_RIGHT_SHOULDER,
	                                        HUMAN_LEFT_HIP, HUMAN_RIGHT_HIP};
	for (int i = 0; i < COUNT_OF(tops); i++)
		if (glms_vec3_angle(specimen_bone(specimen, tops[i]),
		                    specimen_bone(specimen, tops[i] + 1)) > glm_rad(35))
			return false;
	return true;
}

/* A calibration pose has straight limbs, is held perfectly still, and ends in a jump that neither
 * a body nor the frames after it could make. */
static int count_calibration_frames(struct specimen *specimen, const struct clip *clip)
{
	const struct model *model = specimen->model;
	int last = 0;
	while (last + 2 < clip->frame_count && step_after(model, clip, last) < 0.05f)
		last++;
	if (last + 2 >= clip->frame_count)
		return 0;

	specimen_take(specimen, clip, 0, NO_FOOTING);
	const float jump = step_after(model, clip, last);
	const bool sudden =
		jump > 15 && jump > 300 * clip->frame_time && jump > 2 * step_after(model, clip, last + 1);
	return sudden && limbs_are_straight(specimen) ? last + 1 : 0;
}

static int survey_stride(const struct clip *clip)
{
	return (clip->frame_count - clip->first_frame) / SURVEYED_FRAMES + 1;
}

/* Usually as the skeleton stands at rest, but some exporters build it along one axis and turn the
 * root to another. A floor exercise also lies along another axis, yet stays on the usual floor. */
static versors find_clip_upright(struct specimen *specimen, const struct clip *clip)
{
	const struct footing usual = {.upright = specimen->model->footing.upright};
	vec3s up = GLMS_VEC3_ZERO, lowest = GLMS_VEC3_ZERO;

	for (int frame = clip->first_frame; frame < clip->frame_count; frame += survey_stride(clip)) {
		specimen_take(specimen, clip, frame, usual);
		if (specimen_up(specimen).y > 0.7f)
			return usual.upright;
		up = glms_vec3_add(up, specimen_up(specimen));
		lowest = glms_vec3_add(lowest, glms_vec3_abs(specimen_bounds(specimen).min));
	}

	const vec3s file_up = rotation_apply(rotation_inverse(usual.upright), snap_to_axis(up));
	if (file_up.y < 0.999f && file_up.z < 0.999f)
		return usual.upright;

	const struct footing other = {.upright = rotation_between(file_up, AXIS_Y)};
	float off_other_floor = 0;
	for (int frame = clip->first_frame; frame < clip->frame_count; frame += survey_stride(clip)) {
		specimen_take(specimen, clip, frame, other);
		off_other_floor += fabsf(specimen_bounds(specimen).min.y);
	}
	return off_other_floor <= lowest.y ? other.upright : usual.upright;
}

static int ascending(const void *a, const void *b)
{
	return (*(const float *)a > *(const float *)b) - (*(const float *)a < *(const float *)b);
}

/* Nearly the lowest: one glitch under the floor must not set it. */
static float low_level(float *heights, int count)
{
	qsort(heights, count, sizeof(*heights), ascending);
	return heights[count / 10];
}

static float survey_floor(struct specimen *specimen, struct clip *clip)
{
	const struct model *model = specimen->model;
	float ankles[SURVEYED_FRAMES + 1], toes[SURVEYED_FRAMES + 1];
	int count = 0;

	for (int frame = clip->first_frame; frame < clip->frame_count; frame += survey_stride(clip)) {
		specimen_take(specimen, clip, frame, clip->footing);
		const float bottom = model->is_humanoid ? 0 : specimen_bounds(specimen).min.y;
		const struct foot_heights feet = model->is_humanoid
		                                     ? humanoid_feet(&model->humanoid, specimen->worlds)
		                                     : (struct foot_heights){bottom, bottom};
		ankles[count] = feet.ankle;
		toes[count++] = feet.toe;
	}

	const struct foot_heights low = {low_level(ankles, count), low_level(toes, count)};
	const float floor = foot_clearance(low, model->humanoid.sole);
	clip->planted = (struct foot_heights){low.ankle - floor, low.toe - floor};
	return floor;
}

void survey_clip(const struct model *model, struct clip *clip)
{
	struct specimen specimen;
	specimen_init(&specimen, model);

	if (model->is_humanoid) {
		clip->first_frame = count_calibration_frames(&specimen, clip);
		clip->footing.upright = find_clip_upright(&specimen, clip);
	}
	const float floor = survey_floor(&specimen, clip);

	specimen_take(&specimen, clip, clip->first_frame, clip->footing);
	clip->footing.origin = origin_under(&specimen, clip->footing.upright, floor);
	if (model->is_humanoid) {
		clip->to_front = facing_front(specimen_left(&specimen, HUMAN_LEFT_HIP));
		footholds_survey(&specimen, clip);
	}
	specimen_finish(&specimen);
}
