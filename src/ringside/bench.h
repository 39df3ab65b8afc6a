/* `ringside bench`: whether a scene holds the refresh rate here, and what to turn down if not. */
#pragma once

#include "config/config_file.h"

/* Each trial lasts `seconds`. A slow scene is no failure; having no screen for it is. */
bool bench_run(const struct source *source, double seconds, struct error *error);
