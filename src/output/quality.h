/* What the governor's savings mean for a picture. */
#pragma once

#include "output/governor.h"
#include "render/renderer.h"

/* Only what is left to `auto` may be saved. */
unsigned quality_allowed(const struct render_options *render, bool may_scale);

struct render_options quality_reduce(struct render_options render, unsigned savings);

/* As in struct viewport. */
int quality_coarseness(unsigned savings);

/* "no antialiasing, no shadows", or NULL for none. The caller frees it. */
char *quality_describe(unsigned savings);
