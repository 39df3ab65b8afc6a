/*
 * The machine's installed fonts. Fontconfig only lists them: its rules for substitution and
 * hinting play no part, so machines with the same fonts make the same choices.
 *
 * The list is read at the first search, which may take long. Every function is safe on any thread.
 */
#pragma once

#include "base/error.h"

/* What a font is wanted for. */
struct font_query {
	const gunichar *characters; /* at least one; the font must have them all */
	int count;
	bool color, bold, italic; /* these are only preferred */
};

bool installed_fonts_are_listed(void);

/* Reads the list again, to find what has been installed since. */
void installed_fonts_list(void);

/* Counts the readings after the first. Choices made under an earlier count are out of date. */
unsigned installed_fonts_generation(void);

/* Each returns the path of a font file, which the caller frees, and the face's index in it; or
 * NULL. A family's name may end with one of its styles, and takes any letter case. */
char *installed_fonts_find_family(const char *name, int *index, struct error *error);
char *installed_fonts_find_fallback(const struct font_query *query, int *index);
