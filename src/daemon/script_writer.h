/* Writes requests as a script. A packed pose names a layout by its connection's number, so a script
 * binds each layout again, under a number of its own, just before it first needs it. */
#pragma once

#include "base/nanoseconds.h"
#include "control/binding.h"
#include "protocol/wire.h"

/* Start it zeroed. */
struct script_writer {
	struct bindings bindings;
	GHashTable *numbers; /* by binding */

	/* The script so far is the pieces, and then the text. A large payload is a piece of its own,
	 * so that it is never copied. */
	GPtrArray *pieces;
	GByteArray *text;
};

void script_writer_finish(struct script_writer *writer);

/* `binding` is that of a packed pose, or NULL. */
void script_writer_append(struct script_writer *writer, const struct message *request,
                          struct binding *binding, nanoseconds at);

/* Returns an array of bytes with all that has been appended since the last call. */
GPtrArray *script_writer_take(struct script_writer *writer);
