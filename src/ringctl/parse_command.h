/* From the words after a command's name to a request. */
#pragma once

#include "protocol/commands.h"
#include "protocol/wire.h"

/* The paths point into the words. */
struct parsed_command {
	json_object *request; /* owned */
	json_object *uploads; /* owned: the caller's files to send with it, as key: path */
	const char *save_as;  /* where the reply's bytes go */
};

/* A failure is wrong usage, and still leaves both objects to release. */
bool parse_command(struct parsed_command *parsed, const struct command *command, char **words,
                   struct error *error);
