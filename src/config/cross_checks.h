/* Validates the keys of a section that depend on one another. */
#pragma once

#include "config/section.h"

bool section_check(const struct section *section, struct error *error);

/* Runs the checks that need the section's files to be loaded. */
bool section_check_files(const struct section *section, struct error *error);
