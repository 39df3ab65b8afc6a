#include "output/quality_governor.h"

#include "render/gpu_memory_use.h"

#define WINDOW_TIME (3 * SECOND / 2)
#define LEAST_STABLE_TIME (5 * SECOND)
#define TRIAL_TIME (60 * SECOND)

/* These are shares of a frame's budget. A frame that misses for less than SLOW was only started too
 * late. An untried quality is chosen only if its frames should stay within TARGET_LOAD. */
#define SLOW 0.75
#define TARGET_LOAD 0.72

/* Two times that differ by a smaller factor count as equal. */
#define TOLERANCE 1.05
/* A larger gain may have been the scene's own doing, so it is believed only once confirmed. */
#define LIKELY_GAIN 3
/* This is assumed where there is neither a measurement nor an estimate. */
#define USUAL_GAIN 2

enum {
	FEWEST_FRAMES = 8,
	FEWEST_SLOW_FRAMES = 3,
	WARMUP_FRAMES = 3,
	MOST_CALIBRATION_FRAMES = 240,
	FREE_TRIALS = 2, /* A quality that was on time gets this many before frames must be quicker. */
	MOST_BACKOFF = 5,
	MOST_IDLE_BACKOFF = 2,
};

#define PIXEL_BYTES 4

/* The number of shader instructions that the default scene executes. */
struct shading {
	double per_pixel, per_frame;
};

static const struct {
	double instructions_per_second, bytes_per_second;
	double msaa_pixel_bytes;
	struct shading shading[2][2]; /* With full and simple shading, with and without shadows. */
} models[] = {
	[MODEL_VC4] = {14.4e9, 2e9, 36, {{{224, 23e6}, {168, 8e6}}, {{149, 23e6}, {105, 8e6}}}},
	[MODEL_V3D_4_2] = {16e9, 4e9, 20, {{{112, 24e6}, {103, 10e6}}, {{82, 24e6}, {71, 10e6}}}},
	[MODEL_V3D_7_1] = {38.4e9, 8e9, 20, {{{93, 21e6}, {87, 8e6}}, {{72, 21e6}, {67, 8e6}}}},
};

/* A frame's time is taken to be its shader instructions at the GPU's peak rate, plus the bytes that
 * its jobs load and store at the memory's rate. docs/quality.md gives each figure's source. */
struct frame_estimate estimate_frame(enum gpu_model model, struct size size, unsigned savings)
{
	if (model == MODEL_UNKNOWN)
		return (struct frame_estimate){0};

	const struct size drawn =
		viewport_surface_size((struct viewport){size, .coarseness = quality_coarseness(savings)});
	const double pixels = (double)drawn.width * drawn.height;
	const bool shadows = !saves(savings, SAVING_SHADOWS), msaa = !saves(savings, SAVING_ANTIALIAS);
	const struct shading shading = models[model].shading[saves(savings, SAVING_SHADING)][!shadows];

	const double instructions = pixels * shading.per_pixel + shading.per_frame;
	const double bytes = pixels * (msaa ? models[model].msaa_pixel_bytes : PIXEL_BYTES);
	const double shadow_bytes = shadows ? (double)shadow_map_bytes() : 0;
	return (struct frame_estimate){
		.least = from_seconds(bytes / models[model].bytes_per_second),
		.typical = from_seconds((bytes + shadow_bytes) / models[model].bytes_per_second +
	                            instructions / models[model].instructions_per_second),
	};
}

static double budget(const struct governor *governor, unsigned savings)
{
	return (double)governor->config.period * quality_swap_interval(savings);
}

static struct frame_estimate estimate(const struct governor *governor, unsigned savings)
{
	const struct governor_config *config = &governor->config;
	return estimate_frame(config->model, config->size, savings | config->given | config->needless);
}

static bool is_within_target(const struct governor *governor, unsigned savings, double work)
{
	return work < TARGET_LOAD * budget(governor, savings);
}

/* Returns the bit of the next saving to make, or 0 if there is none. */
static unsigned next_saving(const struct governor *governor)
{
	const unsigned open = governor->config.allowed & ~governor->config.needless &
	                      ~governor->ineffective & ~governor->savings;
	const unsigned useful =
		saves(governor->savings, SAVING_MOST_PIXELS) ? open & ~SAVINGS_OF_PIXELS : open;
	return useful & -useful;
}

/* Savings are undone strictly in reverse order. If half the frame rate could pay for shadows,
 * frames would never again be quick enough for the full rate. There must be a saving in force. */
static enum saving last_saving(const struct governor *governor)
{
	enum saving saving = SAVING_COUNT - 1;

	while (saving > 0 && !saves(governor->savings, saving))
		saving--;
	return saving;
}

static unsigned without_last_saving(const struct governor *governor)
{
	return governor->savings & ~(1U << last_saving(governor));
}

static bool settings_equal(struct governor_config a, struct governor_config b)
{
	return a.model == b.model && size_equal(a.size, b.size) && a.period == b.period &&
	       a.allowed == b.allowed && a.given == b.given;
}

