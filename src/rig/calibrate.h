/* Calibrates a skeleton and its clips: it works out which way is up and forward, how long a unit
 * is, where the floor lies, and whether a clip opens with a calibration pose. */
#pragma once

#include "rig/posed_model.h"

#define HUMAN_HEIGHT 1.8f

/* A height is real if it exceeds this fraction of a leg, about 14 cm. The floors of real captures
 * err by up to 10 cm, and a stair is 15 cm or more. */
#define LEAST_CLIMB 0.16f

/* Joins a new model's loose chains, and sets its humanoid map, T-pose, root alignment and unit. For
 * a model with no meshes yet, `sole` is how far the floor lies below the lowest joint, as a
 * fraction of the model's height. */
void rig_calibrate(struct model *model, float sole);

/* Returns a reference to a copy of the model that is calibrated anew from the given humanoid map.
 * Parts that are NO_JOINT in the map are detected. */
struct model *rig_calibrate_with_map(struct model *original, const int joints[HUMAN_PART_COUNT]);

/* Sets a clip's first frame, root alignment, heading and floor. Calibrate the skeleton first. */
void rig_calibrate_clip(const struct model *model, struct clip *clip);

/* Fills in the parts that are NO_JOINT, and keeps the others. Returns false if it cannot find arms
 * and legs. The ends of the limbs are found by name, since conventions agree on "hand" and "foot"
 * but not on "shoulder" or "leg". What no clear name settles follows from the tree. */
bool rig_find_joints(const struct model *model, int joints[HUMAN_PART_COUNT]);

/* Adds "_control" to the name of a joint that has a humanoid part's name but moves no skin, so that
 * the name reaches the part. The model must own its names, and have its map but no index. */
void rig_rename_controls(struct model *model);

/* Fills in the floor levels of a humanoid's clip, whose root alignment must already be set. */
void floor_profile_measure(struct posed_model *posed, struct clip *clip);
