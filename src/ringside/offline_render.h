/* Implements `ringside render`, which draws one moment, a sequence of frames or a contact sheet to
 * image files, with no display. */
#pragma once

#include "config/config_file.h"

/* Times are seconds, and negative where they were not given. */
struct offline_options {
	const char *script; /* The script's path, or NULL. */
	const char *output; /* The output path. A %d in it asks for a sequence. */
	double time, until;
	double fps;
	struct size sheet; /* The contact sheet's columns and rows, or zero for no sheet. */
};

/* Checks that the options agree with each other. A failure is a usage error. */
bool offline_check(const struct offline_options *options, struct error *error);

bool offline_render(const struct source *source, const struct offline_options *options,
                    struct error *error);
