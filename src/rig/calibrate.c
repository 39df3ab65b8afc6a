#include "rig/calibrate.h"

#include <stdlib.h>

enum { SAMPLED_FRAMES = 400 };

/* Returns the nearest axis, if the direction is within 25 degrees of one. A file's axes are exact
 * even where the captured actor leans. */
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

/* Returns the rotation about Y that takes a body's left to +X, so that it faces +Z. */
static versors facing_front(vec3s left)
{
	return rotation_about(1, atan2f(left.z, left.x));
}

static versors standing_rotation(const struct posed_model *posed)
{
	const versors up = rotation_between(snap_to_axis(posed_model_up(posed)), AXIS_Y);
	const vec3s left = rotation_apply(up, posed_model_left(posed, HUMAN_LEFT_HIP));
	return rotation_mul(facing_front(snap_to_axis(vec3_reject(left, AXIS_Y))), up);
}

/* Returns the point on the floor under the body, in the file's frame. */
static vec3s origin_under(const struct posed_model *posed, versors upright, float floor)
{
	const struct model *model = posed->model;
	const vec3s centre = model->is_humanoid ? humanoid_hips(&model->humanoid, posed->worlds)
	                                        : mat4_origin(posed->worlds[0]);
	return rotation_apply(rotation_inverse(upright), VEC3(centre.x, floor, centre.z));
}

/* `rotation` is in the model's frame. */
static void set_joint_rotation(struct posed_model *posed, int joint, versors rotation)
{
	const versors above = posed->rotations[posed->model->parents.items[joint]];
	posed->pose[joint].rotation = rotation_mul(rotation_inverse(above), rotation);
	posed_model_resolve(posed);
}

static void straighten_bone(struct posed_model *posed, enum human_joint part, vec3s direction)
{
	const int joint = posed->model->humanoid.joints[part];
	const versors turn = rotation_between(posed_model_bone(posed, part), direction);
	set_joint_rotation(posed, joint, rotation_mul(turn, posed->rotations[joint]));
}

/* A body at rest stands on flat feet, which must stay so. Only skeletons from ASF files, such as
 * CMU's, splay each leg by 20 degrees with its foot. */
static void straighten_leg(struct posed_model *posed, enum side side)
{
	const enum human_joint knee = human_joint_on(side, HUMAN_LEFT_KNEE);
	const int ankle = posed->model->humanoid.joints[knee + 1];
	const versors foot = posed->rotations[ankle];
	const float splay = asinf(glms_vec3_normalize(posed_model_bone(posed, knee)).x);

	straighten_bone(posed, knee - 1, VEC3(0, -1, 0));
	straighten_bone(posed, knee, VEC3(0, -1, 0));
	if (fabsf(splay) < glm_rad(15))
		set_joint_rotation(posed, ankle, foot);
}

static void straighten_limbs(struct posed_model *posed)
{
	for (enum side side = LEFT; side < SIDE_COUNT; side++) {
		const vec3s outwards = VEC3(side == LEFT ? 1 : -1, 0, 0);
		straighten_bone(posed, human_joint_on(side, HUMAN_LEFT_SHOULDER), outwards);
		straighten_bone(posed, human_joint_on(side, HUMAN_LEFT_ELBOW), outwards);
		straighten_leg(posed, side);
	}
}

/* `posed` must stand upright, and is left in the T-pose. */
static void calibrate_t_pose(struct model *model, struct posed_model *posed, versors upright)
{
	struct humanoid *human = &model->humanoid;
	straighten_limbs(posed);

	for (int joint = 0; joint < model->joints.count; joint++)
		model->joints.items[joint].straight = posed->pose[joint].rotation;
	model->joints.items[0].straight =
		rotation_mul(rotation_inverse(upright), posed->pose[0].rotation);
	for (enum human_joint part = 0; part < HUMAN_PART_COUNT; part++)
		if (human->joints[part] != NO_JOINT)
			human->t_pose[part] = posed->rotations[human->joints[part]];

	for (enum side side = LEFT; side < SIDE_COUNT; side++)
		human->foot_tips[side] =
			model->joints.items[humanoid_joint(human, side, HUMAN_LEFT_ANKLE)].tip;
	human->leg_length = glms_vec3_norm(posed_model_bone(posed, HUMAN_LEFT_HIP)) +
	                    glms_vec3_norm(posed_model_bone(posed, HUMAN_LEFT_KNEE));
}

/* Uses the rest pose, or the first frame for rigs that fold into a knot at zero rotations. */
static void set_reference_pose(struct posed_model *posed, struct root_alignment alignment)
{
	const struct model *model = posed->model;
	posed_model_set_pose(posed, NULL, 0, alignment);
	if (!posed_model_stands(posed) && model->clips.count)
		posed_model_set_pose(posed, &model->clips.items[0], 0, alignment);
}

/* Returns the bounds of the meshes or, without any, of the joints and a sole beneath them. */
static struct bounds outer_bounds(const struct posed_model *posed, float sole)
{
	struct bounds bounds = model_bounds(posed->model, posed->worlds);
	if (!bounds_empty(bounds))
		return bounds;

