#include "daemon/serve_connection.h"

#include <errno.h>
#include <event2/buffer.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/limit.h"
#include "base/log.h"
#include "base/spool.h"
#include "daemon/outbox.h"
#include "output/timer.h"

/* How long one client may keep the loop before the frame and the others get a turn. */
#define TIME_SLICE MILLISECOND

/* A client with a full outbox that reads nothing for this long is treated as write-only. */
#define STALL_TIMEOUT (10 * SECOND)

enum {
	/* With this much unread, events and the errors that nobody waits for are dropped. */
	BACKLOG_TO_DROP = MIB / 2,
	/* libevent allocates this much for a reference, so fewer bytes are better copied. */
	REFERENCE_BYTES = 1024,
};

enum pending_call_state { PENDING_CALL_NONE, PENDING_CALL_AWAITS_ROOM, PENDING_CALL_RUNNING };

struct client {
	int fd;
	struct dispatcher *dispatcher;

	struct wire *wire;
	struct outbox *replies;
	struct event *readable, *writable, *next_turn, *stall_timer;
	bool input_ended, replies_ended;
	nanoseconds last_sent; /* When the socket last accepted any bytes. */
	size_t quiet_errors;   /* At most this many unsent bytes are errors that nobody waits for. */

	struct bindings bindings;
	struct pending_call pending;
	enum pending_call_state pending_call_state;

	struct live_recording live_recording;
	struct subscriber subscriber;
	struct evbuffer *unsolicited; /* Recorded lines and events, which wait for any earlier reply. */
};

static void release_slice(const void *data, size_t size, void *bytes)
{
	spool_release(data, size);
	g_bytes_unref(bytes);
}

/* Appends the bytes in slices, so that spooled bytes leave memory as they are sent. */
static void append_bytes(struct evbuffer *buffer, GBytes *bytes)
{
	spool_for_each_slice(slice, bytes) {
		if (slice.size < REFERENCE_BYTES)
			evbuffer_add(buffer, slice.data, slice.size);
		else
			evbuffer_add_reference(buffer, slice.data, slice.size, release_slice,
			                       g_bytes_ref(bytes));
	}
}

static size_t backlog(const struct client *client)
{
	return outbox_size(client->replies) + evbuffer_get_length(client->unsolicited);
}

static void send_unsolicited(struct client *client, GBytes *bytes)
{
	if (!client->input_ended && !client->replies_ended)
		append_bytes(client->unsolicited, bytes);
	timer_start_if_idle(client->next_turn, 0);
}

/* A recording must have no gaps, so one that falls too far behind ends there. */
static void on_recorded(const GPtrArray *chunks, void *data)
{
	struct client *client = data;
	client->input_ended |= backlog(client) > LIMIT_UNREAD_RECORDING_BYTES;
	for (guint i = 0; i < chunks->len; i++)
		send_unsolicited(client, chunks->pdata[i]);
}

/* Events are dropped long before they could fill the outbox of a client that does not read. */
static void on_published(GBytes *line, void *client)
{
	if (backlog(client) < BACKLOG_TO_DROP)
		send_unsolicited(client, line);
}

static void queue_reply(struct client *client)
{
	struct pending_call *pending = &client->pending;
	const bool failed = pending->call.error.code != ERROR_NONE;
	const bool quiet = call_is_quiet(&pending->call);
	if (client->replies_ended || (quiet && (!failed || client->quiet_errors > BACKLOG_TO_DROP)))
		return;

	struct evbuffer *out = outbox_tail(client->replies);
	const char *line = json_line(call_answer(&pending->call));

	evbuffer_add(out, line, strlen(line));
	evbuffer_add(out, "\n", 1);
	client->quiet_errors += quiet ? strlen(line) + 1 : 0;
	for (guint i = 0; pending->payload && i < pending->payload->len; i++)
		append_bytes(out, pending->payload->pdata[i]);
}

static void end_pending_call(struct client *client)
{
	queue_reply(client);
	pending_call_finish(&client->pending);
	client->pending_call_state = PENDING_CALL_NONE;
}

static void stop_replying(struct client *client)
{
	client->replies_ended = true;
	evbuffer_drain(client->unsolicited, evbuffer_get_length(client->unsolicited));
	outbox_clear(client->replies);
}

static void flush_replies(struct client *client)
{
	if (outbox_is_spilling(client->replies))
		return;
	if (client->pending_call_state != PENDING_CALL_RUNNING)
		evbuffer_add_buffer(outbox_tail(client->replies), client->unsolicited);

	const int written = outbox_write(client->replies, client->fd);
	if (written > 0)
		client->last_sent = monotonic_now();
	else if (written < 0 && errno != EAGAIN && errno != EINTR)
		stop_replying(client);
	client->quiet_errors = MIN(client->quiet_errors, outbox_size(client->replies));
}

static void serve(struct client *client);

static void on_pending_call_done(void *data)
{
	end_pending_call(data);
	serve(data);
}

static void on_spilled(void *client)
{
	flush_replies(client);
	serve(client);
}

/* A recording must end with the next request, so that one takes the usual path. */
static bool run_repeats(struct client *client)
{
	return !client->live_recording.attached &&
	       dispatcher_run_repeats(client->dispatcher, client->wire, &client->bindings);
}

