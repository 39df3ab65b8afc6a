/* The `ringctl` program. It reads and writes the caller's files with the caller's rights. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "base/log.h"
#include "ringctl/order.h"
#include "ringctl/print.h"
#include "ringctl/session.h"

enum { EXIT_USAGE = 2 };

struct invocation {
	const char *socket;
	bool json, help, version;
	bool any_refused;
};

static void print_usage(FILE *out)
{
	fputs("Usage: ringctl [--socket PATH] [--json] COMMAND ...\n\n", out);
	for (int i = 0; i < COMMAND_COUNT; i++)
		fprintf(out, "  %s%s%s\n      %s\n", commands[i].name, *commands[i].usage ? " " : "",
		        commands[i].usage, commands[i].help);
	fputs("  stream\n      Send JSON request lines from standard input. Also -, or a pipe and no "
	      "command.\n",
	      out);
}

/* They may stand anywhere. Leaves the other words at the front. */
static bool take_global_options(struct invocation *invocation, char **words)
{
	char **kept = words;
	for (; *words; words++) {
		if (!strcmp(*words, "--json"))
			invocation->json = true;
		else if (!strcmp(*words, "--help") || !strcmp(*words, "-h"))
			invocation->help = true;
		else if (!strcmp(*words, "--version"))
			invocation->version = true;
		else if (g_str_has_prefix(*words, "--socket="))
			invocation->socket = strchr(*words, '=') + 1;
		else if (strcmp(*words, "--socket") != 0)
			*kept++ = *words;
		else if (words[1])
			invocation->socket = *++words;
		else
			return false;
	}
	*kept = NULL;
	return true;
}

static void show_reply(struct invocation *invocation, json_object *reply)
{
	const bool refused = !json_flag(reply, "ok");
	invocation->any_refused |= refused;
	if (invocation->json)
		puts(json_line(reply));
	if (!invocation->json || refused)
		print_reply(reply);
}

static void on_streamed_reply(const struct message *reply, void *data)
{
	struct invocation *invocation = data;
	show_reply(invocation, reply->json);
	if (invocation->json && reply->payload)
		fwrite(g_bytes_get_data(reply->payload, NULL), 1, g_bytes_get_size(reply->payload), stdout);
	fflush(stdout);
}

static bool stream(struct invocation *invocation, struct error *error)
{
	struct session session;
	const bool sound = session_open(&session, invocation->socket, error) &&
	                   session_stream(&session, STDIN_FILENO, on_streamed_reply, invocation, error);
	session_close(&session);
	return sound;
}

static bool deliver(struct invocation *invocation, const struct order *order,
                    const struct message *reply, struct error *error)
{
	const bool saves = order->save_as && reply->payload;
	if (saves && !file_write(order->save_as, reply->payload, error))
		return false;

	json_object_object_del(reply->json, "id");
	if (!saves || (invocation->json && strcmp(order->save_as, "-") != 0))
		show_reply(invocation, reply->json);
	return true;
}

static bool carry_out(struct invocation *invocation, const struct order *order, struct error *error)
{
	g_autoptr(GBytes) upload = order->upload ? file_read(order->upload, error) : NULL;
	if (order->upload && !upload)
		return false;

	/* With an id, even a pose is answered. */
	json_put_integer(order->request, "id", 1);

	struct session session;
	struct message reply = {0};
	const bool sound =
		session_open(&session, invocation->socket, error) &&
		session_ask(&session, &(struct message){order->request, upload}, &reply, error) &&
		deliver(invocation, order, &reply, error);
	message_finish(&reply);
	session_close(&session);
	return sound;
}

static int exit_status(const struct invocation *invocation, bool sound, const struct error *error)
{
	if (!sound)
		log_error("ringctl: %s", error->message);
	return sound && !invocation->any_refused && fflush(stdout) == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}

static int run_command(struct invocation *invocation, char **words)
{
	struct error error;
	const struct command *command = command_find(words[0], &error);
	if (!command) {
		log_error("ringctl: %s (see ringctl --help)", error.message);
		return EXIT_USAGE;
	}

	struct order order;
	int status = EXIT_USAGE;
	if (order_parse(&order, command, words + 1, &error)) {
		status = exit_status(invocation, carry_out(invocation, &order, &error), &error);
	} else {
		log_error("ringctl: %s", error.message);
		log_error("Usage: ringctl %s %s", command->name, command->usage);
	}
	json_object_put(order.request);
	return status;
}

static bool asks_for_stream(char **words)
{
	if (!words[0])
		return !isatty(STDIN_FILENO);
	return (!strcmp(words[0], "stream") || !strcmp(words[0], "-")) && !words[1];
}

int main(int argc, char **argv)
{
	struct invocation invocation = {0};
	char **words = argv + 1;
	struct error error;

	if (!take_global_options(&invocation, words)) {
		log_error("ringctl: --socket needs a path");
		return EXIT_USAGE;
	}
	if (invocation.version)
		return puts("ringctl " RINGSIDE_VERSION) < 0;
	if (invocation.help) {
		print_usage(stdout);
		return EXIT_SUCCESS;
	}
	if (asks_for_stream(words))
		return exit_status(&invocation, stream(&invocation, &error), &error);
	if (words[0])
		return run_command(&invocation, words);
	print_usage(stderr);
	return EXIT_USAGE;
}
