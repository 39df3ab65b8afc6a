/* `ringctl record` saves the requests that the daemon applies as a timed script, and `ringctl
 * replay` sends such a script back to a daemon. Both survive a restart of the daemon. */
#include "base/file.h"
#include "base/log.h"
#include "protocol/script.h"
#include "ringctl/invocation.h"

struct recording {
	struct invocation *invocation;
	struct atomic_file file;
	int64_t requests;
	bool ends_in_capture;
	nanoseconds began, offset, last_at;
};

/* The file appears with its first line, and is a whole recording from then on. */
static bool write_request(struct recording *recording, const struct message *request)
{
	struct error *error = recording->invocation->error;
	g_autoptr(GByteArray) bytes = g_byte_array_new();

	recording->ends_in_capture =
		!g_strcmp0(json_string(request->json, "cmd"), commands[COMMAND_CAPTURE].name);
	recording->last_at = recording->offset + from_seconds(json_number_or(request->json, "at", 0));
	script_append_line(bytes, request, recording->last_at);
	progress_show(&recording->invocation->progress, -1,
	              "recording: %" G_GINT64_FORMAT " requests; Ctrl-C ends it",
	              recording->requests++);
	return atomic_file_write(&recording->file, bytes->data, bytes->len, error) &&
	       (!request->payload ||
	        atomic_file_write_bytes(&recording->file, request->payload, error)) &&
	       atomic_file_publish(&recording->file, error);
}

/* Records until the daemon hangs up, which an interrupt asks it to do. */
static bool record_connection(struct recording *recording)
{
	struct invocation *invocation = recording->invocation;
	struct connection *daemon = invocation->daemon;
	struct error gone;
	bool ok = !connection_ask(daemon, invocation->request, NULL, &gone) ||
	          connection_check_reply(daemon, invocation->error);

	while (ok && connection_receive(daemon, &gone))
		ok = write_request(recording, &daemon->received);
	progress_clear(&invocation->progress);
	return ok;
}

/* Marks the end time with a request that changes nothing, unless the last request was a capture. */
static bool mark_the_end(struct recording *recording)
{
	g_autoptr(json_object) mark = command_request(COMMAND_CLOCK);
	if (recording->requests == 0)
		return fail(recording->invocation->error, ERROR_SYSTEM, "nothing was recorded");

	recording->offset = MAX(clock_now() - recording->began, recording->last_at);
	return recording->ends_in_capture || write_request(recording, &(struct message){mark});
}

/* A new daemon's script opens with its state, so the recording stays correct across the gap. */
static bool record_all(struct recording *recording)
{
	const struct invocation *invocation = recording->invocation;

	recording->began = clock_now();
	while (record_connection(recording)) {
		if (interrupted() || !connection_reopen(invocation->daemon, FOR_EVER, invocation->error))
			return mark_the_end(recording);
		recording->offset = MAX(clock_now() - recording->began, recording->last_at);
	}
	return false;
}

bool run_record(struct invocation *invocation)
{
	struct recording recording = {invocation};

	connection_catch_interrupts();
	const bool ok = connection_open(invocation->daemon, invocation->error) &&
	                atomic_file_open(&recording.file, invocation->save_as, invocation->error) &&
	                record_all(&recording);
	atomic_file_close(&recording.file);
	return ok;
}

/* Reconnects and repeats the binds. If the daemon goes again, the next request finds that out. */
static bool reconnect(const struct invocation *invocation, const GPtrArray *binds)
{
	if (!connection_reopen(invocation->daemon, RECONNECT_TIMEOUT, invocation->error))
		return false;
	for (guint i = 0; i < binds->len; i++)
		connection_ask(invocation->daemon, binds->pdata[i], NULL, invocation->error);
	return true;
}

/* A refusal is reported, and the rest still plays. `binds` keeps the `bind` requests so far, which
 * a new connection needs again. */
static bool replay_request(struct invocation *invocation, const struct script *script,
                           const struct message *request, GPtrArray *binds)
{
	struct error refusal;
	const struct command *command = command_of(request->json, &refusal);
	const bool is_bind = command && command->id == COMMAND_BIND;
	if (command && !command->changes && !is_bind)
		return true;

	while (!connection_ask(invocation->daemon, request->json, request->payload, invocation->error))
		if (!reconnect(invocation, binds))
			return false;
	if (is_bind && json_flag(request->json, "reset"))
		g_ptr_array_set_size(binds, 0);
	if (is_bind)
		g_ptr_array_add(binds, json_object_get(request->json));

	if (!connection_check_reply(invocation->daemon, &refusal)) {
		progress_clear(&invocation->progress);
		script_blame(script, &refusal);
		log_error("ringctl: %s", refusal.message);
		invocation->failed = true;
	}
	return true;
}

static bool replay_all(struct invocation *invocation, struct script *script)
{
	g_autoptr(GPtrArray) binds = g_ptr_array_new_with_free_func(json_release);
	const nanoseconds began = clock_now();
	struct message request;
	enum script_step step = SCRIPT_FAILED;
	nanoseconds at = 0;
	bool ok = true;

	while (ok && (step = script_next(script, &request, &at, invocation->error)) == SCRIPT_REQUEST) {
		progress_show(&invocation->progress, script_progress(script), "at %.1f s", to_seconds(at));
		sleep_until(began + at);
		ok = replay_request(invocation, script, &request, binds);
		message_finish(&request);
	}
	progress_clear(&invocation->progress);
	if (step == SCRIPT_CUT_OFF)
		log_warning("ringctl: %s", invocation->error->message);
	return ok && step != SCRIPT_FAILED;
}

bool run_replay(struct invocation *invocation)
{
	struct script *script =
		script_open(json_string(invocation->request, "file"), invocation->error);
	const bool ok = script && connection_open(invocation->daemon, invocation->error) &&
	                replay_all(invocation, script);
	script_close(script);
	return ok;
}
