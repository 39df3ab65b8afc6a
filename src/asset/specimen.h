/* A model held in one pose, to take measurements from. */
#pragma once

#include "scene/model.h"

struct specimen {
	const struct model *model;
	struct transform *pose;
	versors *rotations;
	mat4s *worlds;
};

void specimen_init(struct specimen *specimen, const struct model *model);
void specimen_finish(struct specimen *specimen);

/* Takes a frame of `clip`, or with no clip the rest pose, stood on `footing`. */
void specimen_take(struct specimen *specimen, const struct clip *clip, int frame,
                   struct footing footing);

/* Call it after changing `pose`. */
void specimen_resolve(struct specimen *specimen);

/* Around the joints and the tips of the last bones. */
struct bounds specimen_bounds(const struct specimen *specimen);

/* The rest are for humanoids. */
vec3s specimen_point(const struct specimen *specimen, enum human_joint joint);

/* From a limb's joint to the next one, or to its own tip. */
vec3s specimen_bone(const struct specimen *specimen, enum human_joint joint);

/* Unit vectors: from the hips to the shoulders; from one of a pair of joints to the left one. */
vec3s specimen_up(const struct specimen *specimen);
vec3s specimen_left(const struct specimen *specimen, enum human_joint left);

/* Whether trunk and legs are roughly in line, as they are when standing. */
bool specimen_stands(const struct specimen *specimen);
