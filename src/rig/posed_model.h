/* Holds a model in one pose, resolved by forward kinematics, so that calibration can measure it. */
#pragma once

#include "scene/model.h"

/* A captured actor leans by up to this angle, though the file's axes are exact. */
#define LEAN 0.45f

/* Returns the nearest axis if the direction is within `radians` of it, and else the direction. */
vec3s snap_to_axis(vec3s direction, float radians);

/* Returns the rotation about Y that takes a body's left to +X, so that it faces +Z. */
static inline versors facing_front(vec3s left)
{
	return rotation_about(1, atan2f(left.z, left.x));
}

struct posed_model {
	const struct model *model;
	struct transform *pose;
	versors *rotations;
	mat4s *worlds;
};

void posed_model_init(struct posed_model *posed, const struct model *model);
void posed_model_finish(struct posed_model *posed);

/* Sets the pose to a frame of `clip`, or with no clip to the rest pose, and applies `alignment`. */
void posed_model_set_pose(struct posed_model *posed, const struct clip *clip, int frame,
                          struct root_alignment alignment);

/* Sets the pose to the upright T-pose of a calibrated humanoid. */
void posed_model_set_t_pose(struct posed_model *posed);

/* Updates `rotations` and `worlds`. Call it after changing `pose`. */
void posed_model_resolve(struct posed_model *posed);

/* Sets a joint's rotation in the model's frame, and resolves the pose. */
void posed_model_set_rotation(struct posed_model *posed, int joint, versors rotation);

/* Returns the bounds of the joints and of the tips of the leaf bones. */
struct bounds posed_model_bounds(const struct posed_model *posed);

/* The functions below are only for humanoids. */
vec3s posed_model_point(const struct posed_model *posed, enum human_joint joint);

/* Turns the whole body about its pelvis. */
void posed_model_turn(struct posed_model *posed, versors turn);

/* Returns the point on the floor under the body, in the file's frame. It works for any model. */
vec3s posed_model_origin(const struct posed_model *posed, versors upright, float floor);

/* Returns the vector from a limb's joint to the next one, or to its own tip. */
vec3s posed_model_bone(const struct posed_model *posed, enum human_joint joint);

/* Both return unit vectors: from hips to shoulders, and from a right joint to its left twin. */
vec3s posed_model_up(const struct posed_model *posed);
vec3s posed_model_left(const struct posed_model *posed, enum human_joint left);

/* Returns whether the trunk and legs are roughly in line, as they are when standing. */
bool posed_model_stands(const struct posed_model *posed);

/* Returns the angle of the most bent elbow or knee. */
float posed_model_most_bend(const struct posed_model *posed);

/* Returns whether one of a joint's axes is parallel to the line between the hips. */
bool posed_model_has_axis_across(const struct posed_model *posed, enum human_joint part);
