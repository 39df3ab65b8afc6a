/* Writes a section's values into the scene, such as materials, lights and transforms, without
 * changing the node tree. The section's node or overlay, if it has one, must exist. */
#pragma once

#include "engine/world.h"

/* Returns whether a section is a camera that frames the scene. */
static inline bool section_frames_scene(const struct section *section)
{
	return section->kind == SECTION_CAMERA && !(section->values.placement.parts & PART_POSITION) &&
	       !section->values.parent;
}

/* Applies everything but the transform and the spin. `values` are the section's own, or a tween's
 * intermediate values. */
void apply_appearance(struct world *world, const struct section *section,
                      const struct values *values);

/* Applies the whole section. The transform's `parts` replace any pose, and tween across `over`. A
 * camera that frames the scene is left for framing_apply to place. */
void apply_section(struct world *world, const struct section *section, unsigned parts,
                   nanoseconds now, nanoseconds over);

/* Gives a node a new rest transform. Its `parts` replace any pose, and tween across `over`. */
void apply_rest(struct world *world, int node, struct transform rest, unsigned parts,
                nanoseconds now, nanoseconds over);
