/* Gives the scene the values of a section that leave its tree as it is. */
#pragma once

#include "stage/exhibit.h"

/* The section's node, if it has one, must exist. Its transform's `parts` replace any pose. */
void dress_section(struct exhibit *exhibit, const struct section *section, unsigned parts,
                   nanoseconds now);

/* Moves a camera that has neither position nor parent back until it sees all of `subject`. */
void dress_frame_camera(struct exhibit *exhibit, struct bounds subject, struct size picture,
                        nanoseconds now);
