/* Parses Biovision Hierarchy (BVH) motion capture files, by recursive descent. */
#pragma once

#include "base/error.h"
#include "scene/model.h"

/* Returns a reference to a model, or NULL. The model has the skeleton and, if the file has frames,
 * one clip named after the file. `path` is used only for that name and for messages.
 * `text` is overwritten. */
struct model *bvh_parse(char *text, const char *path, const struct memory_limits *limits,
                        struct error *error);
