/* `ringctl record` saves the requests that the daemon applies as a timed script, and `ringctl
 * replay` sends such a script back to a daemon. Both survive a restart of the daemon. */
#include "base/file.h"
#include "base/log.h"
#include "base/progress.h"
#include "protocol/script.h"
#include "ringctl/tools.h"

struct recording {
	struct connection connection;
	struct draft file;
	struct progress progress;
	struct error *error;
	int64_t requests;
	bool ends_in_capture;
	nanoseconds began, offset, last_at;
};

/* The file appears with its first line, and is a whole recording from then on. */
static bool write_request(struct recording *recording, const struct message *request)
{
	g_autoptr(GByteArray) bytes = g_byte_array_new();

	recording->ends_in_capture =
		!g_strcmp0(json_string(request->json, "cmd"), commands[COMMAND_CAPTURE].name);
	recording->last_at = recording->offset + from_seconds(json_number_or(request->json, "at", 0));
	script_append_line(bytes, request, recording->last_at);
	progress_show(&recording->progress, -1,
	              "recording: %" G_GINT64_FORMAT " requests; Ctrl-C ends it",
	              recording->requests++);
	return draft_write(&recording->file, bytes->data, bytes->len, recording->error) &&
	       (!request->payload ||
	        draft_write_bytes(&recording->file, request->payload, recording->error)) &&
	       draft_publish(&recording->file, recording->error);
}

/* Records until the daemon hangs up, which an interrupt asks it to do. */
static bool record_connection(struct recording *recording, const struct parsed_command *parsed)
{
	struct message message = {0};
	struct error gone;
	bool ok = !connection_ask(&recording->connection, &(struct message){parsed->request}, &message,
	                          &gone) ||
	          reply_succeeded(message.json, recording->error);

	message_finish(&message);
	while (ok && connection_receive(&recording->connection, &message, &gone)) {
		ok = write_request(recording, &message);
		message_finish(&message);
	}
	progress_clear(&recording->progress);
	return ok;
}

/* Marks the end time with a request that changes nothing, unless the last request was a capture. */
static bool mark_the_end(struct recording *recording)
{
	g_autoptr(json_object) mark = command_request(COMMAND_CLOCK);
	if (recording->requests == 0)
		return fail(recording->error, ERROR_SYSTEM, "nothing was recorded");

	recording->offset = MAX(clock_now() - recording->began, recording->last_at);
	return recording->ends_in_capture || write_request(recording, &(struct message){mark});
}

/* A new daemon's script opens with its state, so the recording stays correct across the gap. */
static bool record_all(struct recording *recording, const struct parsed_command *parsed)
{
	recording->began = clock_now();
	while (record_connection(recording, parsed)) {
		if (interrupted() || !connection_reopen(&recording->connection, FOR_EVER, recording->error))
			return mark_the_end(recording);
		recording->offset = MAX(clock_now() - recording->began, recording->last_at);
	}
	return false;
}

bool run_record(struct invocation *invocation, const struct parsed_command *parsed,
                struct error *error)
{
	struct recording recording = {.error = error};

	connection_catch_interrupts();
	const bool ok = connection_open(&recording.connection, invocation->socket, error) &&
	                draft_open(&recording.file, parsed->save_as, error) &&
	                record_all(&recording, parsed);
	draft_close(&recording.file);
	connection_close(&recording.connection);
	return ok;
}

struct replaying {
	struct invocation *invocation;
	struct connection connection;
	struct script *script;
	GPtrArray *binds; /* The `bind` requests so far, which a new connection needs again. */
	struct progress progress;
	struct error *error;
};

static void remember_bind(struct replaying *replaying, json_object *request)
{
	if (json_flag(request, "reset"))
		g_ptr_array_set_size(replaying->binds, 0);
	g_ptr_array_add(replaying->binds, json_object_get(request));
}

/* Reconnects and repeats the binds. If the daemon goes again, the next request finds that out. */
static bool reconnect(struct replaying *replaying)
{
	if (!connection_reopen(&replaying->connection, RECONNECT_TIMEOUT, replaying->error))
		return false;
	for (guint i = 0; i < replaying->binds->len; i++) {
		struct message reply = {0};
		connection_ask(&replaying->connection, &(struct message){replaying->binds->pdata[i]},
		               &reply, replaying->error);
		message_finish(&reply);
	}
	return true;
}

/* A refusal is reported, and the rest still plays. */
static bool replay_request(struct replaying *replaying, const struct message *request)
{
	struct message reply = {0};
	struct error refusal;

	const struct command *command = command_of(request->json, &refusal);
	const bool binds = command && command->id == COMMAND_BIND;
	if (command && !command->changes && !binds)
		return true;
	while (!connection_ask(&replaying->connection, request, &reply, replaying->error))
		if (!reconnect(replaying))
			return false;
	if (binds)
		remember_bind(replaying, request->json);

	if (!reply_succeeded(reply.json, &refusal)) {
		progress_clear(&replaying->progress);
		script_blame(replaying->script, &refusal);
		log_error("ringctl: %s", refusal.message);
		replaying->invocation->failed = true;
	}
	message_finish(&reply);
	return true;
}

static bool replay_all(struct replaying *replaying)
{
	const nanoseconds began = clock_now();
	struct message request;
	enum script_step step = SCRIPT_FAILED;
	nanoseconds at = 0;
	bool ok = true;

	while (ok && (step = script_next(replaying->script, &request, &at, replaying->error)) ==
	                 SCRIPT_REQUEST) {
		progress_show(&replaying->progress, script_progress(replaying->script), "at %.1f s",
		              to_seconds(at));
		sleep_until(began + at);
		ok = replay_request(replaying, &request);
		message_finish(&request);
	}
	progress_clear(&replaying->progress);
	if (step == SCRIPT_CUT_OFF)
		log_warning("ringctl: %s", replaying->error->message);
	return ok && step != SCRIPT_FAILED;
}

bool run_replay(struct invocation *invocation, const struct parsed_command *parsed,
                struct error *error)
{
	struct replaying replaying = {
		invocation, .script = script_open(json_string(parsed->request, "file"), error),
		.error = error};
	if (!replaying.script)
		return false;

	g_autoptr(GPtrArray) binds = replaying.binds = g_ptr_array_new_with_free_func(json_release);
	const bool ok =
		connection_open(&replaying.connection, invocation->socket, error) && replay_all(&replaying);
	connection_close(&replaying.connection);
	script_close(replaying.script);
	return ok;
}
