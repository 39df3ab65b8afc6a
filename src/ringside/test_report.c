#include "ringside/test_report.h"

#include <stdio.h>
#include <string.h>

#include "base/file.h"
#include "base/text.h"

static const char page_head[] =
	"<!DOCTYPE html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
	"<meta name=\"viewport\" content=\"width=device-width\">\n"
	"<title>Ringside picture tests</title>\n<style>\n"
	"body { margin: 2rem; font: 16px/1.5 system-ui, sans-serif; color-scheme: light dark }\n"
	"h2 { margin: 2.5rem 0 0; overflow-wrap: anywhere }\n"
	"div { display: grid; grid-template-columns: repeat(3, minmax(0, 1fr)); gap: 1rem }\n"
	"figure { margin: 0 }\nimg { width: 100%; display: block }\n</style>\n";

void report_init(struct report *report)
{
	*report = (struct report){.xml = g_string_new(NULL), .html = g_string_new(NULL)};
	puts("TAP version 13");
}

void report_finish(struct report *report)
{
	g_string_free(report->xml, true);
	g_string_free(report->html, true);
}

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
static void print_tap(const struct report *report, const struct outcome *outcome, const char *title)
{
	g_autoptr(GString) escaped = g_string_new(title);
	g_string_replace(escaped, "\\", "\\\\", 0);
	g_string_replace(escaped, "#", "\\#", 0);

	printf("%sok %d - %s\n", outcome->passed ? "" : "not ", report->count, escaped->str);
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

void report_add(struct report *report, const struct outcome *outcome)
{
	g_autofree char *case_name = printable(outcome->case_name);
	g_autofree char *name = printable(outcome->picture_name ?: "script");
	g_autofree char *title =
		outcome->picture_name ? g_strconcat(case_name, "/", name, NULL) : g_strdup(case_name);

	report->count++;
	report->failures += !outcome->passed;
	print_tap(report, outcome, title);

	append_markup(report->xml, "<testcase classname=\"%s\" name=\"%s\">", case_name, name);
	if (!outcome->passed) {
		append_markup(report->xml, "<failure message=\"%s\"/>", outcome->message);
		append_failure(report->html, outcome, title);
	}
	g_string_append(report->xml, "</testcase>\n");
}

void report_print_plan(const struct report *report)
{
	printf("1..%d\n", report->count);
}

static bool save_text(const char *path, char *text, struct error *error)
{
	g_autoptr(GBytes) bytes = g_bytes_new_take(text, strlen(text));
	return file_write(path, bytes, error);
}

bool report_save_junit(const struct report *report, const char *path, struct error *error)
{
	return save_text(path,
	                 g_strdup_printf("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n"
	                                 "<testsuite name=\"ringside\" tests=\"%d\" "
	                                 "failures=\"%d\">\n%s</testsuite>\n</testsuites>\n",
	                                 report->count, report->failures, report->xml->str),
	                 error);
}

bool report_save_page(const struct report *report, const char *path, struct error *error)
{
	return save_text(path,
	                 g_strdup_printf("%s<h1>%d of %d picture tests failed</h1>\n"
	                                 "<p>In a diff, red is beyond the tolerance, yellow is within "
	                                 "it, and blue is ignored.</p>\n%s</html>\n",
	                                 page_head, report->failures, report->count, report->html->str),
	                 error);
}
