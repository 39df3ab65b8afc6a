#include "stage/stage.h"

#include <string.h>

#include "stage/dress.h"
#include "stage/load.h"

static void frame_camera(struct stage *stage)
{
	dress_frame_camera(stage->exhibit, stage->subject, stage->picture, stage->now);
	stage_touch(stage);
}

/* An empty scene is framed as if someone stood in it. */
static void choose_subject(struct stage *stage)
{
	stage->subject = scene_rest_bounds(&stage->exhibit->scene);
	if (bounds_empty(stage->subject))
		stage->subject = (struct bounds){VEC3(-1, -1, -1), VEC3(1, 2, 1)};
	frame_camera(stage);
}

struct stage *stage_create(const struct source *source, struct error *error)
{
	struct settings *settings = load_settings(source, error);
	if (!settings)
		return NULL;

	struct stage *stage = g_new0(struct stage, 1);
	stage->source = source;
	stage->filed = settings_copy(settings);
	stage->speed = 1;
	stage->restyled = true;
	stage->exhibit = exhibit_build(settings, &stage->stock, NULL, error);
	if (!stage->exhibit) {
		stage_destroy(stage);
		return NULL;
	}
	stage->picture = display_headless_size(stage_display(stage));
	choose_subject(stage);
	return stage;
}

void stage_destroy(struct stage *stage)
{
	if (!stage)
		return;
	exhibit_destroy(stage->exhibit);
	settings_destroy(stage->filed);
	stock_finish(&stage->stock);
	g_free(stage->shown.items);
	g_free(stage);
}

void stage_touch(struct stage *stage)
{
	stage->settled = false;
	stage->touched = true;
}

static bool is_moving(const struct stage *stage)
{
	return stage->speed != 0 && motion_moving(&stage->exhibit->motion, stage->now);
}

void stage_start_clock(struct stage *stage, nanoseconds host_now)
{
	stage->host_now = stage->host_since = host_now;
}

void stage_set_time(struct stage *stage, nanoseconds host_now)
{
	if (host_now <= stage->host_now)
		return;
	if (stage->settled && is_moving(stage))
		stage_touch(stage);

	stage->host_now = host_now;
	stage->now = stage->since + scaled_time(host_now - stage->host_since, stage->speed);
}

void stage_set_speed(struct stage *stage, double speed)
{
	stage->since = stage->now;
	stage->host_since = stage->host_now;
	stage->speed = speed;
}

void stage_resize(struct stage *stage, struct size picture)
{
	if (size_equal(stage->picture, picture))
		return;
	stage->picture = picture;
	frame_camera(stage);
}

const struct scene *stage_scene(struct stage *stage)
{
	struct exhibit *exhibit = stage->exhibit;
	if (!stage->settled) {
		motion_advance(&exhibit->motion, &exhibit->scene, stage->now);
		scene_resolve(&exhibit->scene);
		stage->settled = true;
	}
	return &exhibit->scene;
}

bool stage_wants_frame(const struct stage *stage)
{
	return stage->touched || is_moving(stage);
}

/* Comparing the outcome, not the requests, also catches a sender that repeats one pose for ever. */
bool stage_begin_frame(struct stage *stage)
{
	const struct scene *scene = stage_scene(stage);
	const int count = scene->worlds.count;
	const size_t size = sizeof(mat4s) * count;
	const bool changed = stage->restyled || count != stage->shown.count ||
	                     memcmp(stage->shown.items, scene->worlds.items, size) != 0;

	if (changed) {
		array_reserve(&stage->shown, count);
		stage->shown.count = count;
		memcpy(stage->shown.items, scene->worlds.items, size);
	}
	stage->touched = stage->restyled = false;
	return changed;
}

void stage_replace(struct stage *stage, struct exhibit *exhibit, const struct motion_memory *memory)
{
	motion_recall(&exhibit->motion, &exhibit->scene, memory, stage->now);
	exhibit_destroy(stage->exhibit);
	stage->exhibit = exhibit;
	stage->restyled = true;
	frame_camera(stage);
}

/* Builds beside the running exhibit, which a failure therefore leaves alone. */
static bool rebuild(struct stage *stage, struct settings *settings, const struct section *changed,
                    struct error *error)
{
	struct exhibit *next = exhibit_build(settings, &stage->stock, changed, error);
	if (!next)
		return false;

	const struct scene *scene = stage_scene(stage);
	struct motion_memory memory = motion_remember(&stage->exhibit->motion, scene, stage->now);
	stage_replace(stage, next, &memory);
	motion_memory_finish(&memory);
	return true;
}

/* A name that the file now uses is the file's. */
static bool file_claims(const struct settings *settings, const struct section *section)
{
	return section_kind_is_node(section->kind) ? settings_find_node(settings, section->name)
	                                           : settings_find(settings, section->title);
}

bool stage_reload(struct stage *stage, struct settings *settings, struct error *error)
{
	struct settings *filed = settings_copy(settings);
	array_for_each(section, &stage->exhibit->settings->sections)
		if (section_by_client(*section) && !file_claims(settings, *section))
			settings_put(settings, section_ref(*section));

	if (!rebuild(stage, settings, NULL, error)) {
		settings_destroy(filed);
		return false;
	}
	settings_destroy(stage->filed);
	stage->filed = filed;
	choose_subject(stage);
	return true;
}

static bool put_section(struct stage *stage, const struct section *old, struct section *section,
                        struct error *error)
{
	struct exhibit *exhibit = stage->exhibit;

	if (exhibit->has_orphans || (old && section_differs(old, section, true)) ||
	    (!old && section->kind == SECTION_CLIP)) {
		struct settings *settings = settings_copy(exhibit->settings);
		settings_put(settings, section_ref(section));
		return rebuild(stage, settings, section, error);
	}
	if (!old)
		return exhibit_extend(exhibit, section, stage->now, error);
	settings_put(exhibit->settings, section_ref(section));
	return true;
}

bool stage_put(struct stage *stage, struct section *section, unsigned parts, struct error *error)
{
	const struct section *old = settings_find(stage->exhibit->settings, section->title);
	const bool differs = !old || section_differs(old, section, false);
	if (!put_section(stage, old, section, error))
		return false;

	dress_section(stage->exhibit, section, parts, stage->now);
	stage->restyled |= differs;
	frame_camera(stage);
	return true;
}

bool stage_remove(struct stage *stage, const struct section *section, struct error *error)
{
	const struct scene *scene = &stage->exhibit->scene;
	const int root =
		section_kind_is_node(section->kind) ? scene_find_node(scene, section->name) : NO_NODE;
	g_autoptr(GHashTable) gone = g_hash_table_new(g_str_hash, g_str_equal);

	array_for_each(other, &stage->exhibit->settings->sections) {
		const bool hangs_from_it =
			root != NO_NODE && section_kind_is_node((*other)->kind) &&
			chain_descends(scene->parents.items, scene_find_node(scene, (*other)->name), root);
		if (*other == section || hangs_from_it)
			g_hash_table_add(gone, (*other)->title);
	}
	return rebuild(stage, settings_without(stage->exhibit->settings, gone), NULL, error);
}
