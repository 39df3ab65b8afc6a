/* Fonts, and text set in them. */
#pragma once

#include "base/error.h"
#include "scene/material.h"
#include "scene/overlay.h"

struct font {
	struct resource resource;
	unsigned serial; /* no other font has it */
	GBytes *bytes;
};

/* Safe on any thread. Returns a reference, or NULL. */
struct font *font_import(GBytes *bytes, const char *path, struct error *error);

/* Sets text, and keeps what it has set for as long as that is asked for. */
struct typesetter;

/* Opens the default font, which also supplies the letters that another lacks. NULL on failure. */
struct typesetter *typesetter_create(struct error *error);
void typesetter_destroy(struct typesetter *typesetter);

/* A texture reaches this far beyond its lines on every side, for letters that overhang them. */
static inline int typeset_margin(int pixels)
{
	return pixels / 4 + 1;
}

/* White letters on nothing, set smaller if they would not fit a texture. `font` may be NULL. The
 * texture stays the typesetter's, until a sweep finds that it has not been asked for since the one
 * before.
 */
struct texture *typesetter_set(struct typesetter *typesetter, const struct font *font,
                               const char *text, int pixels, enum alignment align);
void typesetter_sweep(struct typesetter *typesetter);
