/* `ringside inspect`: what a model file holds, as Ringside reads it. */
#pragma once

#include "base/error.h"
#include "config/config_file.h"

/* Prints the report on the source's model. */
bool inspect_run(const struct source *source, struct error *error);
