/* The `ringctl` program reads the global options and runs one command against the daemon. It reads
 * and writes the caller's files with the caller's rights. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/array.h"
#include "base/did_you_mean.h"
#include "base/log.h"
#include "ringctl/invocation.h"

enum { EXIT_USAGE = 2 };

/* These commands are ringctl's own, and the daemon does not know them. */
/* clang-format off */
static const struct own_command {
	struct command command;
	command_runner *run;
} own_commands[] = {
	{{COMMAND_COUNT, "stream", "",
		"Send JSON request lines from standard input. Also -, or a pipe and no command."},
		run_stream},
	{{COMMAND_COUNT, "replay", "FILE",
		"Play a recording or a script to the daemon, in its own time.",
		{{"file", ARGUMENT_STRING, .required = true}}, .positional = 1,
		.example = "show.jsonl"},
		run_replay},
	{{COMMAND_COUNT, "video", "[FILE] [--size WxH] [--fps N] [--seconds N]",
		"Write the live picture as Y4M, by default to standard output.",
		{{"file", ARGUMENT_STRING}, {"size", ARGUMENT_SIZE},
		 {"fps", ARGUMENT_NUMBER, .min = 0.01, .max = 240},
		 {"seconds", ARGUMENT_NUMBER, .min = 0.001, .max = 1e9}}, .positional = 1,
		.example = "--size 640x360 | ffplay -"},
		run_video},
	{{COMMAND_COUNT, "compare", "EXPECTED.png [ACTUAL.png] [--diff DIFF.png] [--ignore X,Y,W,H]...",
		"Judge two pictures, or one against the live picture (at --size WxH).\n"
		"      Also --threshold 0..255, --shift PIXELS, --allow PIXELS|SHARE%, --exact.\n"
		"      It exits with 1 if they differ, and with 2 if it cannot compare them.",
		{{"expected", ARGUMENT_STRING, .required = true}, {"actual", ARGUMENT_STRING},
		 {"diff", ARGUMENT_STRING}, {"size", ARGUMENT_SIZE}, {"ignore", ARGUMENT_LISTS},
		 {"threshold", ARGUMENT_NUMBER, .max = 255}, {"shift", ARGUMENT_NUMBER, .max = 8},
		 {"allow", ARGUMENT_STRING}, {"exact", ARGUMENT_BOOL}}, .positional = 2,
		.example = "golden.png now.png --diff diff.png"},
		run_compare},
	{{COMMAND_COUNT, "vmc", "FIGURE [--port N] [--listen ADDRESS]",
		"Drive a figure by the VMC protocol. It listens at 127.0.0.1, UDP port 39539.",
		{{"figure", ARGUMENT_STRING, .required = true}, {"port", ARGUMENT_NUMBER, .max = 65535},
		 {"listen", ARGUMENT_STRING}}, .positional = 1,
		.example = "red --listen 0.0.0.0"},
		run_vmc},
};
/* clang-format on */

enum { ALL_COMMANDS = COMMAND_COUNT + COUNT_OF(own_commands) };

/* The index counts the daemon's commands first, and then ringctl's own. */
static struct own_command command_at(int index)
{
	if (index >= COMMAND_COUNT)
		return own_commands[index - COMMAND_COUNT];
	static command_runner *const special[COMMAND_COUNT] = {
		[COMMAND_RECORD] = run_record, [COMMAND_SUBSCRIBE] = run_subscribe};
	return (struct own_command){commands[index], special[index] ?: run_request};
}

static void print_synopsis(FILE *out, const char *lead, const struct command *command)
{
	fprintf(out, "%s%s%s%s\n      %s\n", lead, command->name, *command->usage ? " " : "",
	        command->usage, command->help);
}

static void print_usage(FILE *out)
{
	fputs("Usage: ringctl [--socket PATH] [--json] COMMAND ...\n"
	      "       ringctl COMMAND --help\n\n",
	      out);
	for (int i = 0; i < ALL_COMMANDS; i++) {
		const struct command command = command_at(i).command;
		if (command.usage)
			print_synopsis(out, "  ", &command);
	}
}

static int print_help(const struct command *command)
{
	print_synopsis(stdout, "Usage: ringctl ", command);
	if (command->example)
		printf("\nExample: ringctl %s %s\n", command->name, command->example);
	return EXIT_SUCCESS;
}

/* Removes the global options, which may stand anywhere, and moves the other words to the front.
 * Returns an exit status if there is no more to do, and otherwise -1. */
static int take_global_options(struct invocation *invocation, const char **socket, char **words)
{
	char **kept = words;
	for (; *words; words++) {
		if (!strcmp(*words, "--version"))
			return puts("ringctl " RINGSIDE_VERSION) < 0;
		if (!strcmp(*words, "--socket") && !words[1]) {
			log_error("ringctl: --socket needs a path");
			return EXIT_USAGE;
		}

		if (!strcmp(*words, "--help") || !strcmp(*words, "-h"))
			invocation->help = true;
		else if (!strcmp(*words, "--json"))
			invocation->json = true;
		else if (!strcmp(*words, "--socket"))
			*socket = *++words;
		else if (g_str_has_prefix(*words, "--socket="))
			*socket = strchr(*words, '=') + 1;
		else
			*kept++ = *words;
	}
	*kept = NULL;
	return -1;
}

static int run_command(struct invocation *invocation, const struct own_command *entry, char **words)
{
	const struct command *command = &entry->command;
	if (!parse_command(invocation, command, words)) {
		log_error("ringctl: %s", invocation->error->message);
		log_error("Usage: ringctl %s %s", command->name, command->usage);
		return EXIT_USAGE;
	}

	const bool ok = entry->run(invocation);
	progress_clear(&invocation->progress);
	if (!ok) {
		log_error("ringctl: %s", invocation->error->message);
		return invocation->error_status;
	}
	return !invocation->failed && fflush(stdout) == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}

static int find_and_run(struct invocation *invocation, const char *name, char **words)
{
	struct suggestion nearest = {.typed = name};

	for (int i = 0; i < ALL_COMMANDS; i++) {
		const struct own_command entry = command_at(i);
		if (entry.command.usage && !strcmp(name, entry.command.name))
			return invocation->help ? print_help(&entry.command)
			                        : run_command(invocation, &entry, words);
		if (entry.command.usage)
			suggestion_consider(&nearest, entry.command.name);
	}
	log_error("ringctl: no command '%s'%s (see ringctl --help)", name, suggestion_text(&nearest));
	return EXIT_USAGE;
}

int main(int argc, char **argv)
{
	g_autoptr(json_object) request = json_object_new_object(), uploads = json_object_new_object();
	struct connection daemon = {.fd = -1};
	struct error error;
	struct invocation invocation = {.request = request,
	                                .uploads = uploads,
	                                .daemon = &daemon,
	                                .error = &error,
	                                .error_status = EXIT_FAILURE};
	const char *socket = NULL;
	char **words = argv + 1;

	int status = take_global_options(&invocation, &socket, words);
	if (status >= 0)
		return status;
	if (!*words && (invocation.help || isatty(STDIN_FILENO))) {
		print_usage(invocation.help ? stdout : stderr);
		return invocation.help ? EXIT_SUCCESS : EXIT_USAGE;
	}

	const char *name = *words ? *words++ : "-";
	daemon.path = g_strdup(socket);
	status = find_and_run(&invocation, strcmp(name, "-") != 0 ? name : "stream", words);
	connection_finish(&daemon);
	return status;
}
