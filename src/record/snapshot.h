/* All that clients have done to a stage since its config was read. One snapshot serves both crash
 * recovery and recordings. */
#pragma once

#include "engine/engine.h"
#include "motion/saved_state.h"

/* What the socket has changed in one section. */
struct edit {
	char *title;
	bool fresh; /* the section starts from the defaults, not from the file's */
	ARRAY(struct assignment) assignments;

	/* These refer to the files that a client supplied. A snapshot that was taken has the sources,
	 * and one that was read has what they were loaded as. */
	struct client_file *sources[FILE_KIND_COUNT];
	struct resource *files[FILE_KIND_COUNT];
};

/* A clip that a figure plays from a client's file. */
struct sent_clip {
	struct client_file *source; /* a reference, or NULL if the figure plays no such clip */
	int index;
};

/* Counted references. It refers to no stage, so any thread may read it. One that was taken keeps no
 * decoded model or picture alive. */
struct snapshot {
	nanoseconds time;
	nanoseconds later; /* how much more of it passes, with no request, once it is restored */
	double speed;
	struct size picture;
	struct framing framing;
	struct orbit orbit; /* Its rate is not stored, because the settings have that. */

	ARRAY(char *) removed; /* the titles of the file's sections that are gone */
	ARRAY(struct edit) edits;
	struct saved_motion motion;
	ARRAY(struct sent_clip) clips; /* one for each of its figures, if it was taken */

	struct tweens tweens;
};

struct snapshot *snapshot_create(void);
void snapshot_unref(struct snapshot *snapshot);

struct snapshot *snapshot_take(struct engine *engine);

/* Loads the config's models that `filed` has let go of and that the snapshot's scene shows, and
 * adds them to its edits. Safe on any thread. */
bool snapshot_load_file_settings(struct snapshot *snapshot, const struct settings *file_settings,
                                 struct error *error);

/* Replaces what clients have done to the stage, and sets its clock. The snapshot's files must be
 * loaded, as state_read() leaves them. A failure changes nothing. */
bool snapshot_restore(struct snapshot *snapshot, struct engine *engine, struct error *error);
