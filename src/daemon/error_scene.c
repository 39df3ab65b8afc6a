#include "daemon/error_scene.h"

#include "base/text.h"
#include "load/text/shaping.h"

/* The text is laid out once, at this size, and the overlay's `fit` scales it to any screen. Lines
 * of this length can still be read on a panel 320 pixels wide. */
#define FONT_SIZE 24
enum { WIDTH = 22 * FONT_SIZE, MARGIN = FONT_SIZE };

/* A reload drops sections that claim to come from a file, and keeps those of clients. */
static const struct origin own_origin = {.file = "<error>"};

static char *compose(const char *message, bool offer_console)
{
	g_autofree char *cause = g_strdup(message);

	text_make_printable(cause);
	return g_strconcat("Ringside cannot load its config\n\n", cause,
	                   "\n\nThe scene starts as soon as this is mended.",
	                   offer_console ? "\nPress Esc for the console." : "", NULL);
}

/* Returns the size that the text takes when it is wrapped. */
static struct size measure(const char *text)
{
	struct error unused;
	struct font_runs runs;
	if (!font_default(&unused))
		return (struct size){WIDTH, WIDTH};

	font_runs_init(&runs, text, NULL);
	const struct shaped_text shaped =
		shape_text(&runs, FONT_SIZE, ALIGN_LEFT, (struct size){WIDTH, LIMIT_PICTURE_SIDE});
	g_free(shaped.glyphs.items);
	font_runs_finish(&runs);
	return shaped.size;
}

/* The value is given as a client's would be, so a backslash in it is no escape. */
static void assign(struct settings *settings, const char *title, const char *key, const char *value)
{
	const struct section *old = settings_find(settings, title);
	struct section *section = old ? section_copy(old) : section_create(title, own_origin);
	struct error unused;

	section->origin = own_origin;
	section_assign(section, key, value, (struct origin){0}, &unused);
	settings_put(settings, section);
}

struct settings *error_scene_create(const struct source *source, const char *message,
                                    bool offer_console)
{
	struct settings *salvaged = source_salvage(source), *settings = settings_create();
	g_autofree char *text = compose(message, offer_console);
	const struct size size = measure(text);
	const struct size picture = {size.width * 11 / 10 + MARGIN, size.height * 11 / 10 + MARGIN};
	g_autofree char *room = g_strdup_printf("%dx%d", picture.width, picture.height);
	/* The box leaves a margin for overscan, and some slack for letters whose size is rounded up. */
	g_autofree char *box = g_strdup_printf("%d %d", size.width, picture.height * 93 / 100);

	settings_put(settings, section_ref(settings_find(salvaged, "display")));
	settings_destroy(salvaged);

	assign(settings, "display", "sleep_after", "never");
	/* Otherwise keys would reach a login prompt that the picture hides. */
	assign(settings, "display", "lock_console", "true");
	assign(settings, "render", "background", "#400000");
	assign(settings, "render", "antialias", "off");
	assign(settings, "overlay error", "text", text);
	assign(settings, "overlay error", "font_size", G_STRINGIFY(FONT_SIZE));
	assign(settings, "overlay error", "align", "left");
	assign(settings, "overlay error", "anchor", "center");
	assign(settings, "overlay error", "size", box);
	assign(settings, "overlay error", "fit", room);
	return settings;
}

void error_scene_hide(struct settings *settings)
{
	assign(settings, "display", "output", "headless");
}
