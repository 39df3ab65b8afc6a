#include "engine/memory_budget.h"

#include "engine/load_files.h"
#include "load/memory_tally.h"

static void tally_section(struct memory_tally *tally, const struct section *section)
{
	for (enum file_role role = 0; role < ROLE_COUNT; role++)
		memory_tally_add(tally, section->files[role]);
}

/* Counts a clip that a client sent. Any other clip belongs to a section, and is counted there. */
static void tally_sent_clip(struct memory_tally *tally, const struct playback *playback)
{
	if (playback->binding.model && playback->binding.model->resource.source)
		memory_tally_add(tally, playback->binding.model);
}

static void tally_clips(struct memory_tally *tally, const struct motion *motion,
                        struct scene_change change)
{
	if (change.motion) {
		array_for_each(figure, &change.motion->figures)
			tally_sent_clip(tally, &figure->playback);
		return;
	}
	array_for_each(figure, &motion->figures)
		if (figure != change.figure)
			tally_sent_clip(tally, &figure->player.playback);
	memory_tally_add(tally, change.clip_model);
}

static int64_t memory_after(const struct world *world, struct scene_change change)
{
	const struct settings *settings = change.settings ?: world->settings;
	const struct section *replaced =
		change.section ? settings_find(settings, change.section->title) : NULL;
	struct memory_tally tally = {0};

	array_for_each(section, &settings->sections)
		if (*section != replaced)
			tally_section(&tally, *section);
	if (change.section)
		tally_section(&tally, change.section);
	tally_clips(&tally, &world->motion, change);

	/* Meshes that are built from points are counted separately. New settings have none yet. */
	for (int i = 0; !change.settings && i < world->scene.drawables.count; i++)
		memory_tally_add(&tally, world->scene.drawables.items[i].mesh);
	memory_tally_finish(&tally);
	return tally.bytes;
}

/* The tally takes time in proportion to the scene, so it is skipped while the whole process uses
 * little memory. budget_check() makes the final decision. */
struct memory_limits budget_limits(const struct engine *engine, struct scene_change change)
{
	struct memory_limits limits = engine->world->scene.limits;

	if (memory_used(MEMORY_FIXED) > limits.budget / 8)
		limits.taken = memory_after(engine->world, change);
	return limits;
}

bool budget_check(const struct engine *engine, struct scene_change change, struct error *error)
{
	const struct world *world = engine->world;
	const struct memory_limits limits = load_limits(change.settings ?: world->settings);

	if (memory_fits(&limits, memory_used(MEMORY_FIXED), error))
		return true;

	const int64_t after = memory_after(world, change);
	return memory_fits(&limits, after, error) ||
	       (!change.settings && after <= memory_after(world, (struct scene_change){0}));
}

void budget_release_file_settings(struct engine *engine, const char *title)
{
	const struct section *file_settings = settings_find(engine->file_settings, title);
	const struct section *live = settings_find(engine->world->settings, title);
	if (!file_settings || !section_model(file_settings) ||
	    (live && section_model(live) == section_model(file_settings)))
		return;

	struct section *without = section_copy(file_settings);
	g_clear_pointer(&without->files[ROLE_MODEL], resource_unref);
	settings_put(engine->file_settings, without);
}
