#include "output/gpu_timer.h"

#include "output/frame_clock.h"
#include "output/timer.h"

#define SHORTEST_WAIT (MILLISECOND / 4)

static void on_poll_due(evutil_socket_t fd, short events, void *data)
{
	struct gpu_timer *gpu_timer = data;
	const nanoseconds now = monotonic_now();

	if (gpu_busy(gpu_timer->gpu))
		timer_start(gpu_timer->timer, MAX((now - gpu_timer->started) / 16, SHORTEST_WAIT));
	else
		gpu_timer->finished = now;
}

void gpu_timer_init(struct gpu_timer *gpu_timer, struct event_base *loop)
{
	*gpu_timer = (struct gpu_timer){.timer = evtimer_new(loop, on_poll_due, gpu_timer)};
	event_priority_set(gpu_timer->timer, PRIORITY_FRAME);
}

void gpu_timer_finish(struct gpu_timer *gpu_timer)
{
	event_free(gpu_timer->timer);
}

/* The first poll comes shortly before the fence is expected to signal. One slow frame does not
 * delay that poll, or the next frame would seem slow too. */
void gpu_timer_start(struct gpu_timer *gpu_timer, struct gpu *gpu)
{
	gpu_submit(gpu);
	gpu_timer->gpu = gpu;
	gpu_timer->started = monotonic_now();
	gpu_timer->finished = 0;
	timer_start(gpu_timer->timer, MIN(gpu_timer->recent[0], gpu_timer->recent[1]) * 7 / 8);
}

nanoseconds gpu_timer_idle_time(const struct gpu_timer *gpu_timer)
{
	return gpu_timer->finished ? monotonic_now() - gpu_timer->finished : 0;
}

nanoseconds gpu_timer_stop(struct gpu_timer *gpu_timer, nanoseconds latest)
{
	const nanoseconds finished = gpu_timer->finished ?: MAX(latest, gpu_timer->started);
	evtimer_del(gpu_timer->timer);
	gpu_timer->recent[1] = gpu_timer->recent[0];
	gpu_timer->recent[0] = finished - gpu_timer->started;
	return finished;
}
