/* What a robot's links look like. */
#pragma once

#include "importer/urdf/xml_tree.h"

struct visual_loader {
	struct input *input;
	struct import_scene *imported;
	GHashTable *materials;   /* the <material> that defines each name */
	struct error first_loss; /* the fault of the first visual that is left out, or ERROR_NONE */
};

/* Borrows all three. */
void visuals_init(struct visual_loader *visuals, struct input *input, struct import_scene *imported,
                  const struct element *robot);
void visuals_finish(struct visual_loader *visuals);

/* Adds primitives for each <visual> of a link, which follow `joint`. One that cannot be read is
 * left out, with a warning. It fails only at a limit. */
bool visuals_add(struct visual_loader *visuals, const struct element *link, int joint,
                 struct error *error);

/* Does the same for each <collision>, and never fails. */
void visuals_add_collisions(struct visual_loader *visuals, const struct element *link, int joint);
