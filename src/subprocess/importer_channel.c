#include "subprocess/importer_channel.h"

#include <errno.h>
#include <poll.h>
#include <stdint.h>
#include <string.h>
#include <unistd.h>

#include "base/limit.h"
#include "base/spool.h"

struct packet_header {
	uint32_t kind, code, text_size, size;
};

/* A writer also wakes if there is something to read, which means that the peer stopped reading. */
static bool await(struct channel *channel, bool to_write)
{
	struct pollfd ends[] = {{channel->in, POLLIN}, {to_write ? channel->out : -1, POLLOUT}};
	const int ready = (int)TEMP_FAILURE_RETRY(poll(ends, 2, channel->timeout_ms));

	channel->timed_out = ready == 0;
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

static bool send_bytes(struct channel *channel, GBytes *bytes)
{
	spool_for_each_slice(slice, bytes)
		if (!transfer(channel, true, (char *)slice.data, slice.size))
			return false;
	return true;
}

bool channel_send_head(struct channel *channel, const struct packet *packet, size_t size)
{
	struct packet_header header = {packet->kind, packet->code,
	                               strnlen(packet->text ?: "", PATH_MAX), size};

	return transfer(channel, true, (char *)&header, sizeof(header)) &&
	       transfer(channel, true, packet->text, header.text_size);
}

bool channel_send(struct channel *channel, const struct packet *packet)
{
	const size_t size = packet->bytes ? g_bytes_get_size(packet->bytes) : 0;
	return channel_send_head(channel, packet, size) &&
	       (size == 0 || send_bytes(channel, packet->bytes));
}

/* The bytes are followed by a NUL, which their size does not count. */
static GBytes *receive_to_heap(struct channel *channel, size_t size)
{
	g_autofree char *data = g_try_malloc(size + 1);
	if (!data || !transfer(channel, false, data, size))
		return NULL;
	data[size] = '\0';
	return g_bytes_new_take(g_steal_pointer(&data), size);
}

static bool receive_to_file(struct channel *channel, size_t size, int fd)
{
	g_autofree char *buffer = g_malloc(CHANNEL_PIPE_BYTES);

	for (size_t count = 0; size > 0; size -= count) {
		count = MIN(size, CHANNEL_PIPE_BYTES);
		if (!transfer(channel, false, buffer, count) || write(fd, buffer, count) != (ssize_t)count)
			return false;
	}
	return true;
}

/* The file is mapped only when it is full. Filling it through a mapping would have the kernel take
 * a fault on each page, and zero it first. */
static GBytes *receive_to_spool(struct channel *channel, size_t size)
{
	const int fd = size < SPOOL_THRESHOLD ? -1 : spool_reserve(size);
	if (fd < 0)
		return receive_to_heap(channel, size);

	GBytes *bytes = receive_to_file(channel, size, fd) ? spool_map_reserved(fd, size) : NULL;
	close(fd);
	return bytes;
}

bool channel_receive_head(struct channel *channel, struct packet *packet, size_t *size)
{
	struct packet_header header = {0};

	*packet = (struct packet){0};
	if (!transfer(channel, false, (char *)&header, sizeof(header)))
		return false;
	channel->was_garbled = header.kind >= PACKET_KIND_COUNT || header.code > ERROR_SYSTEM ||
	                       header.text_size > PATH_MAX || header.size > LIMIT_STORED_BYTES;
	if (channel->was_garbled)
		return false;

	g_autofree char *text = g_malloc0(header.text_size + 1);
	if (!transfer(channel, false, text, header.text_size))
		return false;
	*packet = (struct packet){header.kind, header.code, g_steal_pointer(&text)};
	*size = header.size;
	return true;
}

bool channel_receive(struct channel *channel, struct packet *packet)
{
	size_t size = 0;
	if (!channel_receive_head(channel, packet, &size))
		return false;

	packet->bytes =
		(packet->kind == PACKET_RESULT ? receive_to_spool : receive_to_heap)(channel, size);
	if (!packet->bytes)
		g_clear_pointer(&packet->text, g_free);
	return packet->bytes;
}

struct stream {
	struct channel *channel;
	size_t left;
};

static ssize_t stream_read(void *cookie, char *data, size_t size)
{
	struct stream *stream = cookie;

	size = MIN(size, stream->left);
	stream->left -= size;
	return transfer(stream->channel, false, data, size) ? (ssize_t)size : -1;
}

static int stream_close(void *cookie)
{
	char skipped[BUFSIZ];

	while (stream_read(cookie, skipped, sizeof(skipped)) > 0)
		continue;
	g_free(cookie);
	return 0;
}

FILE *channel_open_stream(struct channel *channel, size_t size)
{
	return fopencookie(g_memdup2(&(struct stream){channel, size}, sizeof(struct stream)), "r",
	                   (cookie_io_functions_t){.read = stream_read, .close = stream_close});
}

void packet_finish(struct packet *packet)
{
	g_free(packet->text);
	g_bytes_unref(packet->bytes);
}
