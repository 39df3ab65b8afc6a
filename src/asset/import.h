/* From a file's bytes to scene data. Safe on any thread. */
#pragma once

#include "base/error.h"
#include "scene/model.h"

/* `path` is only a label, for messages and a clip's name. Each returns a reference, or NULL. */
struct model *import_model(GBytes *bytes, const char *path, struct error *error);
struct resource *import_file(enum file_kind kind, GBytes *bytes, const char *path,
                             struct error *error);
