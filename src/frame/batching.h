/* Sorts opaque items into batches that can share a draw, wherever that leaves the picture alone. */
#pragma once

#include "frame/render_queue.h"

struct batch_member {
	const struct queue_item *item;
	int next, previous;   /* These are in the same batch, or NO_INDEX. */
	struct bounds so_far; /* The box around this member and the previous ones. */
};

/* Items that differ only in their pose and their colour, in the order in which they were added. */
struct batch {
	int first, last; /* These index the members. */
	int count;
	bool commutes; /* It may change places with any such item that it does not touch. */
};

/* A zeroed struct is ready for use. Reuse it, so that a steady frame allocates nothing. */
struct batches {
	ARRAY(struct batch) all; /* They are in the order of their drawing. */
	ARRAY(struct batch_member) members;

	const struct render_options *render;
	bool depth_only;
};

void batches_finish(struct batches *batches);

/* Empties the batches. In a pass that is `depth_only`, the order makes no difference at all. */
void batches_begin(struct batches *batches, const struct render_options *render, bool depth_only);

/* The item must last until the batches are next emptied. */
void batches_add(struct batches *batches, const struct queue_item *item);
