/* Carries packets between the importer and its parent over a pair of pipes. */
#pragma once

#include <stdio.h>

#include "base/error.h"

/* A pipe of this capacity wakes each side a quarter as often as one of the default does. */
enum { CHANNEL_PIPE_BYTES = 256 * 1024 };

enum packet_kind {
	/* The parent sends the limits, the file to import, and then an answer to each PACKET_OPEN. */
	PACKET_LIMITS,  /* The bytes are a struct memory_limits. */
	PACKET_FILE,    /* The text is the file's name, and the bytes are its contents. */
	PACKET_MISSING, /* The text says why the file cannot be supplied. */

	/* The importer sends these, and ends with PACKET_FAILURE or PACKET_RESULT. */
	PACKET_OPEN,    /* The text is a reference, and the bytes name the file that makes it. */
	PACKET_WARNING, /* The text is the warning. */
	PACKET_FAILURE, /* The text is the error message. */
	PACKET_RESULT,  /* The bytes are the serialized resource, spooled on receipt. */
	PACKET_KIND_COUNT,
};

struct packet {
	enum packet_kind kind;
	enum error_code code; /* The error code of a PACKET_MISSING or a PACKET_FAILURE. */
	char *text;           /* A sender may leave the text NULL. */
	GBytes *bytes;        /* A sender may leave the bytes NULL. */
};

struct channel {
	int in, out;
	int timeout_ms; /* How many milliseconds the peer may be silent, or -1 for no limit. */
	bool timed_out; /* The peer was silent for that long. */
	bool was_garbled;
};

/* Both return false if the peer has gone, has timed out, or has sent an invalid header. */
bool channel_send(struct channel *channel, const struct packet *packet);
bool channel_receive(struct channel *channel, struct packet *packet);

/* Sends a packet but for its bytes. The caller must then write `size` of them to `out`. */
bool channel_send_head(struct channel *channel, const struct packet *packet, size_t size);

/* Receives a packet but for its bytes, which are the next `size` that can be read from `in`. */
bool channel_receive_head(struct channel *channel, struct packet *packet, size_t *size);

/* Returns a stream of those bytes. Closing it skips the ones that have not been read. */
FILE *channel_open_stream(struct channel *channel, size_t size);

/* Frees the contents of a packet that was received. */
void packet_finish(struct packet *packet);
