/* Controls adaptive quality and dynamic resolution: it reduces quality while a screen's frames take
 * too long, and restores it when there is time again. It starts from an estimate, and reads no
 * clock, but counts the time of the frames drawn. */
#pragma once

#include "output/quality.h"
#include "output/vblank_pacer.h"

struct frame_estimate {
	nanoseconds least;   /* No scene is quicker, because this is the time to move its pixels. */
	nanoseconds typical; /* This is the time for a scene like the default one. */
};

/* Estimates how long a frame takes on a Raspberry Pi, before any has been timed. `size` is the
 * picture's size at full resolution. Both times are 0 for an unknown model. */
struct frame_estimate estimate_frame(enum gpu_model model, struct size size, unsigned savings);

struct governor_config {
	enum gpu_model model;
	struct size size;
	nanoseconds period; /* The time from one vblank to the next. */
	unsigned allowed;   /* The savings that the settings and the screen leave to the governor. */
	unsigned given;     /* The savings that are made whatever the governor decides. */
	unsigned needless;  /* The savings that would change nothing in the scene as it is now. */
};

struct frame_sample {
	nanoseconds work; /* The time from the frame's start until the GPU had finished it. */
	enum flip_result flip;
	bool requested; /* The scene asked for the frame. */
};

/* A zeroed governor is ready for use. */
struct governor {
	struct governor_config config;
	unsigned savings;
	bool has_vblanks;

	/* Calibration uses short windows and no waits, until a window changes nothing. */
	bool calibrating;
	int calibration_frames; /* The frames presented since calibration began. */

	struct window {
		int frames, slow;
		nanoseconds work, least_work, time;
		bool has_extra_frames; /* Only calibration asked for some of them. */
	} window;                  /* The frames that have yet to be judged. */
	int warmup_frames;         /* The number of frames to ignore first. */
	nanoseconds stable_time;   /* The time since a window was slow or a saving was undone. */

	/* The next window shows what the last change was worth. */
	struct change {
		unsigned made, undone;
		nanoseconds work_before;
		bool reverts; /* It makes a saving again that has only just been undone. */
	} change;

	/* Undoing a saving is a trial, which fails if frames are too slow before its time is up. */
	struct trial {
		enum saving saving;
		nanoseconds work_before, time_left;
	} trial;

	struct saving_record {
		double gain; /* How many times quicker the saving made a frame; 0 if unknown. */
		int failed_trials;
		nanoseconds work_before_failure;
	} records[SAVING_COUNT];

	unsigned ineffective; /* The savings that gained nothing at `ineffective_work`. */
	nanoseconds ineffective_work;

	/* For each mask of savings, this is the most work that has been on time with it. */
	nanoseconds on_time_work[1 << SAVING_COUNT];
};

/* Call it before each frame. The governor starts afresh if the config has changed, unless only
 * in `needless`, so that adding or removing a node does not disturb the picture. */
void governor_set(struct governor *governor, struct governor_config config);

/* Call it for each frame that is presented, whether or not it will be timed. */
void governor_count_frame(struct governor *governor);

/* Call it for each frame that was timed. It may change the savings. */
void governor_note(struct governor *governor, struct frame_sample sample);

/* Returns whether calibration needs another frame, even if the scene is still. */
bool governor_wants_frame(const struct governor *governor);

/* Returns how long the scene should be still before governor_calibrate() is called, or 0 if
 * calibration could not improve the picture. */
nanoseconds governor_idle_delay(const struct governor *governor);

/* Starts to time frames anew, so that a still scene does not keep savings that it does not need. */
void governor_calibrate(struct governor *governor);
