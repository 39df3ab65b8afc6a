/* Adds up how much of the memory budget some resources take, counting each one once. */
#pragma once

#include <glib.h>
#include <stdint.h>

/* The struct must start zeroed. */
struct memory_tally {
	int64_t bytes;
	GHashTable *counted;
};

/* Frees the set of counted resources, and leaves `bytes` as it is. */
void memory_tally_finish(struct memory_tally *tally);

/* Counts the resource and those that it holds. It accepts NULL. */
void memory_tally_add(struct memory_tally *tally, void *resource);
