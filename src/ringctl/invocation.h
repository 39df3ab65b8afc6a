/* Holds the state of one run of ringctl, and declares the functions that run its commands. */
#pragma once

#include "base/progress.h"
#include "protocol/commands.h"
#include "ringctl/connection.h"

#define FOR_EVER INT64_MAX

/* How long a command with an end in sight waits for a daemon that has gone. */
#define RECONNECT_TIMEOUT (30 * SECOND)

/* main() releases all of it, however the command ends. */
struct invocation {
	bool json, help;
	json_object *request;
	json_object *uploads; /* Local files to send with the request, as key: path. */
	const char *save_as;  /* The file for the reply's payload. */

	struct connection *daemon; /* A command that needs the daemon opens it. */
	struct progress progress;
	struct error *error;
	bool failed;      /* The command failed, and the reason has already been shown. */
	int error_status; /* The exit status if the command returns an error. */
};

/* Parses the words after a command's name into the request, and checks it. A failure means wrong
 * usage. */
bool parse_command(struct invocation *invocation, const struct command *command, char **words);

/* Each of these runs a parsed command, or sets the invocation's error. run_request serves every
 * command that is one request and one reply. */
typedef bool command_runner(struct invocation *invocation);
command_runner run_request, run_subscribe, run_stream, run_record, run_replay;
command_runner run_video, run_compare, run_vmc;

/* Prints a reply as JSON or as text, in which a plain "ok" is nothing. A refusal goes to standard
 * error, and makes the invocation fail. */
void print_reply(struct invocation *invocation, json_object *reply);
