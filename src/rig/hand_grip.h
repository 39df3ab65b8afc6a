/* Finds a humanoid's grip: the place in its hand where a handle lies, with the same axes on every
 * rig. +Y runs along the handle and out past the thumb, and +Z is the way that the open fingers
 * point. So a hand that is held out with its thumb up has a grip with the figure's own axes. */
#pragma once

#include "scene/model.h"

extern const char *const grip_names[SIDE_COUNT];

/* Returns SIDE_COUNT if no grip has that name. */
enum side grip_side_by_name(const char *name);

/* Returns the grip relative to its wrist, with its position in the model's units. Its scale cancels
 * any that the file gives the wrist. */
struct transform grip_measure(const struct model *model, enum side side);
