#include "record/snapshot.h"

#include <string.h>

#include "config/section.h"
#include "engine/change_settings.h"
#include "engine/load_files.h"
#include "engine/memory_budget.h"

struct snapshot *snapshot_create(void)
{
	return g_atomic_rc_box_new0(struct snapshot);
}

static void snapshot_finish(void *data)
{
	struct snapshot *snapshot = data;

	array_release_each(&snapshot->removed, g_free);

	array_for_each(edit, &snapshot->edits) {
		array_finish_each(&edit->assignments, assignment_finish);
		g_free(edit->title);
		for (enum file_role role = 0; role < ROLE_COUNT; role++) {
			resource_unref(edit->sources[role]);
			resource_unref(edit->files[role]);
		}
	}
	array_for_each(clip, &snapshot->clips)
		resource_unref(clip->source);
	g_free(snapshot->clips.items);
	saved_motion_finish(&snapshot->motion);
	tweens_finish(&snapshot->tweens);
	g_free(snapshot->edits.items);
}

void snapshot_unref(struct snapshot *snapshot)
{
	if (snapshot)
		g_atomic_rc_box_release_full(snapshot, snapshot_finish);
}

static struct edit edit_of(const struct section *section, const struct section *file_settings)
{
	struct edit edit = {
		.title = g_strdup(section->title),
		.fresh = !file_settings || section->serial != file_settings->serial,
	};
	for (enum file_role role = 0; role < ROLE_COUNT; role++)
		if (section->files[role])
			edit.sources[role] = resource_ref(section->files[role]->source);
	array_for_each(assignment, &section->assignments)
		if (!assignment->origin.file)
			array_append(&edit.assignments, assignment_copy(assignment));
	return edit;
}

static void take_settings(struct snapshot *snapshot, const struct settings *now,
                          const struct settings *file_settings)
{
	array_for_each(section, &file_settings->sections)
		if (!settings_find(now, (*section)->title))
			array_append(&snapshot->removed, g_strdup((*section)->title));

	array_for_each(section, &now->sections) {
		const struct section *original = settings_find(file_settings, (*section)->title);
		if (*section != original)
			array_append(&snapshot->edits, edit_of(*section, original));
	}
}

static void exchange_clips_for_sources(struct snapshot *snapshot)
{
	array_for_each(figure, &snapshot->motion.figures) {
		struct clip_binding *binding = &figure->playback.binding;
		struct sent_clip clip = {0};

		if (binding->model)
			clip = (struct sent_clip){resource_ref(binding->model->resource.source),
			                          (int)(binding->clip - binding->model->clips.items)};
		array_append(&snapshot->clips, clip);
		clip_binding_finish(binding);
	}
}

struct snapshot *snapshot_take(struct engine *engine)
{
	struct snapshot *snapshot = snapshot_create();
	const struct scene *scene = engine_posed(engine);
	const struct world *world = engine->world;

	snapshot->time = engine->now;
	snapshot->speed = engine->speed;
	snapshot->picture = engine->picture;
	snapshot->framing = engine->framing;
	snapshot->orbit = scene->rig.orbit;
	snapshot->motion = motion_save(&world->motion, scene, engine->now);
	exchange_clips_for_sources(snapshot);
	take_settings(snapshot, world->settings, engine->file_settings);
	snapshot->tweens = tweens_copy(&engine->tweens);
	return snapshot;
}

/* Maps each title that the snapshot mentions to the number of its edit, from 1, or to 0 if it is
 * only removed. */
static GHashTable *index_titles(const struct snapshot *snapshot)
{
	GHashTable *numbers = g_hash_table_new(g_str_hash, g_str_equal);

	array_for_each(title, &snapshot->removed)
		g_hash_table_insert(numbers, *title, NULL);
	for (int i = 0; i < snapshot->edits.count; i++)
		g_hash_table_insert(numbers, snapshot->edits.items[i].title, GINT_TO_POINTER(i + 1));
	return numbers;
}

/* Returns the edit in which the section keeps the config's model, or NULL if it does not. */
static struct edit *edit_keeping_model(struct snapshot *snapshot, GHashTable *numbers,
                                       const struct section *section)
{
	void *number = NULL;

	if (!g_hash_table_lookup_extended(numbers, section->title, NULL, &number)) {
		array_append(&snapshot->edits, (struct edit){g_strdup(section->title)});
		number = GINT_TO_POINTER(snapshot->edits.count);
	}
	struct edit *edit = number ? &snapshot->edits.items[GPOINTER_TO_INT(number) - 1] : NULL;
	if (!edit || edit->fresh)
		return NULL;
	array_for_each(assignment, &edit->assignments)
		if (!strcmp(assignment->option->key, section_file_key(section, ROLE_MODEL)))
			return NULL;
	return edit;
}

