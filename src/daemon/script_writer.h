/* Writes requests as a JSON Lines script. A packed pose names a joint layout by a number that is
 * local to its connection, so the script binds each layout again, under its own number, before
 * first use. */
#pragma once

#include "base/nanoseconds.h"
#include "control/bind_command.h"
#include "protocol/wire.h"

/* Start it zeroed. */
struct script_writer {
	struct bindings bindings;
	GHashTable *numbers; /* The script's layout number for each binding. */

	/* The script so far is the chunks, followed by the text. A large payload is a chunk of its own,
	 * so that it is never copied. */
	GPtrArray *chunks;
	GByteArray *text;
};

void script_writer_finish(struct script_writer *writer);

/* Appends a request at time `at`. `binding` is a packed pose's joint layout, or NULL. */
void script_writer_append(struct script_writer *writer, const struct message *request,
                          struct binding *binding, nanoseconds at);

/* Returns an array of GBytes with all that has been appended since the last call. */
GPtrArray *script_writer_take(struct script_writer *writer);
