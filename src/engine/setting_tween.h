/* Numbers and colours on their way from one setting to the next. */
#pragma once

#include "base/nanoseconds.h"
#include "engine/world.h"

/* One key's ease, towards the value that its section now has. */
struct tween {
	char *title, *key;
	int count;
	float from[4 * LIMIT_CLIP_PLANES];
	nanoseconds since, duration;
};

/* Start it zeroed. */
struct tweens {
	ARRAY(struct tween) all;
	bool grouped;       /* a section's tweens follow one another */
	GHashTable *places; /* in `all`, by title and key; NULL until it is needed */
};

struct tweens tweens_copy(const struct tweens *tweens);
void tweens_finish(struct tweens *tweens);

/* Starts a key from where it has got to in `old`; or with no `duration`, ends its ease. */
void tweens_begin(struct tweens *tweens, const struct section *old, const char *key,
                  nanoseconds now, nanoseconds duration);

/* Ends the eases of a section that is removed, or one that is made again before the next frame
 * would inherit them. */
void tweens_end(struct tweens *tweens, const struct section *section);

/* Gives the exhibit the values at `now`, and drops the tweens that have arrived. */
void tweens_apply(struct tweens *tweens, struct world *world, nanoseconds now);
