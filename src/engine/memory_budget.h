/* Enforces the memory budget. A change is judged by the scene that would result, so what it
 * replaces does not count, and neither does anything that only the history keeps. */
#pragma once

#include "engine/engine.h"

/* Each member that is not NULL takes the place of something in the running scene. */
struct scene_change {
	const struct settings *settings;   /* Replaces all the sections. */
	const struct section *section;     /* Replaces the one with its title; may lack files. */
	const struct saved_motion *motion; /* Replaces all the playing clips. */
	const struct figure *figure;       /* Its clip gives way to one of `clip_model`, if set. */
	struct model *clip_model;
};

/* Returns the limits for loading the files that the change still lacks. */
struct memory_limits budget_limits(const struct engine *engine, struct scene_change change);

/* Fails if the change takes the scene past its budget, or further past it. */
bool budget_check(const struct engine *engine, struct scene_change change, struct error *error);

/* Releases the model that the config file's section of this title holds, if the scene no longer
 * uses it. snapshot_load_file_settings() loads it again if a restored state needs it. */
void budget_release_file_settings(struct engine *engine, const char *title);
