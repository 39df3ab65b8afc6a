/* Carries messages, called notes, between the importer and its parent over a pair of pipes. */
#pragma once

#include "base/error.h"

enum note_kind {
	/* The parent sends the limits, the file to import, and then an answer to each NOTE_OPEN. */
	NOTE_LIMITS,  /* The bytes are a struct memory_limits. */
	NOTE_FILE,    /* The text is the file's name, and the bytes are its contents. */
	NOTE_MISSING, /* The text says why the file cannot be supplied. */

	/* The importer sends these, and ends with NOTE_FAILURE or NOTE_PACKED. */
	NOTE_OPEN,    /* The text is a reference, and the bytes name the file that makes it. */
	NOTE_WARNING, /* The text is the warning. */
	NOTE_FAILURE, /* The text is the error message. */
	NOTE_PACKED,  /* The bytes are the serialized model or picture, spooled on receipt. */
	NOTE_KIND_COUNT,
};

struct note {
	enum note_kind kind;
	enum error_code code; /* The error code of a NOTE_MISSING or a NOTE_FAILURE. */
	char *text;           /* A sender may leave the text NULL. */
	GBytes *bytes;        /* A sender may leave the bytes NULL. */
};

struct channel {
	int in, out;
	int patience;   /* How many milliseconds the peer may be silent, or -1 for no limit. */
	bool timed_out; /* The peer was silent for that long. */
	bool was_garbled;
};

/* Both return false if the peer has gone, has timed out, or has sent an invalid header. */
bool channel_send(struct channel *channel, const struct note *note);
bool channel_receive(struct channel *channel, struct note *note);

/* Frees the contents of a note that was received. */
void note_finish(struct note *note);
