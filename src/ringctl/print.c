/* Prints the daemon's JSON replies as readable text. */
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "base/log.h"
#include "ringctl/invocation.h"

enum { LABEL_WIDTH = 24 };

static void print_number(json_object *array, size_t index)
{
	const double number = json_object_get_double(json_object_array_get_idx(array, index));
	printf(" %9.4f", fabs(number) < 5e-5 ? 0 : number);
}

static void print_numbers(const char *label, int width, json_object *array)
{
	printf("%-*s", width, label);
	for (size_t i = 0; i < json_length(array); i++)
		print_number(array, i);
}

/* Prints a column-major matrix row by row, without the last row, which is always 0 0 0 1. */
static void print_matrix(const char *label, json_object *matrix)
{
	for (size_t row = 0; row < 3 && json_length(matrix) == 16; row++) {
		printf("%-*s", LABEL_WIDTH, row ? "" : label);
		for (size_t column = 0; column < 4; column++)
			print_number(matrix, 4 * column + row);
		putchar('\n');
	}
}

/* Prints what a robot's description says of a joint. */
static void print_joint(json_object *node)
{
	json_object *limits = json_member(node, "limits");

	fputs(json_string(node, "type"), stdout);
	if (json_length(limits) == 2)
		printf(", %g to %g", json_object_get_double(json_object_array_get_idx(limits, 0)),
		       json_object_get_double(json_object_array_get_idx(limits, 1)));
	if (json_string(node, "mimics"))
		printf(", mimics %s", json_string(node, "mimics"));
}

static void print_node(json_object *reply)
{
	json_object *chain = json_member(reply, "chain");
	const char *parent = json_string(reply, "parent");

	printf("%s, in %s\n", json_string(reply, "name"), parent ? parent : "the world");
	print_numbers("position", LABEL_WIDTH, json_member(reply, "position"));
	putchar('\n');
	print_numbers("pixel", LABEL_WIDTH, json_member(reply, "pixel"));
	puts(json_member(reply, "pixel") ? "" : " behind the camera");
	if (json_string(reply, "type")) {
		printf("%-*s ", LABEL_WIDTH, "joint");
		print_joint(reply);
		putchar('\n');
	}
	if (json_member(reply, "value"))
		printf("%-*s %9.4f\n", LABEL_WIDTH, "value", json_number_or(reply, "value", 0));
	if (json_member(reply, "driver"))
		printf("%-*s %s%s\n", LABEL_WIDTH, "driver", json_string(reply, "driver"),
		       json_flag(reply, "stale") ? ", stale" : "");
	if (json_string(reply, "clip"))
		printf("%-*s %s, at %.3f of %.3f s, speed %g\n", LABEL_WIDTH, "clip",
		       json_string(reply, "clip"), json_number_or(reply, "time", 0),
		       json_number_or(reply, "duration", 0), json_number_or(reply, "speed", 0));
	print_matrix("local", json_member(reply, "local"));
	print_matrix("world", json_member(reply, "world"));

	puts("\nchain, down to the world:");
	for (size_t i = 0; i < json_length(chain); i++) {
		json_object *link = json_object_array_get_idx(chain, i);
		print_matrix(json_string(link, "name"), json_member(link, "matrix"));
	}
}

static void print_row(json_object *node, int name_width)
{
	const char *parent = json_string(node, "parent");
	const bool is_joint = json_string(node, "type");

	print_numbers(json_string(node, "name"), name_width, json_member(node, "position"));
	if (parent)
		printf("   in %-*s", is_joint ? name_width : 0, parent);
	if (is_joint) {
		fputs("   ", stdout);
		print_joint(node);
	}
	putchar('\n');
}

static void print_names(json_object *reply, const char *key)
{
	json_object *names = json_member(reply, key);
	if (!names)
		return;

	printf("%s:", key);
	for (size_t i = 0; i < json_length(names); i++)
		printf("%s %s", i ? "," : "", json_object_get_string(json_object_array_get_idx(names, i)));
	puts(json_length(names) ? "" : " none");
}

static void print_list(json_object *reply)
{
	json_object *nodes = json_member(reply, "nodes");
	int width = 0;

	for (size_t i = 0; i < json_length(nodes); i++)
		width = MAX(width, json_object_get_string_len(
							   json_member(json_object_array_get_idx(nodes, i), "name")));
	for (size_t i = 0; i < json_length(nodes); i++)
		print_row(json_object_array_get_idx(nodes, i), width);

	print_names(reply, "clips");
	print_names(reply, "parts");
	print_names(reply, "variants");

	json_object *morphs = json_member(reply, "morphs");
	if (morphs) {
		json_object_object_foreach(morphs, name, weight)
			printf("morph %s: %g\n", name, json_object_get_double(weight));
	}
}

static void print_members(json_object *object, int indent)
{
	json_object_object_foreach(object, key, value) {
		if (!value || !strcmp(key, "ok") || !strcmp(key, "id"))
			continue;
		const bool nested = json_object_is_type(value, json_type_object);
		printf("%*s%s:%s%s\n", indent, "", key, nested ? "" : " ",
		       nested ? "" : json_object_get_string(value));
		if (nested)
			print_members(value, indent + 2);
	}
}

void print_reply(struct invocation *invocation, json_object *reply)
{
	const bool refused = !json_flag(reply, "ok");

	invocation->failed |= refused;
	if (invocation->json)
		puts(json_line(reply));
	if (refused)
		log_error("ringctl: %s", json_string(json_member(reply, "error"), "message"));
	else if (invocation->json)
		return;
	else if (json_object_object_get_ex(reply, "triangle", NULL) && !json_member(reply, "node"))
		puts("the background");
	else if (json_member(reply, "chain"))
		print_node(reply);
	else if (json_member(reply, "clips"))
		print_list(reply);
	else
		print_members(reply, 0);
}
