/* PNG, JPEG and BMP files as textures. Safe on any thread. */
#pragma once

#include "base/error.h"
#include "scene/material.h"

/* One that is too large for the smallest Pi is scaled down, on every GPU alike. Returns a
 * reference, or NULL. */
struct texture *texture_import(GBytes *bytes, const char *path, struct error *error);

/* The same for TGA, which has no signature and is found only among models' textures. */
struct texture *texture_import_targa(GBytes *bytes, const char *path, struct error *error);
