/* Sets the importer's own resource limits (rlimits), before it reads any input. */
#pragma once

#include <stdbool.h>

/* Returns false, with errno set, if a limit could not be applied. */
bool sandbox_self(void);
