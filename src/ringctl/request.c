/* Runs a ringctl command that is one request and one reply. It uploads the local files that the
 * request names, and prints or saves the reply. */
#include <string.h>

#include "base/file.h"
#include "base/limit.h"
#include "base/log.h"
#include "ringctl/print.h"
#include "ringctl/tools.h"
#include "subprocess/run_importer.h"

void show_reply(struct invocation *invocation, json_object *reply)
{
	const bool refused = !json_flag(reply, "ok");
	invocation->failed |= refused;
	if (invocation->json)
		puts(json_line(reply));
	if (!invocation->json || refused)
		print_reply(reply);
}

static bool deliver(struct invocation *invocation, const struct parsed_command *parsed,
                    const struct message *reply, struct error *error)
{
	const bool saves = parsed->save_as && reply->payload;
	if (saves && !file_write(parsed->save_as, reply->payload, error))
		return false;
	if (json_member(reply->json, "warning"))
		log_warning("ringctl: %s", json_string(reply->json, "warning"));
	if (!saves || (invocation->json && strcmp(parsed->save_as, "-") != 0))
		show_reply(invocation, reply->json);
	return true;
}

/* Bundles a model with the files that it refers to, which the daemon may not be allowed to read. */
static GBytes *bundle_model(GBytes *bytes, const char *path, struct error *error)
{
	g_autoptr(GPtrArray) warnings = g_ptr_array_new_with_free_func(g_free);
	struct resolver resolver;
	const bool gathered = resolver_init(&resolver, bytes, path, NULL, error) &&
	                      child_gather(&resolver, warnings, error);
	GBytes *bundle = gathered ? bundle_write(&resolver.found) : NULL;

	resolver_finish(&resolver);
	if (!gathered)
		error_prefix(error, "%s", path);
	for (guint i = 0; gathered && i < warnings->len; i++)
		log_warning("ringctl: %s: %s", path, (const char *)warnings->pdata[i]);
	return bundle;
}

static GBytes *read_upload(const char *key, const char *path, struct error *error)
{
	static const char *const model_keys[] = {"model", "file", "clip", NULL};
	g_autofree char *lower = g_ascii_strdown(key, -1);
	g_autoptr(GBytes) bytes = file_read(path, error);

	if (!bytes || !g_strv_contains(model_keys, lower))
		return g_steal_pointer(&bytes);
	return bundle_model(bytes, path, error);
}

/* Concatenates the caller's files into one payload. */
static bool gather_uploads(const struct parsed_command *parsed, GBytes **payload,
                           struct error *error)
{
	json_object *sizes = json_object_object_length(parsed->uploads) > 1
	                         ? json_put_object(parsed->request, "uploads")
	                         : NULL;
	g_autoptr(GByteArray) all = g_byte_array_new();

	json_object_object_foreach(parsed->uploads, key, path) {
		g_autoptr(GBytes) bytes = read_upload(key, json_object_get_string(path), error);
		if (!bytes)
			return false;
		g_byte_array_append(all, g_bytes_get_data(bytes, NULL), (guint)g_bytes_get_size(bytes));
		if (sizes)
			json_put_integer(sizes, key, (int64_t)g_bytes_get_size(bytes));
	}
	if (all->len > LIMIT_FILE_BYTES)
		return fail(error, ERROR_LIMIT,
		            "the files come to %u MiB, and one request may bring %d; put them beneath an "
		            "[assets] folder, and name them from there",
		            all->len / MIB, LIMIT_FILE_BYTES / MIB);
	if (json_object_object_length(parsed->uploads) > 0)
		*payload = g_byte_array_free_to_bytes(g_steal_pointer(&all));
	return true;
}

bool run_request(struct invocation *invocation, const struct parsed_command *parsed,
                 struct error *error)
{
	g_autoptr(GBytes) upload = NULL;
	if (!gather_uploads(parsed, &upload, error))
		return false;

	struct connection connection;
	struct message reply = {0};
	const bool ok =
		connection_open(&connection, invocation->socket, error) &&
		connection_ask(&connection, &(struct message){parsed->request, upload}, &reply, error) &&
		deliver(invocation, parsed, &reply, error);
	message_finish(&reply);
	connection_close(&connection);
	return ok;
}
