#include "record/snapshot_json.h"

#include "base/spool.h"
#include "base/text.h"
#include "engine/text_check.h"
#include "load/import.h"
#include "load/memory_tally.h"
#include "protocol/commands.h"
#include "record/snapshot_fields.h"

/* A function whose name begins with transfer_ both writes and reads, as the codec says. */
struct archive {
	struct codec codec;
	struct snapshot *snapshot;

	/* These are for writing. */
	json_object *file_list;
	GPtrArray *contents;
	GHashTable *file_numbers; /* Maps each source to its file's number, from 1. */

	/* These are for reading. */
	ARRAY(struct resource *) files;
	struct memory_limits limits;
	struct memory_tally tally; /* The memory that `files` take. */
};

static bool damaged(const struct archive *archive, const char *what)
{
	return fail(archive->codec.error, ERROR_BAD_VALUE, "its %s are damaged", what);
}

/* Writes a reference to a file. Each file is stored once, however many figures use it. */
static void put_file(const struct archive *archive, json_object *object, enum file_role role,
                     struct client_file *source)
{
	int number = GPOINTER_TO_INT(g_hash_table_lookup(archive->file_numbers, source));
	if (!number) {
		json_object *file = json_append_object(archive->file_list);

		json_put_string(file, "name", source->name);
		json_put_string(file, "kind", file_kind_names[source->kind]);
		json_put_integer(file, "size", (int64_t)g_bytes_get_size(source->bytes));
		g_ptr_array_add(archive->contents, g_bytes_ref(source->bytes));
		number = (int)json_length(archive->file_list);
		g_hash_table_insert(archive->file_numbers, source, GINT_TO_POINTER(number));
	}
	json_put_integer(object, file_members[role], number - 1);
}

static bool read_files(struct archive *archive, json_object *files, GBytes *payload)
{
	size_t offset = 0;
	for (size_t i = 0; i < json_length(files); i++) {
		json_object *file = json_object_array_get_idx(files, i);
		const int64_t size = json_object_get_int64(json_member(file, "size"));
		if (!payload || size < 0 || (uint64_t)size > g_bytes_get_size(payload) - offset ||
		    !json_is_text(json_member(file, "name")))
			return damaged(archive, "files");

		g_autoptr(GBytes) bytes = g_bytes_new_from_bytes(payload, offset, (size_t)size);
		const int kind = text_parse_choice(json_string(file, "kind") ?: file_kind_names[FILE_MODEL],
		                                   file_kind_names, archive->codec.error);
		if (kind < 0)
			return false;

		const struct file_input input = {kind, bytes, json_string(file, "name"),
		                                 .from_client = true};
		struct resource *resource = import_file(input, &archive->limits, archive->codec.error);
		if (!resource)
			return false;
		array_append(&archive->files, resource);
		memory_tally_add(&archive->tally, resource);
		archive->limits.taken = archive->tally.bytes;
		offset += (size_t)size;
	}
	return true;
}

/* Returns a reference to the file in that role that `object` refers to, or NULL. */
static void *file_of(const struct archive *archive, json_object *object, enum file_role role)
{
	const double index = json_number_or(object, file_members[role], -1);
	struct resource *file =
		index >= 0 && index < archive->files.count ? archive->files.items[(int)index] : NULL;
	return file && file->source->kind == file_role_kinds[role] ? resource_ref(file) : NULL;
}

/* Returns the member that is to be read, or adds an object to write into. */
static json_object *member_of(const struct archive *archive, json_object *object, const char *key)
{
	return archive->codec.reading ? json_member(object, key) : json_put_object(object, key);
}

/* Transfers the member `key`, if there is one, and names it in any error. */
static bool transfer_part(const struct archive *archive, json_object *object, const char *key,
                          const struct field *table, void *record)
{
	json_object *part = member_of(archive, object, key);
	return !part || fields_transfer(&archive->codec, table, record, part) ||
	       fail_within(archive->codec.error, "%s", key);
}

/* An ARRAY of records that each begin with their name. It is stored as an object. */
struct dictionary {
	const char *key;
	const struct field *table;
	size_t record_size;

	/* This transfers what the table cannot describe. It may be NULL. */
	bool (*transfer_rest)(const struct archive *archive, void *record, json_object *json);
};

