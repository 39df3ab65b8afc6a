/* A model brought into a figure's frame: metres, +Y up, facing +Z, unless the user says not. */
#pragma once

#include "base/error.h"
#include "motion/retarget.h"

struct body {
	struct model *model; /* a reference */
	float scale;         /* folded into the joints' positions, so that no joint is scaled */
	bool keeps_origin;
	enum up_axis up;
	bool rests_in_t_pose; /* unturned and straight, so body_turn_from_rest changes nothing */
};

/* A clip that a body can play. */
struct clip_binding {
	struct model *model; /* a reference, which keeps the clip alive */
	const struct clip *clip;
	bool fitted; /* it is from another skeleton */
};

/* A `scale` of 0 is automatic. */
void body_init(struct body *body, struct model *model, float scale, enum up_axis up);
void body_finish(struct body *body);

void body_rest_pose(const struct body *body, struct transform *pose);

/* The local transform of a hinge or a slide at a value; and the value of those or of a weight. */
struct transform body_joint_at(const struct body *body, int index, double value);
float body_joint_value(const struct body *body, int index, const struct transform *local);

/* The local rotation that turns a joint by `turn` about the figure's axes, from its rest pose
 * straightened to the T-pose. */
versors body_turn_from_rest(const struct body *body, int joint, versors turn);

/* Fails if the skeletons differ and either is not a humanoid. */
bool clip_binding_init(struct clip_binding *binding, const struct body *body, struct model *model,
                       const struct clip *clip, struct error *error);
void clip_binding_finish(struct clip_binding *binding);

/* For a humanoid. Morph weights are left as they are. */
void body_perform(const struct body *body, const struct humanoid_pose *humanoid_pose,
                  struct humanoid_pose_space *space, struct transform *pose);

void body_sample(const struct body *body, const struct clip_binding *binding, double seconds,
                 struct humanoid_pose_space *space, struct transform *pose);
