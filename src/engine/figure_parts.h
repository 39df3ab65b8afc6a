/* Gives a figure its drawables and their materials, from its model, its section and its [part]
 * sections. Adding or removing a part splits the meshes anew. Changing one only writes materials.
 */
#pragma once

#include "engine/appearance.h"
#include "engine/world.h"

/* Frees a value of the world's `parts_by_figure`. */
void figure_parts_destroy(void *data);

/* Adds the drawables of the scene's newest figure, split for the parts that name it. */
void figure_add_drawables(struct world *world, const struct figure *figure, int rank);

/* Sets the materials of a figure's drawables. `values` are the section's own, or a tween's. */
void figure_apply_materials(struct world *world, const struct section *section,
                            const struct values *values);

/* Attaches a part to its figure, unless it is attached already. A failure changes nothing. */
bool part_attach(struct world *world, const struct section *section, struct error *error);

/* These do nothing for a part that is not attached. */
void part_apply(struct world *world, const struct section *section, const struct values *values);
void part_detach(struct world *world, const char *name);

/* Writes the values that any section shows, so that a key can tween from or to being unset. An
 * unset key of a figure or a part has the value of the first triangle that it covers. */
void section_shown_values(const struct world *world, const struct section *section,
                          struct scratch_values *shown);
