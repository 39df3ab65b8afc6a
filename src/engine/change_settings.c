#include "engine/change_settings.h"

#include "engine/appearance.h"
#include "engine/apply_section.h"
#include "engine/memory_budget.h"
#include "engine/name_lookup.h"

/* The error names the shader's own file and line, which says more than the config's would. */
static bool check_shader(const struct engine *engine, const struct section *section,
                         struct error *error)
{
	const struct appearance appearance = section_appearance(section, &section->values);
	const struct material material = appearance_material(&appearance, NULL, NULL);

	return !material.shader || !engine->check_shader ||
	       engine->check_shader(&material, engine->checker_data, error);
}

static bool check_all_shaders(const struct engine *engine, const struct settings *settings,
                              struct error *error)
{
	array_for_each(section, &settings->sections)
		if (!check_shader(engine, *section, error))
			return false;
	return true;
}

bool engine_check_shaders(struct engine *engine, shader_checker *check, void *data,
                          struct error *error)
{
	engine->check_shader = check;
	engine->checker_data = data;
	return check_all_shaders(engine, engine->world->settings, error);
}

struct world *engine_prepare(struct engine *engine, struct settings *settings,
                             const struct section *changed, struct error *error)
{
	struct world *world =
		world_build(settings, &engine->builtins, engine->coreset_cache, changed, error);
	if (world && !check_all_shaders(engine, settings, error))
		g_clear_pointer(&world, world_destroy);
	return world;
}

void engine_replace(struct engine *engine, struct world *world, struct saved_motion *saved)
{
	array_for_each(figure, &saved->figures)
		lookup_saved_clip(world, figure);
	motion_restore(&world->motion, &world->scene, saved, engine->now);
	engine_adopt(engine, world);
	humanoid_maps_prune(&engine->builtins.humanoid_maps);
	engine->generation++;
	engine_refresh(engine, true);
}

/* Builds a second world beside the running one, so that a failure changes nothing. */
static bool rebuild(struct engine *engine, struct settings *settings, const struct section *changed,
                    struct error *error)
{
	struct world *next = engine_prepare(engine, settings, changed, error);
	if (!next)
		return false;

	const struct scene *scene = engine_posed(engine);
	struct saved_motion saved = motion_save(&engine->world->motion, scene, engine->now);
	world_inherit_contacts(next, engine->world);
	next->scene.rig.orbit = scene->rig.orbit;
	engine_replace(engine, next, &saved);
	saved_motion_finish(&saved);
	return true;
}

/* A section in the file replaces a client's section of the same name. */
static bool file_claims(const struct settings *settings, const struct section *section)
{
	return section_kind_is_node(section->kind) ? settings_find_node(settings, section->name)
	                                           : settings_find(settings, section->title);
}

bool engine_reload(struct engine *engine, struct settings *settings, struct error *error)
{
	struct settings *file_settings = settings_copy(settings);
	array_for_each(section, &engine->world->settings->sections)
		if (section_by_client(*section) && !file_claims(settings, *section))
			settings_put(settings, section_ref(*section));

	if (!budget_check(engine, (struct scene_change){settings}, error))
		g_clear_pointer(&settings, settings_destroy);
	if (!settings || !rebuild(engine, settings, NULL, error)) {
		settings_destroy(file_settings);
		return false;
	}
	settings_destroy(engine->file_settings);
	engine->file_settings = file_settings;

	/* Each tween jumps to its end, which for the file's sections is the file's value again. */
	array_for_each(tween, &engine->tweens.all)
		tween->duration = 0;
	engine_place_camera(engine, PART_ALL, 0);
	engine_choose_subject(engine);
	return true;
}

static bool rebuild_with(struct engine *engine, struct section *section, struct error *error)
{
	struct settings *settings = settings_copy(engine->world->settings);
	settings_put(settings, section_ref(section));
	return rebuild(engine, settings, section, error);
}

/* No relink can fail here, because an impact that might fail has `needs_rebuild` set. */
static void relink_all(struct engine *engine, const struct impact *impact)
{
	struct error unreported;
	array_for_each(section, &impact->relinked)
		world_relink(engine->world, *section, NULL, engine->now, &unreported);
}

static bool can_show(struct engine *engine, const struct section *section, struct error *error)
{
	return check_shader(engine, section, error) && world_can_show(engine->world, section, error);
}

static bool add_section(struct engine *engine, struct section *section, struct error *error)
{
	g_auto(impact_t) impact = impact_of_adding(engine->world, section);

	if (impact.needs_rebuild)
		return rebuild_with(engine, section, error);
	if (!can_show(engine, section, error) ||
	    !world_extend(engine->world, section, engine->now, error))
		return false;
	relink_all(engine, &impact);
	return true;
}

/* Returns whether the node tree stays the same, so that at most names need resolving again. */
static bool keeps_tree(const struct section *old, const struct section *section)
{
	struct section with_old_idle = *section;
	with_old_idle.values.idle = old->values.idle;
	return section->kind == SECTION_CONTACT || section->kind == SECTION_OVERLAY ||
	       !section_differs(old, &with_old_idle, true);
}