bool snapshot_load_file_settings(struct snapshot *snapshot, const struct settings *file_settings,
                                 struct error *error)
{
	const struct memory_limits limits = load_limits(file_settings);
	g_autoptr(GHashTable) numbers = index_titles(snapshot);

	array_for_each(each, &file_settings->sections) {
		const struct section *section = *each;
		struct edit *edit = section_lacks(section, ROLE_MODEL)
		                        ? edit_keeping_model(snapshot, numbers, section)
		                        : NULL;
		if (!edit || edit->files[ROLE_MODEL])
			continue;
		edit->files[ROLE_MODEL] = load_own_file(
			file_settings, ROLE_MODEL, section->values.files[ROLE_MODEL].path, &limits, error);
		if (!edit->files[ROLE_MODEL])
			return section_prefix_error(section, section_file_key(section, ROLE_MODEL), error);
	}
	return true;
}

static bool fill_section(struct section *section, const struct edit *edit, struct error *error)
{
	if (section->kind == SECTION_ASSETS)
		return fail(error, ERROR_FORBIDDEN, "only the config file changes [assets]");

	array_for_each(assignment, &edit->assignments)
		if (!section_assign(section, assignment->key, assignment->text, (struct origin){0}, error))
			return false;
	for (enum file_role role = 0; role < ROLE_COUNT; role++) {
		if (section_lacks(section, role))
			section->files[role] = resource_ref(edit->files[role]);
		if (section_lacks(section, role))
			return fail(error, ERROR_BAD_VALUE, "[%s] names a file that did not come with it",
			            section->title);
	}
	return section_check(section, error) &&
	       (section->kind != SECTION_CLIP || section_check_files(section, error));
}

/* An edit of a section that the config file no longer has is dropped, as in a reload. */
static bool apply_edit(struct settings *settings, const struct edit *edit, struct error *error)
{
	const struct section *file_settings = settings_find(settings, edit->title);
	if (!edit->fresh && !file_settings)
		return true;

	struct section *section =
		edit->fresh ? section_create(edit->title, (struct origin){0}) : section_copy(file_settings);
	settings_put(settings, section);
	return fill_section(section, edit, error);
}

static struct settings *restore_settings(const struct snapshot *snapshot,
                                         const struct settings *file_settings, struct error *error)
{
	g_autoptr(GHashTable) gone = g_hash_table_new(g_str_hash, g_str_equal);
	array_for_each(title, &snapshot->removed)
		g_hash_table_add(gone, *title);

	/* A section that was removed and made again comes last, as it does in the drawing order. */
	array_for_each(edit, &snapshot->edits)
		if (edit->fresh)
			g_hash_table_add(gone, edit->title);
	g_hash_table_remove(gone, section_kind_names[SECTION_ASSETS]);

	struct settings *settings = settings_without(file_settings, gone);
	array_for_each(edit, &snapshot->edits) {
		if (!apply_edit(settings, edit, error)) {
			settings_destroy(settings);
			return NULL;
		}
	}
	return settings;
}

bool snapshot_restore(struct snapshot *snapshot, struct engine *engine, struct error *error)
{
	struct settings *settings = restore_settings(snapshot, engine->file_settings, error);
	if (settings &&
	    !budget_check(engine, (struct scene_change){settings, .motion = &snapshot->motion}, error))
		g_clear_pointer(&settings, settings_destroy);

	struct world *world = settings ? engine_prepare(engine, settings, NULL, error) : NULL;
	if (!world)
		return false;

	tweens_finish(&engine->tweens);
	engine->tweens = tweens_copy(&snapshot->tweens);
	engine->now = snapshot->time;
	engine_set_speed(engine, snapshot->speed);
	engine->framing = snapshot->framing;
	world->scene.rig.orbit = snapshot->orbit;
	world->scene.rig.orbit.rate = settings_values(settings, SECTION_CAMERA)->orbit;
	engine->recorded_picture = snapshot->picture;
	engine_replace(engine, world, &snapshot->motion);
	engine_skip(engine, snapshot->later);
	array_for_each(section, &engine->file_settings->sections)
		budget_release_file_settings(engine, (*section)->title);
	return true;
}
