/* From the directions of a person's bones to the turns of a humanoid's joints. */
#pragma once

#include "motion/gesture.h"
#include "motion/tracking/limb.h"
#include "motion/tracking/sighting.h"

/* Of the upper bones, as limb_point has them. */
struct twists {
	float arms[SIDE_COUNT], legs[SIDE_COUNT];
};

/* Each aim is a unit vector. What is not trusted rests: upright, with the arms hanging. It takes
 * the twists of some `seconds` ago, and leaves the new ones. */
struct gesture solve_gesture(const struct aim aims[SPAN_COUNT], struct twists *twists,
                             float seconds);
