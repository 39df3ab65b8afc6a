/* From the directions of a person's bones to the turns of a humanoid's joints. */
#pragma once

#include "motion/gesture.h"
#include "motion/tracking/limb.h"
#include "motion/tracking/sighting.h"

/* Each aim is a unit vector. What is not trusted rests: upright, with the arms hanging. */
struct gesture solve_gesture(const struct aim aims[SPAN_COUNT]);
