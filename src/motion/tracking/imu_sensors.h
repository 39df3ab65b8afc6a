/* Calibrates IMU orientation sensors worn on a body. A sensor reads H·T·M, where T is its part's
 * rotation from the T-pose, M its unknown mounting, and H the unknown heading of its own world. A
 * T-pose gives H·M, which cancels the mounting, and a crouch, in which each part tilts in a known
 * way, gives the heading. */
#pragma once

#include <stdint.h>

#include "scene/humanoid.h"

/* Start it zeroed. Masks have a bit for each joint. */
struct sensors {
	uint32_t heard, zeroed, headed;
	versors readings[HUMAN_JOINT_COUNT]; /* The last readings, in a world with +Y up. */
	versors zeros[HUMAN_JOINT_COUNT];
	float headings[HUMAN_JOINT_COUNT];
};

void sensors_update(struct sensors *sensors, enum human_joint joint, versors reading, bool z_up);

/* These calibrate from the last readings, in the T-pose and in the crouch respectively. Each
 * returns the mask of the sensors that it has set. */
uint32_t sensors_zero(struct sensors *sensors);
uint32_t sensors_find_headings(struct sensors *sensors);

/* Returns a joint's rotation from the T-pose, about the figure's axes. */
versors sensors_rotation(const struct sensors *sensors, enum human_joint joint);
