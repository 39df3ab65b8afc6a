/* Bakes the boxer's animation clips from additive poses and footsteps. */
#pragma once

#include "scene/model.h"

/*
 * Every clip opens and closes in the same guard on the same spot, so they join in any order. All
 * but `footwork` last two seconds, with punches on the same two beats, so that a defence played
 * opposite an attack answers it.
 */
void boxer_add_clips(struct model *boxer);
