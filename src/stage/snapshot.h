/* All that clients have done to a stage since its config was read. One snapshot serves both crash
 * recovery and recordings. */
#pragma once

#include "motion/memory.h"
#include "stage/stage.h"

/* What the socket has changed in one section. */
struct edit {
	char *title;
	bool fresh; /* the section starts from the defaults, not from the file's */
	ARRAY(struct assignment) assignments;
	struct model *model; /* a reference, if a client named a file */
};

/* Counted references. It refers to no stage, so any thread may read it. */
struct snapshot {
	nanoseconds time;
	double speed;
	struct size picture;
	struct bounds subject;

	ARRAY(char *) removed; /* the titles of the file's sections that are gone */
	ARRAY(struct edit) edits;
	struct motion_memory motion;

	/* For each of the motion's figures, the name that `play` knows its clip by. NULL where it has
	 * no clip, or where that came from a client's file. */
	ARRAY(char *) clip_names;
};

struct snapshot *snapshot_create(void);
struct snapshot *snapshot_ref(struct snapshot *snapshot);
void snapshot_unref(struct snapshot *snapshot);

struct snapshot *snapshot_take(struct stage *stage);

/* Replaces what clients have done to the stage, and sets its clock. A failure changes nothing. */
bool snapshot_restore(struct snapshot *snapshot, struct stage *stage, struct error *error);
