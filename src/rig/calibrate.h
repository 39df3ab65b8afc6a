/* Works out what a skeleton's file leaves unsaid: which way is up and forward, how long a unit
 * is, where the floor lies, and whether a clip opens with a calibration pose. */
#pragma once

#include "scene/model.h"

#define HUMAN_HEIGHT 1.8f

/* Sets the model's humanoid map, T-pose, footing and unit. `sole` is how far the floor lies below
 * the lowest joint, as a share of the skeleton's height, for a model with no meshes yet. */
void rig_calibrate(struct model *model, float sole);

/* The same model with all that surveyed afresh, from a map in which parts that are NO_JOINT are
 * left to the survey. Returns a reference. */
struct model *rig_calibrate_with_map(struct model *original, const int joints[HUMAN_PART_COUNT]);

/* Sets a clip's first frame, footing, heading and floor. Survey the skeleton first. */
void rig_calibrate_clip(const struct model *model, struct clip *clip);
