/* What the importer and the program that runs it say to each other, over a pair of pipes. */
#pragma once

#include "base/error.h"

enum note_kind {
	/* To the importer: the limits, the file to read, and then an answer to each NOTE_OPEN. */
	NOTE_LIMITS,  /* a struct memory_limits, as bytes */
	NOTE_FILE,    /* its name and bytes */
	NOTE_MISSING, /* why */

	/* From it, ending with one of the last two. */
	NOTE_OPEN,    /* the reference, and as bytes the name of the file that makes it */
	NOTE_WARNING, /* the message */
	NOTE_FAILURE, /* the message */
	NOTE_PACKED,  /* the model or the picture, as bytes, which the receiver spools */
	NOTE_KIND_COUNT,
};

struct note {
	enum note_kind kind;
	enum error_code code; /* of NOTE_MISSING and NOTE_FAILURE */
	char *text;           /* may be NULL when it is sent */
	GBytes *bytes;        /* likewise */
};

struct channel {
	int in, out;
	int patience;     /* milliseconds that the other end may be silent, or -1 */
	bool was_ignored; /* for that long */
	bool was_garbled;
};

/* Both are false if the other end has gone, is silent, or makes no sense. */
bool channel_send(struct channel *channel, const struct note *note);
bool channel_receive(struct channel *channel, struct note *note);

/* For one that was received. */
void note_finish(struct note *note);
