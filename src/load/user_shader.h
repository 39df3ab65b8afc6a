/* Loads a user's GLSL file and detects which hooks it defines. Safe on any thread, because nothing
 * is compiled here; only a GPU can tell whether the shader compiles. */
#pragma once

#include "base/error.h"
#include "scene/material.h"

/* Returns a reference, or NULL. */
struct shader *shader_import(GBytes *bytes, const char *path, struct error *error);
