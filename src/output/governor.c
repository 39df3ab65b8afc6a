#include "output/governor.h"

#include <glib.h>

#define SPELL (3 * SECOND / 2)
#define PATIENCE (5 * SECOND)
#define PROBATION (60 * SECOND)

/* Shares of a refresh: a frame that misses for less than this was only started too late... */
#define SLOW 0.75
/* ...and a saving is undone only if frames should then stay within this. */
#define COMFORTABLE 0.7

/* A gain outside these is worth nothing, or was in part the scene's own doing. */
#define LEAST_GAIN 1.05
#define MOST_GAIN 3

enum { FEWEST_FRAMES = 8, SETTLING_FRAMES = 3, MOST_RELAPSES = 5 };

/* -1 if there is none. */
static int last_saving(const struct governor *governor)
{
	int saving = SAVING_COUNT - 1;
	while (saving >= 0 && !saves(governor->savings, saving))
		saving--;
	return saving;
}

/* If the CPU is what holds frames up, a worse picture buys nothing. */
static void end_trial(struct governor *governor, nanoseconds work)
{
	const int saving = last_saving(governor);
	g_assert(saving >= 0);

	const double gain = (double)governor->work_before / (double)MAX(work, 1);

	governor->gains[saving] = CLAMP(gain, 1, MOST_GAIN);
	if (gain < LEAST_GAIN) {
		governor->savings &= ~(1U << saving);
		governor->futile |= 1U << saving;
		governor->futile_work = work;
	}
}

static void step_down(struct governor *governor, nanoseconds work, unsigned allowed)
{
	if (work > governor->futile_work * 3 / 2)
		governor->futile = 0;

	int saving = last_saving(governor) + 1;
	while (saving < SAVING_COUNT && !saves(allowed & ~governor->futile, saving))
		saving++;
	if (saving == SAVING_COUNT)
		return;
	governor->savings |= 1U << saving;
	governor->work_before = work;
	if (governor->probation > 0)
		governor->relapses = MIN(governor->relapses + 1, MOST_RELAPSES);
	governor->probation = 0;
}

/* Each relapse makes the wait four times as long, up to an hour and a half. */
static void step_up(struct governor *governor, nanoseconds work, nanoseconds period)
{
	if (governor->calm < PATIENCE << 2 * governor->relapses)
		return;

	const int saving = last_saving(governor);
	governor->futile = 0;
	if (saving < 0) {
		governor->relapses = governor->probation > 0 ? governor->relapses : 0;
	} else if ((double)work * governor->gains[saving] < COMFORTABLE * (double)period) {
		governor->savings &= ~(1U << saving);
		governor->calm = 0;
		governor->probation = PROBATION;
	}
}

static void judge_spell(struct governor *governor, struct governed_frame frame)
{
	const nanoseconds work = governor->spell.work / governor->spell.frames;
	const bool struggling = governor->spell.slow > governor->spell.frames / 4;
	const bool calm = governor->spell.slow <= governor->spell.frames / 50;
	const unsigned savings = governor->savings;

	governor->probation -= MIN(governor->spell.time, governor->probation);
	governor->calm = calm ? governor->calm + governor->spell.time : 0;
	if (governor->work_before)
		end_trial(governor, work);
	governor->work_before = 0;

	if (struggling && governor->savings == savings)
		step_down(governor, work, frame.allowed);
	else if (calm)
		step_up(governor, work, frame.period);
}

void governor_note(struct governor *governor, struct governed_frame frame)
{
	if (governor->savings & ~frame.allowed)
		*governor = (struct governor){0};

	/* The first frames after a change pay for its shaders and buffers. */
	if (governor->settling > 0) {
		governor->settling--;
		return;
	}
	governor->spell.frames++;
	governor->spell.slow += frame.missed && (double)frame.work > SLOW * (double)frame.period;
	governor->spell.work += frame.work;
	governor->spell.time += MAX(frame.work, frame.period);
	if (governor->spell.time < SPELL || governor->spell.frames < FEWEST_FRAMES)
		return;

	const unsigned savings = governor->savings;
	judge_spell(governor, frame);
	governor->spell = (__typeof__(governor->spell)){0};
	governor->settling = governor->savings == savings ? 0 : SETTLING_FRAMES;
}
