#include "engine/text_check.h"

#include "engine/overlay_layout.h"
#include "load/text/installed_fonts.h"
#include "load/text/text_warnings.h"

/* Returns the text that the section shows, or NULL. The world reports a missing default font. */
static const char *text_of(const struct section *section)
{
	const struct values *values = &section->values;
	const char *own = values->overlay.text ?: values->geometry.text;
	const char *text = values->stale.after > 0 ? values->stale.text : own;
	struct error unreported;

	return text && *text && font_default(&unreported) ? text : NULL;
}

static const struct font *font_of(const struct section *section)
{
	return (const struct font *)section->files[ROLE_FONT];
}

/* The debug view labels every node, and any later node's name may need a fallback font. */
static bool names_would_wait(const struct section *section)
{
	return section->values.render.debug & DEBUG_NAMES && !installed_fonts_are_listed();
}

char *text_check(const struct section *section)
{
	struct text_request request = {text_of(section), font_of(section)};

	if (names_would_wait(section))
		installed_fonts_list();
	if (!request.text)
		return NULL;

	const bool is_overlay = section->kind == SECTION_OVERLAY;
	g_autofree char *owner = g_strdup_printf(
		"[%s] %s", section->title, section->kind == SECTION_FIGURE ? "stale_text" : "text");
	if (is_overlay)
		request = overlay_text_request(&section->values.overlay, font_of(section), 1);
	return text_warn_of_faults(owner, &request);
}

bool text_check_would_wait(const struct section *section)
{
	const char *text = text_of(section);
	return names_would_wait(section) || (text && font_runs_would_wait(text, font_of(section)));
}

static void read_fallback_fonts(const char *text, const struct font *own)
{
	struct error unreported;
	struct font_runs runs;
	if (!text || !font_default(&unreported))
		return;

	font_runs_init(&runs, text, own);
	font_runs_finish(&runs);
}

void text_check_prepare_section(const struct section *section)
{
	if (names_would_wait(section))
		installed_fonts_list();
	read_fallback_fonts(text_of(section), font_of(section));
}

void text_check_prepare(const char *text)
{
	read_fallback_fonts(text, NULL);
}
