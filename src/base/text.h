/* Decodes text files, and parses the numbers, sizes and keywords that people type. */
#pragma once

#include "base/error.h"

/* Replaces control characters and broken UTF-8 with '?', in place. */
void text_make_printable(char *text);

/* Replaces no-break spaces with plain ones, in place, and returns the text. Text pasted from a web
 * page often has them, and an error message could not show the difference. */
char *text_make_spaces_plain(char *text);

/* These decode a file that is UTF-8, or UTF-16 with a byte-order mark, into a string that the
 * caller frees. text_decode() also replaces no-break spaces with plain ones. */
char *text_decode_verbatim(GBytes *bytes, struct error *error);
char *text_decode(GBytes *bytes, struct error *error);

/* Returns the ASCII characters at the start of a UTF-8 or UTF-16 file, without leading spaces. That
 * is enough to detect the file's format. The caller frees the string. */
char *text_opening(GBytes *bytes);

/* Cuts the next line out of *cursor, whether LF, CRLF or CR ends it. Returns NULL at the end. */
char *text_next_line(char **cursor);

/* Reads a finite decimal number and returns what follows it, or NULL. Ignores the locale. */
const char *text_scan_number(const char *text, double *number);

/* Reads numbers separated by spaces or commas. Returns how many the text holds, which may be
 * more than `capacity`, or -1. */
int text_parse_numbers(const char *text, double *numbers, int capacity, struct error *error);

/* Reads "WxH". */
bool text_parse_size(const char *text, int *width, int *height, struct error *error);

/* Returns the index of `word`, in any letter case, among NULL-terminated `choices`; or -1. */
int text_parse_choice(const char *word, const char *const *choices, struct error *error);