G_STATIC_ASSERT(offsetof(struct edit, title) == 0 && offsetof(struct saved_node, name) == 0 &&
                offsetof(struct saved_figure, name) == 0 &&
                offsetof(struct saved_morph, name) == 0);

static bool transfer_each(const struct archive *archive, json_object *object,
                          struct dictionary dictionary, void *array)
{
	json_object *all = member_of(archive, object, dictionary.key);
	struct list *list = array;

	if (!json_object_is_type(all, json_type_object))
		return damaged(archive, dictionary.key);
	if (archive->codec.reading) {
		list->items = g_malloc0_n(json_object_object_length(all), dictionary.record_size);
		for (struct lh_entry *entry = lh_table_head(json_object_get_object(all)); entry;
		     entry = lh_entry_next(entry))
			*(char **)(list->items + list->count++ * dictionary.record_size) =
				g_strdup(lh_entry_k(entry));
	}
	for (int i = 0; i < list->count; i++) {
		char **name = (char **)(list->items + i * dictionary.record_size);
		json_object *json = member_of(archive, all, *name);

		if (!fields_transfer(&archive->codec, dictionary.table, name, json) ||
		    (dictionary.transfer_rest && !dictionary.transfer_rest(archive, name, json)))
			return fail_within(archive->codec.error, "%.200s", *name);
	}
	return true;
}

static bool write_edit(const struct archive *archive, void *record, json_object *section)
{
	const struct edit *edit = record;
	json_object *values = json_put_object(section, "values");

	array_for_each(assignment, &edit->assignments)
		json_put_string(values, assignment->key, assignment->text);
	for (enum file_role role = 0; role < ROLE_COUNT; role++)
		if (edit->sources[role])
			put_file(archive, section, role, edit->sources[role]);
	return true;
}

