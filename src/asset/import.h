/* From a file's bytes to scene data. Safe on any thread. */
#pragma once

#include "base/error.h"
#include "scene/model.h"

/* Each returns a reference, or NULL. `path` is where the bytes came from: for messages, for a
 * clip's name, and for finding the files that a model refers to. */
struct model *import_model(GBytes *bytes, const char *path, struct error *error);
struct resource *import_file(enum file_kind kind, GBytes *bytes, const char *path,
                             struct error *error);

/* A client's model or bundle, which may refer only to files beneath `folders`. On success `whole`
 * is a reference to bytes that give the same model with no folders at all. */
struct model *import_client_model(GBytes *bytes, const char *name, char *const *folders,
                                  GBytes **whole, struct error *error);
