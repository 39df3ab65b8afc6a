/* Places a model in a figure's frame, and samples animation clips for it. That frame is in metres,
 * with +Y up and facing +Z, unless the user's settings say otherwise. */
#pragma once

#include "base/error.h"
#include "motion/humanoid_pose.h"
#include "scene/render_settings.h"

struct body {
	struct model *model;          /* The body holds a reference. */
	float scale;                  /* It is baked into joint positions, so no joint is scaled. */
	bool has_origin;              /* `origin` replaces the one that calibration found. */
	vec3s origin;                 /* The point of the model that lies at the figure's node. */
	struct resource *measurement; /* NULL, or a reference that keeps a fitted model's bounds. */
	enum up_axis up;
	enum toggle self_contact;
	bool rests_in_t_pose; /* If so, body_rotation_from_rest() returns its argument. */
	struct rest_rotations *rest_rotations; /* A cache owns them. It is NULL until needed. */
};

/* An animation clip that a body can play. */
struct clip_binding {
	struct model *model; /* This reference keeps the clip alive. */
	const struct clip *clip;
	bool retargeted; /* The clip is for another skeleton. */

	/* It is not 0 if that skeleton has the body's bones, whose transforms are then copied by name.
	 * It converts their offsets to the body's units. */
	float same_bones;
	bool borrows_neutral; /* It is as in struct retarget_options. */
};

/* A `scale` of 0 uses the model's own scale to metres. */
void body_init(struct body *body, struct model *model, float scale, enum up_axis up);
void body_finish(struct body *body);

/* Sets a new body's scale, and puts `base` at the figure's node. That point is in the file's units,
 * after the model has been turned upright about the file's origin. */
void body_place(struct body *body, float scale, vec3s base);

void body_rest_pose(const struct body *body, struct transform *pose);

/* Returns the rotation by which the user's `up` turns a humanoid from upright and facing +Z. */
versors body_facing(const struct body *body);

/* These convert a hinge's or a slide's value to its local transform, and back. */
struct transform body_joint_at(const struct body *body, int index, double value);
float body_joint_value(const struct body *body, int index, const struct transform *local);

/* Returns the local rotation that applies `rotation` to a joint about the figure's axes, starting
 * from its rest pose straightened to the T-pose. */
versors body_rotation_from_rest(const struct body *body, int joint, versors rotation);

/* Returns body_rotation_from_rest() as a matrix for each joint, since it is linear in the
 * quaternion. The cache, which starts as NULL, shares the matrices among equal bodies. Release them
 * before a body goes and its cache stays, since another model may later have its model's address.
 */
const mat4s *body_rest_rotations(struct body *body, GHashTable **cache);
void body_release_rest_rotations(struct body *body, GHashTable *cache);

/* Fails if the skeletons differ and either is not a humanoid. */
bool clip_binding_init(struct clip_binding *binding, const struct body *body, struct model *model,
                       const struct clip *clip, struct error *error);
void clip_binding_finish(struct clip_binding *binding);

/* Applies a humanoid pose to a humanoid body. */
void body_apply_pose(const struct body *body, const struct humanoid_pose *humanoid_pose,
                     struct humanoid_pose_space *space, struct transform *pose);

void body_sample(const struct body *body, const struct clip_binding *binding, double seconds,
                 struct humanoid_pose_space *space, struct transform *pose);
