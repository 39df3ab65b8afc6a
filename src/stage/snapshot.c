#include "stage/snapshot.h"

#include <string.h>

#include "stage/lookup.h"

struct snapshot *snapshot_create(void)
{
	return g_atomic_rc_box_new0(struct snapshot);
}

struct snapshot *snapshot_ref(struct snapshot *snapshot)
{
	return g_atomic_rc_box_acquire(snapshot);
}

static void snapshot_finish(void *data)
{
	struct snapshot *snapshot = data;

	array_for_each(title, &snapshot->removed)
		g_free(*title);
	array_for_each(name, &snapshot->clip_names)
		g_free(*name);
	array_for_each(edit, &snapshot->edits) {
		array_for_each(assignment, &edit->assignments)
			g_free(assignment->text);
		g_free(edit->assignments.items);
		g_free(edit->title);
		model_unref(edit->model);
	}
	motion_memory_finish(&snapshot->motion);
	g_free(snapshot->removed.items);
	g_free(snapshot->clip_names.items);
	g_free(snapshot->edits.items);
}

void snapshot_unref(struct snapshot *snapshot)
{
	if (snapshot)
		g_atomic_rc_box_release_full(snapshot, snapshot_finish);
}

static struct edit edit_of(const struct section *section, const struct section *filed)
{
	struct edit edit = {
		.title = g_strdup(section->title),
		.fresh = !filed || section->serial != filed->serial,
		.model = section->model && section->model->source ? model_ref(section->model) : NULL,
	};
	array_for_each(assignment, &section->assignments)
		if (!assignment->origin.file)
			array_append(
				&edit.assignments,
				(struct assignment){assignment->option, .text = g_strdup(assignment->text)});
	return edit;
}

static void take_settings(struct snapshot *snapshot, const struct settings *now,
                          const struct settings *filed)
{
	array_for_each(section, &filed->sections)
		if (!settings_find(now, (*section)->title))
			array_append(&snapshot->removed, g_strdup((*section)->title));

	array_for_each(section, &now->sections) {
		const struct section *original = settings_find(filed, (*section)->title);
		if (*section != original)
			array_append(&snapshot->edits, edit_of(*section, original));
	}
}

/* A reload gives a [clip] section a new model while the old one plays on, so names decide. */
static char *name_clip(const struct exhibit *exhibit, const struct figure *figure)
{
	const struct take *take = &figure->player.playback.take;
	if (!take->model || take->model->source)
		return NULL;

	const char *name = take->clip->name;
	array_for_each(section, &exhibit->settings->sections) {
		const struct model *model = (*section)->kind == SECTION_CLIP ? (*section)->model : NULL;
		if (model == take->model)
			return g_strdup((*section)->name);
		if (model && take->model != figure->body.model &&
		    !strcmp(model->clips.items[0].name, take->clip->name))
			name = (*section)->name;
	}
	return g_strdup(name);
}

struct snapshot *snapshot_take(struct stage *stage)
{
	struct snapshot *snapshot = snapshot_create();
	const struct scene *scene = stage_scene(stage);
	const struct exhibit *exhibit = stage->exhibit;

	snapshot->time = stage->now;
	snapshot->speed = stage->speed;
	snapshot->picture = stage->picture;
	snapshot->subject = stage->subject;
	snapshot->motion = motion_remember(&exhibit->motion, scene, stage->now);
	take_settings(snapshot, exhibit->settings, stage->filed);
	array_for_each(figure, &exhibit->motion.figures)
		array_append(&snapshot->clip_names, name_clip(exhibit, figure));
	return snapshot;
}

static bool fill_section(struct section *section, const struct edit *edit, struct error *error)
{
	if (section->kind == SECTION_ASSETS)
		return fail(error, ERROR_FORBIDDEN, "only the config file changes [assets]");

	array_for_each(assignment, &edit->assignments)
		if (!section_assign(section, assignment->option->key, assignment->text, (struct origin){0},
		                    error))
			return false;
	if (section->values.file && !section->model)
		section->model = model_ref(edit->model);
	if (section->values.file &&
	    !(section->model && (section->kind != SECTION_CLIP || section->model->clips.count)))
		return fail(error, ERROR_BAD_VALUE, "[%s] names a file that did not come with it",
		            section->title);
	return section_check(section, error);
}

/* An edit of a section that the file no longer has goes with it, as in a reload. */
static bool apply_edit(struct settings *settings, const struct edit *edit, struct error *error)
{
	const struct section *filed = settings_find(settings, edit->title);
	if (!edit->fresh && !filed)
		return true;

	struct section *section =
		edit->fresh ? section_create(edit->title, (struct origin){0}) : section_copy(filed);
	settings_put(settings, section);
	return fill_section(section, edit, error);
}

static struct settings *restore_settings(const struct snapshot *snapshot,
                                         const struct settings *filed, struct error *error)
{
	g_autoptr(GHashTable) gone = g_hash_table_new(g_str_hash, g_str_equal);
	array_for_each(title, &snapshot->removed)
		g_hash_table_add(gone, *title);

	/* One that was removed and made again comes last, which is its place in the drawing order. */
	array_for_each(edit, &snapshot->edits)
		if (edit->fresh)
			g_hash_table_add(gone, edit->title);
	g_hash_table_remove(gone, section_kind_names[SECTION_ASSETS]);

	struct settings *settings = settings_without(filed, gone);
	array_for_each(edit, &snapshot->edits) {
		if (!apply_edit(settings, edit, error)) {
			settings_destroy(settings);
			return NULL;
		}
	}
	return settings;
}

/* A figure whose clip has left the config goes back to its idle ones. */
static void find_named_clips(struct snapshot *snapshot, const struct exhibit *exhibit)
{
	for (int i = 0; i < snapshot->motion.figures.count; i++) {
		struct figure_memory *memory = &snapshot->motion.figures.items[i];
		const char *clip = snapshot->clip_names.items[i];
		struct error missing;

		const struct figure *figure = clip && !memory->playback.take.model
		                                  ? lookup_figure(exhibit, memory->name, &missing)
		                                  : NULL;
		if (figure)
			lookup_take(exhibit->settings, &figure->body, clip, &memory->playback.take, &missing);
	}
}

bool snapshot_restore(struct snapshot *snapshot, struct stage *stage, struct error *error)
{
	struct settings *settings = restore_settings(snapshot, stage->filed, error);
	struct exhibit *exhibit = settings ? exhibit_build(settings, &stage->stock, NULL, error) : NULL;
	if (!exhibit)
		return false;

	find_named_clips(snapshot, exhibit);
	stage->now = snapshot->time;
	stage_set_speed(stage, snapshot->speed);
	stage->subject = snapshot->subject;
	stage->recorded_picture = snapshot->picture;
	stage_replace(stage, exhibit, &snapshot->motion);
	return true;
}
