/* Holds a scene to the memory budget. A change is judged by the scene that it gives, so what it
 * replaces does not count, and neither does anything that only the history keeps. */
#pragma once

#include "engine/engine.h"

/* Each member that is not NULL takes the place of something in the running scene. */
struct scene_change {
	const struct settings *settings;   /* of all the sections */
	const struct section *section;     /* of the one with its title; it may still lack files */
	const struct saved_motion *motion; /* of all the clips that are playing */
	const struct figure *figure;       /* whose clip gives way to one of `clip_model`, if any */
	struct model *clip_model;
};

/* Returns the limits for loading the files that the change still lacks. */
struct memory_limits budget_limits(const struct engine *engine, struct scene_change change);

/* Fails if the change takes the scene past its budget, or further past it. */
bool budget_check(const struct engine *engine, struct scene_change change, struct error *error);

/* Has the config's own settings let go of a model that the scene no longer takes from the section
 * of this title. A restored state that needs it again has it loaded by
 * snapshot_load_file_settings(). */
void budget_release_file_settings(struct engine *engine, const char *title);
