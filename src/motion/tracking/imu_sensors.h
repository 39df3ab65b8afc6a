/*
 * Orientation sensors worn on a body. One reads H·T·M, for the turn T of its part from the T-pose,
 * an unknown mounting M, and the unknown heading H of its own world. A T-pose gives H·M, which
 * cancels the mounting. The heading takes a second stance, in which each part tilts in a known way.
 */
#pragma once

#include <stdint.h>

#include "scene/humanoid.h"

/* Start it zeroed. Masks have a bit for each joint. */
struct sensors {
	uint32_t heard, zeroed, headed;
	versors readings[HUMAN_JOINT_COUNT]; /* in a world with +Y up */
	versors zeros[HUMAN_JOINT_COUNT];
	float headings[HUMAN_JOINT_COUNT];
};

void sensors_hear(struct sensors *sensors, enum human_joint joint, versors reading, bool z_up);

/* Each takes the last readings, and returns the mask of the sensors that it has set. */
uint32_t sensors_zero(struct sensors *sensors);
uint32_t sensors_find_headings(struct sensors *sensors);

/* From the T-pose, about the figure's axes. */
versors sensors_turn(const struct sensors *sensors, enum human_joint joint);
