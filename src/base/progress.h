/* Shows the progress of a long task on standard error, if that is a terminal. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* The struct starts zeroed. A task that ends within 200 ms shows nothing. */
struct progress {
	int64_t next_update;
	bool shown;
};

/* `done` runs from 0 to 1, or is negative if the total is unknown. */
void progress_show(struct progress *progress, double done, const char *format, ...)
	__attribute__((format(printf, 3, 4)));

/* Erases the progress line. Call it before other output and at the end. */
void progress_clear(struct progress *progress);
