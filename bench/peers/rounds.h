/* What the benchmark's driver asks of every program that it times. */
#pragma once

#include <glib.h>

G_BEGIN_DECLS

/* For each count that arrives on standard input: does the work so often, then prints a line. The
 * driver reads this process's CPU clock in between. An empty line asks for the work once, with no
 * answer, as a pose asks a daemon for a frame. Returns when the input ends. */
void serve_rounds(void (*work)(void *data), void *data);

/* The contents of a file, for the life of the program. Failure ends the program. */
char *must_read(const char *path, size_t *size);

G_END_DECLS
