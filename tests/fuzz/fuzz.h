/* What the libFuzzer targets share. docs/development.md says how to run them. */
#pragma once

#include <stdint.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "engine/engine.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* A descriptor of a file that holds the input. */
static inline int input_file(const uint8_t *data, size_t size)
{
	const int fd = memfd_create("input", MFD_CLOEXEC);
	if (pwrite(fd, data, size, 0) != (ssize_t)size)
		abort();
	return fd;
}

/* Whatever was accepted must also run. */
static inline void run_for_a_while(struct engine *engine)
{
	for (int step = 0; step < 3; step++) {
		engine_set_time(engine, engine->host_now + 217 * MILLISECOND);
		engine_begin_frame(engine);
	}
}

/* A refusal must say something, in one line of UTF-8. */
static inline void check_error(const struct error *error)
{
	if (error->code == ERROR_NONE || !*error->message || strchr(error->message, '\n') ||
	    !g_utf8_validate(error->message, -1, NULL))
		abort();
}
