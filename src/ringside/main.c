/* The `ringside` program: the daemon, and the commands that need none. */
#include <getopt.h>
#include <string.h>

#include "base/log.h"
#include "base/text.h"
#include "config/reference.h"
#include "daemon/daemon.h"
#include "ringside/offline.h"
#include "stage/stage.h"

enum { EXIT_USAGE = 2 };
enum mode { MODE_CHECK, MODE_RENDER, MODE_KEYS, MODE_DAEMON };

static const char usage[] =
	"Usage: ringside [--config FILE] [--socket PATH] [--set SECTION.KEY=VALUE]...\n"
	"       ringside check [--config FILE] [--set ...]\n"
	"       ringside render [--config FILE] [--set ...] [--script FILE] [--time SECONDS]\n"
	"                       -o OUT.png\n"
	"                     | -o FRAME%04d.png [--until SECONDS] [--fps N]\n"
	"                     | -o OUT.png --sheet COLUMNSxROWS [--until SECONDS]\n"
	"       ringside keys\n"
	"\n"
	"With no command, runs the daemon in the foreground.\n"
	"  check    load the config and its files, and report the first error\n"
	"  render   draw a moment, a sequence or a contact sheet, with no daemon and no display\n"
	"  keys     print the reference of config keys\n"
	"\n"
	"FILE may also be a built-in scene: boxing, chain or triangle. The default is\n" SYSTEM_CONFIG
	" if it exists, but for render; otherwise boxing.\n";

struct invocation {
	enum mode mode;
	const char *config, *socket;
	GPtrArray *overrides;
	struct offline_order order;
	const char *to_print; /* instead of doing anything */
};

static bool parse_amount(const char *option, double *amount, struct error *error)
{
	return (text_parse_numbers(optarg, amount, 1, error) == 1 && *amount >= 0) ||
	       fail(error, ERROR_BAD_VALUE, "%s needs a number from 0, such as 1.5, not '%s'", option,
	            optarg);
}

static bool parse_sheet(struct size *grid, struct error *error)
{
	return (text_parse_size(optarg, &grid->width, &grid->height, error) &&
	        MAX(grid->width, grid->height) <= 64) ||
	       fail(error, ERROR_BAD_VALUE,
	            "--sheet needs columns and rows, from 1x1 to 64x64, not '%s'", optarg);
}

static bool take_option(struct invocation *invocation, int option, const char *typed,
                        struct error *error)
{
	switch (option) {
	case 'c':
		invocation->config = optarg;
		return true;
	case 's':
		invocation->socket = optarg;
		return true;
	case 'S':
		g_ptr_array_add(invocation->overrides, optarg);
		return true;
	case 'r':
		invocation->order.script = optarg;
		return true;
	case 't':
		return parse_amount("--time", &invocation->order.time, error);
	case 'u':
		return parse_amount("--until", &invocation->order.until, error);
	case 'f':
		return parse_amount("--fps", &invocation->order.fps, error);
	case 'g':
		return parse_sheet(&invocation->order.sheet, error);
	case 'o':
		invocation->order.output = optarg;
		return true;
	case 'h':
	case 'V':
		invocation->to_print = option == 'h' ? usage : "ringside " RINGSIDE_VERSION "\n";
		return true;
	case ':':
		return fail(error, ERROR_BAD_VALUE, "%s needs a value", typed);
	default:
		return fail(error, ERROR_BAD_VALUE, "unknown option '%s'", typed);
	}
}

static bool take_command(struct invocation *invocation, char **words, struct error *error)
{
	static const char *const names[] = {"check", "render", "keys", NULL};
	const struct offline_order *order = &invocation->order;
	const int mode = words[0] ? text_parse_choice(words[0], names, error) : MODE_DAEMON;

	if (mode < 0)
		return fail_within(error, "unknown command");
	if (words[0] && words[1])
		return fail(error, ERROR_BAD_VALUE, "unexpected '%s'; a config file comes after --config",
		            words[1]);
	if (mode == MODE_RENDER && !offline_check(order, error))
		return false;
	if (mode != MODE_RENDER && (order->output || order->script || order->time >= 0 ||
	                            order->until >= 0 || order->fps >= 0 || order->sheet.width))
		return fail(error, ERROR_BAD_VALUE,
		            "-o, --script, --time, --until, --fps and --sheet are for render");
	invocation->mode = mode;
	return true;
}

static bool parse_arguments(struct invocation *invocation, int argc, char **argv,
                            struct error *error)
{
	static const struct option options[] = {
		{"config", required_argument, NULL, 'c'}, {"socket", required_argument, NULL, 's'},
		{"set", required_argument, NULL, 'S'},    {"script", required_argument, NULL, 'r'},
		{"time", required_argument, NULL, 't'},   {"output", required_argument, NULL, 'o'},
		{"until", required_argument, NULL, 'u'},  {"fps", required_argument, NULL, 'f'},
		{"sheet", required_argument, NULL, 'g'},  {"help", no_argument, NULL, 'h'},
		{"version", no_argument, NULL, 'V'},      {0},
	};
	for (int option; (option = getopt_long(argc, argv, ":c:o:h", options, NULL)) != -1;)
		if (!take_option(invocation, option, argv[optind - 1], error))
			return false;
	return invocation->to_print || take_command(invocation, argv + optind, error);
}

static bool check(const struct source *source, struct error *error)
{
	struct stage *stage = stage_create(source, error);
	if (!stage)
		return false;
	printf("%s: ok, %d nodes\n", source_config(source), stage->exhibit->scene.nodes.count);
	stage_destroy(stage);
	return true;
}

static bool run(const struct invocation *invocation, struct error *error)
{
	struct source source = {invocation->config, (const char *const *)invocation->overrides->pdata};

	switch (invocation->mode) {
	case MODE_CHECK:
		return check(&source, error);
	case MODE_RENDER:
		source.config = source.config ? source.config : DEFAULT_SCENE;
		return offline_render(&source, &invocation->order, error);
	case MODE_KEYS:
		reference_print(stdout);
		return true;
	case MODE_DAEMON:
		return daemon_run(&source, invocation->socket, error);
	}
	g_assert_not_reached();
}

int main(int argc, char **argv)
{
	g_autoptr(GPtrArray) overrides = g_ptr_array_new_null_terminated(1, NULL, true);
	struct invocation invocation = {.overrides = overrides,
	                                .order = {.time = -1, .until = -1, .fps = -1}};
	struct error error;

	if (!parse_arguments(&invocation, argc, argv, &error)) {
		log_error("ringside: %s (see ringside --help)", error.message);
		return EXIT_USAGE;
	}
	if (invocation.to_print)
		return fputs(invocation.to_print, stdout) < 0;
	if (run(&invocation, &error))
		return EXIT_SUCCESS;
	log_error("%s", error.message);
	return EXIT_FAILURE;
}
