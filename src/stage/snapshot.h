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
	struct resource *files[FILE_KIND_COUNT]; /* references to those that a client supplied */
};

/* Counted references. It refers to no stage, so any thread may read it. */
struct snapshot {
	nanoseconds time;
	nanoseconds later; /* how much more of it passes, with no request, once it is restored */
	double speed;
	struct size picture;
	struct bounds subject;

	ARRAY(char *) removed; /* the titles of the file's sections that are gone */
	ARRAY(struct edit) edits;
	struct motion_memory motion;

	struct tweens tweens;
};

struct snapshot *snapshot_create(void);
void snapshot_unref(struct snapshot *snapshot);

struct snapshot *snapshot_take(struct stage *stage);

/* Replaces what clients have done to the stage, and sets its clock. A failure changes nothing. */
bool snapshot_restore(struct snapshot *snapshot, struct stage *stage, struct error *error);
