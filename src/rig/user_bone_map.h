/* Applies a user's mapping of humanoid parts to a model's joints, and caches the result. */
#pragma once

#include "base/error.h"
#include "scene/model.h"

struct humanoid_map {
	struct model *model; /* A reference to the model that the map made. */
	char **map;
};

/* The cache of mapped models, which spares a rebuild from calibrating again. Start it zeroed. */
struct humanoid_maps {
	ARRAY(struct humanoid_map) all;
};

void humanoid_maps_finish(struct humanoid_maps *maps);

/* Releases the mapped models that nothing else uses. */
void humanoid_maps_prune(struct humanoid_maps *maps);

/* Returns the mapped model, whose reference the cache keeps. `map` holds "PART=JOINT" items; if it
 * is NULL, the result is `model`. Returns NULL if the map is invalid or gives no humanoid. */
struct model *humanoid_maps_apply(struct humanoid_maps *maps, struct model *model, char **map,
                                  struct error *error);
