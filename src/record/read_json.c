/* Parses and validates the JSON of a `restore` request into a snapshot, and loads its files. */
#include "base/text.h"
#include "engine/text_check.h"
#include "load/import.h"
#include "load/memory_tally.h"
#include "record/field_tables.h"
#include "record/format.h"
#include "record/migrate.h"

struct stored_file {
	enum file_kind kind;
	struct resource *resource;
};

struct reader {
	struct snapshot *snapshot;
	ARRAY(struct stored_file) files;
	struct memory_limits limits;
	struct memory_tally tally; /* The memory that `files` take. */
	struct error *error;
};

static bool damaged(const struct reader *reader, const char *what)
{
	return fail(reader->error, ERROR_BAD_VALUE, "its %s are damaged", what);
}

static bool read_files(struct reader *reader, json_object *files, GBytes *payload)
{
	size_t offset = 0;
	for (size_t i = 0; i < json_length(files); i++) {
		json_object *file = json_object_array_get_idx(files, i);
		const int64_t size = json_object_get_int64(json_member(file, "size"));
		if (!payload || size < 0 || (uint64_t)size > g_bytes_get_size(payload) - offset ||
		    !json_is_text(json_member(file, "name")))
			return damaged(reader, "files");

		g_autoptr(GBytes) bytes = g_bytes_new_from_bytes(payload, offset, (size_t)size);
		const int kind = text_parse_choice(json_string(file, "kind") ?: file_members[FILE_MODEL],
		                                   file_members, reader->error);
		if (kind < 0)
			return false;

		const struct file_input input = {kind, bytes, json_string(file, "name"),
		                                 .from_client = true};
		struct resource *resource = import_file(input, &reader->limits, reader->error);
		if (!resource)
			return false;
		array_append(&reader->files, (struct stored_file){kind, resource});
		memory_tally_add(&reader->tally, resource);
		reader->limits.taken = reader->tally.bytes;
		offset += (size_t)size;
	}
	return true;
}

/* Returns a reference to the file of that kind that `object` refers to, or NULL. */
static void *file_of(const struct reader *reader, json_object *object, enum file_kind kind)
{
	const double index = json_number_or(object, file_members[kind], -1);
	const struct stored_file *file =
		index >= 0 && index < reader->files.count ? &reader->files.items[(int)index] : NULL;
	return file && file->kind == kind ? resource_ref(file->resource) : NULL;
}

static bool read_edit(struct reader *reader, const char *heading, json_object *section)
{
	json_object *values = json_member(section, "values");
	char *title = section_parse_title(heading, reader->error);
	if (!title)
		return false;

	struct snapshot *snapshot = reader->snapshot;
	array_append(&snapshot->edits, (struct edit){title, json_flag(section, "fresh")});
	struct edit *edit = &snapshot->edits.items[snapshot->edits.count - 1];
	for (enum file_kind kind = 0; kind < FILE_KIND_COUNT; kind++)
		edit->files[kind] = file_of(reader, section, kind);
	if (!json_object_is_type(values, json_type_object))
		return damaged(reader, "values");

	json_object_object_foreach(values, key, value) {
		const struct option_spec *option = option_find(section_kind_of(title), key, reader->error);
		if (!option)
			return false;
		if (option->type == OPTION_TEXT)
			text_check_prepare(json_object_get_string(value));
		array_append(&edit->assignments,
		             (struct assignment){option, .key = g_strdup(key),
		                                 .text = g_strdup(json_object_get_string(value))});
	}
	return true;
}

/* Nothing can have begun after the moment of the snapshot. */
static bool has_begun(const struct reader *reader, nanoseconds since)
{
	return since <= reader->snapshot->time || damaged(reader, "times");
}

static bool read_each(struct reader *reader, json_object *state, const char *key,
                      bool (*read_one)(struct reader *reader, const char *name, json_object *value))
{
	json_object *all = json_member(state, key);
	if (!json_object_is_type(all, json_type_object))
		return damaged(reader, key);

	json_object_object_foreach(all, name, value)
		if (!read_one(reader, name, value))
			return fail_within(reader->error, "%.200s", name);
	return true;
}

/* Reads the member `key`, if there is one, and names it in any error. */
static bool read_part(const struct reader *reader, json_object *object, const char *key,
                      const struct field *table, void *record)
{
	json_object *part = json_member(object, key);
	return !part || fields_read(table, record, part, reader->error) ||
	       fail_within(reader->error, "%s", key);
}

static bool read_filter(const struct reader *reader, json_object *tracking, struct tracker *tracker)
{
	struct tracker_pose pose = {0};

	if (!g_strcmp0(json_string(json_member(tracking, "filter"), "tag"), FILTER_TAG))
		return read_part(reader, tracking, "filter", filter_fields, tracker);
	if (!read_part(reader, tracking, "pose", tracker_pose_fields, &pose))
		return false;
	tracker_start_from(tracker, &pose);
	return true;
}

static bool read_tracking(const struct reader *reader, struct saved_figure *saved,
                          json_object *figure)
{
	json_object *tracking = json_member(figure, "tracking");
	if (!tracking)
		return true;

	saved->follower = g_new0(struct follower, 1);
	return read_part(reader, figure, "tracking", follower_fields, saved->follower) &&
	       has_begun(reader, saved->follower->tracker.time) &&
	       read_filter(reader, tracking, &saved->follower->tracker);
}