/* Makes the next request the pending call. Returns false if no whole request is waiting. */
static bool take_request(struct client *client)
{
	struct pending_call *pending = &client->pending;
	struct message request;
	struct error error;

	const enum wire_result result = wire_next(client->wire, &request, &error);
	if (result == WIRE_NOTHING)
		return false;

	/* Another request ends a recording, whose lines its reply would get mixed up with. */
	recorder_detach(client->dispatcher->recorder, &client->live_recording);
	evbuffer_add_buffer(outbox_tail(client->replies), client->unsolicited);

	*pending = (struct pending_call){.call = {request, &client->bindings},
	                                 .done = on_pending_call_done,
	                                 .data = client,
	                                 .live_recording = &client->live_recording,
	                                 .subscriber = &client->subscriber};
	if (result == WIRE_REFUSED)
		call_refuse(&pending->call, &error);
	client->pending_call_state = PENDING_CALL_AWAITS_ROOM;
	return true;
}

/* Room is made only once a request needs it, so a client that reads each reply before its next
 * request never has one spooled. */
static void start_pending_call(struct client *client)
{
	if (outbox_is_spilling(client->replies) || !outbox_make_room(client->replies))
		return;
	client->pending_call_state = PENDING_CALL_RUNNING;
	if (dispatcher_run(client->dispatcher, &client->pending))
		end_pending_call(client);
}

/* Returns false if nothing arrived. It reads directly, because libevent's reads stop at 4 KiB. */
static bool read_more(struct client *client)
{
	if (client->input_ended)
		return false;

	const ssize_t length = wire_fill(client->wire, client->fd);
	if (length < 0 && (errno == EAGAIN || errno == EINTR))
		return false;
	client->input_ended = length <= 0;
	return true;
}

static void watch(struct event *event, bool wanted)
{
	if (wanted)
		event_add(event, NULL);
	else
		event_del(event);
}

/* Runs requests until one must wait or the turn is over. Returns true if there are no more. */
static bool run_requests(struct client *client)
{
	const nanoseconds turn_end = monotonic_now() + TIME_SLICE;

	do {
		if (client->pending_call_state == PENDING_CALL_NONE && !run_repeats(client) &&
		    !take_request(client) && !read_more(client))
			return true;
		if (client->pending_call_state == PENDING_CALL_AWAITS_ROOM)
			start_pending_call(client);
	} while (client->pending_call_state == PENDING_CALL_NONE && monotonic_now() < turn_end);
	return false;
}

/* Backpressure paces a client that reads. One that only writes would wait for ever, so its replies
 * end. If it ever does read, the end of file tells it that some are missing. */
static void await_reader(struct client *client)
{
	const nanoseconds time_left = client->last_sent + STALL_TIMEOUT - monotonic_now();
	if (time_left > 0) {
		timer_start(client->stall_timer, time_left);
		return;
	}
	log_warning("a client does not read its replies, so it gets no more; its requests still apply");
	stop_replying(client);
	shutdown(client->fd, SHUT_WR);
}

static void serve(struct client *client)
{
	const bool drained = run_requests(client);
	const bool spilling = outbox_is_spilling(client->replies);
	const bool full = client->pending_call_state == PENDING_CALL_AWAITS_ROOM && !spilling;

	flush_replies(client);
	evtimer_del(client->stall_timer);
	if (full && !client->replies_ended)
		await_reader(client);

	const bool unsent = outbox_size(client->replies) > 0;
	watch(client->readable, drained && !client->input_ended);
	watch(client->writable, unsent && !spilling);
	if (full ? !unsent : !drained && client->pending_call_state == PENDING_CALL_NONE)
		timer_start(client->next_turn, 0);
	if (drained && client->input_ended && !unsent)
		client_destroy(client);
}

static void on_event(evutil_socket_t fd, short events, void *client)
{
	serve(client);
}

void client_create(struct dispatcher *dispatcher, int fd)
{
	struct client *client = g_new(struct client, 1);
	*client = (struct client){
		.fd = fd,
		.dispatcher = dispatcher,
		.wire = wire_create(LIMIT_LINE_BYTES, LIMIT_FILE_BYTES),
		.live_recording = {on_recorded, client},
		.subscriber = {.write = on_published, .data = client},
		.unsolicited = evbuffer_new(),
		.replies = outbox_create(dispatcher->workers, on_spilled, client),
		.readable = event_new(dispatcher->loop, fd, EV_READ | EV_PERSIST, on_event, client),
		.writable = event_new(dispatcher->loop, fd, EV_WRITE | EV_PERSIST, on_event, client),
		.next_turn = evtimer_new(dispatcher->loop, on_event, client),
		.stall_timer = evtimer_new(dispatcher->loop, on_event, client),
	};
	event_add(client->readable, NULL);
	g_queue_push_tail(&dispatcher->clients, client);
}

void client_destroy(struct client *client)
{
	if (client->pending_call_state != PENDING_CALL_NONE)
		pending_call_finish(&client->pending);
	recorder_detach(client->dispatcher->recorder, &client->live_recording);
	events_unsubscribe(client->dispatcher->events, &client->subscriber);
	bindings_clear(&client->bindings);
	evbuffer_free(client->unsolicited);
	g_queue_remove(&client->dispatcher->clients, client);
	event_free(client->stall_timer);
	event_free(client->next_turn);
	event_free(client->writable);
	event_free(client->readable);
	outbox_destroy(client->replies);
	wire_destroy(client->wire);
	close(client->fd);
	g_free(client);
}
