#include "stage/tween.h"

#include <string.h>

#include "config/value.h"
#include "stage/dress.h"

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
	array_for_each(tween, &tweens->all)
		tween_finish(tween);
	g_free(tweens->all.items);
	*tweens = (struct tweens){0};
}

/* A section's values, with its own uniforms, to write numbers into. */
struct scratch {
	struct values values;
	struct uniforms uniforms;
};

static void scratch_init(struct scratch *scratch, const struct section *section)
{
	scratch->values = section->values;
	if (section->values.material.uniforms) {
		scratch->uniforms = *section->values.material.uniforms;
		scratch->values.material.uniforms = &scratch->uniforms;
	}
}

static int numbers_of(struct scratch *scratch, enum section_kind kind, const char *key,
                      float **numbers)
{
	struct error unknown;
	const struct option_spec *option = option_find(kind, key, &unknown);
	const int count = option ? value_numbers(option, key, &scratch->values, numbers) : 0;
	bool blank = option && option->blank_word;

	/* Nothing lies between "auto" and a number. */
	for (int i = 0; i < count; i++)
		blank &= (*numbers)[i] == 0;
	return blank && option->type != OPTION_OPTIONAL_COLOR ? 0 : count;
}

static void ease(const struct tween *tween, struct scratch *scratch, enum section_kind kind,
                 nanoseconds now)
{
	float *numbers = NULL;
	if (now >= tween->since + tween->duration ||
	    numbers_of(scratch, kind, tween->key, &numbers) != tween->count)
		return;

	const float t = ease_in_out((float)(now - tween->since) / (float)tween->duration);
	for (int i = 0; i < tween->count; i++)
		numbers[i] = tween->from[i] * (1 - t) + numbers[i] * t;
}

void tweens_begin(struct tweens *tweens, const struct section *old, const char *key,
                  nanoseconds now, nanoseconds duration)
{
	struct scratch scratch;
	int place = tweens->all.count;

	scratch_init(&scratch, old);
	for (int i = tweens->all.count - 1; i >= 0; i--) {
		struct tween *running = &tweens->all.items[i];
		if (strcmp(running->title, old->title) != 0)
			continue;
		place = i;
		if (!strcmp(running->key, key)) {
			ease(running, &scratch, old->kind, now);
			tween_finish(running);
			memmove(running, running + 1, sizeof(*running) * (--tweens->all.count - i));
		}
	}

	float *numbers = NULL;
	const int count = numbers_of(&scratch, old->kind, key, &numbers);
	if (count == 0 || duration == 0)
		return;

	array_reserve(&tweens->all, tweens->all.count + 1);
	struct tween *tween = &tweens->all.items[place];
	memmove(tween + 1, tween, sizeof(*tween) * (tweens->all.count++ - place));
	*tween = (struct tween){g_strdup(old->title), g_strdup(key), count, .since = now,
	                        .duration = duration};
	memcpy(tween->from, numbers, sizeof(*numbers) * count);
}

static void apply_to_section(const struct tween *first, const struct tween *end,
                             struct exhibit *exhibit, nanoseconds now)
{
	const struct section *section = settings_find(exhibit->settings, first->title);
	struct scratch scratch;
	if (!section)
		return;

	scratch_init(&scratch, section);
	for (const struct tween *tween = first; tween < end; tween++)
		ease(tween, &scratch, section->kind, now);
	dress_looks(exhibit, section, &scratch.values);
}

void tweens_apply(struct tweens *tweens, struct exhibit *exhibit, nanoseconds now)
{
	struct tween *items = tweens->all.items;
	int kept = 0;

	for (int first = 0, end = 0; first < tweens->all.count; first = end) {
		while (end < tweens->all.count && !strcmp(items[end].title, items[first].title))
			end++;
		apply_to_section(items + first, items + end, exhibit, now);
	}
	array_for_each(tween, &tweens->all) {
		if (now < tween->since + tween->duration && settings_find(exhibit->settings, tween->title))
			items[kept++] = *tween;
		else
			tween_finish(tween);
	}
	tweens->all.count = kept;
}
