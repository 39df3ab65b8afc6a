#include "motion/body.h"

#include <string.h>

#include "rig/same_skeleton.h"

/* Returns the calibrated root alignment as overridden by the user's `scale`, `fit` and `up`. */
static struct root_alignment chosen_alignment(const struct body *body,
                                              struct root_alignment calibrated)
{
	if (body->has_origin)
		calibrated.origin = body->origin;
	if (body->up != UP_AUTO)
		calibrated.upright = rotation_between(body->up == UP_Z ? AXIS_Z : AXIS_Y, AXIS_Y);
	return calibrated;
}

static bool rests_in_t_pose(const struct body *body)
{
	array_for_each(joint, &body->model->joints)
		if (rotation_angle_between(joint->straight, NO_ROTATION) != 0)
			return false;
	return rotation_angle_between(chosen_alignment(body, body->model->alignment).upright,
	                              NO_ROTATION) == 0;
}

void body_init(struct body *body, struct model *model, float scale, enum up_axis up)
{
	*body = (struct body){
		.model = resource_ref(model),
		.scale = scale > 0 ? scale : model->metres_per_unit,
		.has_origin = scale > 0,
		.up = up,
	};
	body->rests_in_t_pose = rests_in_t_pose(body);
}

void body_finish(struct body *body)
{
	resource_unref(body->model);
	resource_unref(body->measurement);
}

void body_place(struct body *body, float scale, vec3s base)
{
	const versors upright = chosen_alignment(body, body->model->alignment).upright;

	body->scale = scale;
	body->has_origin = true;
	body->origin = rotation_apply(rotation_inverse(upright), base);
}

static void scale_pose(const struct body *body, struct transform *pose)
{
	for (int joint = 0; joint < body->model->joints.count; joint++)
		pose[joint].position = glms_vec3_scale(pose[joint].position, body->scale);
}

void body_rest_pose(const struct body *body, struct transform *pose)
{
	const struct model *model = body->model;

	memcpy(pose, model->rest.items, sizeof(*pose) * model->rest.count);
	pose_align_root(pose, chosen_alignment(body, model->alignment));
	scale_pose(body, pose);
	array_for_each(joint, &model->followers)
		pose[*joint] = body_joint_at(body, *joint, model->joints.items[*joint].mimic.offset);
}

versors body_facing(const struct body *body)
{
	const struct root_alignment calibrated = body->model->alignment;
	return rotation_mul(chosen_alignment(body, calibrated).upright,
	                    rotation_inverse(calibrated.upright));
}

struct transform body_joint_at(const struct body *body, int index, double value)
{
	const struct joint *joint = &body->model->joints.items[index];
	struct transform local = body->model->rest.items[index];

	/* A wheel's angle can grow for months, far beyond a float's precision. */
	if (joint->kind == JOINT_HINGE)
		local.rotation = rotation_mul(local.rotation,
		                              glms_quatv((float)remainder(value, 2 * M_PI), joint->axis));
	else
		local.position =
			vec3_step(local.position, rotation_apply(local.rotation, joint->axis), (float)value);
	local.position = glms_vec3_scale(local.position, body->scale);
	return local;
}

float body_joint_value(const struct body *body, int index, const struct transform *local)
{
	const struct joint *joint = &body->model->joints.items[index];
	const struct transform *rest = &body->model->rest.items[index];

	if (joint->kind == JOINT_SLIDE)
		return glms_vec3_dot(
			glms_vec3_sub(glms_vec3_divs(local->position, body->scale), rest->position),
			rotation_apply(rest->rotation, joint->axis));

	const versors rotation = rotation_mul(rotation_inverse(rest->rotation), local->rotation);
	return 2 *
	       atan2f(glms_vec3_dot(VEC3(rotation.x, rotation.y, rotation.z), joint->axis), rotation.w);
}

versors body_rotation_from_rest(const struct body *body, int joint, versors rotation)
{
	const struct model *model = body->model;
	const versors upright = chosen_alignment(body, model->alignment).upright;

	versors world = NO_ROTATION;
	for (int link = joint; link != NO_PARENT; link = model->parents.items[link])
		world = rotation_mul(model->joints.items[link].straight, world);
	world = rotation_mul(upright, world);

	const versors local = joint ? model->joints.items[joint].straight : world;
	return rotation_mul(rotation_mul(local, rotation_inverse(world)),
	                    rotation_mul(rotation, world));
}

struct rest_rotations {
	int bodies; /* The number of bodies that use the matrices. */
	mat4s joints[];
};

static struct rest_rotations *rest_rotations_create(const struct body *body)
{
	struct rest_rotations *entry =
		g_malloc0(sizeof(*entry) + sizeof(mat4s) * body->model->joints.count);

	for (int joint = 0; joint < body->model->joints.count; joint++) {
		for (int i = 0; i < 4; i++) {
			versors unit = {0};
			unit.raw[i] = 1;
			glm_vec4_copy(body_rotation_from_rest(body, joint, unit).raw,
			              entry->joints[joint].raw[i]);
		}
	}
	return entry;
}

/* Only a body's model and its up axis affect the rotations. */
static void *key_of(const struct body *body)
{
	return (char *)body->model + body->up;
}

const mat4s *body_rest_rotations(struct body *body, GHashTable **cache)
{
	if (body->rest_rotations)
		return body->rest_rotations->joints;
	if (!*cache)
		*cache = g_hash_table_new_full(NULL, NULL, NULL, g_free);

	body->rest_rotations = g_hash_table_lookup(*cache, key_of(body)) ?: rest_rotations_create(body);
	if (body->rest_rotations->bodies++ == 0)
		g_hash_table_insert(*cache, key_of(body), body->rest_rotations);
	return body->rest_rotations->joints;
}

