#include "ringside/test_suite.h"

#include <string.h>
#include <unistd.h>

#include "base/text.h"
#include "image/compare.h"
#include "image/decode.h"
#include "ringside/script_runner.h"
#include "ringside/test_report.h"

#define SCENE_FILE "scene.ini"
#define SCRIPT_FILE "script.jsonl"
#define PAGE_FILE "ringside-report.html"

struct suite {
	const struct suite_options *options;
	const char *const *overrides;
	struct gpu *gpu;
	struct report report;
};

struct test_case {
	struct suite *suite;
	const char *folder, *name;
	GHashTable *pictures; /* The names of the captures so far. */
};

/* Leaves the reason for a failure in `error`. */
static bool matches(struct outcome *outcome, const char *golden, const struct tolerance *tolerance,
                    struct error *error)
{
	struct verdict verdict;

	if (!g_file_test(golden, G_FILE_TEST_EXISTS))
		return fail(error, ERROR_BAD_FILE, "there is no golden picture %s; --update makes it",
		            golden);
	if (!picture_load(golden, &outcome->expected, error) ||
	    !pictures_compare(&outcome->expected, &outcome->actual, tolerance, &verdict, &outcome->diff,
	                      error))
		return false;

	g_autofree char *sentence = verdict_describe(&verdict);
	return verdict.same || fail(error, ERROR_BAD_VALUE, "%s", sentence);
}

/* --update keeps a golden that passes, so that another driver's rounding changes no file. */
static void check_golden(const struct test_case *test, struct outcome *outcome,
                         const struct tolerance *tolerance)
{
	g_autofree char *golden = g_strdup_printf("%s/%s.png", test->folder, outcome->picture_name);
	struct error error;

	outcome->passed = matches(outcome, golden, tolerance, &error);
	outcome->message = outcome->passed ? NULL : error.message;
	if (!outcome->passed && test->suite->options->update &&
	    picture_save(&outcome->actual, golden, &error)) {
		outcome->passed = true;
		outcome->message = "updated";
	}
	report_add(&test->suite->report, outcome);
	outcome->message = NULL;
}

static bool check_capture(const struct test_case *test, const char *name, json_object *settings,
                          struct error *error)
{
	if (!*name || strchr(name, '/'))
		return fail(error, ERROR_BAD_VALUE, "'%.80s' cannot name a picture in the case's folder",
		            name);
	if (!g_hash_table_add(test->pictures, g_strdup(name)))
		return fail(error, ERROR_BAD_VALUE, "two captures are named '%.80s'", name);
	if (settings) {
		json_object_object_foreach(settings, key, value)
			if (value && text_parse_choice(key, tolerance_keys, error) < 0)
				return fail_within(error, "compare");
	}
	return true;
}

/* A capture with no name, as in a recording, only marks a moment. */
static bool on_capture(struct runner *runner, const struct call *call, struct error *error)
{
	const struct test_case *test = runner->data;
	json_object *settings = json_member(call->request.json, "compare");
	struct outcome outcome = {test->name, json_string(call->request.json, "name")};
	struct tolerance tolerance;
	if (!outcome.picture_name)
		return true;

	const bool ok = tolerance_read(&tolerance, settings, error) &&
	                check_capture(test, outcome.picture_name, settings, error) &&
	                script_runner_draw(runner, call->capture.size, &outcome.actual, error);
	progress_clear(&runner->progress);
	if (ok)
		check_golden(test, &outcome, &tolerance);
	g_bytes_unref(outcome.expected.pixels);
	g_bytes_unref(outcome.actual.pixels);
	g_bytes_unref(outcome.diff.pixels);
	tolerance_finish(&tolerance);
	return ok;
}

static void run_case(struct suite *suite, const char *folder, const char *name)
{
	g_autofree char *scene = g_build_filename(folder, SCENE_FILE, NULL),
					*script = g_build_filename(folder, SCRIPT_FILE, NULL);
	g_autoptr(GHashTable) pictures = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	const struct source source = {scene, suite->overrides};
	struct test_case test = {suite, folder, name, pictures};
	struct runner runner;
	struct error error;

	bool ok = script_runner_init(&runner, &source, script, suite->gpu, &error);
	runner.on_capture = on_capture;
	runner.data = &test;
	ok = ok && script_runner_run(&runner, END_OF_SCRIPT, &error) &&
	     (g_hash_table_size(pictures) > 0 ||
	      fail(&error, ERROR_BAD_FILE,
	           "%s checks nothing; add {\"cmd\":\"capture\",\"name\":\"NAME\"}", script));
	script_runner_finish(&runner);
	if (!ok)
		report_add(&suite->report, &(struct outcome){name, .message = error.message});
}

