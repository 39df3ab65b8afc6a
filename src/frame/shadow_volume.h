/* Finds the part of a shadow receiver on which the shadows of some casters may fall. */
#pragma once

#include "frame/shadows.h"

/* Further casters share boxes, which bounds the work for each receiver. */
enum { MOST_VOLUMES = 128 };

/* A shadow volume is a caster's box, carried along the light's rays. Zero the set to empty it. */
struct shadow_volumes {
	struct bounds casters[MOST_VOLUMES], all;
	int count;
	int halvings, added; /* Each box holds 1 << `halvings` of the casters that were added. */
	bool unbounded;      /* Some caster has no bounds, so its shadow may fall anywhere. */
};

void shadow_volumes_add(struct shadow_volumes *volumes, struct bounds caster);

/* Returns the box around what the caster may shade of the receiver, which may be empty. */
struct bounds shadow_on(const struct shadow_view *view, struct bounds caster,
                        struct bounds receiver, bool is_mtoon);
