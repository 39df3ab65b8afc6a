#include "rig/hand_grip.h"

#include "rig/posed_model.h"

/* The handle's axis lies this far along the palm and this far out of it, in palm lengths. */
#define ALONG_PALM 0.75f
#define OUT_OF_PALM 0.27f

enum { INDEX_FINGER = 1 };

struct palm {
	vec3s along;  /* The vector from the wrist to the middle of the knuckles. */
	vec3s across; /* A vector across the palm, towards the thumb. */
};

const char *const grip_names[SIDE_COUNT] = {"left_grip", "right_grip"};

enum side grip_side_by_name(const char *name)
{
	enum side side = LEFT;
	while (side < SIDE_COUNT && strcmp(name, grip_names[side]) != 0)
		side++;
	return side;
}

/* The knuckles show how the hand lies, even where it droops or is rolled in the T-pose. Returns
 * false unless there are two that span a palm. */
static bool palm_from_knuckles(const struct posed_model *posed, enum side side, struct palm *palm)
{
	const vec3s wrist = posed_model_point(posed, human_joint_on(side, HUMAN_LEFT_WRIST));
	vec3s knuckles[FINGER_COUNT];
	int count = 0;

	for (int finger = INDEX_FINGER; finger < FINGER_COUNT; finger++)
		if (posed->model->humanoid.joints[human_finger(side, finger)] != NO_JOINT)
			knuckles[count++] = posed_model_point(posed, human_finger(side, finger));
	if (count < 2)
		return false;

	palm->along = glms_vec3_sub(glms_vec3_center(knuckles[0], knuckles[count - 1]), wrist);
	palm->across = glms_vec3_sub(knuckles[0], knuckles[count - 1]);
	return glms_vec3_norm(glms_vec3_cross(palm->along, palm->across)) >
	       0.05f * glms_vec3_norm2(palm->along);
}

/* Returns how far the skin that a joint and its descendants move reaches from it in a direction. */
static float skin_reach(const struct posed_model *posed, int joint, vec3s direction)
{
	const struct model *model = posed->model;
	const vec3s origin = mat4_origin(posed->worlds[joint]);
	float reach = 0;

	array_for_each(mesh, &model->meshes) {
		array_for_each(bone, &(*mesh)->bones) {
			if (!chain_descends(model->parents.items, bone->joint, joint))
				continue;
			for (int i = 0; i < bone->extreme_count; i++) {
				const vec3s point = mat4_point(posed->worlds[bone->joint], bone->extremes[i]);
				reach = fmaxf(reach, glms_vec3_dot(glms_vec3_sub(point, origin), direction));
			}
		}
	}
	return reach;
}

/* In the T-pose a hand goes on from its forearm, with the thumb in front, and half of it is palm.
 * The forearm bounds that, since a hand may have no skin, or a weapon among it. */
static struct palm palm_from_skin(const struct posed_model *posed, enum side side)
{
	const vec3s forearm = posed_model_bone(posed, human_joint_on(side, HUMAN_LEFT_ELBOW));
	const vec3s outwards = VEC3(side == LEFT ? 1 : -1, 0, 0);
	const int wrist = humanoid_joint(&posed->model->humanoid, side, HUMAN_LEFT_WRIST);
	const float length = glm_clamp(skin_reach(posed, wrist, outwards) / 2,
	                               0.25f * glms_vec3_norm(forearm), 0.6f * glms_vec3_norm(forearm));

	return (struct palm){glms_vec3_scale(outwards, length), AXIS_Z};
}

/* +X points out of the right palm, and so out of the back of the left hand. */
static struct transform grip_in_palm(vec3s wrist, struct palm palm, enum side side)
{
	const vec3s z = vec3_unit_or(palm.along, AXIS_X);
	const vec3s y = glms_vec3_normalize(vec3_reject(palm.across, z)), x = glms_vec3_cross(y, z);
	const float out = (side == RIGHT ? OUT_OF_PALM : -OUT_OF_PALM) * glms_vec3_norm(palm.along);

	return transform_rigid(vec3_step(vec3_step(wrist, palm.along, ALONG_PALM), x, out),
	                       rotation_from_axes(x, y, z));
}

struct transform grip_measure(const struct model *model, enum side side)
{
	struct posed_model posed;
	struct palm palm;
	mat4s to_wrist;

	posed_model_init(&posed, model);
	posed_model_set_t_pose(&posed);
	if (!palm_from_knuckles(&posed, side, &palm))
		palm = palm_from_skin(&posed, side);
	const mat4s wrist = posed.worlds[humanoid_joint(&model->humanoid, side, HUMAN_LEFT_WRIST)];
	posed_model_finish(&posed);

	const struct transform grip = grip_in_palm(mat4_origin(wrist), palm, side);
	const mat4s matrix = transform_matrix(&grip);
	return affine_invert(wrist, &to_wrist) ? transform_from_matrix(affine_mul(&to_wrist, &matrix))
	                                       : TRANSFORM_IDENTITY;
}
