/* `ringctl compare` compares two PNGs, or one PNG with the live picture, within a tolerance. */
#include "image/compare.h"

#include <stdio.h>
#include <stdlib.h>

#include "image/decode_png.h"
#include "ringctl/invocation.h"

enum { EXIT_TROUBLE = 2 };

static bool fetch_live(const struct invocation *invocation, struct picture *picture)
{
	g_autoptr(json_object) request = command_request(COMMAND_CAPTURE);
	struct connection *daemon = invocation->daemon;
	struct error *error = invocation->error;

	json_put_string(request, "size", json_string(invocation->request, "size"));
	return connection_open(daemon, error) && connection_ask(daemon, request, NULL, error) &&
	       connection_check_reply(daemon, error) &&
	       picture_decode(daemon->received.payload, "the live picture", picture, error);
}

static void print_verdict(const struct invocation *invocation, const struct verdict *verdict)
{
	g_autofree char *sentence = verdict_describe(verdict);
	g_autoptr(json_object) json = json_object_new_object();

	json_put(json, "same", json_object_new_boolean(verdict->same));
	json_put_integer(json, "pixels", verdict->compared);
	json_put_integer(json, "differing", verdict->differing);
	json_put_integer(json, "beyond", verdict->beyond);
	json_put_integer(json, "allowed", verdict->allowed);
	json_put_integer(json, "cluster", verdict->cluster.weight);
	json_put_integer(json, "largest", verdict->largest);
	json_put_number(json, "mean", verdict->mean);
	if (invocation->json)
		puts(json_line(json));
	else
		printf("%s: %s\n", verdict->same ? "same" : "different", sentence);
}

static bool compare_and_report(struct invocation *invocation, const struct picture *pair,
                               const struct tolerance *tolerance)
{
	const char *diff_path = json_string(invocation->request, "diff");
	struct verdict verdict;
	struct picture diff = {0};
	if (!pictures_compare(&pair[0], &pair[1], tolerance, &verdict, diff_path ? &diff : NULL,
	                      invocation->error)) {
		if (!size_equal(pair[0].size, pair[1].size))
			invocation->error_status = EXIT_FAILURE;
		return false;
	}

	const bool ok = !diff_path || picture_save(&diff, diff_path, invocation->error);
	g_bytes_unref(diff.pixels);
	if (g_strcmp0(diff_path, "-") != 0)
		print_verdict(invocation, &verdict);
	invocation->failed = !verdict.same;
	return ok;
}

bool run_compare(struct invocation *invocation)
{
	json_object *arguments = invocation->request;
	struct error *error = invocation->error;
	const char *actual = json_string(arguments, "actual");
	struct tolerance tolerance;
	struct picture pair[2] = {0};

	/* As with cmp and diff, 1 means only that the pictures differ. */
	invocation->error_status = EXIT_TROUBLE;
	const bool ok =
		tolerance_read(&tolerance, arguments, error) &&
		picture_load(json_string(arguments, "expected"), &pair[0], error) &&
		(actual ? picture_load(actual, &pair[1], error) : fetch_live(invocation, &pair[1])) &&
		compare_and_report(invocation, pair, &tolerance);
	g_bytes_unref(pair[0].pixels);
	g_bytes_unref(pair[1].pixels);
	tolerance_finish(&tolerance);
	return ok;
}
