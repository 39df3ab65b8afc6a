/* A model held in one pose, to take measurements from. */
#pragma once

#include "scene/model.h"

struct posed_model {
	const struct model *model;
	struct transform *pose;
	versors *rotations;
	mat4s *worlds;
};

void posed_model_init(struct posed_model *posed_model, const struct model *model);
void posed_model_finish(struct posed_model *posed_model);

/* Takes a frame of `clip`, or with no clip the rest pose, stood on `footing`. */
void posed_model_take(struct posed_model *posed_model, const struct clip *clip, int frame,
                      struct root_alignment alignment);

/* Call it after changing `pose`. */
void posed_model_resolve(struct posed_model *posed_model);

/* Around the joints and the tips of the last bones. */
struct bounds posed_model_bounds(const struct posed_model *posed_model);

/* The rest are for humanoids. */
vec3s posed_model_point(const struct posed_model *posed_model, enum human_joint joint);

/* From a limb's joint to the next one, or to its own tip. */
vec3s posed_model_bone(const struct posed_model *posed_model, enum human_joint joint);

/* Unit vectors: from the hips to the shoulders; from one of a pair of joints to the left one. */
vec3s posed_model_up(const struct posed_model *posed_model);
vec3s posed_model_left(const struct posed_model *posed_model, enum human_joint left);

/* Whether trunk and legs are roughly in line, as they are when standing. */
bool posed_model_stands(const struct posed_model *posed_model);
