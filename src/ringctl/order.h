/* From the words after a command's name to a request. */
#pragma once

#include "protocol/commands.h"
#include "protocol/wire.h"

/* The paths point into the words. */
struct order {
	json_object *request; /* owned */
	const char *upload;   /* a file of the caller's, to send with it */
	const char *save_as;  /* where the reply's bytes go */
};

/* A failure is wrong usage, and still leaves a request to release. */
bool order_parse(struct order *order, const struct command *command, char **words,
                 struct error *error);
