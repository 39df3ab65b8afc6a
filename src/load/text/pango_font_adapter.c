#include "load/text/pango_font_adapter.h"

typedef struct {
	PangoFont parent;
	PangoFontMap *map; /* borrowed */
	const struct font *font;
} ChosenFont;

/* A font's family name here is its serial number. */
typedef struct {
	PangoFontMap parent;
	GHashTable *by_family;
} ChosenFontMap;

typedef PangoFontClass ChosenFontClass;
typedef PangoFontMapClass ChosenFontMapClass;

static GType chosen_font_get_type(void);
static GType chosen_font_map_get_type(void);

/* NOLINTBEGIN(performance-no-int-to-ptr): GObject's macros make the casts. */
G_DEFINE_TYPE(ChosenFont, chosen_font, PANGO_TYPE_FONT)
G_DEFINE_TYPE(ChosenFontMap, chosen_font_map, PANGO_TYPE_FONT_MAP)
/* NOLINTEND(performance-no-int-to-ptr) */

static const struct font *font_of(PangoFont *font)
{
	return ((ChosenFont *)font)->font;
}

static PangoFontDescription *describe(PangoFont *font)
{
	PangoFontDescription *description = pango_font_description_new();
	g_autofree char *family = g_strdup_printf("%u", font_of(font)->serial);

	pango_font_description_set_family(description, family);
	pango_font_description_set_absolute_size(description, FONT_EM);
	return description;
}

/* Pango only breaks and shapes the lines, so it needs no heights. */
static void get_glyph_extents(PangoFont *font, PangoGlyph glyph, PangoRectangle *ink,
                              PangoRectangle *logical)
{
	const hb_codepoint_t drawn = glyph & PANGO_GLYPH_UNKNOWN_FLAG ? 0 : glyph;

	if (ink)
		*ink = (PangoRectangle){0};
	if (logical)
		*logical =
			(PangoRectangle){.width = hb_font_get_glyph_h_advance(font_of(font)->shaper, drawn)};
}

/* With no font, this call returns Pango's stock metrics. */
static PangoFontMetrics *get_metrics(PangoFont *font, PangoLanguage *language)
{
	return pango_font_get_metrics(NULL, language);
}

static PangoFontMap *get_font_map(PangoFont *font)
{
	return ((ChosenFont *)font)->map;
}

static hb_font_t *create_hb_font(PangoFont *font)
{
	return hb_font_reference(font_of(font)->shaper);
}

static void chosen_font_class_init(ChosenFontClass *class)
{
	class->describe = class->describe_absolute = describe;
	class->get_glyph_extents = get_glyph_extents;
	class->get_metrics = get_metrics;
	class->get_font_map = get_font_map;
	class->create_hb_font = create_hb_font;
}

static void chosen_font_init(ChosenFont *font)
{
}

static PangoFont *load_font(PangoFontMap *map, PangoContext *context,
                            const PangoFontDescription *description)
{
	PangoFont *font = g_hash_table_lookup(((ChosenFontMap *)map)->by_family,
	                                      pango_font_description_get_family(description));
	return font ? g_object_ref(font) : NULL;
}

/* Pango's fallback is off, so the set that it asks for is never searched. */
static PangoFontset *load_fontset(PangoFontMap *map, PangoContext *context,
                                  const PangoFontDescription *description, PangoLanguage *language)
{
	return PANGO_FONTSET(pango_fontset_simple_new(language));
}

static void finalize_map(GObject *map)
{
	g_hash_table_unref(((ChosenFontMap *)map)->by_family);
	G_OBJECT_CLASS(chosen_font_map_parent_class)->finalize(map);
}

static void chosen_font_map_class_init(ChosenFontMapClass *class)
{
	G_OBJECT_CLASS(class)->finalize = finalize_map;
	class->load_font = load_font;
	class->load_fontset = load_fontset;
}

static void chosen_font_map_init(ChosenFontMap *map)
{
	map->by_family = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_object_unref);
}

/* Adds the font to the map unless it is there, and returns an attribute that selects it. */
static PangoAttribute *select_font(ChosenFontMap *map, const struct font_run *run)
{
	g_autofree char *family = g_strdup_printf("%u", run->font->serial);
	PangoAttribute *attribute = pango_attr_family_new(family);

	if (!g_hash_table_contains(map->by_family, family)) {
		ChosenFont *font = g_object_new(chosen_font_get_type(), NULL);
		font->map = PANGO_FONT_MAP(map);
		font->font = run->font;
		g_hash_table_insert(map->by_family, g_steal_pointer(&family), font);
	}
	attribute->start_index = run->start;
	attribute->end_index = run->end;
	return attribute;
}

PangoLayout *font_map_create_layout(const struct font_runs *runs)
{
	ChosenFontMap *map = g_object_new(chosen_font_map_get_type(), NULL);
	PangoContext *context = pango_font_map_create_context(PANGO_FONT_MAP(map));
	PangoAttrList *attributes = pango_attr_list_new();

	/* With the language undetermined, Pango takes none from the locale or the environment. */
	pango_context_set_language(context, pango_language_from_string("und"));
	pango_context_set_round_glyph_positions(context, false);
	pango_attr_list_insert(attributes, pango_attr_fallback_new(false));
	array_for_each(run, &runs->all)
		pango_attr_list_insert(attributes, select_font(map, run));

	PangoLayout *layout = pango_layout_new(context);
	pango_layout_set_text(layout, runs->text, -1);
	pango_layout_set_attributes(layout, attributes);
	pango_attr_list_unref(attributes);
	g_object_unref(context);
	g_object_unref(map);
	return layout;
}

const struct font *font_map_font_of(const PangoItem *item)
{
	return font_of(item->analysis.font);
}
