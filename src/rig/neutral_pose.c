#include "rig/neutral_pose.h"

versors standing_rotation(const struct posed_model *posed)
{
	const versors up = rotation_between(snap_to_axis(posed_model_up(posed), LEAN), AXIS_Y);
	const vec3s left = rotation_apply(up, posed_model_left(posed, HUMAN_LEFT_HIP));
	return rotation_mul(facing_front(snap_to_axis(vec3_reject(left, AXIS_Y), LEAN)), up);
}

/* An A-pose bends the elbows by up to about 45 degrees. */
static bool limbs_are_extended(const struct posed_model *posed)
{
	return posed_model_most_bend(posed) < glm_rad(65);
}

/* Compares directions alone, since a captured skeleton's two sides differ in length. */
static bool is_symmetric(const struct posed_model *posed)
{
	static const enum human_joint bones[] = {HUMAN_LEFT_SHOULDER, HUMAN_LEFT_ELBOW, HUMAN_LEFT_HIP,
	                                         HUMAN_LEFT_KNEE, HUMAN_LEFT_ANKLE};
	const vec3s left = posed_model_left(posed, HUMAN_LEFT_HIP);

	for (int i = 0; i < COUNT_OF(bones); i++) {
		const vec3s own = glms_vec3_normalize(posed_model_bone(posed, bones[i]));
		const vec3s twin =
			glms_vec3_normalize(posed_model_bone(posed, human_joint_on(RIGHT, bones[i])));
		if (glms_vec3_distance(vec3_step(own, left, -2 * glms_vec3_dot(own, left)), twin) >
		    glm_rad(5))
			return false;
	}
	return true;
}

/* A turned head moves no joint. But in most rigs, each bone of the trunk has an axis across it. */
static bool head_is_straight(const struct posed_model *posed)
{
	return posed->model->humanoid.joints[HUMAN_HEAD] == NO_JOINT ||
	       !posed_model_has_axis_across(posed, HUMAN_PELVIS) ||
	       posed_model_has_axis_across(posed, HUMAN_HEAD);
}

/* Only then can the rest pose be a frame of animation. A BVH file's is that of zero angles, which
 * is either neutral or no body at all. */
static bool has_keyed_clips(const struct model *model)
{
	return model->clips.count > 0 && !model->clips.items[0].captured;
}

/* Where every bone lies along its own Y, the zero pose may stand, but with its collar bones and
 * arms running up the spine. */
static bool stands_at_ease(const struct posed_model *posed)
{
	const vec3s arm = glms_vec3_normalize(posed_model_bone(posed, HUMAN_LEFT_SHOULDER));
	return posed_model_stands(posed) && glms_vec3_dot(arm, posed_model_up(posed)) < 0.9f;
}

static bool looks_neutral(const struct posed_model *posed)
{
	return stands_at_ease(posed) && is_symmetric(posed) && head_is_straight(posed) &&
	       limbs_are_extended(posed);
}

/* Poses the body as its skin was bound, in the axes of the skin's mesh. A joint with no bind pose
 * keeps its rest rotation. Returns the most that a joint had to turn, or NAN if there is no such
 * pose. VRM's rest pose is its T-pose, whatever the skin's was. */
static float pose_as_bound(struct posed_model *posed)
{
	const struct model *model = posed->model;
	const int pelvis = model_pelvis(model), hip = model->humanoid.joints[HUMAN_LEFT_HIP];
	const struct joint *joints = model->joints.items;
	int first = pelvis;
	float most = 0;

	if (!joints[hip].has_bind || joints[pelvis].role)
		return NAN;
	while (!joints[first].has_bind || !chain_descends(model->parents.items, first, pelvis))
		first++;
	posed_model_turn(posed, rotation_mul(joints[first].bind.rotation,
	                                     rotation_inverse(posed->rotations[first])));

	for (int joint = first + 1; joint < model->joints.count; joint++) {
		const versors above = posed->rotations[model->parents.items[joint]];
		versors *local = &posed->pose[joint].rotation;

		if (joints[joint].has_bind && chain_descends(model->parents.items, joint, pelvis)) {
			const versors bound =
				rotation_mul(rotation_inverse(above), joints[joint].bind.rotation);
			if (joints[joint].part < HUMAN_PART_COUNT)
				most = fmaxf(most, rotation_angle_between(*local, bound));
			*local = bound;
		}
		posed->rotations[joint] = rotation_mul(above, *local);
	}
	posed_model_resolve(posed);
	return posed_model_stands(posed) && limbs_are_extended(posed) ? most : NAN;
}

