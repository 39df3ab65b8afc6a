/* Parses the command line of `ringside`, and runs the daemon or one of the standalone
 * subcommands. */
#include <getopt.h>
#include <string.h>

#include "base/log.h"
#include "base/text.h"
#include "config/options.h"
#include "daemon/daemon.h"
#include "install_paths.h"
#include "output/kms/console_lock.h"
#include "ringside/subcommands.h"

enum { EXIT_USAGE = 2, LARGEST_SHEET = 64 };

/* clang-format off */
static const struct option options[] = {
	{"config", required_argument, NULL, 'c'}, {"socket", required_argument, NULL, 's'},
	{"set", required_argument, NULL, 'S'},    {"script", required_argument, NULL, 'r'},
	{"time", required_argument, NULL, 't'},   {"output", required_argument, NULL, 'o'},
	{"until", required_argument, NULL, 'u'},  {"fps", required_argument, NULL, 'f'},
	{"sheet", required_argument, NULL, 'g'},  {"update", no_argument, NULL, 'U'},
	{"junit", required_argument, NULL, 'j'},  {"report", required_argument, NULL, 'R'},
	{"help", no_argument, NULL, 'h'},         {"version", no_argument, NULL, 'V'},
	{"seconds", required_argument, NULL, 'd'},
	{0},
};
/* clang-format on */

static bool run_daemon(const struct command_line *line, struct error *error)
{
	return daemon_run(&line->source, line->socket, error);
}

static bool run_check(const struct command_line *line, struct error *error)
{
	struct engine *engine = engine_create(&line->source, error);
	const bool ok = engine && daemon_check_shaders(engine, error);

	if (ok)
		printf("%s: ok, %d nodes\n", source_config(&line->source),
		       engine->world->scene.nodes.count);
	engine_destroy(engine);
	return ok;
}

static bool run_show(const struct command_line *line, struct error *error)
{
	return line->output ? run_render(line, error) : run_daemon(line, error);
}

static bool run_unlock(const struct command_line *line, struct error *error)
{
	struct console *console = console_claim();
	if (!console)
		return fail(error, ERROR_SYSTEM, "standard input is not a free virtual terminal");
	console_destroy(console);
	return true;
}

static bool run_keys(const struct command_line *line, struct error *error)
{
	reference_print(stdout);
	return true;
}

/* clang-format off */
static const struct subcommand {
	const char *name;
	const char *letters; /* The letters of the options that it accepts. */
	const char *operand;
	subcommand_runner *run;
	const char *usage, *help;
	const char *scene; /* Without --config it uses this scene, in which an operand is the model. */
} subcommands[] = {
	{"the daemon", "csS", NULL, run_daemon,
		"[--config FILE] [--socket PATH] [--set SECTION.KEY=VALUE]..."},
	{"check", "csS", NULL, run_check, "check [--config FILE] [--set ...]",
		"load the config and its files, and report the first error"},
	{"doctor", "cS", NULL, run_doctor, "doctor [--config FILE] [--set ...]",
		"examine the cards, screens, board, groups and files, and give each problem's cure"},
	{"render", "cSrtoufg", NULL, run_render,
		"render [--config FILE] [--set ...] [--script FILE] [--time SECONDS]\n"
		"                       -o OUT.png\n"
		"                     | -o FRAME%04d.png [--until SECONDS] [--fps N]\n"
		"                     | -o OUT.png --sheet COLUMNSxROWS [--until SECONDS]",
		"draw a moment, a sequence or a contact sheet, with no daemon and no display",
		DEFAULT_SCENE},
	{"test", "SUjR", "a folder", run_test,
		"test FOLDER [--update] [--junit OUT.xml] [--report OUT.html] [--set ...]",
		"compare the pictures of a folder of cases with their goldens"},
	{"inspect", "S", "a model file", run_inspect, "inspect MODEL [--set ...]",
		"print a model's joints, clips, morphs and size, and whether a Pi can draw it at 60 Hz",
		STUDIO_SCENE},
	{"show", "csSrtoufg", "a model file", run_show,
		"show MODEL [the daemon's options, or render's]",
		"show a model file, framed and lit: on the screen, or with -o in a picture", STUDIO_SCENE},
	{"bench", "cSd", NULL, run_bench, "bench [--config FILE] [--set ...] [--seconds N]",
		"measure whether the scene holds the refresh rate, and find what to turn down"},
	{"keys", "", NULL, run_keys, "keys", "print the reference of config keys"},
	{"unlock", "", NULL, run_unlock, "unlock",
		"unlock the console on standard input after a crash; the service does this itself"},
};
/* clang-format on */

