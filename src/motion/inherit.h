/* Carries poses, eases and playing clips over to a rebuilt scene, by name. */
#pragma once

#include "motion/motion.h"

/* The old scene must have been advanced to `now`. */
void motion_inherit(struct motion *motion, struct scene *scene, const struct motion *old_motion,
                    const struct scene *old_scene, nanoseconds now);
