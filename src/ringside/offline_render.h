/* `ringside render`: one moment, a sequence of frames, or a contact sheet. */
#pragma once

#include "config/config_file.h"

/* Times are seconds, and negative where they were not given. */
struct offline_options {
	const char *script; /* may be NULL */
	const char *output; /* with a %d in it, a sequence */
	double time, until;
	double fps;
	struct size sheet; /* columns and rows; zero for none */
};

/* A failure is wrong usage. */
bool offline_check(const struct offline_options *order, struct error *error);

bool offline_render(const struct source *source, const struct offline_options *order,
                    struct error *error);
