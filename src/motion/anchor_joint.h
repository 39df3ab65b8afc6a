/* Anchors a figure by root compensation: one joint stays in place, and the root moves to suit. */
#pragma once

#include "scene/model.h"

enum anchor_mode { ANCHOR_NONE, ANCHOR_JOINT, ANCHOR_LOWER_FOOT };

/* In the functions below, a pose is the local transforms of all the model's joints. */
struct anchor {
	enum anchor_mode mode;
	int joint; /* The joint that ANCHOR_JOINT holds. */

	bool holding;
	bool position_only; /* The pose keeps control of the root's rotation. */
	enum side planted;
	mat4s places[SIDE_COUNT]; /* The joint's or each foot's matrix, in the figure's frame. */
	float floor;
};

/* Records where the anchor is before a pose is applied, unless it already holds a place. Keeping
 * that first place, instead of measuring it again, prevents drift over many poses. */
void anchor_capture(struct anchor *anchor, const struct model *model, const struct transform *pose);

/* Chooses what the anchor holds on the way to `target`. Call it after a pose is applied. */
void anchor_aim(struct anchor *anchor, const struct model *model, const struct transform *target,
                bool position_only);

static inline void anchor_release(struct anchor *anchor)
{
	anchor->holding = false;
}

/* Moves the root so that the anchor is in its place, if it holds one. */
void anchor_enforce(const struct anchor *anchor, const struct model *model, struct transform *pose);

/* Returns whether moving `joint` would move the anchored joint. */
bool anchor_hangs_from(const struct anchor *anchor, const struct model *model, int joint);

/* Returns the joint that is fixed to the ground, or NO_JOINT. */
int anchor_ground_joint(const struct anchor *anchor, const struct model *model,
                        const struct transform *pose);