void governor_calibrate(struct governor *governor)
{
	governor->calibrating = true;
	governor->calibration_frames = 0;
	governor->warmup_frames = WARMUP_FRAMES;
	governor->window = (struct window){0};
	governor->change = (struct change){0};
}

void governor_set(struct governor *governor, struct governor_config config)
{
	if (settings_equal(governor->config, config)) {
		governor->config = config;
		governor->savings &= ~config.needless;
		return;
	}

	*governor = (struct governor){.config = config};
	governor_calibrate(governor);
	if (config.model == MODEL_UNKNOWN)
		return;

	while (next_saving(governor) &&
	       !is_within_target(governor, governor->savings,
	                         (double)estimate(governor, governor->savings).typical))
		governor->savings |= next_saving(governor);

	/* The estimate counts as a run on time, because a machine that is starting up is often busy. */
	governor->on_time_work[governor->savings] = (nanoseconds)budget(governor, governor->savings);
}

void governor_count_frame(struct governor *governor)
{
	if (governor->calibrating && ++governor->calibration_frames >= MOST_CALIBRATION_FRAMES)
		governor->calibrating = false;
}

bool governor_wants_frame(const struct governor *governor)
{
	return governor->calibrating && governor->savings;
}

/* After a failed trial, the gain is taken to be enough to account for the failure. */
static double believed_gain(const struct governor *governor, struct change change, nanoseconds work)
{
	const double gain = (double)change.work_before / (double)work;

	if (change.reverts)
		return MAX(gain, budget(governor, governor->savings & ~change.made) / (double)work);
	return saves(change.made, SAVING_FRAME_RATE) ? 1 : CLAMP(gain, 1, LIKELY_GAIN);
}

/* If the CPU is what holds frames up, a worse picture buys nothing, and is taken back. */
static void measure_gain(struct governor *governor, struct change change, nanoseconds work)
{
	const unsigned in_picture = change.made & ~(1U << SAVING_FRAME_RATE);

	for (enum saving saving = 0; saving < SAVING_COUNT; saving++)
		if (change.made == 1U << saving)
			governor->records[saving].gain = believed_gain(governor, change, MAX(work, 1));
	if (in_picture && (double)change.work_before < TOLERANCE * (double)work) {
		governor->savings &= ~in_picture;
		governor->ineffective |= in_picture;
		governor->ineffective_work = work;
	}
}

static void fail_trial(struct governor *governor)
{
	struct saving_record *record = &governor->records[governor->trial.saving];

	record->failed_trials = MIN(record->failed_trials + 1, MOST_BACKOFF);
	record->work_before_failure = governor->trial.work_before;
	governor->trial = (struct trial){0};
	governor->calibrating = false;
}

/* Makes several savings at once if one could not be enough even for the quickest frame. */
static void step_down(struct governor *governor, struct change last, nanoseconds work)
{
	const unsigned before = governor->savings;
	double expected_work = (double)governor->window.least_work;

	if (work > governor->ineffective_work * 3 / 2)
		governor->ineffective = 0;
	do {
		const unsigned saving = last.undone ?: next_saving(governor);
		governor->savings |= saving;
		expected_work /= saves(saving, SAVING_FRAME_RATE) ? 1 : LIKELY_GAIN;
	} while (!last.undone && next_saving(governor) &&
	         expected_work > budget(governor, governor->savings));
	if (governor->savings == before)
		return;

	governor->change = (struct change){
		.made = governor->savings & ~before, .work_before = work, .reverts = last.undone != 0};
	if (governor->trial.time_left > 0)
		fail_trial(governor);
}

static double last_gain(const struct governor *governor)
{
	const enum saving saving = last_saving(governor);

	if (governor->records[saving].gain > 0)
		return governor->records[saving].gain;
	if (saving == SAVING_FRAME_RATE)
		return 1;

	const nanoseconds with = estimate(governor, governor->savings).typical;
	const nanoseconds without = estimate(governor, without_last_saving(governor)).typical;
	return with ? (double)without / (double)with : USUAL_GAIN;
}

/* Returns the most work that has been on time with these savings, or with only some of them. */
static nanoseconds most_on_time_work(const struct governor *governor, unsigned savings)
{
	nanoseconds most = 0;

	for (unsigned subset = 0; subset <= savings; subset++)
		if (!(subset & ~savings))
			most = MAX(most, governor->on_time_work[subset]);
	return most;
}

/* A gain that was measured under an overload says little about the time after it, so a quality that
 * has been on time is tried without a prediction. Such trials stop unless frames keep getting
 * quicker. */
static bool may_return(const struct governor *governor, double work)
{
	const unsigned rest = without_last_saving(governor);
	const struct saving_record *record = &governor->records[last_saving(governor)];

	return work < TOLERANCE * (double)most_on_time_work(governor, rest) &&
	       work < budget(governor, rest) &&
	       (record->failed_trials < FREE_TRIALS ||
	        TOLERANCE * work < (double)record->work_before_failure);
}

