#include "protocol/wire.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "base/array.h"
#include "base/limit.h"
#include "base/spool.h"

#define RECORDED_PREFIX "{\"at\":"

enum { READ_BYTES = 64 * 1024, LONGEST_HEADER = 128 };

/* The line of a packed pose. One in the cache owns its members; one that is sought has no JSON. */
struct header {
	char *line;
	int length;
	json_object *json;
	int64_t payload_size;
};

struct wire {
	json_tokener *tokener;
	GHashTable *headers; /* A set of struct header, which caches their parsed JSON. */
	int line_limit, payload_limit;
	int64_t lines;
	bool ended;

	ARRAY(char) buffer;
	int start;   /* The offset of the first byte that has not been consumed. */
	int scanned; /* The buffer has no unconsumed newline before this offset. */

	/* These say how much of a refused message must still be discarded. */
	bool skipping_line;
	uint64_t skipping_bytes;

	/* These hold a message whose payload is still being read, straight into its final buffer. */
	json_object *waiting;
	const char *waiting_line;
	GBytes *payload;
	uint8_t *payload_data;
	size_t payload_size, payload_filled;
};

/* GLib's string hash takes a byte at a time, and would be a tenth of a packed pose's cost. */
static guint header_hash(const void *data)
{
	const struct header *header = data;
	uint64_t hash = 0, word;

	for (int i = 0; i + (int)sizeof(word) <= header->length; i += sizeof(word)) {
		memcpy(&word, header->line + i, sizeof(word));
		hash = (hash ^ word) * UINT64_C(0x9e3779b97f4a7c15);
		hash ^= hash >> 32;
	}
	for (int i = header->length / sizeof(word) * sizeof(word); i < header->length; i++)
		hash = hash * 33 + header->line[i];
	return (guint)hash;
}

static gboolean header_equal(const void *a, const void *b)
{
	const struct header *first = a, *second = b;
	return first->length == second->length && !memcmp(first->line, second->line, first->length);
}

static void header_destroy(void *data)
{
	struct header *header = data;
	json_object_put(header->json);
	g_free(header->line);
	g_free(header);
}

struct wire *wire_create(int line_limit, int payload_limit)
{
	struct wire *wire = g_new0(struct wire, 1);
	wire->tokener = json_tokener_new();
	wire->headers = g_hash_table_new_full(header_hash, header_equal, header_destroy, NULL);
	wire->line_limit = line_limit;
	wire->payload_limit = payload_limit;
	return wire;
}

void wire_destroy(struct wire *wire)
{
	if (!wire)
		return;
	json_tokener_free(wire->tokener);
	g_hash_table_unref(wire->headers);
	json_object_put(wire->waiting);
	g_bytes_unref(wire->payload);
	g_free(wire->buffer.items);
	g_free(wire);
}

int wire_line_number(const struct wire *wire)
{
	return (int)MIN(wire->lines + wire->skipping_line, INT_MAX);
}

void message_finish(struct message *message)
{
	g_clear_pointer(&message->json, json_object_put);
	g_clear_pointer(&message->payload, g_bytes_unref);
}

void message_append_line(GByteArray *out, const struct message *message)
{
	if (message->payload)
		json_put_integer(message->json, "bytes", (int64_t)g_bytes_get_size(message->payload));

	const char *line = json_line(message->json);
	g_byte_array_append(out, (const guint8 *)line, (guint)strlen(line));
	g_byte_array_append(out, (const guint8 *)"\n", 1);
}

/* A peer that closes with replies unread ends its stream with a reset, after all that it sent. */
static ssize_t read_to_end(int fd, void *into, size_t size)
{
	const ssize_t length = read(fd, into, size);
	return length < 0 && errno == ECONNRESET ? 0 : length;
}

static ssize_t fill_buffer(struct wire *wire, int fd)
{
	if (wire->start > 0) {
		wire->buffer.count -= wire->start;
		wire->scanned -= wire->start;
		memmove(wire->buffer.items, wire->buffer.items + wire->start, wire->buffer.count);
		wire->start = 0;
	}
	array_reserve(&wire->buffer, wire->buffer.count + READ_BYTES);

	const ssize_t length = read_to_end(fd, wire->buffer.items + wire->buffer.count, READ_BYTES);
	if (length > 0)
		wire->buffer.count += (int)length;
	else if (length == 0)
		array_append(&wire->buffer, '\n');
	wire->ended = length == 0;
	return length;
}

ssize_t wire_fill(struct wire *wire, int fd)
{
	if (!wire->waiting)
		return fill_buffer(wire, fd);

	uint8_t *next = wire->payload_data + wire->payload_filled;
	const ssize_t length =
		read_to_end(fd, next, MIN(wire->payload_size - wire->payload_filled, MIB));
	spool_release(next, MAX(length, 0));
	wire->payload_filled += MAX(length, 0);
	wire->ended = length == 0;
	return length;
}

