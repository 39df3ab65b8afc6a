/* Implements `ringside test`, which runs golden-image tests. Each case is a folder with a config, a
 * script and its golden pictures. Results go out as TAP, and then as JUnit XML and an HTML page. */
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "base/text.h"
#include "image/compare.h"
#include "image/decode_png.h"
#include "ringside/script_runner.h"
#include "ringside/subcommands.h"

#define SCENE_FILE "scene.ini"
#define SCRIPT_FILE "script.jsonl"
#define PAGE_FILE "ringside-report.html"

static const char page_head[] =
	"<!DOCTYPE html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
	"<meta name=\"viewport\" content=\"width=device-width\">\n"
	"<title>Ringside picture tests</title>\n<style>\n"
	"body { margin: 2rem; font: 16px/1.5 system-ui, sans-serif; color-scheme: light dark }\n"
	"h2 { margin: 2.5rem 0 0; overflow-wrap: anywhere }\n"
	"div { display: grid; grid-template-columns: repeat(3, minmax(0, 1fr)); gap: 1rem }\n"
	"figure { margin: 0 }\nimg { width: 100%; display: block }\n</style>\n";

/* The result of one test. Any of its pictures may have no pixels. */
struct outcome {
	const char *case_name, *picture_name; /* `picture_name` is NULL if the whole case failed. */
	bool passed;
	const char *message;
	struct picture expected, actual, diff;
};

struct suite {
	const struct command_line *options;
	struct gpu *gpu;
	int count, failures;
	GString *xml, *html;
};

struct test_case {
	struct suite *suite;
	const char *folder, *name;
	GHashTable *pictures; /* The names of the captures so far. */
};

/* Escapes every argument, because names come from folders and scripts and must not become
 * markup. */
G_GNUC_PRINTF(2, 3) static void append_markup(GString *out, const char *format, ...)
{
	va_list arguments;
	va_start(arguments, format);
	g_autofree char *markup = g_markup_vprintf_escaped(format, arguments);
	va_end(arguments);
	g_string_append(out, markup);
}

/* An unescaped '#' could turn a failure into a TODO. */
static void print_tap(const struct suite *suite, const struct outcome *outcome, const char *title)
{
	g_autoptr(GString) escaped = g_string_new(title);
	g_string_replace(escaped, "\\", "\\\\", 0);
	g_string_replace(escaped, "#", "\\#", 0);

	printf("%sok %d - %s\n", outcome->passed ? "" : "not ", suite->count, escaped->str);
	if (outcome->message)
		printf("# %s\n", outcome->message);
	fflush(stdout);
}

static void append_figure(GString *html, const char *caption, const struct picture *picture)
{
	struct error error;
	g_autoptr(GBytes) png = picture->pixels ? picture_encode(picture, PICTURE_PNG, &error) : NULL;
	g_autofree char *data =
		png ? g_base64_encode(g_bytes_get_data(png, NULL), g_bytes_get_size(png)) : NULL;

	append_markup(html, "<figure><figcaption>%s%s</figcaption>", caption, data ? "" : ": none");
	if (data)
		append_markup(html, "<img alt=\"%s\" src=\"data:image/png;base64,%s\">", caption, data);
	g_string_append(html, "</figure>\n");
}

static void append_failure(GString *html, const struct outcome *outcome, const char *title)
{
	append_markup(html, "<h2>%s</h2>\n<p>%s</p>\n", title, outcome->message);
	if (!outcome->picture_name)
		return;
	g_string_append(html, "<div>\n");
	append_figure(html, "Expected", &outcome->expected);
	append_figure(html, "Actual", &outcome->actual);
	append_figure(html, "Diff", &outcome->diff);
	g_string_append(html, "</div>\n");
}

static char *printable(const char *text)
{
	char *copy = g_strdup(text);
	text_make_printable(copy);
	return copy;
}

