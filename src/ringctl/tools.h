/* Declares the functions that run ringctl's commands. Each gets checked arguments. */
#pragma once

#include "ringctl/connection.h"
#include "ringctl/parse_command.h"

#define FOR_EVER INT64_MAX

/* How long a command with an end in sight waits for a daemon that has gone. */
#define RECONNECT_TIMEOUT (30 * SECOND)

struct invocation {
	const char *socket; /* The socket's path, or NULL for the default. */
	bool json, help;
	bool failed;      /* The command failed, and the reason has already been shown. */
	int error_status; /* The exit status if the command returns an error. */
};

typedef bool tool(struct invocation *invocation, const struct parsed_command *parsed,
                  struct error *error);

/* Sends one request and shows its reply. */
tool run_request;

/* Relays request lines from standard input as they arrive. */
tool run_stream;

tool run_record, run_replay, run_video, run_compare, run_subscribe, run_vmc;

/* Prints a reply as JSON or as text. A refusal makes the invocation fail. */
void show_reply(struct invocation *invocation, json_object *reply);
