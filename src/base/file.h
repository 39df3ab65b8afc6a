/* Whole files, read within the limit and written all or nothing. Messages name the path. */
#pragma once

#include "base/error.h"

/* Refuses anything but a regular file: a pipe or a device could block for ever. */
GBytes *file_read(const char *path, struct error *error);

/* "-" is standard output. */
bool file_write(const char *path, GBytes *bytes, struct error *error);