/* Returns false if moving the pixels alone would take too long. */
static bool could_step_up(const struct governor *governor)
{
	if (!governor->savings)
		return false;

	const unsigned rest = without_last_saving(governor);
	return is_within_target(governor, rest, (double)estimate(governor, rest).least);
}

/* Each failed trial makes the wait for the next four times as long. */
static nanoseconds backoff_time(const struct governor *governor, int most_backoff)
{
	const int failures = governor->records[last_saving(governor)].failed_trials;
	return LEAST_STABLE_TIME << 2 * MIN(failures, most_backoff);
}

nanoseconds governor_idle_delay(const struct governor *governor)
{
	if (!governor->has_vblanks || !could_step_up(governor))
		return 0;
	return backoff_time(governor, MOST_IDLE_BACKOFF);
}

static void step_up(struct governor *governor, nanoseconds work)
{
	if (!could_step_up(governor) ||
	    (!governor->calibrating && governor->stable_time < backoff_time(governor, MOST_BACKOFF)))
		return;

	const enum saving saving = last_saving(governor);
	const unsigned rest = without_last_saving(governor);
	if (!is_within_target(governor, rest, (double)work * last_gain(governor)) &&
	    !may_return(governor, (double)work))
		return;

	governor->savings = rest;
	governor->change.undone = 1U << saving;
	governor->trial =
		(struct trial){.saving = saving, .work_before = work, .time_left = TRIAL_TIME};
	governor->stable_time = 0;
}

static void note_stable_window(struct governor *governor, nanoseconds work)
{
	nanoseconds *on_time_work = &governor->on_time_work[governor->savings];

	*on_time_work = MAX(*on_time_work, work);
	if (governor->stable_time >= LEAST_STABLE_TIME)
		governor->ineffective = 0;
	for (enum saving saving = 0; saving < SAVING_COUNT; saving++)
		if (!governor->trial.time_left && !saves(governor->savings, saving))
			governor->records[saving].failed_trials = 0;
}

/* A still picture need not be quick, so calibration's extra frames never reduce quality. */
static void judge_window(struct governor *governor)
{
	const struct window *window = &governor->window;
	const nanoseconds work = window->work / window->frames;
	const bool overloaded = window->slow > window->frames / 4 && !window->has_extra_frames;
	const bool stable = window->slow <= window->frames / 50;
	const unsigned savings = governor->savings;
	const struct change last = governor->change;

	governor->trial.time_left -= MIN(window->time, governor->trial.time_left);
	governor->stable_time = stable ? governor->stable_time + window->time : 0;
	governor->change = (struct change){0};
	measure_gain(governor, last, work);

	if (overloaded && governor->savings == savings) {
		step_down(governor, last, work);
	} else if (stable && governor->savings == savings) {
		note_stable_window(governor, work);
		step_up(governor, work);
	}

	if (governor->savings == savings)
		governor->calibrating = false;
	else
		governor->warmup_frames = WARMUP_FRAMES;
}

/* A few frames are enough if they all agree, and the quality is untried or they were long. */
static bool window_is_complete(const struct governor *governor)
{
	const struct window *window = &governor->window;
	const bool lengthy = window->time >= WINDOW_TIME;

	if (window->slow == window->frames)
		return window->frames >= FEWEST_SLOW_FRAMES &&
		       (lengthy || governor->calibrating || governor->change.undone);
	return window->frames >= FEWEST_FRAMES && (lengthy || (governor->calibrating && !window->slow));
}

static void add_to_window(struct governor *governor, struct frame_sample sample)
{
	struct window *window = &governor->window;
	const double allowed = budget(governor, governor->savings);
	const double limit = sample.flip == FLIP_LATE ? SLOW * allowed : allowed;

	window->slow += sample.flip != FLIP_ON_TIME && (double)sample.work > limit;
	window->least_work = window->frames++ ? MIN(window->least_work, sample.work) : sample.work;
	window->work += sample.work;
	window->time += MAX(sample.work, (nanoseconds)allowed);
	window->has_extra_frames |= governor->calibrating && !sample.requested;
}

void governor_note(struct governor *governor, struct frame_sample sample)
{
	const bool paced = sample.flip != FLIP_UNPACED;

	governor->has_vblanks |= paced;

	/* Skip the first frames after a change, or one long one: they build shaders and buffers. */
	if (governor->warmup_frames > 0) {
		const bool lengthy = sample.work > WINDOW_TIME / WARMUP_FRAMES;
		governor->warmup_frames = lengthy ? 0 : governor->warmup_frames - 1;
		return;
	}

	/* Frames count while a screen proves that it has vblanks, but a virtual one is never judged. */
	add_to_window(governor, sample);
	if (!paced && governor->window.frames >= FEWEST_FRAMES)
		governor->calibrating = false;
	else if (paced && window_is_complete(governor))
		judge_window(governor);
	else
		return;
	governor->window = (struct window){0};
}
