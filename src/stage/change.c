#include "stage/change.h"

#include "stage/dress.h"
#include "stage/lookup.h"
#include "stage/prune.h"

/* The error names the shader's own file and line, which says more than the config's would. */
static bool check_shader(const struct stage *stage, const struct section *section,
                         struct error *error)
{
	const struct material material = section_material(section);
	return !material.shader || !stage->check_shader ||
	       stage->check_shader(&material, stage->checker_data, error);
}

static bool check_all_shaders(const struct stage *stage, const struct settings *settings,
                              struct error *error)
{
	array_for_each(section, &settings->sections)
		if (!check_shader(stage, *section, error))
			return false;
	return true;
}

bool stage_check_shaders(struct stage *stage,
                         bool (*check)(const struct material *material, void *data,
                                       struct error *error),
                         void *data, struct error *error)
{
	stage->check_shader = check;
	stage->checker_data = data;
	return check_all_shaders(stage, stage->exhibit->settings, error);
}

struct exhibit *stage_prepare(struct stage *stage, struct settings *settings,
                              const struct section *changed, struct error *error)
{
	struct exhibit *exhibit = exhibit_build(settings, &stage->stock, changed, error);
	if (exhibit && !check_all_shaders(stage, settings, error))
		g_clear_pointer(&exhibit, exhibit_destroy);
	return exhibit;
}

/* A clip that was asked for by name plays on as whatever now has that name, or else stops. */
static void find_named_clips(struct motion_memory *memory, const struct exhibit *exhibit)
{
	array_for_each(remembered, &memory->figures) {
		struct playback *playback = &remembered->playback;
		struct error missing;
		if (remembered->driver != DRIVER_CLIP || playback->take.model)
			continue;

		const struct figure *figure = lookup_figure(exhibit, remembered->name, &missing);
		if (figure)
			lookup_take(exhibit, &figure->body, playback->name, &playback->take, &missing);
	}
}

void stage_replace(struct stage *stage, struct exhibit *exhibit, struct motion_memory *memory)
{
	find_named_clips(memory, exhibit);
	motion_recall(&exhibit->motion, &exhibit->scene, memory, stage->now);
	exhibit_destroy(stage->exhibit);
	mappings_prune(&stage->stock.mappings);
	stage->exhibit = exhibit;
	stage->generation++;
	stage->restyled = true;
	stage_refresh(stage);
}

/* Builds beside the running exhibit, which a failure therefore leaves alone. */
static bool rebuild(struct stage *stage, struct settings *settings, const struct section *changed,
                    struct error *error)
{
	struct exhibit *next = stage_prepare(stage, settings, changed, error);
	if (!next)
		return false;

	const struct scene *scene = stage_posed(stage);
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

	/* Each ease jumps to its end, which for the file's sections is the file's value again. */
	array_for_each(tween, &stage->tweens.all)
		tween->duration = 0;
	stage_choose_subject(stage);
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
	if (!check_shader(stage, section, error) || !exhibit_can_show(exhibit, section, error))
		return false;
	if (!old)
		return exhibit_extend(exhibit, section, stage->now, error);
	settings_put(exhibit->settings, section_ref(section));
	return true;
}

bool stage_put(struct stage *stage, struct section *section, struct change change,
               struct error *error)
{
	struct section *present = settings_find(stage->exhibit->settings, section->title);
	g_autoptr(section_t) old = present ? section_ref(present) : NULL;
	if (!put_section(stage, old, section, error))
		return false;

	for (int i = section->assignments.count - change.keys; old && i < section->assignments.count;
	     i++)
		tweens_begin(&stage->tweens, old, section->assignments.items[i].key, stage->now,
		             change.over);
	dress_section(stage->exhibit, section, change.parts, stage->now, old ? change.over : 0);
	stage->restyled |= !old || stage->tweens.all.count || section_differs(old, section, false);
	stage_refresh(stage);
	return true;
}

static bool hangs_from(const struct exhibit *exhibit, const struct section *section, int root)
{
	const char *name = section_kind_is_node(section->kind) ? section->name : section->values.parent;
	struct error orphaned;
	return root != NO_NODE && name &&
	       chain_descends(exhibit->scene.parents.items, lookup_node(exhibit, name, &orphaned),
	                      root);
}

static bool remove_section(struct stage *stage, const struct section *section, struct error *error)
{
	if (exhibit_prune(stage->exhibit, section)) {
		stage->generation++;
		stage->restyled = true;
		stage_touch(stage);
		return true;
	}

	const struct exhibit *exhibit = stage->exhibit;
	const int root = section_kind_is_node(section->kind)
	                     ? scene_find_node(&exhibit->scene, section->name)
	                     : NO_NODE;
	g_autoptr(GHashTable) gone = g_hash_table_new(g_str_hash, g_str_equal);

	array_for_each(other, &exhibit->settings->sections)
		if (*other == section || hangs_from(exhibit, *other, root))
			g_hash_table_add(gone, (*other)->title);
	return rebuild(stage, settings_without(exhibit->settings, gone), NULL, error);
}

bool stage_remove(struct stage *stage, const struct section *section, struct error *error)
{
	if (!remove_section(stage, section, error))
		return false;
	tweens_end_removed(&stage->tweens, stage->exhibit->settings);
	return true;
}
