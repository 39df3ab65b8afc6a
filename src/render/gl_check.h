/* Turns GL errors into errors that can be reported to a user. */
#pragma once

#include "base/error.h"

/* Fails if GL has raised an error since the last check. GL_OUT_OF_MEMORY is ERROR_GPU_MEMORY. */
bool gl_check(struct error *error);

/* Calls gl_check, and also fails if the bound framebuffer, which `what` names, is incomplete. */
bool gl_check_framebuffer(const char *what, struct error *error);
