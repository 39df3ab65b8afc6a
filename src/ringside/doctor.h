/* `ringside doctor`: why there is no picture, and what to do about it. */
#pragma once

#include "config/config_file.h"

/* Prints its findings, and fails if any is a problem. */
bool doctor_run(const struct source *source, struct error *error);
