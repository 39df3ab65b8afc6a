/* Which reader a file needs. */
#pragma once

#include "importer/reader.h"

/* By its content where that is unmistakable, then by its ending, and then by what its content
 * resembles. NULL on failure. */
reader *format_reader(const struct input *input, struct error *error);
