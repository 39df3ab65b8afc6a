/* Checkpoints clients' changes in memfds that systemd's descriptor store keeps, so that they
 * survive a crash and saves do not wear the SD card. Clients' files are written once, to the
 * spool's disk if there is one. A stop or a reboot discards it all. */
#pragma once

#include "daemon/workers.h"
#include "engine/engine.h"

struct recovery;

/* Restores what the last daemon left, if that can be trusted. Borrows the engine and the workers.
 * Without a descriptor store it returns NULL, on which the other calls do nothing. */
struct recovery *recovery_create(struct event_base *loop, struct engine *engine,
                                 struct workers *workers);

/* Call it after destroying the workers. `keep` is false for a clean stop, and true for a
 * failure. */
void recovery_destroy(struct recovery *recovery, bool keep);

/* Notes that the engine's state has changed. The state is saved within a second. */
void recovery_note_change(struct recovery *recovery);
