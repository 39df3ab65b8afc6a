/* Text as people save and type it. */
#pragma once

#include "base/error.h"

/* Replaces control characters and broken UTF-8 with '?', in place. */
void text_make_printable(char *text);

/* Replaces no-break spaces with plain ones, in place, and returns the text. What is pasted from a
 * web page has them, and no message could show that. */
char *text_make_spaces_plain(char *text);

/* A file's bytes as a string that the caller frees: UTF-8, or UTF-16 after a byte-order mark. The
 * second makes its spaces plain. */
char *text_decode_verbatim(GBytes *bytes, struct error *error);
char *text_decode(GBytes *bytes, struct error *error);

/* The ASCII among a file's first bytes, from its first word, whether it is UTF-8 or UTF-16: enough
 * to tell formats apart. The caller frees it. */
char *text_opening(GBytes *bytes);

/* Cuts the next line out of *cursor, whichever of LF, CRLF and CR ends it. NULL at the end. */
char *text_next_line(char **cursor);

/* Reads a finite decimal number and returns what follows it, or NULL. Ignores the locale. */
const char *text_scan_number(const char *text, double *number);

/* Reads numbers separated by spaces or commas. Returns how many the text holds, which may be
 * more than `capacity`, or -1. */
int text_parse_numbers(const char *text, double *numbers, int capacity, struct error *error);

/* Reads "WxH". */
bool text_parse_size(const char *text, int *width, int *height, struct error *error);

/* The index of `word`, in any letter case, among NULL-terminated `choices`; or -1. */
int text_parse_choice(const char *word, const char *const *choices, struct error *error);
