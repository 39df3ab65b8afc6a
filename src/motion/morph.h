/* Sets morph target (blend shape) weights. Unlike a pose, a client's weight leaves the figure's
 * clips playing, and overrides them until a clip that animates it is started. */
#pragma once

#include "motion/motion.h"

/* Eases a weight joint to `weight` in the time `over`, or in the figure's smoothing time if < 0. */
void morph_set(struct motion *motion, struct scene *scene, struct figure *figure, int joint,
               float weight, nanoseconds now, nanoseconds over);

/* Call these before and after writing a figure's whole pose, to keep the weights that were set. */
void morphs_save(struct motion *motion, const struct scene *scene, const struct figure *figure);
void morphs_restore(struct motion *motion, struct scene *scene, const struct figure *figure,
                    nanoseconds now);

/* Hands the weights that a clip animates back to that clip. */
void morphs_release(struct motion *motion, struct scene *scene, const struct figure *figure,
                    const struct clip_binding *binding);
