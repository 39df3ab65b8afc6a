/* Joins the loose chains of a humanoid's skeleton into one tree. In a rig with controls, it was
 * constraints that held the deforming bones together, and an export keeps only their results. */
#pragma once

#include "scene/model.h"

/* Hangs each limb, and each part of one, from the bone that it lies on. That may renumber the
 * joints, so the model must not be shared or indexed yet. Its rest pose and its clips put every
 * joint where they did before. Most models need nothing, and are left as they are. */
void rig_reparent(struct model *model);
