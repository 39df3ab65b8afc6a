/* ringctl's commands, each given its checked arguments. */
#pragma once

#include "ringctl/connection.h"
#include "ringctl/parse_command.h"

#define FOR_EVER INT64_MAX

/* How long a command with an end in sight waits for a daemon that has gone. */
#define PATIENCE (30 * SECOND)

struct invocation {
	const char *socket; /* may be NULL */
	bool json, help;
	bool failed;      /* without an error to report, because it has been shown already */
	int error_status; /* the exit status if the tool returns an error */
};

typedef bool tool(struct invocation *invocation, const struct parsed_command *parsed,
                  struct error *error);

/* One request and its reply. */
tool run_request;

/* Request lines from standard input, passed on as they come. */
tool run_stream;

tool run_record, run_replay, run_video, run_compare, run_subscribe, run_vmc;

/* As JSON or for people. A refusal makes the invocation fail. */
void show_reply(struct invocation *invocation, json_object *reply);
