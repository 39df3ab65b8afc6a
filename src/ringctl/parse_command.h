/* Parses the command-line words after a command's name into a JSON request. */
#pragma once

#include "protocol/commands.h"
#include "protocol/wire.h"

/* The paths point into the words. */
struct parsed_command {
	json_object *request; /* The caller releases it. */
	json_object *uploads; /* Local files to send with it, as key: path. The caller releases it. */
	const char *save_as;  /* The file for the reply's payload. */
};

/* A failure means wrong usage. The caller must release both JSON objects even then. */
bool parse_command(struct parsed_command *parsed, const struct command *command, char **words,
                   struct error *error);