	bounds = posed_model_bounds(posed);
	bounds.min.y -= sole * (bounds.max.y - bounds.min.y);
	return bounds;
}

/* A humanoid's floor is under its feet, though a tail, a cape or a pedestal may reach lower. */
static float floor_under(const struct posed_model *posed, float sole)
{
	const struct model *model = posed->model;
	return model->is_humanoid && model->meshes.count ? model_sole_height(model, posed->worlds)
	                                                 : outer_bounds(posed, sole).min.y;
}

/* Returns the height from sole to crown. */
static float calibrate_humanoid(struct model *model, struct posed_model *posed, float sole)
{
	set_reference_pose(posed, NO_ALIGNMENT);
	model->alignment.upright = standing_rotation(posed);
	set_reference_pose(posed, model->alignment);
	calibrate_t_pose(model, posed, model->alignment.upright);

	const float floor = floor_under(posed, sole);
	const struct foot_heights feet = humanoid_feet(&model->humanoid, posed->worlds);
	model->humanoid.sole = (struct foot_heights){feet.ankle - floor, feet.toe - floor};
	const float height = outer_bounds(posed, sole).max.y - floor;

	posed_model_set_pose(posed, NULL, 0, model->alignment);
	model->alignment.origin =
		origin_under(posed, model->alignment.upright, floor_under(posed, sole));
	return height;
}

static versors upright_by_format(const struct model *model)
{
	const versors from_ros = {{-0.5f, -0.5f, -0.5f, 0.5f}};
	if (model->is_robot)
		return from_ros;
	return model->up == UP_Z ? rotation_between(AXIS_Z, AXIS_Y) : NO_ROTATION;
}

/* Returns the model's longest side. A file without units seldom has a useful origin either. */
static float calibrate_prop(struct model *model, struct posed_model *posed, float sole)
{
	const versors upright = upright_by_format(model);
	posed_model_set_pose(posed, NULL, 0, (struct root_alignment){.upright = upright});

	const struct bounds bounds = outer_bounds(posed, sole);
	vec3s base = model->meshes.count ? bounds_centre(bounds) : mat4_origin(posed->worlds[0]);
	if (model->has_units)
		base = GLMS_VEC3_ZERO;
	base.y = bounds.min.y;
	model->alignment =
		(struct root_alignment){upright, rotation_apply(rotation_inverse(upright), base)};
	return 2 * glms_vec3_max(bounds_half_size(bounds));
}

static void mark_joints(struct model *model)
{
	const int *parts = model->humanoid.joints;

	array_for_each(joint, &model->joints)
		joint->part = HUMAN_PART_COUNT;
	for (enum human_joint part = 0; model->is_humanoid && part < HUMAN_PART_COUNT; part++)
		if (parts[part] != NO_JOINT)
			model->joints.items[parts[part]].part = part;

	for (int i = 0; i < model->joints.count; i++) {
		struct joint *joint = &model->joints.items[i];
		joint->in_foot = joint->part == HUMAN_LEFT_ANKLE || joint->part == HUMAN_RIGHT_ANKLE ||
		                 (i && model->joints.items[model->parents.items[i]].in_foot);
		joint->straight = model->rest.items[i].rotation;
		if (joint->mimic.leader != NO_JOINT)
			array_append(&model->followers, i);
	}
}

static bool has_legs(struct posed_model *posed)
{
	posed_model_set_pose(posed, NULL, 0, NO_ALIGNMENT);
	return isnormal(glms_vec3_norm2(posed_model_bone(posed, HUMAN_LEFT_HIP))) &&
	       isnormal(glms_vec3_norm2(posed_model_bone(posed, HUMAN_LEFT_KNEE)));
}

static bool limb_hangs(const struct posed_model *posed, enum human_joint top)
{
	const vec3s limb =
		glms_vec3_add(posed_model_bone(posed, top), posed_model_bone(posed, top + 1));
	return glms_vec3_normalize(limb).y < -0.7f;
}

/* An animal's joints are often named like a human's, but its back is level over four limbs. */
static bool is_on_all_fours(const struct posed_model *posed)
{
	return fabsf(posed_model_up(posed).y) < 0.5f && limb_hangs(posed, HUMAN_LEFT_HIP) &&
	       limb_hangs(posed, HUMAN_LEFT_SHOULDER);
}

static void map_by_roles(struct model *model)
{
	for (enum human_joint part = 0; part < HUMAN_PART_COUNT; part++)
		model->humanoid.joints[part] = NO_JOINT;

	for (int i = 0; i < model->joints.count; i++) {
		const char *role = model->joints.items[i].role;
		const enum human_joint part = role ? human_part_by_name(role) : HUMAN_PART_COUNT;
		if (part < HUMAN_PART_COUNT)
			model->humanoid.joints[part] = i;
	}
}

/* The parts in `map`, which may be NULL, override the roles in the file. A robot is never a
 * humanoid, whatever its shape, because each of its joints turns about one axis. */
