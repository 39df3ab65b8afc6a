/* Runs ringside-import, which is handed every file that it needs and nothing else. Safe on any
 * thread. */
#pragma once

#include "base/memory.h"
#include "subprocess/resolver.h"

enum child_task { CHILD_MODEL, CHILD_PICTURE, CHILD_GATHER, CHILD_TASK_COUNT };

/* The importer's argument for each. */
extern const char *const child_task_arguments[CHILD_TASK_COUNT];

/* Beside this program, unless RINGSIDE_IMPORTER names another. The caller frees it. */
char *child_program(void);

/* Returns the finder's model or picture in packed form, or NULL. Its textures are scaled down to
 * the limits. Adds strings for g_free() to `warnings`. */
GBytes *child_import(enum child_task task, struct resolver *resolver,
                     const struct memory_limits *limits, GPtrArray *warnings, struct error *error);

/* The same, but only to have the finder find what its model refers to. */
bool child_gather(struct resolver *resolver, GPtrArray *warnings, struct error *error);

/* Makes every import fail at once, now and later: for a program that is stopping. */
void child_abandon_all(void);
