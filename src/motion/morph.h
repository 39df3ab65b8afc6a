/* Morph weights. Unlike a pose, one that a client sets leaves the figure's clips playing, and holds
 * over them until a clip that moves it is started. */
#pragma once

#include "motion/motion.h"

/* Sets a weight joint, across `over`; a negative one leaves that to the figure's smoothing. */
void morph_set(struct motion *motion, struct scene *scene, struct figure *figure, int joint,
               float weight, nanoseconds now, nanoseconds over);

/* Before and after something writes a figure's whole pose. */
void morphs_put_aside(struct motion *motion, const struct scene *scene,
                      const struct figure *figure);
void morphs_put_back(struct motion *motion, struct scene *scene, const struct figure *figure,
                     nanoseconds now);

/* Gives the weights that a take moves back to it. */
void morphs_release(struct motion *motion, struct scene *scene, const struct figure *figure,
                    const struct clip_binding *binding);
