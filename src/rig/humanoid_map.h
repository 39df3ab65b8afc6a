/* A user's humanoid map, laid over a model. */
#pragma once

#include "base/error.h"
#include "scene/model.h"

struct humanoid_map {
	struct model *model; /* a reference */
	char **map;
};

/* The models that maps have made, so that a rebuild surveys nothing again. Start it zeroed. */
struct humanoid_maps {
	ARRAY(struct humanoid_map) all;
};

void humanoid_maps_finish(struct humanoid_maps *humanoid_maps);

/* Lets go of those that nothing else uses. */
void humanoid_maps_prune(struct humanoid_maps *humanoid_maps);

/* `map` holds "PART=JOINT" items; with NULL the model is its own answer. The mappings keep the
 * reference. Returns NULL if the map is wrong or leaves the model no humanoid. */
struct model *humanoid_maps_apply(struct humanoid_maps *humanoid_maps, struct model *model,
                                  char **map, struct error *error);
