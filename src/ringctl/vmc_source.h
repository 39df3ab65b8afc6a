/* Parses the VMC protocol's OSC messages and keeps the sender's latest bones and expression
 * weights, in Ringside's axes and with VRM 1's bone names. */
#pragma once

#include <cglm/struct.h>
#include <glib.h>
#include <stdbool.h>

/* A bone's local transform, on a rig whose rotations are all zero in the T-pose. */
struct vmc_bone {
	vec3s position;
	versors rotation;
};

struct vmc_source {
	struct vmc_bone root;
	GHashTable *bones;               /* It maps a bone's name to a struct vmc_bone. */
	GHashTable *weights;             /* It maps the sender's name for an expression to a float. */
	GHashTable *upcoming;            /* These weights wait here until the sender applies them. */
	bool bones_dirty, weights_dirty; /* New data sets these, and whoever sends it on clears them. */
};

void vmc_source_init(struct vmc_source *source);
void vmc_source_finish(struct vmc_source *source);

/* Reads an OSC message or bundle. Whatever is unknown, invalid or not finite is ignored. */
void vmc_source_receive(struct vmc_source *source, char *packet, size_t size);

/* Returns NULL if the sender has not sent that bone. */
static inline const struct vmc_bone *vmc_source_bone(const struct vmc_source *source,
                                                     const char *name)
{
	return g_hash_table_lookup(source->bones, name);
}
