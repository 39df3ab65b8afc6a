/* Converts a snapshot to and from a `restore` request, which is how it is stored and sent. These
 * functions are safe on any thread. */
#pragma once

#include "protocol/wire.h"
#include "record/snapshot.h"

/* Users keep recordings for years: a change of meaning needs a new version, and a step in
 * record/migrate.c. A new member whose default keeps the old meaning needs neither. */
enum { OLDEST_STATE_VERSION = 1, STATE_VERSION = 3 };

/* Returns the request that restores the engine as it would be after `later` of real time, with no
 * request between. The files that clients sent are added to `files`, an array of GBytes; joined end
 * to end, they are the request's payload. */
json_object *state_describe(const struct snapshot *snapshot, nanoseconds later, GPtrArray *files);

/* Returns the request of state_describe() together with its payload. */
struct message state_write(const struct snapshot *snapshot, nanoseconds later);

/* Returns a reference to a snapshot whose files are loaded, or NULL. */
struct snapshot *state_read(const struct message *request, const struct memory_limits *limits,
                            struct error *error);

/* Returns a reference to a copy of an older state in the present version, or NULL if the state is
 * not an object. A damaged member is carried over as it is, for the reader to refuse. */
json_object *state_migrate(json_object *old_state);
