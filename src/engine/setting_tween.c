#include "engine/setting_tween.h"

#include <string.h>

#include "config/value.h"
#include "engine/apply_section.h"
#include "engine/figure_parts.h"

struct tweens tweens_copy(const struct tweens *tweens)
{
	struct tweens copy = {0};
	array_for_each(tween, &tweens->all) {
		array_append(&copy.all, *tween);
		copy.all.items[copy.all.count - 1].title = g_strdup(tween->title);
		copy.all.items[copy.all.count - 1].key = g_strdup(tween->key);
	}
	return copy;
}

static void tween_finish(struct tween *tween)
{
	g_free(tween->title);
	g_free(tween->key);
}

void tweens_finish(struct tweens *tweens)
{
	array_finish_each(&tweens->all, tween_finish);
	g_clear_pointer(&tweens->places, g_hash_table_unref);
	*tweens = (struct tweens){0};
}

static int numbers_of(struct scratch_values *scratch, enum section_kind kind, const char *key,
                      float **numbers)
{
	struct error unknown;
	const struct option_spec *option = option_find(kind, key, &unknown);
	const int count = option ? value_numbers(option, key, &scratch->values, numbers) : 0;
	bool is_unset = option && option->blank_word;

	/* A word such as "auto" is stored as zeros, and cannot be interpolated with a number. */
	for (int i = 0; i < count; i++)
		is_unset &= (*numbers)[i] == 0;
	return is_unset && option->type != OPTION_OPTIONAL_COLOR && option->type != OPTION_OPTIONAL_RGBA
	           ? 0
	           : count;
}

static void ease(const struct tween *tween, struct scratch_values *scratch, enum section_kind kind,
                 nanoseconds now)
{
	float *numbers = NULL;
	if (now >= tween->since + tween->duration)
		return;

	/* A saved state may hold only three numbers for a colour, without its alpha. */
	const int count = numbers_of(scratch, kind, tween->key, &numbers);
	if (count != tween->count && !(count == 4 && tween->count == 3))
		return;

	const float t = ease_in_out((float)(now - tween->since) / (float)tween->duration);
	for (int i = 0; i < tween->count; i++)
		numbers[i] = tween->from[i] * (1 - t) + numbers[i] * t;
}

static char *label_of(const char *title, const char *key)
{
	return g_strconcat(title, "\n", key, NULL);
}

static void index_tween(struct tweens *tweens, int place)
{
	const struct tween *tween = &tweens->all.items[place];
	g_hash_table_insert(tweens->places, label_of(tween->title, tween->key),
	                    GINT_TO_POINTER(place + 1));
}

static struct tween *find_tween(struct tweens *tweens, const char *title, const char *key)
{
	if (!tweens->places) {
		tweens->places = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
		for (int i = 0; i < tweens->all.count; i++)
			index_tween(tweens, i);
	}
	g_autofree char *label = label_of(title, key);
	const int place = GPOINTER_TO_INT(g_hash_table_lookup(tweens->places, label)) - 1;
	return place < 0 ? NULL : &tweens->all.items[place];
}

void tweens_begin(struct tweens *tweens, const struct world *world, const struct section *old,
                  const char *key, nanoseconds now, nanoseconds duration)
{
	struct tween *tween = find_tween(tweens, old->title, key);
	struct scratch_values scratch;

	section_shown_values(world, old, &scratch);
	if (tween) {
		ease(tween, &scratch, old->kind, now);
		tween->duration = 0;
	}

	float *numbers = NULL;
	const int count = numbers_of(&scratch, old->kind, key, &numbers);
	if (count == 0 || duration == 0)
		return;

	if (!tween) {
		array_append(&tweens->all, (struct tween){g_strdup(old->title), g_strdup(key)});
		index_tween(tweens, tweens->all.count - 1);
		tweens->grouped = false;
		tween = &tweens->all.items[tweens->all.count - 1];
	}
	*tween = (struct tween){tween->title, tween->key, count, .since = now, .duration = duration};
	memcpy(tween->from, numbers, sizeof(*numbers) * count);
}

void tweens_end(struct tweens *tweens, const struct section *section)
{
	for (int i = 0; tweens->all.count && i < section->assignments.count; i++) {
		struct tween *tween = find_tween(tweens, section->title, section->assignments.items[i].key);
		if (tween)
			tween->duration = 0;
	}
}

static int by_title(const void *a, const void *b)
{
	return strcmp(((const struct tween *)a)->title, ((const struct tween *)b)->title);
}

static void apply_to_section(const struct tween *first, const struct tween *end,
                             struct world *world, nanoseconds now)
{
	const struct section *section = settings_find(world->settings, first->title);
	struct scratch_values scratch;
	if (!section)
		return;

	section_shown_values(world, section, &scratch);
	for (const struct tween *tween = first; tween < end; tween++)
		ease(tween, &scratch, section->kind, now);
	apply_appearance(world, section, &scratch.values);
}

void tweens_apply(struct tweens *tweens, struct world *world, nanoseconds now)
{
	struct tween *items = tweens->all.items;
	int kept = 0;

	if (!tweens->grouped)
		array_sort(&tweens->all, by_title);
	for (int first = 0, end = 0; first < tweens->all.count; first = end) {
		while (end < tweens->all.count && !strcmp(items[end].title, items[first].title))
			end++;
		apply_to_section(items + first, items + end, world, now);
	}
	array_for_each(tween, &tweens->all) {
		if (now < tween->since + tween->duration && settings_find(world->settings, tween->title))
			items[kept++] = *tween;
		else
			tween_finish(tween);
	}
	if (!tweens->grouped || kept < tweens->all.count)
		g_clear_pointer(&tweens->places, g_hash_table_unref);
	tweens->grouped = true;
	tweens->all.count = kept;
}
