#include "protocol/commands.h"
#include "state/format.h"
#include "state/tables.h"

struct writer {
	json_object *files;
	GByteArray *payload;
	GHashTable *file_numbers; /* by resource, from 1 */
};

/* Each file once, however many figures use it. */
static void put_file(const struct writer *writer, json_object *object, enum file_kind kind,
                     const struct resource *resource)
{
	int number = GPOINTER_TO_INT(g_hash_table_lookup(writer->file_numbers, resource));
	if (!number) {
		json_object *file = json_append_object(writer->files);
		const size_t size = g_bytes_get_size(resource->source);

		json_put_string(file, "name", resource->source_name);
		json_put_string(file, "kind", file_members[kind]);
		json_put_integer(file, "size", (int64_t)size);
		g_byte_array_append(writer->payload, g_bytes_get_data(resource->source, NULL), (guint)size);
		number = (int)json_length(writer->files);
		g_hash_table_insert(writer->file_numbers, (void *)resource, GINT_TO_POINTER(number));
	}
	json_put_integer(object, file_members[kind], number - 1);
}

static void put_edit(const struct writer *writer, json_object *sections, const struct edit *edit)
{
	json_object *section = json_put_object(sections, edit->title);
	json_object *values = json_put_object(section, "values");

	json_put(section, "fresh", json_object_new_boolean(edit->fresh));
	array_for_each(assignment, &edit->assignments)
		json_put_string(values, assignment->key, assignment->text);
	for (enum file_kind kind = 0; kind < FILE_KIND_COUNT; kind++)
		if (edit->files[kind])
			put_file(writer, section, kind, edit->files[kind]);
}

static void put_figure(const struct writer *writer, json_object *figures,
                       const struct figure_memory *memory)
{
	json_object *figure = json_put_object(figures, memory->name);
	const struct take *take = &memory->playback.take;

	fields_write(figure_fields, memory, figure);
	if (memory->follower)
		fields_write(follower_fields, memory->follower, json_put_object(figure, "follower"));
	if (memory->sensors)
		fields_write(sensor_fields, memory->sensors, json_put_object(figure, "sensors"));
	if (memory->driver == DRIVER_CLIP)
		json_put_string(figure, "clip_name", memory->playback.name);
	if (take->model) {
		put_file(writer, figure, FILE_MODEL, &take->model->resource);
		json_put_integer(figure, "clip", take->clip - take->model->clips.items);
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
	array_for_each(figure, &snapshot->motion.figures)
		put_figure(writer, figures, figure);
	array_for_each(node, &snapshot->motion.nodes)
		fields_write(node_fields, node, json_put_object(nodes, node->name));
}

struct message state_write(const struct snapshot *snapshot, nanoseconds later)
{
	g_autoptr(GHashTable) file_numbers = g_hash_table_new(NULL, NULL);
	json_object *request = command_request(COMMAND_RESTORE);
	json_put_integer(request, "version", STATE_VERSION);

	json_object *state = json_put_object(request, "state");
	struct snapshot advanced = *snapshot;
	advanced.later = scaled_time(later, snapshot->speed);
	fields_write(snapshot_fields, &advanced, state);

	const struct writer writer = {json_put_array(state, "files"), g_byte_array_new(), file_numbers};
	put_state(&writer, state, snapshot);

	GBytes *payload = g_byte_array_free_to_bytes(writer.payload);
	if (g_bytes_get_size(payload) == 0)
		g_clear_pointer(&payload, g_bytes_unref);
	return (struct message){request, payload};
}
