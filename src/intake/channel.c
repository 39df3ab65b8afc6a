#include "intake/channel.h"

#include <errno.h>
#include <poll.h>
#include <stdint.h>
#include <string.h>
#include <unistd.h>

#include "base/limit.h"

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
	g_autofree char *data = g_try_malloc(heading.size + 1);
	if (!data || !transfer(channel, false, text, heading.text_size) ||
	    !transfer(channel, false, data, heading.size))
		return false;

	data[heading.size] = '\0';
	*note = (struct note){heading.kind, heading.code, g_steal_pointer(&text),
	                      g_bytes_new_take(g_steal_pointer(&data), heading.size)};
	return true;
}

void note_finish(struct note *note)
{
	g_free(note->text);
	g_bytes_unref(note->bytes);
}
