/* Biovision motion captures. */
#pragma once

#include "base/error.h"
#include "scene/model.h"

/* The skeleton and, if the file has frames, one clip named after it. `path` is only a label, for
 * that name and for messages. Returns a reference, or NULL. */
struct model *bvh_parse(GBytes *bytes, const char *path, const struct memory_limits *limits,
                        struct error *error);
