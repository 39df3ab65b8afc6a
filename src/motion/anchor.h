/* The ground end of a figure's chain: one joint stays, and the root moves to suit. */
#pragma once

#include "scene/model.h"

enum anchor_mode { ANCHOR_NONE, ANCHOR_JOINT, ANCHOR_LOWER_FOOT };

/* Poses below are the local transforms of all the model's joints. */
struct anchor {
	enum anchor_mode mode;
	int joint; /* for ANCHOR_JOINT */

	bool holding;
	bool position_only; /* the root's rotation is left to the pose */
	enum side planted;
	mat4s places[SIDE_COUNT]; /* of the joint, or of each foot, in the figure's frame */
	float floor;
};

/* Before a pose: remembers where the anchor is, unless it already holds a place. Keeping that
 * first place, instead of measuring it again, is why a million poses do not drift. */
void anchor_grip(struct anchor *anchor, const struct model *model, const struct transform *pose);

/* After a pose: decides what holds on the way to `target`. */
void anchor_aim(struct anchor *anchor, const struct model *model, const struct transform *target,
                bool position_only);

static inline void anchor_release(struct anchor *anchor)
{
	anchor->holding = false;
}

/* Moves the root so that the anchor is in its place, if it holds one. */
void anchor_enforce(const struct anchor *anchor, const struct model *model, struct transform *pose);

/* Whether moving a joint would move the anchor's. */
bool anchor_hangs_from(const struct anchor *anchor, const struct model *model, int joint);

/* The joint that the chain ends in, or NO_JOINT. */
int anchor_ground_joint(const struct anchor *anchor, const struct model *model,
                        const struct transform *pose);
