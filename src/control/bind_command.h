/* Handles the `bind` command and the packed binary form of `pose`. A binding, which the protocol
 * calls a layout, maps a packed pose's quaternions to nodes. */
#pragma once

#include "engine/engine.h"
#include "motion/apply_pose.h"
#include "protocol/json.h"

/* A binding is reference-counted. The names never change, so any thread may read them. */
struct binding {
	char **names;
	int count;
	size_t bytes; /* The total length of the names. */

	/* The names as resolved in one generation of the engine's world, sorted by node. */
	unsigned generation;
	int *nodes;
	int *packed_indices;          /* The index of each node's rotation in a packed pose. */
	unsigned char *spaces;        /* Each node's space, for poses that give none. */
	versors *rotations;           /* The rotations of the last packed pose. */
	ARRAY(struct node_pose) runs; /* Those rotations, divided into runs by figure. */
	int space;                    /* The space that the runs are in, which is the last pose's. */
};

/* The bindings of one connection or script, numbered from 1. Start it zeroed. */
struct bindings {
	ARRAY(struct binding *) all; /* Unused numbers hold NULL. */
	int joints;
};

struct binding *binding_ref(struct binding *binding);
void binding_unref(void *binding);

/* Releases all the bindings, and leaves the set empty and usable. */
void bindings_clear(struct bindings *bindings);

/* Stores a new reference to `binding`, in place of any binding that has the number. */
bool bindings_put(struct bindings *bindings, int number, struct binding *binding,
                  struct error *error);
