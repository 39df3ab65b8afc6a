#include "output/vblank_pacer.h"

#include <glib.h>
#include <stdlib.h>

/* The kernel needs time to commit a flip, and a vblank's timestamp is that of its end. */
#define SAFETY (5 * MILLISECOND / 4)

/* A screen's clock drifts from the system's, so vblanks are predicted only this far ahead. */
#define PREDICTION_LIMIT SECOND

enum {
	PROOF_VBLANKS = 4,
	PROOF_SAMPLES = 32,
	WINDOW_FRAMES = 128,
	/* The margin that a miss adds decays over this many frames, so such misses are that rare. */
	MARGIN_DECAY_FRAMES = 4096,
};

void pacer_set(struct pacer *pacer, double refresh, bool half_rate)
{
	const nanoseconds period = refresh > 0 ? from_seconds(1 / refresh) : 0;
	if (period != pacer->period)
		*pacer = (struct pacer){.period = period};
	pacer->half_rate = half_rate;
}

void pacer_forget_work(struct pacer *pacer)
{
	*pacer = (struct pacer){
		.period = pacer->period,
		.last = pacer->last,
		.streak = pacer->streak,
		.half_rate = pacer->half_rate,
		.miss_margin = pacer->miss_margin,
	};
}

bool pacer_has_vblanks(const struct pacer *pacer)
{
	return pacer->streak >= PROOF_VBLANKS;
}

/* At half rate, a frame that is ready a whole refresh early goes up too soon. So the pacer has it
 * finish midway between two vblanks, which leaves the most room on both sides. */
nanoseconds pacer_lead(const struct pacer *pacer)
{
	if (pacer->half_rate)
		return pacer_has_vblanks(pacer) ? pacer->usual + pacer->period / 2 + SAFETY : 0;

	nanoseconds work = pacer->usual;
	for (int window = 0; window < PACER_WINDOWS; window++)
		work = MAX(work, pacer->longest[window]);

	/* If a frame takes most of a refresh, waiting would gain little and risk much. */
	const nanoseconds lead = work + SAFETY + pacer->miss_margin;
	const bool known = pacer_has_vblanks(pacer) && pacer->samples >= PROOF_SAMPLES;
	return known && lead < pacer->period * 3 / 4 ? lead : 0;
}

/* Aims at the first vblank that an average frame can make, even if the safe start has passed. */
struct frame_timing pacer_plan(const struct pacer *pacer, nanoseconds earliest)
{
	const nanoseconds lead = pacer_lead(pacer), period = pacer->period;
	const int fewest_vblanks = pacer->half_rate ? 2 : 1;
	if (!lead || earliest - pacer->last.time > PREDICTION_LIMIT)
		return (struct frame_timing){earliest, earliest + fewest_vblanks * period};

	const nanoseconds ready = earliest + pacer->usual + SAFETY + pacer->miss_margin;
	const nanoseconds target =
		pacer->last.time + MAX((ready - pacer->last.time) / period + 1, fewest_vblanks) * period;
	return (struct frame_timing){MAX(earliest, target - lead), target};
}

/* No start is early enough for work of over a refresh, such as compiling a shader, so that counts
 * only if it is usual. */
static void note_work(struct pacer *pacer, nanoseconds work)
{
	nanoseconds *longest = &pacer->longest[pacer->samples / WINDOW_FRAMES % PACER_WINDOWS];

	if (pacer->samples++ % WINDOW_FRAMES == 0)
		*longest = 0;
	if (work < pacer->period)
		*longest = MAX(*longest, work);
	pacer->usual += (MIN(work, 2 * pacer->period) - pacer->usual) / MIN(pacer->samples, 16);
}

static bool is_as_predicted(const struct pacer *pacer, struct vblank vblank)
{
	const unsigned count = vblank.sequence - pacer->last.sequence;
	const nanoseconds gap = vblank.time - pacer->last.time;
	return count > 0 && llabs(gap - count * pacer->period) < pacer->period / 16 + gap / 500;
}

static void note_miss(struct pacer *pacer, struct frame_timing timing, bool missed)
{
	const nanoseconds step = MILLISECOND;

	if (missed && timing.drawn + SAFETY + pacer->miss_margin <= timing.target)
		pacer->miss_margin = MIN(pacer->miss_margin + step, pacer->period);
	else
		pacer->miss_margin = MAX(pacer->miss_margin - step / MARGIN_DECAY_FRAMES, 0);
}

enum flip_result pacer_note_flip(struct pacer *pacer, struct frame_timing timing,
                                 struct vblank vblank, nanoseconds now)
{
	/* A timestamp that cannot be this flip's is ignored. */
	if (!pacer->period || vblank.time < timing.start || vblank.time > now + pacer->period / 4)
		return FLIP_UNPACED;

	pacer->streak = is_as_predicted(pacer, vblank) ? MIN(pacer->streak + 1, PROOF_VBLANKS) : 0;
	pacer->last = vblank;
	if (!pacer_has_vblanks(pacer))
		return FLIP_UNPACED;

	const bool missed = vblank.time > timing.target + pacer->period / 2;
	if (timing.drawn) {
		note_miss(pacer, timing, missed);
		note_work(pacer, timing.drawn - timing.start);
	}
	return missed ? FLIP_LATE : FLIP_ON_TIME;
}

void frame_clock_set(struct frame_clock *clock, double refresh, bool has_screen)
{
	const nanoseconds interval =
		refresh > 0 ? from_seconds((has_screen ? 0.98 : 1) / MAX(refresh, 0.01)) : 0;
	if (interval != clock->interval)
		*clock = (struct frame_clock){.interval = interval};
}

void frame_clock_tick(struct frame_clock *clock, nanoseconds start, nanoseconds end)
{
	/* Counting from when the frame was due, not from when it began, keeps the rate exact. */
	const bool on_time = start - clock->due < clock->interval / 2;
	clock->due = (on_time ? clock->due : start) + clock->interval;

	/* Frames run before clients, so each must leave them some time. A slow frame leaves more. */
	if (clock->interval > 0)
		clock->clients_served_at = end + (end - start) / (end - start > clock->interval ? 4 : 8);
	clock->due = MAX(clock->due, clock->clients_served_at);
}
