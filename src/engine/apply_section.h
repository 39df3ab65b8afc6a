/* Gives the scene the values of a section that leave its tree as it is. The section's node or
 * overlay, if it has one, must exist. */
#pragma once

#include "engine/world.h"

/* Returns whether a section is a camera that frames the scene. */
static inline bool section_frames_scene(const struct section *section)
{
	return section->kind == SECTION_CAMERA && !(section->values.placement.parts & PART_POSITION) &&
	       !section->values.parent;
}

/* All but the transform and the spin, from `values`: the section's own, or those on the way to
 * them. */
void apply_appearance(struct world *world, const struct section *section,
                      const struct values *values);

/* All of it. The transform's `parts` replace any pose, and ease across `over`. A camera that frames
 * the scene is left for framing_apply to place. */
void apply_section(struct world *world, const struct section *section, unsigned parts,
                   nanoseconds now, nanoseconds over);

/* Gives a node a new rest transform. Its `parts` replace any pose, and ease across `over`. */
void apply_rest(struct world *world, int node, struct transform rest, unsigned parts,
                nanoseconds now, nanoseconds over);

/* With its texture and its shader. It borrows from the section. */
struct material section_material(const struct section *section);

/* Returns the colour that a section shows, which is white for a model that it does not tint. */
vec4s section_color(const struct section *section);
