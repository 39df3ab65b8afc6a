/* A user's shader file. Safe on any thread; only a GPU can tell whether it compiles. */
#pragma once

#include "base/error.h"
#include "scene/material.h"

/* Returns a reference, or NULL. */
struct shader *shader_import(GBytes *bytes, const char *path, struct error *error);