/* The daemon's help lists every command. */
static void print_help(const struct subcommand *command)
{
	const struct subcommand *end =
		command == subcommands ? subcommands + COUNT_OF(subcommands) : command + 1;

	for (const struct subcommand *each = command; each < end; each++)
		printf("%-6s ringside %s\n", each == command ? "Usage:" : "", each->usage);
	puts(command == subcommands ? "\nWith no command, runs the daemon in the foreground." : "");
	for (const struct subcommand *each = command; each < end; each++)
		if (each->help)
			printf("  %-8s %s\n", each->name, each->help);
	if (strstr(command->usage, "--config"))
		puts("\nFILE may also be a built-in scene: boxing, chain, studio or triangle. The default "
		     "is\n" SYSTEM_CONFIG " if it exists, but for render; otherwise boxing.");
}

static bool read_options(int argc, char **argv, const char **given, GPtrArray *overrides,
                         struct error *error)
{
	for (int letter; (letter = getopt_long(argc, argv, ":c:o:h", options, NULL)) != -1;) {
		if (letter == ':')
			return fail(error, ERROR_BAD_VALUE, "%s needs a value", argv[optind - 1]);
		if (letter == '?')
			return fail(error, ERROR_BAD_VALUE, "unknown option '%s'", argv[optind - 1]);
		given[letter] = optarg ?: "";
		if (letter == 'S')
			g_ptr_array_add(overrides, optarg);
	}
	return true;
}

static bool read_amount(const char *option, const char *text, double *amount, struct error *error)
{
	*amount = -1;
	return !text || (text_parse_numbers(text, amount, 1, error) == 1 && *amount >= 0) ||
	       fail(error, ERROR_BAD_VALUE, "%s needs a number from 0, such as 1.5, not '%s'", option,
	            text);
}

static bool read_sheet(const char *text, struct size *grid, struct error *error)
{
	return !text ||
	       (text_parse_size(text, &grid->width, &grid->height, error) &&
	        MAX(grid->width, grid->height) <= LARGEST_SHEET) ||
	       fail(error, ERROR_BAD_VALUE,
	            "--sheet needs columns and rows, such as 4x3 and %d at most, not '%s'",
	            LARGEST_SHEET, text);
}

static const struct subcommand *find_subcommand(const char *word, struct error *error)
{
	const char *names[COUNT_OF(subcommands)] = {0};
	for (int i = 1; i < COUNT_OF(subcommands); i++)
		names[i - 1] = subcommands[i].name;

	const int index = word ? text_parse_choice(word, names, error) : -1;
	if (word && index < 0)
		error_prefix(error, "unknown command");
	return word && index < 0 ? NULL : &subcommands[index + 1];
}

static bool renders(const char *const *given, const struct subcommand *command)
{
	for (const char *letter = "rtoufg"; command->run == run_show && *letter; letter++)
		if (given[(int)*letter])
			return true;
	return command->run == run_render;
}

/* `words` are the arguments after the subcommand's name. */
static bool read_command_line(struct command_line *line, const struct subcommand *command,
                              const char *const *given, char **words, struct error *error)
{
	for (const struct option *option = options; option->name; option++)
		if (given[option->val] && !strchr(command->letters, option->val))
			return fail(error, ERROR_BAD_VALUE, "%s takes no --%s", command->name, option->name);
	if (command->operand && !*words)
		return fail(error, ERROR_BAD_VALUE, "%s needs %s", command->name, command->operand);

	*line = (struct command_line){
		.source.config = given['c'] ?: command->scene,
		.operand = command->operand ? *words++ : NULL,
		.socket = given['s'],
		.script = given['r'],
		.junit = given['j'],
		.report = given['R'],
		.output = given['o'],
		.update = given['U'],
	};
	if (*words)
		return fail(error, ERROR_BAD_VALUE, "unexpected '%s'%s", *words,
		            command->operand ? "" : "; a config file comes after --config");
	line->source.model = command->scene ? line->operand : NULL;
	return read_amount("--seconds", given['d'], &line->seconds, error) &&
	       read_amount("--time", given['t'], &line->time, error) &&
	       read_amount("--until", given['u'], &line->until, error) &&
	       read_amount("--fps", given['f'], &line->fps, error) &&
	       read_sheet(given['g'], &line->sheet, error) &&
	       (!renders(given, command) || check_render_options(line, error));
}

int main(int argc, char **argv)
{
	g_autoptr(GPtrArray) overrides = g_ptr_array_new_null_terminated(1, NULL, true);
	const char *given[128] = {0}; /* Each option's value, or "" for a flag, by its letter. */
	struct command_line line;
	struct error error;

	const bool read = read_options(argc, argv, given, overrides, &error);
	if (read && given['V'])
		return puts("ringside " RINGSIDE_VERSION) < 0;

	char **words = argv + optind;
	const struct subcommand *command = read ? find_subcommand(*words, &error) : NULL;
	if (command && given['h']) {
		print_help(command);
		return EXIT_SUCCESS;
	}
	if (!command || !read_command_line(&line, command, given, words + (*words != NULL), &error)) {
		log_error("ringside: %s (see ringside --help)", error.message);
		return EXIT_USAGE;
	}
	line.source.overrides = (const char *const *)overrides->pdata;
	if (command->run(&line, &error))
		return EXIT_SUCCESS;
	log_error("%s", error.message);
	return EXIT_FAILURE;
}
