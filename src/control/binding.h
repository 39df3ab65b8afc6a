/* What `bind` makes and the protocol calls a layout: the nodes that a packed pose turns. */
#pragma once

#include "engine/engine.h"
#include "motion/pose.h"
#include "protocol/json.h"

/* Counted references. The names never change, so any thread may read them. */
struct binding {
	char **names;
	int count;
	size_t bytes; /* that the names take */

	/* What the names meant in one of the stage's exhibits, in the order of the nodes. */
	unsigned generation;
	int *nodes;
	int *places;                  /* of each node's rotation in a packed pose */
	unsigned char *spaces;        /* for poses that give none */
	versors *rotations;           /* of the last packed pose */
	ARRAY(struct node_pose) runs; /* the same, divided by figure */
};

/* Those of one connection or script, by number from 1. Start it zeroed. */
struct bindings {
	ARRAY(struct binding *) all; /* with gaps */
	int joints;
};

/* `names` is an array of strings. */
struct binding *binding_create(json_object *names);
struct binding *binding_ref(struct binding *binding);
void binding_unref(void *binding);

/* Looks the names up, unless the scene has not been rebuilt since that was last done. */
bool binding_resolve(struct binding *binding, const struct engine *engine, struct error *error);

/* Checks and normalises a packed pose into the rotations of a resolved binding. */
bool binding_unpack(struct binding *binding, GBytes *packed, struct error *error);

/* Leaves it empty, and usable. */
void bindings_clear(struct bindings *bindings);

/* NULL if there is none. */
struct binding *bindings_find(const struct bindings *bindings, int number);

/* Adds a reference, in place of any binding that has the number. */
bool bindings_put(struct bindings *bindings, int number, struct binding *binding,
                  struct error *error);
