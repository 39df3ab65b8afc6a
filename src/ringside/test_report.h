/* Reports the results of picture tests: TAP as they run, then JUnit XML and an HTML failure
 * page. */
#pragma once

#include "image/picture.h"

/* The result of one test. Any of its pictures may have no pixels. */
struct outcome {
	const char *case_name, *picture_name; /* `picture_name` is NULL if the whole case failed. */
	bool passed;
	const char *message;
	struct picture expected, actual, diff;
};

struct report {
	int count, failures;
	GString *xml, *html;
};

void report_init(struct report *report);
void report_finish(struct report *report);

void report_add(struct report *report, const struct outcome *outcome);
void report_print_plan(const struct report *report);

bool report_save_junit(const struct report *report, const char *path, struct error *error);

/* Writes the failures as one self-contained HTML file, so that a CI system can keep it. */
bool report_save_page(const struct report *report, const char *path, struct error *error);
