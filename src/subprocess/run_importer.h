/* Runs ringside-import as a child process, and sends it every file that it needs and nothing else.
 * The functions are safe on any thread. */
#pragma once

#include "base/memory.h"
#include "subprocess/file_resolver.h"

enum importer_task {
	TASK_MODEL,
	TASK_PICTURE,
	TASK_NORMAL_MAP,
	TASK_ENVIRONMENT,
	TASK_GATHER,
	TASK_COUNT
};

/* This table gives the importer's command-line argument for each task. */
extern const char *const importer_task_arguments[TASK_COUNT];

/* Returns the importer's path: RINGSIDE_IMPORTER, or else beside this program. The caller frees
 * it. */
char *importer_path(void);

/* Returns the resolver's model, picture or environment in serialized form, or NULL. Its textures
 * are scaled down to the limits. Appends strings to `warnings`, which must be freed with g_free().
 */
GBytes *importer_run(enum importer_task task, struct resolver *resolver,
                     const struct memory_limits *limits, GPtrArray *warnings, struct error *error);

/* Runs the importer only so that the resolver finds the files that its model refers to. */
bool importer_gather(struct resolver *resolver, GPtrArray *warnings, struct error *error);

/* Makes every running and future import fail at once. A program calls it when it is stopping. */
void importer_abandon_all(void);
