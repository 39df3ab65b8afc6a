#include "daemon/recorder.h"

#include <string.h>

#include "base/limit.h"
#include "base/spool.h"
#include "output/timer.h"
#include "record/snapshot_json.h"

#define HISTORY (60 * SECOND)
#define SEGMENT_TIME (15 * SECOND)
enum { MOST_SEGMENTS = 32 };

/* A segment's lines are kept in blocks. Each holds several of the largest repeats. */
enum { BLOCK_BYTES = 256 * 1024 };

/* Large uploads have limits of their own, so that they evict no poses from the history. */
enum measure {
	REQUEST_BYTES,
	FILE_BYTES,   /* The size of the large uploads, each counted once. */
	DUMPED_BYTES, /* The same, but counted once for each request that sent one. */
	MEASURE_COUNT,
};

static const int64_t limits[MEASURE_COUNT] = {LIMIT_HISTORY_BYTES, LIMIT_HISTORY_FILE_BYTES,
                                              LIMIT_DUMPED_FILE_BYTES};

/* A file that is on the heap, for lack of a disk, counts this many times its size. */
enum { HEAP_WEIGHT = 4 };

struct history_entry {
	nanoseconds at; /* Like all times in this file, it is on the daemon's clock. */
	const char *line;
	GBytes *payload;
	struct binding *binding; /* A packed pose's layout; the segment holds the reference. */
	const void *rotations;   /* A repeat has no GBytes. Its payload is among the segment's lines. */
};

/* A snapshot and the requests after it. History is dropped a segment at a time, so that it always
 * begins with a snapshot. Segments are reference-counted, and only the newest one grows. */
struct history_segment {
	nanoseconds start;
	struct snapshot *snapshot;
	ARRAY(struct history_entry) entries;
	GStringChunk *lines;
	GHashTable *bindings, *files;
	int64_t sizes[MEASURE_COUNT];
};

struct recorder {
	struct engine *engine;
	GQueue segments; /* The oldest comes first. */
	int64_t sizes[MEASURE_COUNT];
	bool has_dropped;
	GPtrArray *live_recordings;
	struct event *segment_timer;
};

struct history_dump {
	GPtrArray *segments; /* The last may still grow, so its requests are left out of the dump. */
	nanoseconds start, end;
	bool cut_short;
};

/* Returns a new reference, or NULL. */
static GBytes *entry_payload(const struct history_entry *entry)
{
	if (entry->rotations)
		return g_bytes_new(entry->rotations, entry->binding->count * sizeof(versors));
	return entry->payload ? g_bytes_ref(entry->payload) : NULL;
}

static struct history_segment *segment_create(struct engine *engine)
{
	struct history_segment *segment = g_atomic_rc_box_new(struct history_segment);
	*segment = (struct history_segment){
		engine->host_now, snapshot_take(engine), .lines = g_string_chunk_new(BLOCK_BYTES),
		.bindings = g_hash_table_new_full(NULL, NULL, binding_unref, NULL),
		.files = g_hash_table_new(NULL, NULL)};
	return segment;
}

static void segment_finish(void *data)
{
	struct history_segment *segment = data;
	array_for_each(entry, &segment->entries)
		g_bytes_unref(entry->payload);
	g_free(segment->entries.items);
	g_string_chunk_free(segment->lines);
	g_hash_table_unref(segment->bindings);
	g_hash_table_unref(segment->files);
	snapshot_unref(segment->snapshot);
}

static void segment_unref(void *segment)
{
	g_atomic_rc_box_release_full(segment, segment_finish);
}

static bool is_overfull(const struct recorder *recorder)
{
	for (enum measure measure = 0; measure < MEASURE_COUNT; measure++)
		if (recorder->sizes[measure] > limits[measure])
			return true;
	return recorder->segments.length > MOST_SEGMENTS;
}

/* Drops a segment once the next one reaches back far enough. The timer ensures that even if no
 * further request comes. */
static void drop_old_segments(struct recorder *recorder)
{
	while (recorder->segments.length > 1) {
		const struct history_segment *oldest = g_queue_peek_head(&recorder->segments);
		const struct history_segment *next = g_queue_peek_nth(&recorder->segments, 1);
		const nanoseconds time_left = next->start + HISTORY - recorder->engine->host_now;

		if (time_left > 0 && !is_overfull(recorder)) {
			timer_start(recorder->segment_timer, time_left);
			return;
		}
		recorder->has_dropped = true;
		for (enum measure measure = 0; measure < MEASURE_COUNT; measure++)
			recorder->sizes[measure] -= oldest->sizes[measure];
		segment_unref(g_queue_pop_head(&recorder->segments));
	}
}

static void change_segment(struct recorder *recorder)
{
	const struct history_segment *newest = g_queue_peek_tail(&recorder->segments);

	evtimer_del(recorder->segment_timer);
	if (!newest || newest->entries.count)
		g_queue_push_tail(&recorder->segments, segment_create(recorder->engine));
	drop_old_segments(recorder);
}

