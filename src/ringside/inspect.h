/* Implements `ringside inspect`, which lists a model's joints, clips, morphs and size as Ringside
 * reads them, and estimates whether a Pi can draw it at 60 Hz. */
#pragma once

#include "base/error.h"
#include "config/config_file.h"

/* Prints the report on the source's model. */
bool inspect_run(const struct source *source, struct error *error);
