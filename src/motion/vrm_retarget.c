#include "motion/vrm_retarget.h"

#include "motion/apply_pose.h"

/* Returns a bone's parent in VRM's hierarchy. The pelvis has none. */
static enum human_joint parent_of(enum human_joint part)
{
	static const enum human_joint branches[][2] = {
		{HUMAN_UPPER_CHEST, HUMAN_CHEST},
		{HUMAN_NECK, HUMAN_UPPER_CHEST},
		{HUMAN_LEFT_COLLAR, HUMAN_UPPER_CHEST},
		{HUMAN_RIGHT_COLLAR, HUMAN_UPPER_CHEST},
		{HUMAN_LEFT_SHOULDER, HUMAN_LEFT_COLLAR},
		{HUMAN_RIGHT_SHOULDER, HUMAN_RIGHT_COLLAR},
		{HUMAN_LEFT_HIP, HUMAN_PELVIS},
		{HUMAN_RIGHT_HIP, HUMAN_PELVIS},
		{HUMAN_LEFT_EYE, HUMAN_HEAD},
		{HUMAN_RIGHT_EYE, HUMAN_HEAD},
		{HUMAN_JAW, HUMAN_HEAD},
	};

	if (part >= HUMAN_FINGERS && (part - HUMAN_FINGERS) % FINGER_JOINTS == 0)
		return part < human_finger(RIGHT, 0) ? HUMAN_LEFT_WRIST : HUMAN_RIGHT_WRIST;
	for (int i = 0; i < COUNT_OF(branches); i++)
		if (branches[i][0] == part)
			return branches[i][1];
	return part - 1;
}

static versors rotation_of(const struct normalized_pose *source, enum human_joint part)
{
	return rotation_mul(part == HUMAN_PELVIS ? source->root.rotation
	                                         : rotation_of(source, parent_of(part)),
	                    source->bones[part].rotation);
}

static struct humanoid_pose to_humanoid_pose(const struct normalized_pose *source)
{
	struct humanoid_pose humanoid_pose = {0};

	for (enum human_joint part = 0; part < HUMAN_PART_COUNT; part++)
		if (part != HUMAN_UPPER_CHEST || source->has_upper_chest)
			humanoid_pose_set(&humanoid_pose, part, rotation_of(source, part));
	return humanoid_pose;
}

static vec3s to_parent(const struct transform *bone, vec3s point)
{
	return glms_vec3_add(bone->position, rotation_apply(bone->rotation, point));
}

static vec3s position_of(const struct body *body, const struct transform *pose,
                         enum human_joint part)
{
	return model_joint_position(body->model, pose, body->model->humanoid.joints[part]);
}

/* Returns how far the posed body must move. Rigs differ in where they put the hips bone, so the
 * tops of the legs are matched if possible, in proportion to the legs' length. If the source has no
 * position for its hips, they stay at the body's own `rest_hips`. */
static vec3s root_shift(const struct normalized_pose *source, const struct body *body,
                        const struct transform *pose, vec3s rest_hips)
{
	const struct transform *bones = source->bones, *hips = &bones[HUMAN_PELVIS];
	const bool has_hips = glms_vec3_norm(hips->position) > 0;
	const float leg_length = glms_vec3_norm(bones[HUMAN_LEFT_KNEE].position) +
	                         glms_vec3_norm(bones[HUMAN_LEFT_ANKLE].position);
	if (!has_hips || leg_length < 0.01f)
		return glms_vec3_sub(to_parent(&source->root, has_hips ? hips->position : rest_hips),
		                     position_of(body, pose, HUMAN_PELVIS));

	const vec3s thighs =
		glms_vec3_center(bones[HUMAN_LEFT_HIP].position, bones[HUMAN_RIGHT_HIP].position);
	return glms_vec3_sub(
		glms_vec3_scale(to_parent(&source->root, to_parent(hips, thighs)),
	                    body->model->humanoid.leg_length * body->scale / leg_length),
		glms_vec3_center(position_of(body, pose, HUMAN_LEFT_HIP),
	                     position_of(body, pose, HUMAN_RIGHT_HIP)));
}

/* Root motion goes into the root joint, so the figure's own node stays where the scene put it. */
static void retarget(const struct normalized_pose *source, const struct body *body,
                     struct humanoid_pose_space *space, struct transform *pose)
{
	const versors facing = body_facing(body);
	struct humanoid_pose humanoid_pose = to_humanoid_pose(source);

	body_rest_pose(body, pose);
	const vec3s rest_hips =
		rotation_apply(rotation_inverse(facing), position_of(body, pose, HUMAN_PELVIS));

	humanoid_pose.self_contact = body->self_contact == TOGGLE_ON;
	retarget_adapt(&humanoid_pose, &body->model->humanoid);
	body_apply_pose(body, &humanoid_pose, space, pose);
	pose->position = glms_vec3_add(pose->position, root_shift(source, body, pose, rest_hips));
	pose_align_root(pose, (struct root_alignment){facing});
	pose->position = glms_vec3_clamp(pose->position, -LIMIT_MAGNITUDE, LIMIT_MAGNITUDE);
}

/* Only the humanoid's joints, its twist bones and their ancestors are sent, so that other clients
 * can pose a tail. The first pose resets the others, which a clip may have left anywhere. */
void pose_from_normalized(struct motion *motion, struct scene *scene, struct figure *figure,
                          const struct normalized_pose *source, nanoseconds now, nanoseconds over)
{
	const struct model *model = figure->body.model;
	struct transform *pose = motion->scratch_pose.items;
	g_autofree bool *is_sent = g_new0(bool, model->joints.count);
	g_autofree struct node_pose *poses = g_new(struct node_pose, model->joints.count);
	struct pose_request request = {
		poses, 0, figure, figure->player.driver != DRIVER_POSE, over, .keeps_morphs = true};

	retarget(source, &figure->body, &motion->space, pose);
	for (int i = 0; i < model->physique.twist_bone_count; i++)
		is_sent[model->physique.twist_bones[i].joint] = true;
	for (int joint = model->joints.count - 1; joint >= 0; joint--) {
		if (!is_sent[joint] && model->joints.items[joint].part == HUMAN_PART_COUNT)
			continue;
		if (joint)
			is_sent[model->parents.items[joint]] = true;
		const unsigned parts = joint ? PART_ROTATION : PART_ROTATION | PART_POSITION;
		poses[request.count++] = (struct node_pose){
			figure_joint_node(figure, joint), SPACE_LOCAL, {parts, pose[joint], PLACEMENT_XYZW}};
	}
	motion_pose(motion, scene, &request, now);
}
