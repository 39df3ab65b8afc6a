/* Gives freed memory back to the system soon after a request, even if nothing else happens. */
#pragma once

#include <event2/event.h>

#include "daemon/presenter.h"

struct reclaimer;

/* It borrows the presenter, and tunes the process's allocator. */
struct reclaimer *reclaimer_create(struct event_base *loop, struct presenter *presenter);
void reclaimer_destroy(struct reclaimer *reclaimer);

/* A request may have loaded or released something. */
void reclaimer_note_change(struct reclaimer *reclaimer);
