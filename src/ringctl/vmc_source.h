/* What a sender of the VMC protocol has said so far, in Ringside's axes and VRM 1's bone names. */
#pragma once

#include <cglm/struct.h>
#include <glib.h>
#include <stdbool.h>

/* Relative to its parent, on a rig whose rotations are all zero in the T-pose. */
struct vmc_bone {
	vec3s position;
	versors rotation;
};

struct vmc_source {
	struct vmc_bone root;
	GHashTable *bones;    /* name -> struct bone */
	GHashTable *weights;  /* expression, as the sender names it -> float */
	GHashTable *upcoming; /* the same, until the sender applies them */
	bool moved, emoted;   /* set by news, and cleared by whoever passes it on */
};

void vmc_source_init(struct vmc_source *vmc_source);
void vmc_source_finish(struct vmc_source *vmc_source);

/* Takes an OSC message or bundle. What is unknown, unsound or not finite is left out. */
void vmc_source_receive(struct vmc_source *vmc_source, char *packet, size_t size);

/* NULL if it has not been sent. */
static inline const struct vmc_bone *vmc_source_bone(const struct vmc_source *vmc_source,
                                                     const char *name)
{
	return g_hash_table_lookup(vmc_source->bones, name);
}
