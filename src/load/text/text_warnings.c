#include "load/text/text_warnings.h"

#include "base/log.h"

enum { MOST_NAMED = 8 }; /* characters in one message */

static void describe_missing(GString *message, const struct font_runs *runs)
{
	g_string_append(message, "no installed font has");
	for (int i = 0; i < MIN(runs->missing.count, MOST_NAMED); i++)
		g_string_append_printf(message, "%s U+%04X", i ? "," : "", runs->missing.items[i]);
	if (runs->missing.count > MOST_NAMED)
		g_string_append_printf(message, " and %d more", runs->missing.count - MOST_NAMED);
	g_string_append(message, ", so a box shows instead; install one that does, and reload");
}

/* Returns whether any of the missing characters is new for that owner. */
static bool note_missing(const struct font_runs *runs, const char *owner)
{
	bool is_new = false;

	array_for_each(character, &runs->missing)
		is_new |= log_is_new("%s lacks U+%04X", owner, *character);
	return is_new;
}

static bool overflows(const struct font_runs *runs, const struct text_request *request)
{
	if (!request->box.width)
		return false;

	const struct shaped_text shaped =
		shape_text(runs, request->pixels, request->align, request->box);
	g_free(shaped.glyphs.items);
	return shaped.overflows;
}

char *text_warn_of_faults(const char *owner, const struct text_request *request)
{
	g_autoptr(GString) faults = g_string_new(NULL);
	struct font_runs runs;

	font_runs_init(&runs, request->text, request->font);
	note_missing(&runs, "");
	bool is_new = note_missing(&runs, owner);
	if (runs.missing.count)
		describe_missing(faults, &runs);
	if (overflows(&runs, request)) {
		is_new |= log_is_new("%s overflows", owner);
		g_string_append_printf(faults, "%sit runs out of its box, even at half its font_size",
		                       faults->len ? "; and " : "");
	}
	font_runs_finish(&runs);

	if (is_new)
		log_warning("%s: %s", owner, faults->str);
	return faults->len ? g_strconcat(owner, ": ", faults->str, NULL) : NULL;
}

void report_unnoticed(const struct font_runs *runs)
{
	if (!note_missing(runs, ""))
		return;

	g_autoptr(GString) fault = g_string_new(NULL);
	describe_missing(fault, runs);
	log_warning("the text '%.80s': %s", runs->text, fault->str);
}
