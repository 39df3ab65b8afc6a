#include "daemon/recorder.h"

#include <string.h>

#include "base/limit.h"
#include "output/frame_clock.h"
#include "output/timer.h"
#include "protocol/script.h"
#include "state/format.h"

#define HISTORY (60 * SECOND)
#define REEL_TIME (15 * SECOND)
enum { MOST_REELS = 32 };

struct entry {
	nanoseconds at; /* on the host's clock, like all times here */
	const char *line;
	GBytes *payload;
	struct binding *binding; /* of a packed pose; the reel has the reference */
};

/* A snapshot and the requests after it. History is dropped a reel at a time, so that it always
 * begins with a snapshot. Counted references; only the newest reel grows. */
struct reel {
	nanoseconds start;
	struct snapshot *snapshot;
	ARRAY(struct entry) entries;
	GStringChunk *lines;
	GHashTable *bindings;
	size_t bytes;
};

struct recorder {
	struct stage *stage;
	GQueue reels; /* oldest first */
	size_t bytes;
	bool has_forgotten;
	GPtrArray *tapes;
	struct event *reel_timer;
};

struct transcript {
	GPtrArray *reels; /* the last one may still grow, and its requests are not part of it */
	nanoseconds start, end;
	bool cut_short;
};

static struct reel *reel_create(struct stage *stage)
{
	struct reel *reel = g_atomic_rc_box_new(struct reel);
	*reel =
		(struct reel){stage->host_now, snapshot_take(stage), .lines = g_string_chunk_new(1 << 16),
	                  .bindings = g_hash_table_new_full(NULL, NULL, binding_unref, NULL)};
	return reel;
}

static void reel_finish(void *data)
{
	struct reel *reel = data;
	array_for_each(entry, &reel->entries)
		g_bytes_unref(entry->payload);
	g_free(reel->entries.items);
	g_string_chunk_free(reel->lines);
	g_hash_table_unref(reel->bindings);
	snapshot_unref(reel->snapshot);
}

static void reel_unref(void *reel)
{
	g_atomic_rc_box_release_full(reel, reel_finish);
}

/* A reel can go once the next one reaches back far enough. */
static void forget_the_past(struct recorder *recorder)
{
	while (recorder->reels.length > 1) {
		const struct reel *oldest = g_queue_peek_head(&recorder->reels);
		const struct reel *next = g_queue_peek_nth(&recorder->reels, 1);
		if (next->start > recorder->stage->host_now - HISTORY &&
		    recorder->bytes <= LIMIT_HISTORY_BYTES && recorder->reels.length <= MOST_REELS)
			return;
		recorder->has_forgotten = true;
		recorder->bytes -= oldest->bytes;
		reel_unref(g_queue_pop_head(&recorder->reels));
	}
}

static void change_reel(struct recorder *recorder)
{
	const struct reel *newest = g_queue_peek_tail(&recorder->reels);

	evtimer_del(recorder->reel_timer);
	if (!newest || newest->entries.count)
		g_queue_push_tail(&recorder->reels, reel_create(recorder->stage));
	forget_the_past(recorder);
}

static void on_reel_due(evutil_socket_t fd, short events, void *data)
{
	struct recorder *recorder = data;
	stage_set_time(recorder->stage, monotonic_now());
	change_reel(recorder);
}

struct recorder *recorder_create(struct event_base *loop, struct stage *stage)
{
	struct recorder *recorder = g_new(struct recorder, 1);
	*recorder = (struct recorder){stage, .tapes = g_ptr_array_new(),
	                              .reel_timer = evtimer_new(loop, on_reel_due, recorder)};
	change_reel(recorder);
	return recorder;
}

void recorder_destroy(struct recorder *recorder)
{
	if (!recorder)
		return;
	event_free(recorder->reel_timer);
	g_queue_clear_full(&recorder->reels, reel_unref);
	g_ptr_array_unref(recorder->tapes);
	g_free(recorder);
}

static void write_to_tapes(const struct recorder *recorder, const struct call *call)
{
	for (guint i = 0; i < recorder->tapes->len; i++) {
		struct tape *tape = recorder->tapes->pdata[i];
		GByteArray *line = g_byte_array_new();

		scribe_append(&tape->scribe, line, &call->request, call->binding,
		              recorder->stage->host_now - tape->start);
		g_autoptr(GBytes) bytes = g_byte_array_free_to_bytes(line);
		tape->write(bytes, tape->data);
	}
}

/* A snapshot costs as much as the scene is large, so a large scene has fewer. */
static size_t reel_capacity(const struct recorder *recorder)
{
	const int bytes_a_node = 4096, nodes = recorder->stage->exhibit->scene.nodes.count;
	return CLAMP(bytes_a_node * nodes, LIMIT_HISTORY_BYTES / 8, LIMIT_HISTORY_BYTES / 2);
}

