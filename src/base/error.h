/* Describes failures that a user is told about, with a code for programs and a message for
 * people. */
#pragma once

#include <glib.h>
#include <stdbool.h>

enum error_code {
	ERROR_NONE,
	ERROR_BAD_JSON,
	ERROR_BAD_REQUEST,
	ERROR_BAD_VALUE,
	ERROR_BAD_FILE,
	ERROR_UNKNOWN_COMMAND,
	ERROR_UNKNOWN_NODE,
	ERROR_UNKNOWN_CLIP,
	ERROR_UNKNOWN_SECTION,
	ERROR_UNKNOWN_KEY,
	ERROR_PARENT_CYCLE,
	ERROR_FORBIDDEN,
	ERROR_LIMIT,
	ERROR_SYSTEM,
	ERROR_GPU_MEMORY, /* Clients see it as "system". A smaller picture may still fit. */
};

/* An error owns nothing, so it can live on the stack. The message is one line of valid UTF-8. */
struct error {
	enum error_code code;
	char message[1024];
};

void error_set(struct error *error, enum error_code code, const char *format, ...)
	G_GNUC_PRINTF(3, 4);

/* Puts "CONTEXT: " before the message. */
void error_prefix(struct error *error, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Both macros evaluate to false, so that a failing function can end with `return fail(...)`. */
#define fail(error, code, ...) (error_set(error, code, __VA_ARGS__), false)
#define fail_within(error, ...) (error_prefix(error, __VA_ARGS__), false)

/* This does the same for a function that returns a pointer. */
#define fail_null(error, code, ...) (error_set(error, code, __VA_ARGS__), NULL)

const char *error_code_name(enum error_code code);
