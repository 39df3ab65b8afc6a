/* Serializes a file's environment for the importer's pipe and the disk cache, as serialize_model.h
 * does a model. */
#pragma once

#include <stdio.h>

#include "base/error.h"
#include "scene/environment.h"

size_t serialize_environment(const struct environment *environment, FILE *stream);

/* Treats the bytes as untrusted, and returns a reference or NULL. The panorama keeps a reference to
 * spooled bytes. */
struct environment *deserialize_environment(GBytes *packed, struct error *error);
