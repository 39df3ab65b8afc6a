/* `ringside render`: the same core on a virtual clock, with no daemon and no display. */
#pragma once

#include "config/source.h"

struct offline_order {
	const char *script; /* may be NULL */
	double time;        /* negative for the moment of the script's last line */
	const char *output;
};

bool offline_render(const struct source *source, const struct offline_order *order,
                    struct error *error);
