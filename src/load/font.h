/* One face of a font file, opened for HarfBuzz to shape with and FreeType to draw. */
#pragma once

#include "base/error.h"
#include "scene/resource.h"

/* Text is shaped at this many units to the em, whatever its size in pixels. */
enum { FONT_EM = 1 << 14 };

/* Any thread may shape with a font, but only the one that runs the stage may draw with `face`. */
struct font {
	struct resource resource;
	unsigned serial; /* no other font has it */
	GBytes *bytes;
	struct FT_LibraryRec_ *library;
	struct FT_FaceRec_ *face;
	struct hb_font_t *shaper;

	int units_per_em, ascender, descender; /* in the font's own units, upwards */
	bool bold, italic, has_color;
};

/* All of these are safe on any thread. */

/* Each returns a reference, or NULL. A font has its own copy of its file. An installed one is read
 * again only if no font of it is open, or if the file has changed. */
struct font *font_import(GBytes *bytes, const char *path, struct error *error);
struct font *font_open_family(const char *name, struct error *error);
struct font *font_open_fallback(const char *path, int index);

/* Whether that face of an installed file can be opened without reading the file. */
bool font_is_open(const char *path, int index);

/* Returns VL PGothic, which then stays open for good, or NULL if it is not installed. */
const struct font *font_default(struct error *error);

/* Whether the value of a `font` key can be a family: it has no folder and no font file's ending. */
bool font_may_be_family(const char *name);

/* Returns a stand-in for a file's bytes that names an installed family. So a family is sent,
 * recorded and restored just as a file is. */
GBytes *font_family_bytes(const char *name);

/* Returns the name in such a stand-in, which the caller frees, or NULL for any other bytes. */
char *font_family_name(GBytes *bytes);

/* Converts a length from FONT_EM to 1/64 pixels, and rounds it as FreeType does. */
int64_t font_scale(const struct font *font, int pixels, int length);

/* These give the whole pixels that a line takes above its baseline, and below it. */
int font_ascent(const struct font *font, int pixels);
int font_descent(const struct font *font, int pixels);