static void on_segment_due(evutil_socket_t fd, short events, void *data)
{
	struct recorder *recorder = data;
	engine_set_time(recorder->engine, monotonic_now());
	change_segment(recorder);
}

struct recorder *recorder_create(struct event_base *loop, struct engine *engine)
{
	struct recorder *recorder = g_new(struct recorder, 1);
	*recorder = (struct recorder){engine, .live_recordings = g_ptr_array_new(),
	                              .segment_timer = evtimer_new(loop, on_segment_due, recorder)};
	change_segment(recorder);
	return recorder;
}

void recorder_destroy(struct recorder *recorder)
{
	if (!recorder)
		return;
	event_free(recorder->segment_timer);
	g_queue_clear_full(&recorder->segments, segment_unref);
	g_ptr_array_unref(recorder->live_recordings);
	g_free(recorder);
}

static void write_to_live_recordings(const struct recorder *recorder, const struct message *request,
                                     struct binding *binding)
{
	for (guint i = 0; i < recorder->live_recordings->len; i++) {
		struct live_recording *live_recording = recorder->live_recordings->pdata[i];

		script_writer_append(&live_recording->writer, request, binding,
		                     recorder->engine->host_now - live_recording->start);
		g_autoptr(GPtrArray) chunks = script_writer_take(&live_recording->writer);
		live_recording->write(chunks, live_recording->data);
	}
}

/* A snapshot's cost grows with the scene, so a large scene has longer segments. */
static bool segment_is_full(const struct recorder *recorder, const struct history_segment *segment)
{
	const int bytes_a_node = 4096, nodes = recorder->engine->world->scene.nodes.count;
	const int capacity =
		CLAMP(bytes_a_node * nodes, LIMIT_HISTORY_BYTES / 8, LIMIT_HISTORY_BYTES / 2);

	return segment->sizes[REQUEST_BYTES] > capacity ||
	       segment->sizes[FILE_BYTES] > limits[FILE_BYTES] / 8 ||
	       segment->sizes[DUMPED_BYTES] > limits[DUMPED_BYTES] / 8;
}

/* Keeps a reference to the binding. Returns how many more bytes the segment now keeps alive. */
static size_t keep_binding(struct history_segment *segment, struct binding *binding)
{
	if (!binding || g_hash_table_contains(segment->bindings, binding))
		return 0;
	g_hash_table_add(segment->bindings, binding_ref(binding));
	return binding->bytes;
}

static void add_size(struct recorder *recorder, struct history_segment *segment,
                     enum measure measure, size_t bytes)
{
	segment->sizes[measure] += (int64_t)bytes;
	recorder->sizes[measure] += (int64_t)bytes;
}

static void add_payload(struct recorder *recorder, struct history_segment *segment,
                        const struct call *call)
{
	GBytes *payload = call->request.payload;
	const size_t size = g_bytes_get_size(payload);
	const bool is_large_file = call->loading.done && size >= SPOOL_THRESHOLD;

	add_size(recorder, segment, is_large_file ? DUMPED_BYTES : REQUEST_BYTES, size);
	if (is_large_file && g_hash_table_add(segment->files, payload))
		add_size(recorder, segment, FILE_BYTES, size * (spool_memory(payload) ? HEAP_WEIGHT : 1));
}

static const char *keep_bytes(struct recorder *recorder, const void *bytes, size_t size)
{
	struct history_segment *segment = g_queue_peek_tail(&recorder->segments);

	add_size(recorder, segment, REQUEST_BYTES, size);
	return g_string_chunk_insert_len(segment->lines, bytes, (gssize)size);
}

static void add_entry(struct recorder *recorder, struct history_entry entry)
{
	struct history_segment *segment = g_queue_peek_tail(&recorder->segments);

	array_append(&segment->entries, entry);
	add_size(recorder, segment, REQUEST_BYTES,
	         sizeof(entry) + keep_binding(segment, entry.binding));
	if (segment_is_full(recorder, segment))
		change_segment(recorder);
	else if (segment->entries.count == 1)
		timer_start(recorder->segment_timer, SEGMENT_TIME);
}

/* History keeps the text as it came, so that a pose costs one copy and no formatting. */
void recorder_note(struct recorder *recorder, const struct call *call)
{
	const struct message *request = &call->request;
	const char *line = request->line ? request->line : json_line(request->json);
	const struct history_entry entry = {
		recorder->engine->host_now, keep_bytes(recorder, line, strlen(line)),
		request->payload ? g_bytes_ref(request->payload) : NULL, call->binding};

	if (request->payload)
		add_payload(recorder, g_queue_peek_tail(&recorder->segments), call);
	write_to_live_recordings(recorder, request, call->binding);
	add_entry(recorder, entry);
}

