/* Tweens numeric and colour settings from old values to new ones, with an ease-in-out curve. */
#pragma once

#include "base/nanoseconds.h"
#include "engine/world.h"

/* A tween of one key, towards the value that its section now has. */
struct tween {
	char *title, *key;
	int count;
	float from[4 * LIMIT_CLIP_PLANES];
	nanoseconds since, duration;
};

/* Start it zeroed. */
struct tweens {
	ARRAY(struct tween) all;
	bool grouped;       /* Each section's tweens are adjacent in `all`. */
	GHashTable *places; /* Indices into `all` plus one, by title and key; NULL until needed. */
};

struct tweens tweens_copy(const struct tweens *tweens);
void tweens_finish(struct tweens *tweens);

/* Starts a tween from the key's present value in `old`, which may itself be in mid-tween. A
 * `duration` of zero ends the key's tween instead. */
void tweens_begin(struct tweens *tweens, const struct world *world, const struct section *old,
                  const char *key, nanoseconds now, nanoseconds duration);

/* Ends the tweens of a removed section. Otherwise a section that is created with the same title
 * before the next frame would inherit them. */
void tweens_end(struct tweens *tweens, const struct section *section);

/* Applies the values at `now` to the world, and drops the tweens that have finished. */
void tweens_apply(struct tweens *tweens, struct world *world, nanoseconds now);
