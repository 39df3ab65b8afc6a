/* Implements `ringside bench`, which measures whether a scene holds the refresh rate on this
 * machine, and if not, finds which settings to turn down. */
#pragma once

#include "config/config_file.h"

/* Each trial lasts `seconds`. A slow scene is not a failure, but a missing screen is. */
bool bench_run(const struct source *source, double seconds, struct error *error);