/* Takes up to `wanted` buffered bytes, and returns how many. */
static size_t consume(struct wire *wire, uint64_t wanted)
{
	const size_t count = (size_t)MIN(wanted, (uint64_t)(wire->buffer.count - wire->start));
	wire->start += (int)count;
	wire->scanned = MAX(wire->scanned, wire->start);
	return count;
}

static enum wire_result finish_payload(struct wire *wire, struct message *message,
                                       struct error *error)
{
	if (wire->payload_filled < wire->payload_size && !wire->ended)
		return WIRE_NOTHING;

	message->json = g_steal_pointer(&wire->waiting);
	message->line = wire->waiting_line;
	message->payload = g_steal_pointer(&wire->payload);
	if (wire->payload_filled == wire->payload_size)
		return WIRE_MESSAGE;
	error_set(error, ERROR_BAD_REQUEST, "the stream ended after %zu of %zu bytes",
	          wire->payload_filled, wire->payload_size);
	return WIRE_REFUSED;
}

static int limit_for(const char *line, int length, int usual_limit)
{
	const int prefix = strlen(RECORDED_PREFIX);
	const bool recorded = length >= prefix && !memcmp(line, RECORDED_PREFIX, prefix);
	return recorded ? MAX(usual_limit, LIMIT_STORED_BYTES) : usual_limit;
}

/* This counts the bytes of all wires' large payloads on the heap. Any thread may free one. */
static int large_payload_bytes;

struct large_payload {
	int size;
	uint8_t data[];
};

static void free_large_payload(void *payload)
{
	g_atomic_int_add(&large_payload_bytes, -((struct large_payload *)payload)->size);
	g_free(payload);
}

/* Writing to a spool may wait for the disk, so uploads go there only when one file's worth of them
 * is on the heap already. */
static GBytes *allocate_payload(int size, uint8_t **data)
{
	if (size < MIB)
		return g_bytes_new_take(*data = g_malloc(size + 1), size);
	if (size > LIMIT_FILE_BYTES - g_atomic_int_get(&large_payload_bytes))
		return spool_create(size, data);

	struct large_payload *payload = g_malloc(sizeof(*payload) + size);
	payload->size = size;
	g_atomic_int_add(&large_payload_bytes, size);
	return g_bytes_new_with_free_func(*data = payload->data, size, free_large_payload, payload);
}

static enum wire_result begin_payload(struct wire *wire, json_object *bytes, int limit,
                                      struct message *message, struct error *error)
{
	const int64_t size = json_object_get_int64(bytes);
	if (!json_object_is_type(bytes, json_type_int) || size < 0) {
		json_wrong_type(bytes, "a whole number", error);
		error_prefix(error, "bytes");
		return WIRE_REFUSED;
	}
	if (size > limit) {
		wire->skipping_bytes = size;
		error_set(error, ERROR_LIMIT, "bytes: past the limit of %d MiB", limit / MIB);
		return WIRE_REFUSED;
	}

	const char *buffered = wire->buffer.items + wire->start;
	wire->waiting = g_steal_pointer(&message->json);
	wire->waiting_line = g_steal_pointer(&message->line);
	wire->payload_size = (size_t)size;
	wire->payload = allocate_payload((int)size, &wire->payload_data);
	wire->payload_filled = consume(wire, size);
	memcpy(wire->payload_data, buffered, wire->payload_filled);
	return finish_payload(wire, message, error);
}

/* The line's newline has been replaced by a NUL, which `length` includes. */
static json_object *parse_line(json_tokener *tokener, const char *line, int length,
                               struct error *error)
{
	json_tokener_reset(tokener);
	g_autoptr(json_object) json = json_tokener_parse_ex(tokener, line, length);
	const enum json_tokener_error cause = json_tokener_get_error(tokener);
	const size_t end = json_tokener_get_parse_end(tokener);

	if (cause != json_tokener_success)
		error_set(error, ERROR_BAD_JSON, "not JSON: %s at column %zu; a request is one whole line",
		          json_tokener_error_desc(cause), end + 1);
	else if ((int)end < length - 1)
		error_set(error, ERROR_BAD_JSON,
		          "more follows the JSON at column %zu; send one object a line", end + 1);
	else if (!json_object_is_type(json, json_type_object))
		error_set(error, ERROR_BAD_JSON,
		          "a request is a JSON object, such as {\"cmd\":\"status\"}");
	else if (!g_utf8_validate_len(line, length - 1, NULL))
		error_set(error, ERROR_BAD_JSON, "the line is not UTF-8");
	else
		return g_steal_pointer(&json);
	return NULL;
}

