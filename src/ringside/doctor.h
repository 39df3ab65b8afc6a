/* Implements `ringside doctor`, which checks the config, DRM devices, screens, board and groups to
 * find why there is no picture, and suggests a cure for each problem. */
#pragma once

#include "config/config_file.h"

/* Prints its findings, and fails if any is a problem. */
bool doctor_run(const struct source *source, struct error *error);
