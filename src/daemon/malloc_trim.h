/* Returns freed memory to the system with malloc_trim(), and prunes the GPU's caches, soon after a
 * request, even if nothing else happens. */
#pragma once

#include <event2/event.h>

#include "daemon/presenter.h"

struct reclaimer;

/* It borrows the presenter, and tunes the process's allocator. */
struct reclaimer *reclaimer_create(struct event_base *loop, struct presenter *presenter);
void reclaimer_destroy(struct reclaimer *reclaimer);

/* Schedules a trim. Call it when a request may have loaded or released something. */
void reclaimer_note_change(struct reclaimer *reclaimer);
