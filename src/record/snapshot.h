/* Takes and restores snapshots of all that clients have changed in the engine since its config was
 * read. One snapshot serves both crash recovery and recordings. */
#pragma once

#include "engine/engine.h"
#include "motion/saved_state.h"

/* What clients have changed in one section. */
struct edit {
	char *title;
	bool fresh; /* The section starts from the defaults, not from the config file's values. */
	ARRAY(struct assignment) assignments;

	/* These are references to the files that a client supplied. A snapshot that was taken has the
	 * `sources`, and one that was read has the loaded `files`. */
	struct client_file *sources[ROLE_COUNT];
	struct resource *files[ROLE_COUNT];
};

/* A clip that a figure plays from a client's file. */
struct sent_clip {
	struct client_file *source; /* A reference to the file, or NULL if there is no such clip. */
	int index;
};

/* A snapshot is reference-counted. It refers to no engine, so any thread may read it. One that was
 * taken keeps no decoded model or picture alive. */
struct snapshot {
	nanoseconds time;
	nanoseconds later; /* The scene time to skip, with no request, after restoring. */
	double speed;
	struct size picture;
	struct framing framing;
	struct orbit orbit; /* Its rate is not stored, because the settings have that. */

	ARRAY(char *) removed; /* The titles of the config file's sections that were removed. */
	ARRAY(struct edit) edits;
	struct saved_motion motion;
	ARRAY(struct sent_clip) clips; /* One for each figure in `motion`, if the snapshot was taken. */

	struct tweens tweens;
};

struct snapshot *snapshot_create(void);
void snapshot_unref(struct snapshot *snapshot);

struct snapshot *snapshot_take(struct engine *engine);

/* Loads the config's models that `file_settings` has released and that the snapshot's scene shows,
 * and adds them to its edits. It is safe on any thread. */
bool snapshot_load_file_settings(struct snapshot *snapshot, const struct settings *file_settings,
                                 struct error *error);

/* Replaces what clients have changed in the engine, and sets its clock. The snapshot's files must
 * be loaded, as state_read() leaves them. A failure changes nothing. */
bool snapshot_restore(struct snapshot *snapshot, struct engine *engine, struct error *error);
