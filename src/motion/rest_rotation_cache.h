/* body_turn_from_rest is linear in the turn, so for each joint it is a matrix. They are worked out
 * when first needed, once for all the figures that have the same body. */
#pragma once

#include "motion/motion.h"

/* By joint. They last until the figure releases them. */
const mat4s *rest_turns_of(struct motion *motion, struct figure *figure);

/* Call it before removing a figure, since another model may later have its model's address. */
void rest_turns_release(struct motion *motion, struct figure *figure);

static inline versors rest_turn(const mat4s *joint, versors turn)
{
	versors local;
	glm_mat4_mulv((vec4 *)joint->raw, turn.raw, local.raw);
	return local;
}