static bool has_file(const char *folder, const char *file)
{
	g_autofree char *path = g_build_filename(folder, file, NULL);
	return g_file_test(path, G_FILE_TEST_EXISTS);
}

static int by_name(const void *a, const void *b)
{
	return strcmp(*(char *const *)a, *(char *const *)b);
}

/* Either file makes a folder a case, so that a lost file fails the test instead of hiding it. */
static bool is_case(const char *folder)
{
	return has_file(folder, SCENE_FILE) || has_file(folder, SCRIPT_FILE);
}

/* `prefix` is the folder's name within the suite. Symlinks are followed only if they lead to a
 * case, so they cannot cause a loop. */
static void run_folder(struct suite *suite, const char *folder, const char *prefix)
{
	g_autoptr(GError) cause = NULL;
	g_autoptr(GDir) listing = g_dir_open(folder, 0, &cause);
	g_autoptr(GPtrArray) entries = g_ptr_array_new_with_free_func(g_free);
	struct error error;

	if (!listing) {
		error_set(&error, ERROR_BAD_FILE, "%s", cause->message);
		report_add(&suite->report, &(struct outcome){folder, .message = error.message});
		return;
	}
	for (const char *entry; (entry = g_dir_read_name(listing));)
		g_ptr_array_add(entries, g_strdup(entry));
	g_ptr_array_sort(entries, by_name);

	for (guint i = 0; i < entries->len; i++) {
		const char *entry = entries->pdata[i];
		g_autofree char *path = g_build_filename(folder, entry, NULL),
						*name = g_build_filename(prefix, entry, NULL);
		if (entry[0] == '.' || !g_file_test(path, G_FILE_TEST_IS_DIR))
			continue;
		if (is_case(path))
			run_case(suite, path, name);
		else if (!g_file_test(path, G_FILE_TEST_IS_SYMLINK))
			run_folder(suite, path, name);
	}
}

/* Writes the reports. A pass deletes the default HTML page, which would show outdated failures. */
static bool conclude(const struct suite *suite, struct error *error)
{
	const struct suite_options *options = suite->options;
	const struct report *report = &suite->report;
	g_autofree char *page = options->page ? g_strdup(options->page)
	                                      : g_build_filename(options->folder, PAGE_FILE, NULL);

	report_print_plan(report);
	if (report->count == 0)
		return fail(error, ERROR_BAD_FILE,
		            "%s holds no case: a folder with " SCENE_FILE " and " SCRIPT_FILE,
		            options->folder);
	if (options->junit && !report_save_junit(report, options->junit, error))
		return false;
	if (report->failures == 0 && !options->page)
		unlink(page);
	if (report->failures == 0)
		return true;
	if (!report_save_page(report, page, error))
		return fail_within(error, "%d of %d failed", report->failures, report->count);
	return fail(error, ERROR_BAD_VALUE, "%d of %d failed; see %s", report->failures, report->count,
	            page);
}

bool suite_run(const struct source *source, const struct suite_options *options,
               struct error *error)
{
	if (!g_file_test(options->folder, G_FILE_TEST_IS_DIR))
		return fail(error, ERROR_BAD_FILE, "%s is not a folder", options->folder);

	struct suite suite = {options, source->overrides, gpu_create(-1, error)};
	g_autofree char *absolute = g_canonicalize_filename(options->folder, NULL),
					*name = g_path_get_basename(absolute);
	if (!suite.gpu)
		return false;

	report_init(&suite.report);
	if (is_case(options->folder))
		run_case(&suite, options->folder, name);
	else
		run_folder(&suite, options->folder, "");

	const bool passed = conclude(&suite, error);
	report_finish(&suite.report);
	gpu_destroy(suite.gpu);
	return passed;
}
