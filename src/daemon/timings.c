#include "daemon/timings.h"

static void note(struct recent_times *recent, nanoseconds time)
{
	recent->times[recent->count++ % TIMED_FRAMES] = time;
}

/* With no screen there are no frames, so requests that have waited over 10 s are not timed. */
void timings_note_request(struct timings *timings, nanoseconds now)
{
	struct arrivals *waiting = &timings->waiting;

	if (waiting->count == 0 || now - waiting->first > 10 * SECOND)
		*waiting = (struct arrivals){now};
	waiting->sum_after_first += now - waiting->first;
	waiting->count++;
}

void timings_begin_frame(struct timings *timings)
{
	timings->in_flight = timings->waiting;
	timings->waiting.count = 0;
}

void timings_note_drawing(struct timings *timings, nanoseconds duration)
{
	note(&timings->drawing, duration);
}

void timings_note_shown(struct timings *timings, nanoseconds when)
{
	const struct arrivals *shown = &timings->in_flight;
	if (shown->count)
		note(&timings->latency, when - shown->first - shown->sum_after_first / shown->count);
}

static void put_milliseconds(json_object *object, const char *key, nanoseconds time)
{
	json_put_number(object, key, round((double)time / 1000) / 1000);
}

static void describe(const struct recent_times *recent, json_object *object, const char *mean_key,
                     const char *worst_key)
{
	const int count = (int)MIN(recent->count, TIMED_FRAMES);
	nanoseconds total = 0, worst = 0;

	for (int i = 0; i < count; i++) {
		total += recent->times[i];
		worst = MAX(worst, recent->times[i]);
	}
	put_milliseconds(object, mean_key, total / MAX(count, 1));
	put_milliseconds(object, worst_key, worst);
}

void timings_describe(const struct timings *timings, nanoseconds lead, json_object *object)
{
	describe(&timings->drawing, object, "frame_ms", "worst_frame_ms");
	if (timings->latency.count)
		describe(&timings->latency, object, "latency_ms", "worst_latency_ms");
	if (lead)
		put_milliseconds(object, "lead_ms", lead);
}
