/* Holds the checked command line of `ringside`, and declares the subcommands that have a file of
 * their own. */
#pragma once

#include "config/config_file.h"

/* An option that was not given is NULL or zero, or negative if it is an amount. */
struct command_line {
	struct source source;
	const char *operand;
	const char *socket, *script, *junit, *report;
	const char *output; /* A %d in this path asks for a sequence. */
	bool update;
	double time, until, fps, seconds;
	struct size sheet; /* The contact sheet's columns and rows. */
};

typedef bool subcommand_runner(const struct command_line *options, struct error *error);

subcommand_runner run_bench, run_doctor, run_inspect, run_render, run_test;

/* Checks that the options of `render` agree with each other. A failure is a usage error. */
bool check_render_options(const struct command_line *options, struct error *error);
