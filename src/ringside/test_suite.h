/* `ringside test`: a folder of cases, each a config, a script and golden pictures. */
#pragma once

#include "config/config_file.h"

struct suite_options {
	const char *folder;
	const char *junit, *page; /* may be NULL */
	bool update;
};

/* Each case's config takes the source's overrides. Fails if any picture does. */
bool suite_run(const struct source *source, const struct suite_options *order, struct error *error);
