/* Assembles a shader's source from the files in shaders/, a variant's macros and a user's text. */
#pragma once

#include <GLES2/gl2.h>

#include "frame/shader_interface.h"

/* The built-in code's lines are numbered from here, so that an error's line tells whose it is. Mesa
 * loses the number of the source string. */
enum { BUILT_IN_LINES = 1 << 30 };

/* The caller frees the source. */
char *shader_source(GLenum stage, const struct variant *variant, const struct material *material);