static bool read_edit(const struct archive *archive, void *record, json_object *section)
{
	struct edit *edit = record;
	json_object *values = json_member(section, "values");
	char *title = section_parse_title(edit->title, archive->codec.error);
	if (!title)
		return false;

	g_free(edit->title);
	edit->title = title;
	for (enum file_role role = 0; role < ROLE_COUNT; role++)
		edit->files[role] = file_of(archive, section, role);
	if (!json_object_is_type(values, json_type_object))
		return damaged(archive, "values");

	json_object_object_foreach(values, key, value) {
		const struct option_spec *option =
			option_find(section_kind_of(title), key, archive->codec.error);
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

static void write_clip(const struct archive *archive, const struct saved_figure *saved,
                       json_object *figure)
{
	const struct snapshot *snapshot = archive->snapshot;
	const struct sent_clip *clip = &snapshot->clips.items[saved - snapshot->motion.figures.items];

	if (saved->driver == DRIVER_CLIP)
		json_put_string(figure, "clip_name", saved->playback.name);
	if (clip->source) {
		put_file(archive, figure, ROLE_MODEL, clip->source);
		json_put_integer(figure, "clip", clip->index);
	}
}

static bool read_clip(const struct archive *archive, struct playback *playback, json_object *figure)
{
	const int index = json_object_get_int(json_member(figure, "clip"));
	struct model *model = playback->binding.model = file_of(archive, figure, ROLE_MODEL);

	if (model && (index < 0 || index >= model->clips.count))
		return damaged(archive, "clips");
	playback->binding.clip = model ? &model->clips.items[index] : NULL;
	g_strlcpy(playback->name, json_string(figure, "clip_name") ?: "", sizeof(playback->name));
	text_make_printable(playback->name);
	return true;
}

static bool transfer_filter(const struct archive *archive, json_object *tracking,
                            struct tracker *tracker)
{
	struct tracker_pose pose = {0};

	if (!archive->codec.reading) {
		pose = tracker_pose(tracker, archive->snapshot->time);
		transfer_part(archive, tracking, "pose", tracker_pose_fields, &pose);
		transfer_part(archive, tracking, "filter", filter_fields, tracker);
		json_put_string(json_member(tracking, "filter"), "tag", FILTER_TAG);
		return true;
	}
	if (!g_strcmp0(json_string(json_member(tracking, "filter"), "tag"), FILTER_TAG))
		return transfer_part(archive, tracking, "filter", filter_fields, tracker);
	if (!transfer_part(archive, tracking, "pose", tracker_pose_fields, &pose))
		return false;
	tracker_start_from(tracker, &pose);
	return true;
}

static bool transfer_figure(const struct archive *archive, void *record, json_object *figure)
{
	const struct dictionary morphs = {"morphs", morph_fields, sizeof(struct saved_morph)};
	struct saved_figure *saved = record;

	if (archive->codec.reading) {
		saved->sensors = json_member(figure, "sensors") ? g_new0(struct sensors, 1) : NULL;
		saved->follower = json_member(figure, "tracking") ? g_new0(struct follower, 1) : NULL;
		if (!read_clip(archive, &saved->playback, figure))
			return false;
	} else {
		write_clip(archive, saved, figure);
	}

	if (saved->sensors && !transfer_part(archive, figure, "sensors", sensor_fields, saved->sensors))
		return false;
	if (saved->follower &&
	    !(transfer_part(archive, figure, "tracking", follower_fields, saved->follower) &&
	      transfer_filter(archive, json_member(figure, "tracking"), &saved->follower->tracker)))
		return false;
	return !(saved->morphs.count || json_member(figure, morphs.key)) ||
	       transfer_each(archive, figure, morphs, &saved->morphs);
}

static bool transfer_state(struct archive *archive, json_object *state, GBytes *payload)
{
	const struct dictionary sections = {"sections", edit_fields, sizeof(struct edit),
	                                    archive->codec.reading ? read_edit : write_edit};
	const struct dictionary figures = {"figures", figure_fields, sizeof(struct saved_figure),
	                                   transfer_figure};
	const struct dictionary nodes = {"nodes", node_fields, sizeof(struct saved_node)};
	struct snapshot *snapshot = archive->snapshot;

	archive->codec.now = &snapshot->time;
	if (!fields_transfer(&archive->codec, snapshot_fields, snapshot, state))
		return false;
	if (!archive->codec.reading)
		archive->file_list = json_put_array(state, "files");
	else if (snapshot->speed < 0 || !snapshot->picture.width || !snapshot->picture.height)
		return damaged(archive, "speed and size");
	else if (!read_files(archive, json_member(state, "files"), payload))
		return false;

	return transfer_each(archive, state, sections, &snapshot->edits) &&
	       transfer_each(archive, state, figures, &snapshot->motion.figures) &&
	       transfer_each(archive, state, nodes, &snapshot->motion.nodes);
}

json_object *state_describe(const struct snapshot *snapshot, nanoseconds later, GPtrArray *files)
{
	g_autoptr(GHashTable) file_numbers = g_hash_table_new(NULL, NULL);
	json_object *request = command_request(COMMAND_RESTORE);
	struct snapshot advanced = *snapshot;
	struct archive archive = {
		.snapshot = &advanced, .contents = files, .file_numbers = file_numbers};

	advanced.later = scaled_time(later, snapshot->speed);
	json_put_integer(request, "version", STATE_VERSION);
	transfer_state(&archive, json_put_object(request, "state"), NULL);
	return request;
}

struct message state_write(const struct snapshot *snapshot, nanoseconds later)
{
	g_autoptr(GPtrArray) files = bytes_array_new();
	json_object *request = state_describe(snapshot, later, files);
	return (struct message){request, files->len ? spool_join(files) : NULL};
}

struct snapshot *state_read(const struct message *request, const struct memory_limits *limits,
                            struct error *error)
{
	const double version = json_number_or(request->json, "version", 0);
	if (version < OLDEST_STATE_VERSION || version > STATE_VERSION || version != floor(version))
		return fail_null(error, ERROR_BAD_VALUE,
		                 "the state is in format %g, and this Ringside reads formats %d to %d%s",
		                 version, OLDEST_STATE_VERSION, STATE_VERSION,
		                 version > STATE_VERSION ? "; upgrade it" : "");

	json_object *stored = json_member(request->json, "state");
	g_autoptr(json_object) migrated = version < STATE_VERSION ? state_migrate(stored) : NULL;
	struct archive archive = {{true, .error = error}, snapshot_create(), .limits = *limits};
	if (!transfer_state(&archive, migrated ?: stored, request->payload)) {
		error_prefix(error, "state");
		g_clear_pointer(&archive.snapshot, snapshot_unref);
	}
	array_release_each(&archive.files, resource_unref);
	memory_tally_finish(&archive.tally);
	return archive.snapshot;
}
