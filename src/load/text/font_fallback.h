/* Font fallback: chooses a font for each grapheme cluster, so that a letter and its marks share
 * one. The text's own font comes first, then the default, then the installed ones. The default font
 * must be there. Safe on any thread. */
#pragma once

#include "base/array.h"
#include "load/font.h"

struct font_run {
	int start, end; /* in bytes */
	const struct font *font;
};

/* A text, cut where its font changes and where a run grows long. It owns all but the own font. */
struct font_runs {
	char *text; /* without control characters, and with only \n for a line break */
	const struct font *own;
	ARRAY(struct font_run) all;
	ARRAY(struct font *) installed; /* references to the fallback fonts in use */
	ARRAY(gunichar) missing;        /* the characters that no font has, each once */
};

/* `own` is NULL for the default font. This lists and reads installed fonts if it must. */
void font_runs_init(struct font_runs *runs, const char *text, const struct font *own);
void font_runs_finish(struct font_runs *runs);

/* Whether font_runs_init() would have to list the installed fonts, or read one. */
bool font_runs_would_wait(const char *text, const struct font *own);
