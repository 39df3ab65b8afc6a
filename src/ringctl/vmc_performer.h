/* What a sender of the VMC protocol has said so far, in Ringside's axes and VRM 1's bone names. */
#pragma once

#include <cglm/struct.h>
#include <glib.h>
#include <stdbool.h>

/* Relative to its parent, on a rig whose rotations are all zero in the T-pose. */
struct bone {
	vec3s position;
	versors rotation;
};

struct performer {
	struct bone root;
	GHashTable *bones;    /* name -> struct bone */
	GHashTable *weights;  /* expression, as the sender names it -> float */
	GHashTable *upcoming; /* the same, until the sender applies them */
	bool moved, emoted;   /* set by news, and cleared by whoever passes it on */
};

void performer_init(struct performer *performer);
void performer_finish(struct performer *performer);

/* Takes an OSC message or bundle. What is unknown, unsound or not finite is left out. */
void performer_hear(struct performer *performer, char *packet, size_t size);

/* NULL if it has not been sent. */
static inline const struct bone *performer_bone(const struct performer *performer, const char *name)
{
	return g_hash_table_lookup(performer->bones, name);
}
