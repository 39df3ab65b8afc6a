/* Bakes COLLADA's STEP keyframes into linear ones, because assimp interpolates every keyframe
 * linearly, whatever its sampler says. */
#include <string.h>

#include "importer/assimp/conversion.h"

#define SOURCE_PATTERN \
	"<source\\s[^>]*?\\bid\\s*=\\s*[\"']([^\"']*)[^>]*>\\s*<(?:float|Name)_array[^>]*>([^<]*)"
#define SAMPLER_PATTERN "<sampler(\\s[^>]*)>(.*?)</sampler>"
#define INPUT_PATTERN \
	"<input(?=[^>]*\\ssemantic\\s*=\\s*[\"'](\\w+))[^>]*\\ssource\\s*=\\s*[\"']#([^\"']*)"

struct baking {
	GHashTable *sources; /* Maps a source's id to the text of its array. */
	GRegex *input_regex;
	int baked;  /* The number of samplers baked so far. */
	char *lost; /* The first interpolation that cannot be played, or NULL. */
};

/* The tokens in each of a sampler's source arrays. */
struct animation_sampler {
	GPtrArray *times, *values, *interpolations;
};

static GRegex *compile(const char *pattern)
{
	return g_regex_new(pattern, G_REGEX_RAW | G_REGEX_DOTALL, 0, NULL);
}

/* Returns a table from the first group of each match to its second. */
static GHashTable *collect(GRegex *regex, const char *text, size_t size)
{
	GHashTable *table = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
	g_autoptr(GMatchInfo) match = NULL;

	g_regex_match_full(regex, text, (gssize)size, 0, 0, &match, NULL);
	for (; g_match_info_matches(match); g_match_info_next(match, NULL))
		g_hash_table_insert(table, g_match_info_fetch(match, 1), g_match_info_fetch(match, 2));
	return table;
}

/* Splits a source's array into tokens. The result is empty if there is no such source. */
static GPtrArray *words_of(const struct baking *baking, const char *id)
{
	static const char blanks[] = " \t\r\n";
	const char *text = id ? g_hash_table_lookup(baking->sources, id) : NULL;
	GPtrArray *words = g_ptr_array_new_with_free_func(g_free);

	while (text && *(text += strspn(text, blanks))) {
		const size_t length = strcspn(text, blanks);
		g_ptr_array_add(words, g_strndup(text, length));
		text += length;
	}
	return words;
}

/* A key's interpolation applies up to the next key, so the last key's has no effect. */
static bool has_steps(struct baking *baking, const GPtrArray *interpolations)
{
	bool steps = false;

	for (guint key = 0; key + 1 < interpolations->len; key++) {
		const char *name = interpolations->pdata[key];
		if (strcmp(name, "STEP") == 0)
			steps = true;
		else if (strcmp(name, "LINEAR") != 0 && !baking->lost)
			baking->lost = g_strdup(name);
	}
	return steps;
}

struct baked_keys {
	GString *times, *values;
	guint count, width;
};

static void add_key(struct baked_keys *keys, const struct animation_sampler *sampler, double time,
                    guint from)
{
	char number[G_ASCII_DTOSTR_BUF_SIZE];

	g_string_append_printf(keys->times, "%s ",
	                       g_ascii_formatd(number, sizeof(number), "%.9f", time));
	for (guint i = 0; i < keys->width; i++)
		g_string_append_printf(keys->values, "%s ",
		                       (const char *)sampler->values->pdata[from * keys->width + i]);
	keys->count++;
}

/* Each step becomes a ramp just long enough for floats to tell its ends apart. It ends just before
 * its key, so that the key's own time shows the new value however that time is rounded. */
static void add_keys(struct baked_keys *keys, const struct animation_sampler *sampler)
{
	double last = INFINITY;

	for (guint key = 0; key < sampler->times->len; key++) {
		const double time = g_ascii_strtod(sampler->times->pdata[key], NULL);
		const double jump = fmax(1e-4, fabs(time) * 1e-5);

		if (time - last > 3 * jump &&
		    strcmp(sampler->interpolations->pdata[key - 1], "STEP") == 0) {
			add_key(keys, sampler, time - 2 * jump, key - 1);
			add_key(keys, sampler, time - jump, key);
		}
		add_key(keys, sampler, time, key);
		last = time;
	}
}

