#include "daemon/scribe.h"

#include "protocol/commands.h"
#include "protocol/script.h"

void scribe_finish(struct scribe *scribe)
{
	bindings_clear(&scribe->bindings);
	g_clear_pointer(&scribe->numbers, g_hash_table_unref);
}

static void append_bind(GByteArray *out, const struct binding *binding, int number, nanoseconds at)
{
	g_autoptr(json_object) request = command_request(COMMAND_BIND);

	json_put_integer(request, "layout", number);
	if (number == 1)
		json_put(request, "reset", json_object_new_boolean(true));

	json_object *names = json_put_array(request, "joints");
	for (int i = 0; i < binding->count; i++)
		json_object_array_add(names, json_object_new_string(binding->names[i]));
	script_append(out, &(struct message){request}, at);
}

/* A script has a connection's limits, and starts afresh when it meets them. */
static int number_of(struct scribe *scribe, GByteArray *out, struct binding *binding,
                     nanoseconds at)
{
	if (!scribe->numbers)
		scribe->numbers = g_hash_table_new(NULL, NULL);

	int number = GPOINTER_TO_INT(g_hash_table_lookup(scribe->numbers, binding));
	if (number)
		return number;

	struct error full;
	number = scribe->bindings.all.count + 1;
	if (!bindings_put(&scribe->bindings, number, binding, &full)) {
		scribe_finish(scribe);
		return number_of(scribe, out, binding, at);
	}
	g_hash_table_insert(scribe->numbers, binding, GINT_TO_POINTER(number));
	append_bind(out, binding, number, at);
	return number;
}

void scribe_append(struct scribe *scribe, GByteArray *out, const struct message *request,
                   struct binding *binding, nanoseconds at)
{
	g_autoptr(json_object) line = json_object_new_object();

	json_object_object_foreach(request->json, key, value)
		json_put(line, key, json_object_get(value));
	if (binding)
		json_put_integer(line, "layout", number_of(scribe, out, binding, at));
	script_append(out, &(struct message){line, request->payload}, at);
}
