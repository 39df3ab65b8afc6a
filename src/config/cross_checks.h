/* The keys of a section that depend on one another. */
#pragma once

#include "config/section.h"

bool section_check(const struct section *section, struct error *error);

/* What can be told only once its files are loaded. */
bool section_check_files(const struct section *section, struct error *error);