static void write_source(GString *xml, const char *id, const GString *numbers, guint count,
                         guint width)
{
	g_string_append_printf(xml,
	                       "<source id='%s'><float_array id='%s-array' count='%u'>%s</float_array>"
	                       "<technique_common><accessor source='#%s-array' count='%u' stride='%u'>",
	                       id, id, count * width, numbers->str, id, count, width);
	for (guint i = 0; i < width; i++)
		g_string_append(xml, "<param type='float'/>");
	g_string_append(xml, "</accessor></technique_common></source>");
}

/* The baked sampler gets new sources, because other samplers may share the old ones. */
static void write_sampler(GString *xml, const struct animation_sampler *sampler,
                          const char *attributes, int number)
{
	g_autoptr(GString) times = g_string_new(NULL), values = g_string_new(NULL);
	g_autofree char *times_id = g_strdup_printf("ringside-times-%d", number),
					*values_id = g_strdup_printf("ringside-values-%d", number);
	struct baked_keys keys = {times, values, .width = sampler->values->len / sampler->times->len};

	add_keys(&keys, sampler);
	write_source(xml, times_id, times, keys.count, 1);
	write_source(xml, values_id, values, keys.count, keys.width);
	g_string_append_printf(xml,
	                       "<sampler%s><input semantic='INPUT' source='#%s'/>"
	                       "<input semantic='OUTPUT' source='#%s'/></sampler>",
	                       attributes, times_id, values_id);
}

static gboolean replace_sampler(const GMatchInfo *match, GString *xml, void *data)
{
	struct baking *baking = data;
	g_autofree char *whole = g_match_info_fetch(match, 0),
					*attributes = g_match_info_fetch(match, 1);
	g_autoptr(GHashTable) inputs = collect(baking->input_regex, whole, strlen(whole));
	g_autoptr(GPtrArray) interpolations =
		words_of(baking, g_hash_table_lookup(inputs, "INTERPOLATION"));

	if (!has_steps(baking, interpolations)) {
		g_string_append(xml, whole);
		return false;
	}

	g_autoptr(GPtrArray) times = words_of(baking, g_hash_table_lookup(inputs, "INPUT"));
	g_autoptr(GPtrArray) values = words_of(baking, g_hash_table_lookup(inputs, "OUTPUT"));
	if (times->len == interpolations->len && values->len > 0 && values->len % times->len == 0) {
		write_sampler(xml, &(struct animation_sampler){times, values, interpolations}, attributes,
		              baking->baked++);
	} else {
		g_string_append(xml, whole);
		baking->lost = baking->lost ?: g_strdup("STEP");
	}
	return false;
}

GBytes *samplers_bake_steps(struct input *input, GBytes *xml)
{
	size_t size = 0;
	const char *text = g_bytes_get_data(xml, &size);
	if (!text || !g_strstr_len(text, (gssize)size, "INTERPOLATION"))
		return g_bytes_ref(xml);

	g_autoptr(GRegex) source_regex = compile(SOURCE_PATTERN), input_regex = compile(INPUT_PATTERN),
					  sampler_regex = compile(SAMPLER_PATTERN);
	g_autoptr(GHashTable) sources = collect(source_regex, text, size);
	struct baking baking = {sources, input_regex};
	char *baked = g_regex_replace_eval(sampler_regex, text, (gssize)size, 0, 0, replace_sampler,
	                                   &baking, NULL);

	if (baking.lost)
		input_warn(input, "its %.20s keys are joined by straight lines; bake its animation",
		           baking.lost);
	g_free(baking.lost);
	return baked ? g_bytes_new_take(baked, strlen(baked)) : g_bytes_ref(xml);
}