static void report_outcome(struct suite *suite, const struct outcome *outcome)
{
	g_autofree char *case_name = printable(outcome->case_name);
	g_autofree char *name = printable(outcome->picture_name ?: "script");
	g_autofree char *title =
		outcome->picture_name ? g_strconcat(case_name, "/", name, NULL) : g_strdup(case_name);

	suite->count++;
	suite->failures += !outcome->passed;
	print_tap(suite, outcome, title);

	append_markup(suite->xml, "<testcase classname=\"%s\" name=\"%s\">", case_name, name);
	if (!outcome->passed) {
		append_markup(suite->xml, "<failure message=\"%s\"/>", outcome->message);
		append_failure(suite->html, outcome, title);
	}
	g_string_append(suite->xml, "</testcase>\n");
}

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
	report_outcome(test->suite, outcome);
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
	const struct source source = {scene, suite->options->source.overrides};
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
		report_outcome(suite, &(struct outcome){name, .message = error.message});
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
		report_outcome(suite, &(struct outcome){folder, .message = error.message});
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

static bool save_text(const char *path, char *text, struct error *error)
{
	g_autoptr(GBytes) bytes = g_bytes_new_take(text, strlen(text));
	return file_write(path, bytes, error);
}

static bool save_junit(const struct suite *suite, const char *path, struct error *error)
{
	return save_text(path,
	                 g_strdup_printf("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n"
	                                 "<testsuite name=\"ringside\" tests=\"%d\" "
	                                 "failures=\"%d\">\n%s</testsuite>\n</testsuites>\n",
	                                 suite->count, suite->failures, suite->xml->str),
	                 error);
}

/* The page is self-contained, so that a CI system can keep it. */
static bool save_page(const struct suite *suite, const char *path, struct error *error)
{
	return save_text(path,
	                 g_strdup_printf("%s<h1>%d of %d picture tests failed</h1>\n"
	                                 "<p>In a diff, red is beyond the tolerance, yellow is within "
	                                 "it, and blue is ignored.</p>\n%s</html>\n",
	                                 page_head, suite->failures, suite->count, suite->html->str),
	                 error);
}

/* Writes the reports. A pass deletes the default HTML page, which would show outdated failures. */
static bool conclude(const struct suite *suite, struct error *error)
{
	const struct command_line *options = suite->options;
	g_autofree char *page = options->report ? g_strdup(options->report)
	                                        : g_build_filename(options->operand, PAGE_FILE, NULL);

	printf("1..%d\n", suite->count);
	if (suite->count == 0)
		return fail(error, ERROR_BAD_FILE,
		            "%s holds no case: a folder with " SCENE_FILE " and " SCRIPT_FILE,
		            options->operand);
	if (options->junit && !save_junit(suite, options->junit, error))
		return false;
	if (suite->failures == 0 && !options->report)
		unlink(page);
	if (suite->failures == 0)
		return true;
	if (!save_page(suite, page, error))
		return fail_within(error, "%d of %d failed", suite->failures, suite->count);
	return fail(error, ERROR_BAD_VALUE, "%d of %d failed; see %s", suite->failures, suite->count,
	            page);
}

bool run_test(const struct command_line *options, struct error *error)
{
	if (!g_file_test(options->operand, G_FILE_TEST_IS_DIR))
		return fail(error, ERROR_BAD_FILE, "%s is not a folder", options->operand);

	/* The disk cache is off by default, so that a test depends on no earlier run and leaves
	 * nothing. */
	g_setenv("CACHE_DIRECTORY", "/dev/null", false);

	g_autoptr(GString) xml = g_string_new(NULL), html = g_string_new(NULL);
	struct suite suite = {options, gpu_create(-1, error), .xml = xml, .html = html};
	g_autofree char *absolute = g_canonicalize_filename(options->operand, NULL),
					*name = g_path_get_basename(absolute);
	if (!suite.gpu)
		return false;

	puts("TAP version 13");
	if (is_case(options->operand))
		run_case(&suite, options->operand, name);
	else
		run_folder(&suite, options->operand, "");

	const bool passed = conclude(&suite, error);
	gpu_destroy(suite.gpu);
	return passed;
}
