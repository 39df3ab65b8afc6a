#include "motion/anchor_joint.h"

static int ankle(const struct model *model, enum side side)
{
	return humanoid_joint(&model->humanoid, side, HUMAN_LEFT_ANKLE);
}

static float ankle_height(const struct model *model, const struct transform *pose, enum side side)
{
	return model_joint_position(model, pose, ankle(model, side)).y;
}

/* With both feet down, rounding must not decide which one is planted. */
static enum side lower_foot(const struct model *model, const struct transform *pose,
                            enum side planted)
{
	const enum side other = other_side(planted);
	return ankle_height(model, pose, other) < ankle_height(model, pose, planted) - 1e-4f ? other
	                                                                                     : planted;
}

void anchor_capture(struct anchor *anchor, const struct model *model, const struct transform *pose)
{
	if (anchor->mode == ANCHOR_JOINT && (!anchor->holding || anchor->position_only))
		anchor->places[0] = model_joint_matrix(model, pose, anchor->joint);

	if (anchor->mode == ANCHOR_LOWER_FOOT) {
		for (enum side side = LEFT; side < SIDE_COUNT; side++)
			if (!anchor->holding || side != anchor->planted)
				anchor->places[side] = model_joint_matrix(model, pose, ankle(model, side));
		if (!anchor->holding)
			anchor->floor = fminf(anchor->places[LEFT].m31, anchor->places[RIGHT].m31);
	}
	anchor->holding = anchor->mode != ANCHOR_NONE;
}

void anchor_aim(struct anchor *anchor, const struct model *model, const struct transform *target,
                bool position_only)
{
	anchor->position_only = position_only || anchor->mode == ANCHOR_LOWER_FOOT;
	if (anchor->mode == ANCHOR_LOWER_FOOT)
		anchor->planted = lower_foot(model, target, anchor->planted);
}

static void slide_root(const struct anchor *anchor, const struct model *model,
                       struct transform *pose)
{
	const bool feet = anchor->mode == ANCHOR_LOWER_FOOT;
	const int joint = feet ? ankle(model, anchor->planted) : anchor->joint;
	vec3s shift = glms_vec3_sub(mat4_origin(anchor->places[feet ? anchor->planted : 0]),
	                            model_joint_position(model, pose, joint));
	if (feet)
		shift.y = anchor->floor -
		          fminf(ankle_height(model, pose, LEFT), ankle_height(model, pose, RIGHT));
	pose->position = glms_vec3_add(pose->position, shift);
}

void anchor_enforce(const struct anchor *anchor, const struct model *model, struct transform *pose)
{
	if (!anchor->holding)
		return;

	mat4s root_in_anchor;
	if (anchor->position_only ||
	    !affine_invert(chain_relative(pose, model->parents.items, anchor->joint, 0),
	                   &root_in_anchor))
		slide_root(anchor, model, pose);
	else
		*pose = transform_from_matrix(affine_mul(&anchor->places[0], &root_in_anchor));
}

bool anchor_hangs_from(const struct anchor *anchor, const struct model *model, int joint)
{
	const int *parents = model->parents.items;
	if (anchor->mode == ANCHOR_LOWER_FOOT)
		return chain_descends(parents, ankle(model, LEFT), joint) ||
		       chain_descends(parents, ankle(model, RIGHT), joint);
	return anchor->mode == ANCHOR_JOINT && chain_descends(parents, anchor->joint, joint);
}

int anchor_ground_joint(const struct anchor *anchor, const struct model *model,
                        const struct transform *pose)
{
	if (anchor->mode == ANCHOR_LOWER_FOOT)
		return ankle(model, lower_foot(model, pose, anchor->planted));
	return anchor->mode == ANCHOR_JOINT ? anchor->joint : NO_JOINT;
}
