/* Serializes a snapshot as the JSON and the payload of a `restore` request. */
#include "base/spool.h"
#include "protocol/commands.h"
#include "record/field_tables.h"
#include "record/format.h"

struct writer {
	json_object *files;
	GPtrArray *contents;
	GHashTable *file_numbers; /* Maps each source to its file's number, from 1. */
	nanoseconds now;
};

/* Writes a reference to a file. Each file is stored once, however many figures use it. */
static void put_file(const struct writer *writer, json_object *object, struct client_file *source)
{
	int number = GPOINTER_TO_INT(g_hash_table_lookup(writer->file_numbers, source));
	if (!number) {
		json_object *file = json_append_object(writer->files);

		json_put_string(file, "name", source->name);
		json_put_string(file, "kind", file_members[source->kind]);
		json_put_integer(file, "size", (int64_t)g_bytes_get_size(source->bytes));
		g_ptr_array_add(writer->contents, g_bytes_ref(source->bytes));
		number = (int)json_length(writer->files);
		g_hash_table_insert(writer->file_numbers, source, GINT_TO_POINTER(number));
	}
	json_put_integer(object, file_members[source->kind], number - 1);
}

static void put_edit(const struct writer *writer, json_object *sections, const struct edit *edit)
{
	json_object *section = json_put_object(sections, edit->title);
	json_object *values = json_put_object(section, "values");

	json_put(section, "fresh", json_object_new_boolean(edit->fresh));
	array_for_each(assignment, &edit->assignments)
		json_put_string(values, assignment->key, assignment->text);
	for (enum file_kind kind = 0; kind < FILE_KIND_COUNT; kind++)
		if (edit->sources[kind])
			put_file(writer, section, edit->sources[kind]);
}

static void put_tracking(json_object *tracking, const struct follower *follower, nanoseconds now)
{
	const struct tracker_pose pose = tracker_pose(&follower->tracker, now);

	fields_write(follower_fields, follower, tracking);
	fields_write(tracker_pose_fields, &pose, json_put_object(tracking, "pose"));

	json_object *filter = json_put_object(tracking, "filter");
	json_put_string(filter, "tag", FILTER_TAG);
	fields_write(filter_fields, &follower->tracker, filter);
}

static void put_figure(const struct writer *writer, json_object *figures,
                       const struct saved_figure *saved, const struct sent_clip *clip)
{
	json_object *figure = json_put_object(figures, saved->name);

	fields_write(figure_fields, saved, figure);

	json_object *morphs = saved->morphs.count ? json_put_object(figure, "morphs") : NULL;
	array_for_each(morph, &saved->morphs)
		fields_write(morph_fields, morph, json_put_object(morphs, morph->name));
	if (saved->follower)
		put_tracking(json_put_object(figure, "tracking"), saved->follower, writer->now);
	if (saved->sensors)
		fields_write(sensor_fields, saved->sensors, json_put_object(figure, "sensors"));
	if (saved->driver == DRIVER_CLIP)
		json_put_string(figure, "clip_name", saved->playback.name);
	if (clip->source) {
		put_file(writer, figure, clip->source);
		json_put_integer(figure, "clip", clip->index);
	}
}

static void put_tween(json_object *eases, const struct tween *tween)
{
	json_object *ease = json_append_object(eases);
	json_put_string(ease, "section", tween->title);
	json_put_string(ease, "key", tween->key);
	fields_write(tween_fields, tween, ease);
}

static void put_state(const struct writer *writer, json_object *state,
                      const struct snapshot *snapshot)
{
	json_object *removed = json_put_array(state, "removed");
	json_object *sections = json_put_object(state, "sections");
	json_object *eases = json_put_array(state, "eases");
	json_object *figures = json_put_object(state, "figures");
	json_object *nodes = json_put_object(state, "nodes");

	array_for_each(title, &snapshot->removed)
		json_object_array_add(removed, json_object_new_string(*title));
	array_for_each(edit, &snapshot->edits)
		put_edit(writer, sections, edit);
	array_for_each(tween, &snapshot->tweens.all)
		put_tween(eases, tween);
	for (int i = 0; i < snapshot->clips.count; i++)
		put_figure(writer, figures, &snapshot->motion.figures.items[i], &snapshot->clips.items[i]);
	array_for_each(node, &snapshot->motion.nodes)
		fields_write(node_fields, node, json_put_object(nodes, node->name));
}

json_object *state_describe(const struct snapshot *snapshot, nanoseconds later, GPtrArray *files)
{
	g_autoptr(GHashTable) file_numbers = g_hash_table_new(NULL, NULL);
	json_object *request = command_request(COMMAND_RESTORE);
	json_put_integer(request, "version", STATE_VERSION);

	json_object *state = json_put_object(request, "state");
	struct snapshot advanced = *snapshot;
	advanced.later = scaled_time(later, snapshot->speed);
	fields_write(snapshot_fields, &advanced, state);

	put_state(&(struct writer){json_put_array(state, "files"), files, file_numbers, snapshot->time},
	          state, snapshot);
	return request;
}

struct message state_write(const struct snapshot *snapshot, nanoseconds later)
{
	g_autoptr(GPtrArray) files = bytes_array_new();
	json_object *request = state_describe(snapshot, later, files);
	return (struct message){request, files->len ? spool_join(files) : NULL};
}
