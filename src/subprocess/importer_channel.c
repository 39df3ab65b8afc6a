#include "subprocess/importer_channel.h"

#include <errno.h>
#include <poll.h>
#include <stdint.h>
#include <string.h>
#include <unistd.h>

#include "base/limit.h"
#include "base/spool.h"

struct heading {
	uint32_t kind, code, text_size, size;
};

/* A writer also wakes if there is something to read: the other end has then stopped listening. */
static bool await(struct channel *channel, bool to_write)
{
	struct pollfd ends[] = {{channel->in, POLLIN}, {to_write ? channel->out : -1, POLLOUT}};
	const int ready = (int)TEMP_FAILURE_RETRY(poll(ends, 2, channel->patience));

	channel->was_ignored = ready == 0;
	return ready > 0 && ends[to_write].revents;
}

static bool transfer(struct channel *channel, bool to_write, char *data, size_t size)
{
	while (size > 0 && await(channel, to_write)) {
		const ssize_t count =
			to_write ? write(channel->out, data, size) : read(channel->in, data, size);
		if (count == 0 || (count < 0 && errno != EINTR && errno != EAGAIN))
			return false;
		data += MAX(count, 0);
		size -= (size_t)MAX(count, 0);
	}
	return size == 0;
}

bool channel_send(struct channel *channel, const struct note *note)
{
	size_t size = 0;
	const void *data = note->bytes ? g_bytes_get_data(note->bytes, &size) : NULL;
	struct heading heading = {note->kind, note->code, strnlen(note->text ?: "", PATH_MAX), size};

	return transfer(channel, true, (char *)&heading, sizeof(heading)) &&
	       transfer(channel, true, note->text, heading.text_size) &&
	       transfer(channel, true, (char *)data, size);
}

/* The bytes end with a NUL, which is not part of them. */
static GBytes *receive_to_heap(struct channel *channel, size_t size)
{
	g_autofree char *data = g_try_malloc(size + 1);
	if (!data || !transfer(channel, false, data, size))
		return NULL;
	data[size] = '\0';
	return g_bytes_new_take(g_steal_pointer(&data), size);
}

static GBytes *receive_to_spool(struct channel *channel, size_t size)
{
	uint8_t *data = NULL;
	g_autoptr(GBytes) bytes = spool_create(size, &data);

	spool_for_each_slice(slice, bytes)
		if (!transfer(channel, false, (char *)data + slice.offset, slice.size))
			return NULL;
	return g_steal_pointer(&bytes);
}

bool channel_receive(struct channel *channel, struct note *note)
{
	struct heading heading = {0};

	*note = (struct note){0};
	if (!transfer(channel, false, (char *)&heading, sizeof(heading)))
		return false;
	channel->was_garbled = heading.kind >= NOTE_KIND_COUNT || heading.code > ERROR_SYSTEM ||
	                       heading.text_size > PATH_MAX || heading.size > LIMIT_STORED_BYTES;
	if (channel->was_garbled)
		return false;

	g_autofree char *text = g_malloc0(heading.text_size + 1);
	if (!transfer(channel, false, text, heading.text_size))
		return false;

	GBytes *bytes =
		(heading.kind == NOTE_PACKED ? receive_to_spool : receive_to_heap)(channel, heading.size);
	if (bytes)
		*note = (struct note){heading.kind, heading.code, g_steal_pointer(&text), bytes};
	return bytes;
}

void note_finish(struct note *note)
{
	g_free(note->text);
	g_bytes_unref(note->bytes);
}
