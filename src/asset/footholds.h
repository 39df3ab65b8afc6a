/* Follows a floor that slopes or drifts through a capture, by where the performer stood on it. */
#pragma once

#include "asset/specimen.h"

/* Fills in the floor levels of a humanoid's clip, whose footing has been surveyed. */
void footholds_survey(struct specimen *specimen, struct clip *clip);
