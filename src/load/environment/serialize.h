/* Serializes a file's environment for the importer's pipe and the disk cache, as serialize_model.h
 * does a model. */
#pragma once

#include "base/error.h"
#include "scene/environment.h"

GBytes *serialize_environment(const struct environment *environment);

/* Treats the bytes as untrusted, and returns a reference or NULL. The panorama keeps a reference to
 * spooled bytes. */
struct environment *deserialize_environment(GBytes *packed, struct error *error);
