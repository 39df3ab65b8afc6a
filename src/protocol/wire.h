/* Frames a byte stream into messages. A message is a JSON object on one line, followed by a binary
 * payload if its "bytes" member announces one. */
#pragma once

#include <sys/types.h>

#include "protocol/json.h"

/* `status` reports this. It rises only with a change that could break an existing client. */
enum { PROTOCOL_VERSION = 1 };

/* A message holds references to its JSON and its payload. Any member may be NULL. */
struct message {
	json_object *json;
	GBytes *payload;
	const char *line; /* The line as it arrived, valid until the wire is next used. */
};

/* A message whose line has come before, as in a stream of packed poses. It is still in the wire's
 * buffer, and all of it is borrowed until the wire is next used. */
struct repeat {
	json_object *json; /* The same object as the last time. */
	const char *line;
	const void *payload;
	int line_length, payload_size;
};

enum wire_result {
	WIRE_NOTHING, /* No whole message has arrived; call wire_fill(). */
	WIRE_MESSAGE,
	WIRE_REFUSED, /* The message holds what could be read, and the stream goes on. */
};

struct wire;

/* A line that begins with "at", as a recording's lines do, gets at least a script's limits, so that
 * whatever can be stored can be replayed. */
struct wire *wire_create(int line_limit, int payload_limit);
void wire_destroy(struct wire *wire);

/* Calls read(2) once and returns its result. Call it only after WIRE_NOTHING. The stream's last
 * line needs no newline. */
ssize_t wire_fill(struct wire *wire, int fd);

enum wire_result wire_next(struct wire *wire, struct message *message, struct error *error);

/* Returns whether the next message is a repeat that is in the buffer whole. It stays the next
 * message, for wire_next(), unless wire_skip_repeat() is called. */
bool wire_peek_repeat(const struct wire *wire, struct repeat *repeat);
void wire_skip_repeat(struct wire *wire, const struct repeat *repeat);

/* Returns the last message's line number, counted from 1. Newlines in payloads do not count. */
int wire_line_number(const struct wire *wire);

void message_finish(struct message *message);

/* Sets the message's "bytes" member and appends its line. The caller sends any payload next. */
void message_append_line(GByteArray *out, const struct message *message);
