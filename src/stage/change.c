#include "stage/change.h"

#include "stage/budget.h"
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
	struct exhibit *exhibit =
		exhibit_build(settings, &stage->stock, stage->coreset_cache, changed, error);
	if (exhibit && !check_all_shaders(stage, settings, error))
		g_clear_pointer(&exhibit, exhibit_destroy);
	return exhibit;
}

void stage_replace(struct stage *stage, struct exhibit *exhibit, struct motion_memory *memory)
{
	array_for_each(figure, &memory->figures)
		lookup_remembered_take(exhibit, figure);
	motion_recall(&exhibit->motion, &exhibit->scene, memory, stage->now);
	stage_adopt(stage, exhibit);
	mappings_prune(&stage->stock.mappings);
	stage->generation++;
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
	exhibit_inherit_contacts(next, stage->exhibit);
	next->scene.rig.orbit = scene->rig.orbit;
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

	if (!budget_check(stage, (struct scene_change){settings}, error))
		g_clear_pointer(&settings, settings_destroy);
	if (!settings || !rebuild(stage, settings, NULL, error)) {
		settings_destroy(filed);
		return false;
	}
	settings_destroy(stage->filed);
	stage->filed = filed;

	/* Each ease jumps to its end, which for the file's sections is the file's value again. */
	array_for_each(tween, &stage->tweens.all)
		tween->duration = 0;
	stage_place_camera(stage, PART_ALL, 0);
	stage_choose_subject(stage);
	return true;
}

static bool rebuild_with(struct stage *stage, struct section *section, struct error *error)
{
	struct settings *settings = settings_copy(stage->exhibit->settings);
	settings_put(settings, section_ref(section));
	return rebuild(stage, settings, section, error);
}

/* None can fail, since an impact that might be refused needs a rebuild. */
static void relink_all(struct stage *stage, const struct impact *impact)
{
	struct error unreported;
	array_for_each(section, &impact->relinked)
		exhibit_relink(stage->exhibit, *section, NULL, stage->now, &unreported);
}

static bool can_show(struct stage *stage, const struct section *section, struct error *error)
{
	return check_shader(stage, section, error) && exhibit_can_show(stage->exhibit, section, error);
}

static bool add_section(struct stage *stage, struct section *section, struct error *error)
{
	g_auto(impact_t) impact = impact_of_adding(stage->exhibit, section);

	if (impact.needs_rebuild)
		return rebuild_with(stage, section, error);
	if (!can_show(stage, section, error) ||
	    !exhibit_extend(stage->exhibit, section, stage->now, error))
		return false;
	relink_all(stage, &impact);
	return true;
}

/* Whether the tree stays as it is, so that at most the section's names need resolving again. */
static bool keeps_tree(const struct section *old, const struct section *section)
{
	struct section with_old_idle = *section;
	with_old_idle.values.idle = old->values.idle;
	return section->kind == SECTION_CONTACT || section->kind == SECTION_OVERLAY ||
	       !section_differs(old, &with_old_idle, true);
}

static bool replace_section(struct stage *stage, const struct section *old, struct section *section,
                            struct error *error)
{
	struct exhibit *exhibit = stage->exhibit;
	const bool relinks = section_differs(old, section, true);

	if (g_hash_table_contains(exhibit->orphans, section->title) ||
	    (relinks && !keeps_tree(old, section)))
		return rebuild_with(stage, section, error);
	if (!can_show(stage, section, error) ||
	    (relinks && !exhibit_relink(exhibit, section, section, stage->now, error)))
		return false;

	if (relinks) {
		references_remove(&exhibit->references, exhibit->settings, old);
		references_add(&exhibit->references, exhibit->settings, section);
	}
	settings_put(exhibit->settings, section_ref(section));
	return true;
}

/* A scene that clients fill with figures is measured once, and not for each of them. */
static bool changes_subject(const struct stage *stage, const struct section *old,
                            const struct section *section)
{
	if (!old)
		return section_model(section) && section_is_figure(section) &&
		       stage->exhibit->motion.figures.count == 1;
	return section->kind != SECTION_CLIP &&
	       (section_model(old) != section_model(section) ||
	        old->values.scale != section->values.scale || old->values.up != section->values.up);
}

static void change_camera(struct stage *stage, const struct section *camera, struct change change)
{
	orbit_set_rate(&stage->exhibit->scene.rig.orbit, camera->values.orbit, to_seconds(stage->now),
	               to_seconds(change.over));
	stage_place_camera(stage, change.parts, change.over);
	framing_apply(&stage->framing, stage->exhibit, stage->picture, change.parts, stage->now,
	              change.over);
}

bool stage_put(struct stage *stage, struct section *section, struct change change,
               struct error *error)
{
	struct section *present = settings_find(stage->exhibit->settings, section->title);
	g_autoptr(section_t) old = present ? section_ref(present) : NULL;

	/* An ease must start from the present dolly, whenever the last frame was. */
	if (section->kind == SECTION_CAMERA && framing_follows_poses(stage->exhibit))
		stage_posed(stage);
	if (old ? !replace_section(stage, old, section, error) : !add_section(stage, section, error))
		return false;

	for (int i = section->assignments.count - change.keys; old && i < section->assignments.count;
	     i++)
		tweens_begin(&stage->tweens, old, section->assignments.items[i].key, stage->now,
		             change.over);
	dress_section(stage->exhibit, section, change.parts, stage->now, old ? change.over : 0);
	if (section->kind == SECTION_CAMERA)
		change_camera(stage, section, change);
	if (changes_subject(stage, old, section))
		stage->framing = framing_for(&stage->exhibit->scene);
	budget_release_filed(stage, section->title);
	stage->longest_trail = MAX(stage->longest_trail, from_seconds(section->values.trail.seconds));
	stage->restyled |= !old || stage->tweens.all.count || section_differs(old, section, false);
	stage_refresh(stage);
	return true;
}

static void prune(struct stage *stage, const struct impact *impact)
{
	struct exhibit *exhibit = stage->exhibit;
	const int vacant_nodes = exhibit->scene.vacancies;

	for (int i = impact->removed.count - 1; i >= 0; i--)
		exhibit_prune(exhibit, impact->removed.items[i], stage->now);
	relink_all(stage, impact);
	mappings_prune(&stage->stock.mappings);
	stage->generation += exhibit->scene.vacancies != vacant_nodes;
	stage->restyled = true;
	stage_refresh(stage);

	/* Should this fail, the places only stay vacant. */
	struct error unreported;
	if (exhibit_is_sparse(exhibit))
		rebuild(stage, settings_copy(exhibit->settings), NULL, &unreported);
}

bool stage_remove(struct stage *stage, const struct section *section, struct error *error)
{
	const struct settings *settings = stage->exhibit->settings;
	g_auto(impact_t) impact = impact_of_removing(stage->exhibit, section);

	if (!impact.needs_rebuild)
		prune(stage, &impact);
	else if (!rebuild(stage, settings_without(settings, impact.removed_titles), NULL, error))
		return false;

	if (section->kind == SECTION_CAMERA)
		stage_place_camera(stage, PART_ALL, 0);
	array_for_each(removed, &impact.removed) {
		if (section_kind_is_named((*removed)->kind))
			tweens_end(&stage->tweens, *removed);
		budget_release_filed(stage, (*removed)->title);
	}
	return true;
}
