/* What a robot's links look like. */
#pragma once

#include "importer/urdf/element.h"

struct wardrobe {
	struct input *input;
	struct sketch *sketch;
	GHashTable *materials;   /* the <material> that defines each name */
	struct error first_loss; /* the fault of the first visual that is left out, or ERROR_NONE */
};

/* Borrows all three. */
void wardrobe_init(struct wardrobe *wardrobe, struct input *input, struct sketch *sketch,
                   const struct element *robot);
void wardrobe_finish(struct wardrobe *wardrobe);

/* Adds primitives for each <visual> of a link, which follow `joint`. One that cannot be read is
 * left out, with a warning. It fails only at a limit. */
bool wardrobe_dress(struct wardrobe *wardrobe, const struct element *link, int joint,
                    struct error *error);

/* Does the same for each <collision>, and never fails. */
void wardrobe_add_collisions(struct wardrobe *wardrobe, const struct element *link, int joint);
