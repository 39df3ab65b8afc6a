#include "daemon/malloc_trim.h"

#include <malloc.h>

#include "output/timer.h"

#define DELAY SECOND

/* Left to itself, glibc raises both thresholds after the first large block is freed, and from then
 * on keeps tens of megabytes in each thread's arena. A 1080p capture stays below these, so that a
 * stream of captures reuses its pages. */
enum { MMAP_THRESHOLD = 9 * MIB, TRIM_THRESHOLD = 2 * MMAP_THRESHOLD };

struct reclaimer {
	struct presenter *presenter;
	struct event *timer;
};

static void on_due(evutil_socket_t fd, short events, void *data)
{
	const struct reclaimer *reclaimer = data;
	presenter_prune(reclaimer->presenter);
	malloc_trim(0);
}

struct reclaimer *reclaimer_create(struct event_base *loop, struct presenter *presenter)
{
	struct reclaimer *reclaimer = g_new(struct reclaimer, 1);

	*reclaimer = (struct reclaimer){presenter, evtimer_new(loop, on_due, reclaimer)};
	mallopt(M_MMAP_THRESHOLD, MMAP_THRESHOLD);
	mallopt(M_TRIM_THRESHOLD, TRIM_THRESHOLD);
	return reclaimer;
}

void reclaimer_destroy(struct reclaimer *reclaimer)
{
	if (!reclaimer)
		return;
	event_free(reclaimer->timer);
	g_free(reclaimer);
}

void reclaimer_note_change(struct reclaimer *reclaimer)
{
	if (!evtimer_pending(reclaimer->timer, NULL))
		timer_start(reclaimer->timer, DELAY);
}
