#include "daemon/script_writer.h"

#include "base/spool.h"
#include "protocol/commands.h"
#include "protocol/script.h"

static void forget_bindings(struct script_writer *writer)
{
	bindings_clear(&writer->bindings);
	g_clear_pointer(&writer->numbers, g_hash_table_unref);
}

void script_writer_finish(struct script_writer *writer)
{
	forget_bindings(writer);
	g_ptr_array_unref(script_writer_take(writer));
}

static void end_text(struct script_writer *writer)
{
	writer->chunks = writer->chunks ?: bytes_array_new();
	if (writer->text)
		g_ptr_array_add(writer->chunks, g_byte_array_free_to_bytes(g_steal_pointer(&writer->text)));
}

GPtrArray *script_writer_take(struct script_writer *writer)
{
	end_text(writer);
	return g_steal_pointer(&writer->chunks);
}

static void append_message(struct script_writer *writer, const struct message *message,
                           nanoseconds at)
{
	size_t size = 0;
	const void *payload = message->payload ? g_bytes_get_data(message->payload, &size) : NULL;

	writer->text = writer->text ?: g_byte_array_new();
	script_append_line(writer->text, message, at);
	if (size < SPOOL_THRESHOLD) {
		g_byte_array_append(writer->text, payload, (guint)size);
		return;
	}
	end_text(writer);
	g_ptr_array_add(writer->chunks, g_bytes_ref(message->payload));
}

static void append_bind(struct script_writer *writer, const struct binding *binding, int number,
                        nanoseconds at)
{
	g_autoptr(json_object) request = command_request(COMMAND_BIND);

	json_put_integer(request, "layout", number);
	if (number == 1)
		json_put(request, "reset", json_object_new_boolean(true));

	json_object *names = json_put_array(request, "joints");
	for (int i = 0; i < binding->count; i++)
		json_object_array_add(names, json_object_new_string(binding->names[i]));
	append_message(writer, &(struct message){request}, at);
}

/* Returns a layout's number, and binds it if it is new. A script has the same limits on layouts as
 * a connection, and resets its bindings when it reaches them. */
static int number_of(struct script_writer *writer, struct binding *binding, nanoseconds at)
{
	if (!writer->numbers)
		writer->numbers = g_hash_table_new(NULL, NULL);

	int number = GPOINTER_TO_INT(g_hash_table_lookup(writer->numbers, binding));
	if (number)
		return number;

	struct error full;
	number = writer->bindings.all.count + 1;
	if (!bindings_put(&writer->bindings, number, binding, &full)) {
		forget_bindings(writer);
		return number_of(writer, binding, at);
	}
	g_hash_table_insert(writer->numbers, binding, GINT_TO_POINTER(number));
	append_bind(writer, binding, number, at);
	return number;
}

void script_writer_append(struct script_writer *writer, const struct message *request,
                          struct binding *binding, nanoseconds at)
{
	g_autoptr(json_object) line = json_object_new_object();

	json_object_object_foreach(request->json, key, value)
		json_put(line, key, json_object_get(value));
	if (binding)
		json_put_integer(line, "layout", number_of(writer, binding, at));
	append_message(writer, &(struct message){line, request->payload}, at);
}