static bool replace_section(struct engine *engine, const struct section *old,
                            struct section *section, struct error *error)
{
	struct world *world = engine->world;
	const bool relinks = section_differs(old, section, true);

	if (g_hash_table_contains(world->orphans, section->title) ||
	    (relinks && !keeps_tree(old, section)))
		return rebuild_with(engine, section, error);
	if (!can_show(engine, section, error) ||
	    (relinks && !world_relink(world, section, section, engine->now, error)))
		return false;

	if (relinks) {
		references_remove(&world->references, world->settings, old);
		references_add(&world->references, world->settings, section);
	}
	settings_put(world->settings, section_ref(section));
	return true;
}

/* Only the first figure added changes the framing, so that a growing crowd is measured once. */
static bool changes_subject(const struct engine *engine, const struct section *old,
                            const struct section *section)
{
	if (!old)
		return section_model(section) && section_is_figure(section) &&
		       engine->world->motion.figures.count == 1;
	return section->kind != SECTION_CLIP &&
	       (section_model(old) != section_model(section) ||
	        old->values.scale != section->values.scale || old->values.up != section->values.up ||
	        !glms_vec3_eqv(old->values.fit, section->values.fit));
}

/* A new part tweens from what its figure shows. Any other new section has nothing to tween from. */
static void begin_tweens(struct engine *engine, const struct section *old,
                         const struct section *section, struct section_edit edit)
{
	const int count = section->assignments.count;
	g_autoptr(section_t) unset = !old && section->kind == SECTION_PART
	                                 ? section_create(section->title, section->origin)
	                                 : NULL;

	for (int i = count - edit.keys; (old || unset) && i < count; i++)
		tweens_begin(&engine->tweens, engine->world, old ?: unset,
		             section->assignments.items[i].key, engine->now, edit.over);
}

bool engine_put(struct engine *engine, struct section *section, struct section_edit edit,
                struct error *error)
{
	struct section *present = settings_find(engine->world->settings, section->title);
	g_autoptr(section_t) old = present ? section_ref(present) : NULL;

	/* A tween must start from the present dolly, however long ago the last frame was. */
	if (section->kind == SECTION_CAMERA && framing_follows_poses(engine->world))
		engine_posed(engine);
	if (old ? !replace_section(engine, old, section, error) : !add_section(engine, section, error))
		return false;

	begin_tweens(engine, old, section, edit);
	apply_section(engine->world, section, edit.parts, engine->now, old ? edit.over : 0);
	if (section->kind == SECTION_CAMERA) {
		orbit_set_rate(&engine->world->scene.rig.orbit, section->values.orbit,
		               to_seconds(engine->now), to_seconds(edit.over));
		engine_place_camera(engine, edit.parts, edit.over);
		framing_apply(engine, edit.parts, edit.over);
	}
	if (changes_subject(engine, old, section))
		engine->framing = framing_for(&engine->world->scene);
	budget_release_file_settings(engine, section->title);
	engine->longest_trail = MAX(engine->longest_trail, from_seconds(section->values.trail.seconds));
	engine_refresh(engine,
	               !old || engine->tweens.all.count || section_differs(old, section, false));
	return true;
}

static void prune(struct engine *engine, const struct impact *impact)
{
	struct world *world = engine->world;
	const int vacant_nodes = world->scene.vacancies;

	/* Parts go last, so that the meshes of a figure that goes too are not split anew for each. */
	for (int parts = 0; parts < 2; parts++)
		for (int i = impact->removed.count - 1; i >= 0; i--)
			if ((impact->removed.items[i]->kind == SECTION_PART) == parts)
				world_prune(world, impact->removed.items[i], engine->now);
	relink_all(engine, impact);
	humanoid_maps_prune(&engine->builtins.humanoid_maps);
	engine->generation += world->scene.vacancies != vacant_nodes;
	engine_refresh(engine, true);

	/* If this rebuild fails, the slots merely stay vacant. */
	struct error unreported;
	if (world_is_sparse(world))
		rebuild(engine, settings_copy(world->settings), NULL, &unreported);
}

bool engine_remove(struct engine *engine, const struct section *section, struct error *error)
{
	const struct settings *settings = engine->world->settings;
	g_auto(impact_t) impact = impact_of_removing(engine->world, section);

	if (!impact.needs_rebuild)
		prune(engine, &impact);
	else if (!rebuild(engine, settings_without(settings, impact.removed_titles), NULL, error))
		return false;

	if (section->kind == SECTION_CAMERA)
		engine_place_camera(engine, PART_ALL, 0);
	array_for_each(removed, &impact.removed) {
		if (section_kind_is_named((*removed)->kind))
			tweens_end(&engine->tweens, *removed);
		budget_release_file_settings(engine, (*removed)->title);
	}
	return true;
}
