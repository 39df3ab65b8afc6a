/* Follows the drift of a capture's floor, by where the performer stood on it. Slopes and steps that
 * are too high to be drift are not part of the floor, so a figure climbs them. */
#pragma once

#include "asset/specimen.h"

/* Fills in the floor levels of a humanoid's clip, whose footing has been surveyed. */
void footholds_survey(struct specimen *specimen, struct clip *clip);
