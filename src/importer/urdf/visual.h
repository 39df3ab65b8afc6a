/* Converts the <visual> and <collision> elements of URDF links into primitives. */
#pragma once

#include "importer/urdf/xml_tree.h"

struct visual_loader {
	struct input *input;
	struct import_scene *imported;
	GHashTable *materials;    /* Maps each name to the <material> that defines it. */
	struct error first_error; /* Why the first skipped visual failed, or ERROR_NONE. */
};

/* The loader borrows `input`, `imported` and `robot`. */
void visuals_init(struct visual_loader *visuals, struct input *input, struct import_scene *imported,
                  const struct element *robot);
void visuals_finish(struct visual_loader *visuals);

/* Adds primitives, attached to `joint`, for each <visual> of a link. A visual that cannot be read
 * is left out with a warning. Fails only if a limit is exceeded. */
bool visuals_add(struct visual_loader *visuals, const struct element *link, int joint,
                 struct error *error);

/* Does the same for each <collision>, and never fails. */
void visuals_add_collisions(struct visual_loader *visuals, const struct element *link, int joint);
