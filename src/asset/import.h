/* From a file's bytes to a model. Safe on any thread. */
#pragma once

#include "base/error.h"
#include "scene/model.h"

/* `path` is only a label, for the clip's name and for messages. Returns a reference, or NULL. */
struct model *import_model(GBytes *bytes, const char *path, struct error *error);