void recorder_note_repeat(struct recorder *recorder, const struct repeat *repeat,
                          struct binding *binding)
{
	const struct history_entry entry = {
		recorder->engine->host_now, keep_bytes(recorder, repeat->line, repeat->line_length),
		.binding = binding, keep_bytes(recorder, repeat->payload, repeat->payload_size)};

	if (recorder->live_recordings->len) {
		g_autoptr(GBytes) payload = entry_payload(&entry);
		write_to_live_recordings(recorder, &(struct message){repeat->json, payload}, binding);
	}
	add_entry(recorder, entry);
}

static struct history_dump *history_dump_create(nanoseconds start, nanoseconds end)
{
	struct history_dump *dump = g_new(struct history_dump, 1);
	*dump = (struct history_dump){g_ptr_array_new_with_free_func(segment_unref), start, end};
	return dump;
}

struct history_dump *recorder_history(struct recorder *recorder)
{
	const nanoseconds now = recorder->engine->host_now;

	/* This closes the segments that another thread is about to read. */
	change_segment(recorder);

	/* While no request comes, a snapshot holds for any later moment, so a quiet hour is skipped. */
	const struct history_segment *first = g_queue_peek_head(&recorder->segments);
	const nanoseconds quiet_until = first->entries.count ? first->entries.items[0].at : now;
	struct history_dump *dump =
		history_dump_create(CLAMP(now - HISTORY, first->start, quiet_until), now);

	dump->cut_short = recorder->has_dropped && first->start > now - HISTORY;
	for (GList *link = recorder->segments.head; link; link = link->next)
		g_ptr_array_add(dump->segments, g_atomic_rc_box_acquire(link->data));
	return dump;
}

struct history_dump *recorder_attach(struct recorder *recorder,
                                     struct live_recording *live_recording)
{
	live_recording->attached = true;
	live_recording->start = recorder->engine->host_now;
	g_ptr_array_add(recorder->live_recordings, live_recording);

	struct history_dump *dump = history_dump_create(live_recording->start, live_recording->start);
	g_ptr_array_add(dump->segments, segment_create(recorder->engine));
	return dump;
}

void recorder_detach(struct recorder *recorder, struct live_recording *live_recording)
{
	live_recording->attached = false;
	if (g_ptr_array_remove(recorder->live_recordings, live_recording))
		script_writer_finish(&live_recording->writer);
}

void history_dump_describe(const struct history_dump *dump, json_object *reply)
{
	const double seconds = to_seconds(dump->end - dump->start);
	g_autofree char *warning = g_strdup_printf(
		"only the last %.1f s fitted in the history's %d MiB of requests and %d MiB of files",
		seconds, LIMIT_HISTORY_BYTES / MIB, LIMIT_HISTORY_FILE_BYTES / MIB);

	json_put_number(reply, "seconds", seconds);
	if (dump->cut_short)
		json_put_string(reply, "warning", warning);
}

/* Only the state can be too large to read back, since each other request was within the limits. */
static bool append_state(struct script_writer *writer, const struct history_dump *dump,
                         struct error *error)
{
	const struct history_segment *first = dump->segments->pdata[0];
	struct message state = state_write(first->snapshot, dump->start - first->start);
	const bool readable =
		(!state.payload || g_bytes_get_size(state.payload) <= LIMIT_STORED_BYTES) &&
		strlen(json_line(state.json)) < LIMIT_STORED_BYTES - MIB;

	if (readable)
		script_writer_append(writer, &state, NULL, 0);
	message_finish(&state);
	return readable ||
	       fail(error, ERROR_LIMIT,
	            "what clients have put in the scene is past a recording's limit of %d MiB; "
	            "name the large files in the config instead",
	            LIMIT_STORED_BYTES / MIB);
}

GPtrArray *history_dump_write(const struct history_dump *dump, struct error *error)
{
	struct script_writer writer = {0};
	if (!append_state(&writer, dump, error))
		return NULL;

	for (guint i = 0; i + 1 < dump->segments->len; i++) {
		const struct history_segment *segment = dump->segments->pdata[i];
		array_for_each(entry, &segment->entries) {
			g_autoptr(json_object) request = json_tokener_parse(entry->line);
			g_autoptr(GBytes) payload = entry_payload(entry);
			script_writer_append(&writer, &(struct message){request, payload}, entry->binding,
			                     entry->at - dump->start);
		}
	}

	/* A request that changes nothing marks the moment of the end. */
	g_autoptr(json_object) mark = command_request(COMMAND_CLOCK);
	if (dump->end > dump->start)
		script_writer_append(&writer, &(struct message){mark}, NULL, dump->end - dump->start);

	GPtrArray *chunks = script_writer_take(&writer);
	script_writer_finish(&writer);
	return chunks;
}

void history_dump_destroy(struct history_dump *dump)
{
	if (!dump)
		return;
	g_ptr_array_unref(dump->segments);
	g_free(dump);
}
