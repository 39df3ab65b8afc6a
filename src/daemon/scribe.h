/* Writes the requests of many connections as the script of one. Each has its own layouts, bound at
 * any time before, so the script binds them again, by its own numbers, where it first needs them.
 */
#pragma once

#include "control/binding.h"
#include "protocol/wire.h"

/* Start it zeroed. It may be on any thread. */
struct scribe {
	struct bindings bindings;
	GHashTable *numbers; /* by binding */
};

/* Leaves it ready for another script. */
void scribe_finish(struct scribe *scribe);

/* `binding` is that of a packed pose, or else NULL. */
void scribe_append(struct scribe *scribe, GByteArray *out, const struct message *request,
                   struct binding *binding, nanoseconds at);
