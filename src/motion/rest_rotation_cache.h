/* Caches body_rotation_from_rest() as one 4x4 matrix per joint, which works because it is linear in
 * the quaternion. The matrices are computed on first use, and shared by figures with the same body.
 */
#pragma once

#include "motion/motion.h"

/* Returns one matrix per joint. They are valid until the figure releases them. */
const mat4s *rest_rotations_of(struct motion *motion, struct figure *figure);

/* Call it before removing a figure, since another model may later have its model's address. */
void rest_rotations_release(struct motion *motion, struct figure *figure);

static inline versors rest_rotation(const mat4s *joint, versors rotation)
{
	versors local;
	glm_mat4_mulv((vec4 *)joint->raw, rotation.raw, local.raw);
	return local;
}
