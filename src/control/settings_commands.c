/* Handles the commands that change settings: `set`, `remove`, `reload` and `restore`. */
#include <string.h>

#include "base/did_you_mean.h"
#include "config/section.h"
#include "control/handlers.h"
#include "engine/change_settings.h"
#include "engine/memory_budget.h"
#include "engine/text_check.h"

static bool append_scalar(GString *text, json_object *value, struct error *error)
{
	double number = 0;
	if (json_is_text(value) || json_object_is_type(value, json_type_boolean))
		g_string_append(text, json_object_get_string(value));
	else if (json_to_number(value, &number, error))
		g_string_append_printf(text, "%.15g", number);
	else
		return false;
	return true;
}

/* JSON becomes the config file's syntax, so that one parser checks both. A comma after every
 * element keeps a single name with a space in it whole. */
static bool append_value(GString *text, json_object *value, enum option_type type,
                         struct error *error)
{
	if (!json_object_is_type(value, json_type_array))
		return append_scalar(text, value, error);

	const bool is_list = type == OPTION_NAMES || type == OPTION_PATHS || type == OPTION_FLAGS;
	for (size_t i = 0; i < json_object_array_length(value); i++) {
		if (!append_value(text, json_object_array_get_idx(value, i), type, error))
			return false;
		g_string_append_c(text, is_list ? ',' : ' ');
	}
	if (text->len == 0 && (is_list || type == OPTION_PLANES))
		g_string_append(text, "none");
	return true;
}

/* Adds the parts of the transform that the key sets to `parts`. */
static bool assign_json(struct section *section, const char *key, json_object *value,
                        unsigned *parts, struct error *error)
{
	const struct option_spec *option = option_find(section->kind, key, error);
	g_autoptr(GString) text = g_string_new(NULL);

	if (!option)
		return false;
	if (value && !append_value(text, value, option->type, error))
		return fail_within(error, "[%s] %s", section->title, option->key);
	if (option->type != OPTION_TEXT)
		g_strstrip(text->str);
	if (option->type == OPTION_PLACEMENT)
		*parts |= placement_key_parts(option->variant);
	return section_assign(section, key, value ? text->str : NULL, (struct origin){0}, error);
}

static char *requested_title(const struct call *call, struct error *error)
{
	char *title = section_parse_title(json_string(call->request.json, "section"), error);
	if (!g_strcmp0(title, section_kind_names[SECTION_ASSETS])) {
		error_set(error, ERROR_FORBIDDEN,
		          "[assets] says what clients may read, so only the config file changes it");
		g_clear_pointer(&title, g_free);
	}
	return title;
}

static bool assign_all(struct section *section, json_object *values, unsigned *parts,
                       struct error *error)
{
	if (values) {
		json_object_object_foreach(values, key, value)
			if (!assign_json(section, key, value, parts, error))
				return false;
	}
	return section_check(section, error);
}

/* Gives the section its files. If they are not yet loaded, it sets NEED_FILES and returns true. */
static bool supply_files(struct call *call, const struct engine *engine, struct section *section,
                         struct error *error)
{
	for (enum file_role role = 0; role < ROLE_COUNT; role++) {
		if (section_lacks(section, role) && call->loading.done)
			section->files[role] = resource_ref(call->loading.files[role].loaded);
		else if (section_lacks(section, role))
			call_want_file(call, engine, role, section_file_key(section, role),
			               section->values.files[role].path);
	}
	if (call->need == NEED_FILES)
		return true;
	if (call->request.payload && !call->loading.done)
		return fail(
			error, ERROR_BAD_REQUEST,
			"bytes need a 'model', a 'texture' or another file among the values, to name them");
	return section_check_files(section, error);
}

/* Returns the key from which the section's own mesh is made, or NULL if it has none. */
static const char *mesh_key(const struct section *section)
{
	if (section->values.geometry.text)
		return "text";
	return section->values.geometry.shape >= SHAPE_POINTS ? "points" : NULL;
}

/* The size of a mesh made from points or text, or for a part, is unknown until it is built, so a
 * new one is refused only if the memory budget is already exceeded. */
