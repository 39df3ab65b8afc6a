/* Works out which [part] sections cover which of a model's triangles, and splits its meshes so that
 * the same parts cover all of each piece. */
#pragma once

#include "geometry/mesh_split.h"
#include "scene/model_parts.h"

struct covered_mesh {
	struct mesh *mesh; /* It is borrowed from a split or from the model. */
	ARRAY(int) parts;  /* Indices into the targets. Each takes precedence over those before it. */
};

struct part_coverage {
	ARRAY(struct mesh_split *) splits; /* References. */
	ARRAY(struct covered_mesh) meshes; /* Together they are the whole model. */
};

/* Parts cover the materials that `variant` shows. A mesh that needs no split is left as it is. */
struct part_coverage part_coverage_create(const struct model *model, int variant,
                                          const struct part_target *targets, int count);
void part_coverage_finish(struct part_coverage *coverage);
