/* Reads a panorama of any format as an environment. */
#pragma once

#include <stdio.h>

#include "importer/reader.h"
#include "scene/environment.h"

/* Reads the `size` bytes of `file`, which stands in for the input's bytes. Returns a reference, or
 * NULL. */
struct environment *environment_read(struct input *input, FILE *file, size_t size,
                                     struct error *error);
