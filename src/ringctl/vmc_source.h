/* Translates the VMC protocol's OSC messages into the members of a `retarget` request, in
 * Ringside's axes and with VRM 1's bone names. It keeps only the latest value for each name. */
#pragma once

#include "protocol/json.h"

/* Start it zeroed. It owns its JSON objects, each of which is NULL until it has a member. */
struct vmc_source {
	json_object *bones, *expressions;
	json_object *upcoming; /* These expressions wait here until the sender applies them. */
	bool new_bones, new_expressions; /* Whoever sends the data on clears these. */
};

void vmc_source_finish(struct vmc_source *source);

/* Reads an OSC message or bundle. Whatever is unknown, invalid or not finite is ignored. */
void vmc_source_receive(struct vmc_source *source, char *packet, size_t size);