void body_release_rest_rotations(struct body *body, GHashTable *cache)
{
	if (body->rest_rotations && --body->rest_rotations->bodies == 0)
		g_hash_table_remove(cache, key_of(body));
	body->rest_rotations = NULL;
}

bool clip_binding_init(struct clip_binding *binding, const struct body *body, struct model *model,
                       const struct clip *clip, struct error *error)
{
	/* A capture that was converted from BVH gets its place and heading as that would. */
	const bool is_own = model->rest.items == body->model->rest.items;
	const bool converted = !is_own && !clip->captured && clip->first_frame > 0;
	const bool retargeted = converted || !skeletons_are_identical(model, body->model);
	const float same_bones =
		retargeted && !converted ? skeleton_match(model, clip, body->model) : 0;

	if (retargeted && same_bones == 0 && !(model->is_humanoid && body->model->is_humanoid))
		return fail(
			error, ERROR_BAD_VALUE,
			"clip '%s' is for another skeleton, and no human arms and legs were found on "
			"the %s: its joints need names such as LeftHand and LeftFoot, or a humanoid key",
			clip->name, model->is_humanoid ? "figure" : "clip");

	*binding = (struct clip_binding){resource_ref(model), clip, retargeted, same_bones,
	                                 model->is_humanoid && body->model->is_humanoid &&
	                                     skeleton_lends_neutral_pose(model, body->model)};
	return true;
}

void clip_binding_finish(struct clip_binding *binding)
{
	resource_unref(binding->model);
	*binding = (struct clip_binding){0};
}

void body_apply_pose(const struct body *body, const struct humanoid_pose *humanoid_pose,
                     struct humanoid_pose_space *space, struct transform *pose)
{
	humanoid_pose_apply(humanoid_pose, body->model, space, pose);
	scale_pose(body, pose);
}

/* Whatever carries the pelvis may differ between the two files, so it is placed in the model's
 * frame. A rest pose that is a frame of animation shows no axes, and then they are the body's. */
static void copy_pelvis(const struct model *source, const struct transform *from,
                        const struct model *target, struct transform *pose)
{
	const int pelvis = model_pelvis(target);
	const versors turn =
		source->rest_is_posed
			? NO_ROTATION
			: rotation_mul(rotation_inverse(target->alignment.upright), source->alignment.upright);
	const mat4s to_target = glms_scale_uni(glms_quat_mat4(turn), target->humanoid.leg_length /
	                                                                 source->humanoid.leg_length);
	mat4s to_parent;

	affine_invert(model_joint_matrix(target, pose, target->parents.items[pelvis]), &to_parent);

	const struct transform local = transform_from_matrix(
		glms_mat4_mul(glms_mat4_mul(to_parent, to_target),
	                  model_joint_matrix(source, from, model_pelvis(source))));
	transform_copy_parts(&pose[pelvis], &local, PART_POSITION | PART_ROTATION);
}

/* A loose bone may have been given another parent in each of the two models. */
static void copy_joint(const struct clip_binding *binding, const struct transform *from,
                       const struct model *model, int joint, struct transform *pose)
{
	const struct model *clips = binding->model;
	const int twin = skeleton_namesake(model, joint, clips);
	const int parent =
		joint ? skeleton_namesake(model, model->parents.items[joint], clips) : NO_PARENT;
	mat4s to_parent;

	if (twin != NO_JOINT && clips->parents.items[twin] == parent)
		pose[joint] = from[twin];
	else if (twin != NO_JOINT && parent != NO_JOINT &&
	         affine_invert(model_joint_matrix(clips, from, parent), &to_parent))
		pose[joint] =
			transform_from_matrix(glms_mat4_mul(to_parent, model_joint_matrix(clips, from, twin)));
	else
		return;
	pose[joint].position = glms_vec3_scale(pose[joint].position, binding->same_bones);
}

static void sample_by_name(const struct model *target, const struct clip_binding *binding,
                           double seconds, struct humanoid_pose_space *space,
                           struct transform *pose)
{
	const struct model *source = binding->model;
	const bool humanoids = source->is_humanoid && target->is_humanoid;
	const int top = humanoids ? model_pelvis(target) : 0;

	humanoid_pose_space_reserve(space, source);
	clip_sample(source, binding->clip, seconds, space->pose.items);
	memcpy(pose, target->rest.items, sizeof(*pose) * target->rest.count);
	for (int joint = top + humanoids; joint < target->joints.count; joint++)
		if (chain_descends(target->parents.items, joint, top))
			copy_joint(binding, space->pose.items, target, joint, pose);
	if (humanoids)
		copy_pelvis(source, space->pose.items, target, pose);
}

void body_sample(const struct body *body, const struct clip_binding *binding, double seconds,
                 struct humanoid_pose_space *space, struct transform *pose)
{
	if (binding->same_bones != 0) {
		sample_by_name(body->model, binding, seconds, space, pose);
		pose_align_root(pose, chosen_alignment(body, body->model->alignment));
	} else if (binding->retargeted) {
		retarget_sample(
			space, binding->model, binding->clip, seconds, body->model,
			(struct retarget_options){body->self_contact != TOGGLE_OFF, binding->borrows_neutral},
			pose);
	} else {
		clip_sample(binding->model, binding->clip, seconds, pose);
		pose_align_root(pose,
		                chosen_alignment(body, binding->clip->captured ? binding->clip->alignment
		                                                               : body->model->alignment));
	}
	scale_pose(body, pose);
}