static bool check_room_for_mesh(const struct engine *engine, const struct section *old,
                                const struct section *section, struct error *error)
{
	const bool adds_mesh = mesh_key(section) && (!old || !mesh_key(old));
	if (!adds_mesh && (old || section->kind != SECTION_PART))
		return true;

	const struct memory_limits limits = budget_limits(engine, (struct scene_change){0});
	return memory_fits(&limits, 0, error) ||
	       section_prefix_error(section, mesh_key(section), error);
}

/* The request's keys are the section's last ones. */
static bool changes_text(const struct section *section, int keys)
{
	static const char *const text_keys[] = {
		"text", "font", "font_size", "size", "padding", "stale_text", "stale_after", "debug", NULL};

	for (int i = section->assignments.count - keys; i < section->assignments.count; i++)
		if (g_strv_contains(text_keys, section->assignments.items[i].key))
			return true;
	return false;
}

bool handle_set(struct call *call, struct engine *engine, struct error *error)
{
	g_autofree char *title = requested_title(call, error);
	if (!title)
		return false;

	const struct section *old = settings_find(engine->world->settings, title);
	g_autoptr(section_t) section =
		old ? section_copy(old) : section_create(title, (struct origin){0});
	json_object *values = json_member(call->request.json, "values");
	struct section_edit edit = {.over =
	                                from_seconds(json_number_or(call->request.json, "over", 0))};
	if (!assign_all(section, values, &edit.parts, error) ||
	    !check_room_for_mesh(engine, old, section, error) ||
	    !supply_files(call, engine, section, error))
		return false;

	edit.keys = values ? MIN(json_object_object_length(values), section->assignments.count) : 0;
	const bool has_new_text = changes_text(section, edit.keys);
	if (has_new_text && !call->loading.done && text_check_would_wait(section)) {
		call->loading.text_section = section_ref(section);
		call->need = NEED_FILES;
	}
	if (call->need == NEED_FILES) {
		call->loading.limits = budget_limits(engine, (struct scene_change){.section = section});
		return true;
	}
	if (call->loading.done &&
	    !budget_check(engine, (struct scene_change){.section = section}, error))
		return section_prefix_error(section, NULL, error);

	if (!engine_put(engine, section, edit, error))
		return false;

	g_autofree char *warning = has_new_text ? text_check(section) : NULL;
	if (warning)
		json_put_string(call_reply(call), "warning", warning);
	return true;
}

static bool fail_unknown_section(const struct settings *settings, const char *typed,
                                 struct error *error)
{
	struct suggestion nearest = {.typed = typed};
	const struct section *named = settings_find_node(settings, typed);

	array_for_each(section, &settings->sections)
		if (!named || *section == named)
			suggestion_consider(&nearest, (*section)->title);
	return fail(error, ERROR_UNKNOWN_SECTION, "no section '%.200s'%s", typed,
	            suggestion_text(&nearest));
}

bool handle_remove(struct call *call, struct engine *engine, struct error *error)
{
	const struct settings *settings = engine->world->settings;
	g_autofree char *title = requested_title(call, error);
	if (!title && error->code != ERROR_UNKNOWN_SECTION)
		return false;

	const struct section *section = title ? settings_find(settings, title) : NULL;
	if (!section)
		return fail_unknown_section(settings, json_string(call->request.json, "section"), error);
	if (section->kind == SECTION_DISPLAY)
		return fail(error, ERROR_FORBIDDEN, "[display] cannot be removed; set its keys instead");
	return engine_remove(engine, section, error) ||
	       fail_within(error, "[%s] is still needed", title);
}

bool handle_reload(struct call *call, struct engine *engine, struct error *error)
{
	struct deferred_load *loading = &call->loading;
	if (!loading->done) {
		loading->source = engine->source;
		loading->file_settings = settings_copy(engine->file_settings);
		loading->reload_serial = ++engine->reloads_begun;
		call->need = NEED_FILES;
		return true;
	}

	/* A slow reload must not undo a later one that has overtaken it. */
	if (loading->reload_serial < engine->reload_applied)
		return true;
	if (!engine_reload(engine, g_steal_pointer(&loading->settings), error))
		return false;
	engine->reload_applied = loading->reload_serial;
	return true;
}

bool handle_restore(struct call *call, struct engine *engine, struct error *error)
{
	if (call->loading.done)
		return snapshot_restore(call->loading.snapshot, engine, error);
	call->loading.file_settings = settings_copy(engine->file_settings);
	call->need = NEED_FILES;
	return true;
}
