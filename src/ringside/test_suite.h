/* Implements `ringside test`, which runs golden-image tests. Each case is a folder with a config, a
 * script and its golden pictures. */
#pragma once

#include "config/config_file.h"

struct suite_options {
	const char *folder;
	const char *junit, *page; /* The paths of the JUnit and HTML reports; either may be NULL. */
	bool update;
};

/* Runs every case, with the source's overrides applied to its config. Fails if any case fails. */
bool suite_run(const struct source *source, const struct suite_options *options,
               struct error *error);
