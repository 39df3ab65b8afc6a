/* How far a long job has got, on standard error if that is a terminal. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Start it zeroed. A job that is over in a moment shows nothing. */
struct progress {
	int64_t next_update;
	bool shown;
};

/* `done` runs from 0 to 1, or is negative if there is no telling. */
void progress_show(struct progress *progress, double done, const char *format, ...)
	__attribute__((format(printf, 3, 4)));

/* Wipes the line, before other output and at the end. */
void progress_clear(struct progress *progress);
