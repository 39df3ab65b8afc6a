#include "rig/calibrate.h"

#include "rig/measure_physique.h"
#include "rig/neutral_pose.h"
#include "rig/reparent.h"

static void straighten_bone(struct posed_model *posed, enum human_joint part, vec3s direction)
{
	const int joint = posed->model->humanoid.joints[part];
	const versors turn = rotation_between(posed_model_bone(posed, part), direction);
	posed_model_set_rotation(posed, joint, rotation_mul(turn, posed->rotations[joint]));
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
		posed_model_set_rotation(posed, ankle, foot);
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
	neutral_pose_find(model, posed);
	calibrate_t_pose(model, posed, model->alignment.upright);

	const float floor = floor_under(posed, sole);
	const struct foot_heights feet = humanoid_feet(&model->humanoid, posed->worlds);
	model->humanoid.sole = (struct foot_heights){feet.ankle - floor, feet.toe - floor};
	const float height = outer_bounds(posed, sole).max.y - floor;

	posed_model_set_pose(posed, NULL, 0, model->alignment);
	model->alignment.origin =
		posed_model_origin(posed, model->alignment.upright, floor_under(posed, sole));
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

	model->is_humanoid =
		!model->is_robot && rig_find_joints(model, model->humanoid.joints) && has_legs(&posed);
	model->is_humanoid = model->is_humanoid && !neutral_pose_is_on_all_fours(&posed);
	model->alignment = NO_ALIGNMENT;
	model->neutral_source = NEUTRAL_FROM_REST;
	model->rest_is_posed = false;
	mark_joints(model);
	if (model->is_humanoid && model->in_file.count && !model->original)
		rig_rename_controls(model);
	model_index_names(model);

	const float size = model->is_humanoid ? calibrate_humanoid(model, &posed, sole)
	                                      : calibrate_prop(model, &posed, sole);
	if (!model->has_units)
		model->metres_per_unit = size > 1e-6f && size < INFINITY ? HUMAN_HEIGHT / size : 1;
	posed_model_finish(&posed);
}

void rig_calibrate(struct model *model, float sole)
{
	rig_reparent(model);
	calibrate_model(model, NULL, sole);
}

struct model *rig_calibrate_with_map(struct model *original, const int joints[HUMAN_PART_COUNT])
{
	struct model *model = model_derive(original);

	calibrate_model(model, joints, 0);
	array_for_each(clip, &model->clips)
		rig_calibrate_clip(model, clip);
	rig_measure_physique(model);
	return model;
}