static bool limb_hangs(const struct posed_model *posed, enum human_joint top)
{
	const vec3s limb =
		glms_vec3_add(posed_model_bone(posed, top), posed_model_bone(posed, top + 1));
	return glms_vec3_normalize(limb).y < -0.7f;
}

/* An animal's back is level over four limbs. So is a person's in a frame of a crawl, which is what
 * a file of clips alone is taken to rest in. */
bool neutral_pose_is_on_all_fours(struct posed_model *posed)
{
	const struct model *model = posed->model;
	const bool has_bind = model->joints.items[model->humanoid.joints[HUMAN_LEFT_HIP]].has_bind;

	posed_model_set_pose(posed, NULL, 0, NO_ALIGNMENT);
	if (fabsf(posed_model_up(posed).y) >= 0.5f || !limb_hangs(posed, HUMAN_LEFT_HIP) ||
	    !limb_hangs(posed, HUMAN_LEFT_SHOULDER))
		return false;
	return has_bind ? isnan(pose_as_bound(posed))
	                : model->meshes.count > 0 || !has_keyed_clips(model);
}

/* Where the format does not say which way is up, it is where the trunk mostly points. */
static vec3s find_up(struct posed_model *posed)
{
	const struct model *model = posed->model;
	const struct clip *clip = model->clips.items;
	vec3s sum = GLMS_VEC3_ZERO;

	if (model->up != UP_AUTO || model->clips.count == 0)
		return model->up == UP_Z ? AXIS_Z : AXIS_Y;
	for (int frame = 0; frame < clip->frame_count; frame += clip->frame_count / 64 + 1) {
		posed_model_set_pose(posed, clip, frame, NO_ALIGNMENT);
		sum = glms_vec3_add(sum, posed_model_up(posed));
	}
	return sum.z > fabsf(sum.y) ? AXIS_Z : AXIS_Y;
}

/* A frame of animation may lean or face any way, so it says nothing of the file's axes, unless it
 * has its back to the usual front. */
static versors upright_of_posed_rest(struct posed_model *posed)
{
	const struct model *model = posed->model;
	const versors up = rotation_between(find_up(posed), AXIS_Y);
	const bool has_rest = model->clips.count == 0 || has_keyed_clips(model);

	posed_model_set_pose(posed, has_rest ? NULL : model->clips.items, 0,
	                     (struct root_alignment){up});
	const bool backwards = posed_model_left(posed, HUMAN_LEFT_HIP).x < -0.7f &&
	                       posed_model_left(posed, HUMAN_LEFT_SHOULDER).x < -0.7f;
	return backwards ? rotation_mul(rotation_about(1, GLM_PIf), up) : up;
}

/* Many captures open with a calibration pose. Returns whether the first frame looks like one. */
static bool pose_as_first_frame(struct posed_model *posed)
{
	const struct model *model = posed->model;
	if (model->clips.count == 0)
		return false;

	posed_model_set_pose(posed, model->clips.items, 0, model->alignment);
	if (!looks_neutral(posed))
		return false;
	posed_model_turn(posed, standing_rotation(posed));
	return true;
}

void neutral_pose_find(struct model *model, struct posed_model *posed)
{
	posed_model_set_pose(posed, NULL, 0, NO_ALIGNMENT);

	const versors as_it_stands = standing_rotation(posed);
	const bool rest_is_neutral =
		has_keyed_clips(model) ? looks_neutral(posed) : stands_at_ease(posed);
	const float from_bind = pose_as_bound(posed);
	const bool rests_as_bound = from_bind < glm_rad(0.5f);

	model->rest_is_posed = !rest_is_neutral && !rests_as_bound;
	model->alignment.upright = model->rest_is_posed ? upright_of_posed_rest(posed) : as_it_stands;
	posed_model_set_pose(posed, NULL, 0, model->alignment);
	if (!isnan(from_bind)) {
		model->neutral_source = NEUTRAL_FROM_BIND;
		if (!rests_as_bound) {
			pose_as_bound(posed);
			posed_model_turn(posed, standing_rotation(posed));
		}
	} else if (rest_is_neutral) {
		model->neutral_source = NEUTRAL_FROM_REST;
	} else if (pose_as_first_frame(posed)) {
		model->neutral_source = NEUTRAL_FROM_CLIP;
	} else {
		model->neutral_source = NEUTRAL_GUESSED;
		neutral_pose_guess(posed);
	}
}
