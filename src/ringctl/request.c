/* Runs the ringctl commands that send one request. It uploads the local files that the request
 * names, and prints or saves the reply, or the events that follow it. */
#include <string.h>

#include "base/file.h"
#include "base/limit.h"
#include "base/log.h"
#include "ringctl/invocation.h"
#include "subprocess/run_importer.h"

static bool deliver(struct invocation *invocation, const struct message *reply)
{
	const bool saves = invocation->save_as && reply->payload;
	if (saves && !file_write(invocation->save_as, reply->payload, invocation->error))
		return false;
	if (json_member(reply->json, "warning"))
		log_warning("ringctl: %s", json_string(reply->json, "warning"));
	if (!saves || (invocation->json && strcmp(invocation->save_as, "-") != 0))
		print_reply(invocation, reply->json);
	return true;
}

/* Bundles a model with the files that it refers to, which the daemon may not be allowed to read. */
static GBytes *bundle_model(GBytes *bytes, const char *path, struct error *error)
{
	g_autoptr(GPtrArray) warnings = g_ptr_array_new_with_free_func(g_free);
	struct resolver resolver;
	const bool gathered = resolver_init(&resolver, bytes, path, NULL, error) &&
	                      importer_gather(&resolver, warnings, error);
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
static bool gather_uploads(const struct invocation *invocation, GBytes **payload)
{
	json_object *sizes = json_object_object_length(invocation->uploads) > 1
	                         ? json_put_object(invocation->request, "uploads")
	                         : NULL;
	g_autoptr(GByteArray) all = g_byte_array_new();

	json_object_object_foreach(invocation->uploads, key, path) {
		g_autoptr(GBytes) bytes = read_upload(key, json_object_get_string(path), invocation->error);
		if (!bytes)
			return false;
		g_byte_array_append(all, g_bytes_get_data(bytes, NULL), (guint)g_bytes_get_size(bytes));
		if (sizes)
			json_put_integer(sizes, key, (int64_t)g_bytes_get_size(bytes));
	}
	if (all->len > LIMIT_FILE_BYTES)
		return fail(invocation->error, ERROR_LIMIT,
		            "the files come to %u MiB, and one request may bring %d; put them beneath an "
		            "[assets] folder, and name them from there",
		            all->len / MIB, LIMIT_FILE_BYTES / MIB);
	if (json_object_object_length(invocation->uploads) > 0)
		*payload = g_byte_array_free_to_bytes(g_steal_pointer(&all));
	return true;
}

bool run_request(struct invocation *invocation)
{
	struct connection *daemon = invocation->daemon;
	g_autoptr(GBytes) upload = NULL;

	return gather_uploads(invocation, &upload) && connection_open(daemon, invocation->error) &&
	       connection_ask(daemon, invocation->request, upload, invocation->error) &&
	       deliver(invocation, &daemon->received);
}

/* Prints the daemon's events as JSON lines. Only an error or a signal ends it. */
bool run_subscribe(struct invocation *invocation)
{
	struct connection *daemon = invocation->daemon;
	if (!connection_open(daemon, invocation->error))
		return false;

	do {
		connection_send(daemon, invocation->request, NULL);
		while (connection_receive(daemon, invocation->error)) {
			if (json_member(daemon->received.json, "event"))
				puts(json_line(daemon->received.json));
			else if (!connection_check_reply(daemon, invocation->error))
				return false;
			fflush(stdout);
		}
	} while (connection_reopen(daemon, FOR_EVER, invocation->error));
	return false;
}
