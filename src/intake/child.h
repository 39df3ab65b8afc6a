/* Runs ringside-import, which is handed every file that it needs and nothing else. Safe on any
 * thread. */
#pragma once

#include "intake/finder.h"

/* Beside this program, unless RINGSIDE_IMPORTER names another. The caller frees it. */
char *child_program(void);

/* The finder's model in packed form, or NULL. Adds strings for g_free() to `warnings`. */
GBytes *child_import(struct finder *finder, GPtrArray *warnings, struct error *error);

/* The same, but only to have the finder find what its model refers to. */
bool child_gather(struct finder *finder, GPtrArray *warnings, struct error *error);

/* Makes every import fail at once, now and later: for a program that is stopping. */
void child_abandon_all(void);