static void calibrate_model(struct model *model, const int *map, float sole)
{
	struct posed_model posed;
	posed_model_init(&posed, model);

	map_by_roles(model);
	for (enum human_joint part = 0; map && part < HUMAN_PART_COUNT; part++)
		if (map[part] != NO_JOINT)
			model->humanoid.joints[part] = map[part];

	model->is_humanoid = !model->is_robot && rig_find_joints(model, model->humanoid.joints) &&
	                     has_legs(&posed) && !is_on_all_fours(&posed);
	model->alignment = NO_ALIGNMENT;
	mark_joints(model);
	model_index_names(model);

	const float size = model->is_humanoid ? calibrate_humanoid(model, &posed, sole)
	                                      : calibrate_prop(model, &posed, sole);
	if (!model->has_units)
		model->metres_per_unit = size > 1e-6f && size < INFINITY ? HUMAN_HEIGHT / size : 1;
	posed_model_finish(&posed);
}

void rig_calibrate(struct model *model, float sole)
{
	calibrate_model(model, NULL, sole);
}

struct model *rig_calibrate_with_map(struct model *original, const int joints[HUMAN_PART_COUNT])
{
	struct model *model = model_derive(original);

	calibrate_model(model, joints, 0);
	array_for_each(clip, &model->clips)
		rig_calibrate_clip(model, clip);
	return model;
}

/* Returns the largest rotation of a humanoid joint from this frame to the next, in degrees. */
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

static bool limbs_are_straight(const struct posed_model *posed)
{
	static const enum human_joint tops[] = {HUMAN_LEFT_SHOULDER, HUMAN_RIGHT_SHOULDER,
	                                        HUMAN_LEFT_HIP, HUMAN_RIGHT_HIP};
	for (int i = 0; i < COUNT_OF(tops); i++)
		if (glms_vec3_angle(posed_model_bone(posed, tops[i]),
		                    posed_model_bone(posed, tops[i] + 1)) > glm_rad(35))
			return false;
	return true;
}

/* A calibration pose has straight limbs, is held perfectly still, and ends in a jump that neither
 * a body nor the frames after it could make. */
static int count_calibration_frames(struct posed_model *posed, const struct clip *clip)
{
	const struct model *model = posed->model;
	int last = 0;
	while (last + 2 < clip->frame_count && step_after(model, clip, last) < 0.05f)
		last++;
	if (last + 2 >= clip->frame_count)
		return 0;

	posed_model_set_pose(posed, clip, 0, NO_ALIGNMENT);
	const float jump = step_after(model, clip, last);
	const bool sudden =
		jump > 15 && jump > 300 * clip->frame_time && jump > 2 * step_after(model, clip, last + 1);
	return sudden && limbs_are_straight(posed) ? last + 1 : 0;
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

	const vec3s file_up = rotation_apply(rotation_inverse(usual.upright), snap_to_axis(up));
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
 * For a humanoid it has only the curves that move the feet, which are a small part of most rigs. */
static struct clip clip_for_floor(const struct model *model, const struct clip *clip)
{
	static const enum human_joint feet[] = {HUMAN_LEFT_ANKLE, HUMAN_LEFT_TOE, HUMAN_RIGHT_ANKLE,
	                                        HUMAN_RIGHT_TOE};
	g_autofree bool *moves_feet = g_new0(bool, model->joints.count);
	struct clip reduced = *clip;

	for (int i = 0; model->is_humanoid && i < COUNT_OF(feet); i++)
		for (int joint = model->humanoid.joints[feet[i]]; joint != NO_JOINT;
		     joint = model->parents.items[joint])
			moves_feet[joint] = true;

	memset(&reduced.curves, 0, sizeof(reduced.curves));
	array_for_each(curve, &clip->curves)
		if (curve->part != CURVE_WEIGHT && (!model->is_humanoid || moves_feet[curve->target]))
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

/* An animator's clip is made for the way that its model faces, even if it stands side-on. */
static versors opening_rotation(const struct posed_model *posed, const struct clip *clip)
{
	const versors turn = facing_front(posed_model_left(posed, HUMAN_LEFT_HIP));
	const bool side_on = rotation_angle_between(turn, NO_ROTATION) < glm_rad(80);
	return !clip->captured && side_on ? NO_ROTATION : turn;
}

void rig_calibrate_clip(const struct model *model, struct clip *clip)
{
	clip->alignment = (struct root_alignment){.upright = model->alignment.upright};
	if (!clip->captured && !model->is_humanoid)
		return;

	struct posed_model posed;
	posed_model_init(&posed, model);
	if (model->is_humanoid && clip->captured) {
		clip->first_frame = count_calibration_frames(&posed, clip);
		clip->alignment.upright = find_clip_upright(&posed, clip);
	}
	const float floor = calibrate_floor(&posed, clip);

	posed_model_set_pose(&posed, clip, clip->first_frame, clip->alignment);
	clip->alignment.origin = origin_under(&posed, clip->alignment.upright, floor);
	if (model->is_humanoid) {
		clip->to_front = opening_rotation(&posed, clip);
		floor_profile_measure(&posed, clip);
	}
	posed_model_finish(&posed);
}