/* Parsing a packed pose's line would take longer than applying a whole figure. */
static const struct header *find_header(const struct wire *wire, char *line, int length)
{
	return length < LONGEST_HEADER
	           ? g_hash_table_lookup(wire->headers, &(struct header){line, length})
	           : NULL;
}

/* Caches a parsed line and returns the cache's copy, or NULL if the line is unlikely to repeat. */
static const char *cache_header(struct wire *wire, const char *line, int length, json_object *json)
{
	if (length >= LONGEST_HEADER || !json_member(json, "layout") || json_member(json, "id") ||
	    json_member(json, "at"))
		return NULL;
	if (g_hash_table_size(wire->headers) == LIMIT_LAYOUTS)
		g_hash_table_remove_all(wire->headers);

	struct header *header = g_new(struct header, 1);
	*header = (struct header){g_strndup(line, length), length, json_object_get(json),
	                          json_object_get_int64(json_member(json, "bytes"))};
	g_hash_table_add(wire->headers, header);
	return header->line;
}

static enum wire_result refuse_long_line(int limit, struct error *error)
{
	error_set(error, ERROR_LIMIT, "a line is past the limit of %d MiB", limit / MIB);
	return WIRE_REFUSED;
}

static enum wire_result take_line(struct wire *wire, char *line, int length,
                                  struct message *message, struct error *error)
{
	line[length - 1] = '\0';
	if (g_str_has_prefix(line, "\xef\xbb\xbf"))
		return take_line(wire, line + 3, length - 3, message, error);
	if ((int)strspn(line, " \t\r") == length - 1)
		return WIRE_NOTHING;

	const int line_limit = limit_for(line, length, wire->line_limit);
	const int payload_limit = limit_for(line, length, wire->payload_limit);
	if (length > line_limit)
		return refuse_long_line(line_limit, error);

	const struct header *header = find_header(wire, line, length - 1);
	if (header) {
		*message = (struct message){json_object_get(header->json), .line = header->line};
		return begin_payload(wire, json_member(header->json, "bytes"), payload_limit, message,
		                     error);
	}

	message->json = parse_line(wire->tokener, line, length, error);
	if (!message->json)
		return WIRE_REFUSED;
	json_object *bytes = json_member(message->json, "bytes");
	message->line = bytes ? cache_header(wire, line, length - 1, message->json) : line;
	return bytes ? begin_payload(wire, bytes, payload_limit, message, error) : WIRE_MESSAGE;
}

/* A line too long is refused as soon as that is certain, and never held whole. */
static enum wire_result await_newline(struct wire *wire, struct error *error)
{
	const bool was_skipping = wire->skipping_line;
	const int length = wire->buffer.count - wire->start;
	const int limit = limit_for(wire->buffer.items + wire->start, length, wire->line_limit);

	wire->scanned = wire->buffer.count;
	wire->skipping_line |= length > limit;
	if (wire->skipping_line)
		consume(wire, UINT64_MAX);
	return wire->skipping_line && !was_skipping ? refuse_long_line(limit, error) : WIRE_NOTHING;
}

enum wire_result wire_next(struct wire *wire, struct message *message, struct error *error)
{
	enum wire_result result = WIRE_NOTHING;

	*message = (struct message){0};
	if (wire->waiting)
		return finish_payload(wire, message, error);
	wire->skipping_bytes -= consume(wire, wire->skipping_bytes);

	while (result == WIRE_NOTHING && !wire->waiting && wire->scanned < wire->buffer.count) {
		char *line = wire->buffer.items + wire->start;
		const char *newline =
			memchr(wire->buffer.items + wire->scanned, '\n', wire->buffer.count - wire->scanned);
		if (!newline)
			return await_newline(wire, error);

		const int length = (int)consume(wire, newline + 1 - line);
		if (!wire->skipping_line)
			result = take_line(wire, line, length, message, error);
		wire->skipping_line = false;
		wire->lines++;
	}
	return result;
}

bool wire_peek_repeat(const struct wire *wire, struct repeat *repeat)
{
	const int buffered = wire->buffer.count - wire->start;
	if (buffered == 0 || wire->waiting || wire->skipping_line || wire->skipping_bytes)
		return false;

	char *line = wire->buffer.items + wire->start;
	const char *newline = memchr(line, '\n', MIN(buffered, LONGEST_HEADER));
	const struct header *header = newline ? find_header(wire, line, (int)(newline - line)) : NULL;
	if (!header || header->payload_size < 0 || header->payload_size > buffered - header->length - 1)
		return false;

	*repeat = (struct repeat){header->json, header->line, newline + 1, header->length,
	                          (int)header->payload_size};
	return true;
}

void wire_skip_repeat(struct wire *wire, const struct repeat *repeat)
{
	consume(wire, repeat->line_length + 1 + repeat->payload_size);
	wire->lines++;
}
