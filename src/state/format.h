/* A snapshot as a `restore` request, which is how it is stored and sent. Safe on any thread. */
#pragma once

#include "protocol/wire.h"
#include "stage/snapshot.h"

/* Users keep recordings for years: a change of meaning needs a new version, and a reader for the
 * old one. */
enum { STATE_VERSION = 1 };

/* As the stage would be `later` on the host's clock, with no request between. The payload holds the
 * files that clients sent. */
struct message state_write(const struct snapshot *snapshot, nanoseconds later);

/* Returns a reference, or NULL. */
struct snapshot *state_read(const struct message *request, struct error *error);
