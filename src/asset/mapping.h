/* A user's humanoid map, laid over a model. */
#pragma once

#include "base/error.h"
#include "scene/model.h"

struct mapping {
	struct model *model; /* a reference */
	char **map;
};

/* The models that maps have made, so that a rebuild surveys nothing again. Start it zeroed. */
struct mappings {
	ARRAY(struct mapping) all;
};

void mappings_finish(struct mappings *mappings);

/* Lets go of those that nothing else uses. */
void mappings_prune(struct mappings *mappings);

/* `map` holds "PART=JOINT" items; with NULL the model is its own answer. The mappings keep the
 * reference. Returns NULL if the map is wrong or leaves the model no humanoid. */
struct model *mappings_apply(struct mappings *mappings, struct model *model, char **map,
                             struct error *error);