/* Adds a morph to the figure that is being read. */
static bool read_morph(struct reader *reader, const char *name, json_object *morph)
{
	const struct saved_motion *motion = &reader->snapshot->motion;
	struct saved_morph saved = {0};
	if (!fields_read(morph_fields, &saved, morph, reader->error) || !has_begun(reader, saved.since))
		return false;

	saved.name = g_strdup(name);
	array_append(&motion->figures.items[motion->figures.count - 1].morphs, saved);
	return true;
}

static bool read_figure(struct reader *reader, const char *name, json_object *figure)
{
	struct snapshot *snapshot = reader->snapshot;
	json_object *clip = json_member(figure, "clip");

	array_append(&snapshot->motion.figures,
	             (struct saved_figure){g_strdup(name), .playback.binding.model =
	                                                       file_of(reader, figure, FILE_MODEL)});

	struct saved_figure *saved =
		&snapshot->motion.figures.items[snapshot->motion.figures.count - 1];
	struct clip_binding *binding = &saved->playback.binding;
	const int index = json_object_get_int(clip);
	if (binding->model && (index < 0 || index >= binding->model->clips.count))
		return damaged(reader, "clips");
	g_strlcpy(saved->playback.name, json_string(figure, "clip_name") ?: "",
	          sizeof(saved->playback.name));
	text_make_printable(saved->playback.name);
	binding->clip = binding->model ? &binding->model->clips.items[index] : NULL;
	saved->sensors = json_member(figure, "sensors") ? g_new0(struct sensors, 1) : NULL;
	return fields_read(figure_fields, saved, figure, reader->error) &&
	       has_begun(reader, MAX(saved->since, saved->feed.last)) &&
	       read_part(reader, figure, "sensors", sensor_fields, saved->sensors) &&
	       read_tracking(reader, saved, figure) &&
	       (!json_member(figure, "morphs") || read_each(reader, figure, "morphs", read_morph));
}

static bool read_node(struct reader *reader, const char *name, json_object *node)
{
	struct saved_motion *motion = &reader->snapshot->motion;
	array_append(&motion->nodes, (struct saved_node){g_strdup(name)});

	struct saved_node *saved = &motion->nodes.items[motion->nodes.count - 1];
	return fields_read(node_fields, saved, node, reader->error) &&
	       has_begun(reader, saved->tween.since);
}

static bool read_tweens(struct reader *reader, json_object *eases)
{
	for (size_t i = 0; i < json_length(eases); i++) {
		json_object *ease = json_object_array_get_idx(eases, i);
		struct tween tween = {0};
		if (!fields_read(tween_fields, &tween, ease, reader->error) ||
		    !has_begun(reader, tween.since))
			return false;

		tween.title = g_strdup(json_string(ease, "section") ?: "");
		tween.key = g_strdup(json_string(ease, "key") ?: "");
		array_append(&reader->snapshot->tweens.all, tween);
	}
	return true;
}

static bool read_state(struct reader *reader, json_object *state, GBytes *payload)
{
	struct snapshot *snapshot = reader->snapshot;
	json_object *removed = json_member(state, "removed");

	if (!fields_read(snapshot_fields, snapshot, state, reader->error))
		return false;
	if (snapshot->speed < 0 || !snapshot->picture.width || !snapshot->picture.height)
		return damaged(reader, "speed and size");
	for (size_t i = 0; i < json_length(removed); i++)
		array_append(&snapshot->removed,
		             g_strdup(json_object_get_string(json_object_array_get_idx(removed, i)) ?: ""));

	return read_files(reader, json_member(state, "files"), payload) &&
	       read_each(reader, state, "sections", read_edit) &&
	       read_tweens(reader, json_member(state, "eases")) &&
	       read_each(reader, state, "figures", read_figure) &&
	       read_each(reader, state, "nodes", read_node);
}

struct snapshot *state_read(const struct message *request, const struct memory_limits *limits,
                            struct error *error)
{
	const double version = json_number_or(request->json, "version", 0);
	if (version < OLDEST_STATE_VERSION || version > STATE_VERSION || version != floor(version)) {
		error_set(error, ERROR_BAD_VALUE,
		          "the state is in format %g, and this Ringside reads formats %d to %d%s", version,
		          OLDEST_STATE_VERSION, STATE_VERSION,
		          version > STATE_VERSION ? "; upgrade it" : "");
		return NULL;
	}

	json_object *stored = json_member(request->json, "state");
	g_autoptr(json_object) migrated = version < STATE_VERSION ? state_migrate(stored) : NULL;
	struct reader reader = {.snapshot = snapshot_create(), .limits = *limits, .error = error};
	if (!read_state(&reader, migrated ?: stored, request->payload)) {
		error_prefix(error, "state");
		g_clear_pointer(&reader.snapshot, snapshot_unref);
	}
	array_for_each(file, &reader.files)
		resource_unref(file->resource);
	g_free(reader.files.items);
	memory_tally_finish(&reader.tally);
	return reader.snapshot;
}