/* Returns how many bytes more the reel may now keep from being freed. */
static size_t keep_binding(struct reel *reel, struct binding *binding)
{
	if (!binding || g_hash_table_contains(reel->bindings, binding))
		return 0;
	g_hash_table_add(reel->bindings, binding_ref(binding));
	return binding->bytes;
}

/* History keeps the text as it came, so that a pose costs one copy and no formatting. */
void recorder_note(struct recorder *recorder, const struct call *call)
{
	const struct message *request = &call->request;
	struct reel *reel = g_queue_peek_tail(&recorder->reels);
	const char *line = request->line ? request->line : json_line(request->json);
	const size_t length = strlen(line);
	const size_t bytes = sizeof(struct entry) + length + keep_binding(reel, call->binding) +
	                     (request->payload ? g_bytes_get_size(request->payload) : 0);

	array_append(&reel->entries,
	             (struct entry){recorder->stage->host_now,
	                            g_string_chunk_insert_len(reel->lines, line, (gssize)length),
	                            request->payload ? g_bytes_ref(request->payload) : NULL,
	                            call->binding});
	reel->bytes += bytes;
	recorder->bytes += bytes;
	write_to_tapes(recorder, call);

	if (reel->bytes > reel_capacity(recorder))
		change_reel(recorder);
	else if (reel->entries.count == 1)
		timer_start(recorder->reel_timer, REEL_TIME);
}

static struct transcript *transcript_create(nanoseconds start, nanoseconds end)
{
	struct transcript *transcript = g_new(struct transcript, 1);
	*transcript = (struct transcript){g_ptr_array_new_with_free_func(reel_unref), start, end};
	return transcript;
}

struct transcript *recorder_history(struct recorder *recorder)
{
	const nanoseconds now = recorder->stage->host_now;

	/* That closes the reels which another thread is about to read. */

	change_reel(recorder);

	/* While no request comes, a snapshot holds for any later moment, so a quiet hour is skipped. */
	const struct reel *first = g_queue_peek_head(&recorder->reels);
	const nanoseconds quiet_until = first->entries.count ? first->entries.items[0].at : now;
	struct transcript *transcript =
		transcript_create(CLAMP(now - HISTORY, first->start, quiet_until), now);

	transcript->cut_short = recorder->has_forgotten && first->start > now - HISTORY;
	for (GList *link = recorder->reels.head; link; link = link->next)
		g_ptr_array_add(transcript->reels, g_atomic_rc_box_acquire(link->data));
	return transcript;
}

struct transcript *recorder_attach(struct recorder *recorder, struct tape *tape)
{
	tape->start = recorder->stage->host_now;
	g_ptr_array_add(recorder->tapes, tape);

	struct transcript *transcript = transcript_create(tape->start, tape->start);
	g_ptr_array_add(transcript->reels, reel_create(recorder->stage));
	return transcript;
}

void recorder_detach(struct recorder *recorder, struct tape *tape)
{
	if (g_ptr_array_remove(recorder->tapes, tape))
		scribe_finish(&tape->scribe);
}

void transcript_describe(const struct transcript *transcript, json_object *reply)
{
	const double seconds = to_seconds(transcript->end - transcript->start);
	g_autofree char *warning = g_strdup_printf(
		"only the last %.1f s fitted in the history's %d MiB", seconds, LIMIT_HISTORY_BYTES / MIB);

	json_put_number(reply, "seconds", seconds);
	if (transcript->cut_short)
		json_put_string(reply, "warning", warning);
}

static void append_and_finish(GByteArray *out, struct message request, nanoseconds at)
{
	script_append(out, &request, at);
	message_finish(&request);
}

GBytes *transcript_write(const struct transcript *transcript)
{
	const struct reel *first = transcript->reels->pdata[0];
	GByteArray *out = g_byte_array_new();
	struct scribe scribe = {0};

	append_and_finish(out, state_write(first->snapshot, transcript->start - first->start), 0);
	for (guint i = 0; i + 1 < transcript->reels->len; i++) {
		const struct reel *reel = transcript->reels->pdata[i];
		array_for_each(entry, &reel->entries) {
			g_autoptr(json_object) request = json_tokener_parse(entry->line);
			scribe_append(&scribe, out, &(struct message){request, entry->payload}, entry->binding,
			              entry->at - transcript->start);
		}
	}
	scribe_finish(&scribe);

	/* A request that changes nothing, to mark the moment of the end. */
	if (transcript->end > transcript->start)
		append_and_finish(out, (struct message){command_request(COMMAND_CLOCK)},
		                  transcript->end - transcript->start);
	return g_byte_array_free_to_bytes(out);
}

void transcript_destroy(struct transcript *transcript)
{
	if (!transcript)
		return;
	g_ptr_array_unref(transcript->reels);
	g_free(transcript);
}
