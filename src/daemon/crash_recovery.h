/* Keeps what clients have done in memory that systemd holds on to, so that it survives a crash and
 * never wears the SD card. A stop, or a reboot, forgets it. */
#pragma once

#include "daemon/workers.h"
#include "engine/engine.h"

struct recovery;

/* Restores what the last daemon left, if that can be trusted. Borrows the stage and the workers.
 * Without a descriptor store it returns NULL, on which the other calls do nothing. */
struct recovery *recovery_create(struct event_base *loop, struct engine *engine,
                                 struct workers *workers);

/* Call it once the workers have gone. A clean stop does not `keep` the state; a failure does. */
void recovery_destroy(struct recovery *recovery, bool keep);

/* The stage has changed. It is saved within a second. */
void recovery_note_change(struct recovery *recovery);
