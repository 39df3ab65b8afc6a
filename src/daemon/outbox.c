#include "daemon/outbox.h"

#include "base/limit.h"
#include "base/spool.h"

enum {
	BYTES_TO_SPILL = 2 * SPOOL_THRESHOLD,
	LARGEST_CHUNK = MIB,
	/* A chunk that found no room on a disk stays in memory, and counts this many times its size. */
	MEMORY_WEIGHT = LIMIT_UNREAD_BYTES / LIMIT_UNREAD_MEMORY_BYTES,
};

struct spooled_chunk {
	struct outbox *outbox;
	GBytes *bytes;
	int64_t cost;
};

struct outbox {
	struct evbuffer *spooled, *recent; /* The bytes leave in this order. */
	int64_t cost;                      /* The total cost of the chunks in `spooled`. */
	bool overflows;                    /* `recent` must empty before another reply is added. */

	struct workers *workers;
	bool is_spilling;
	GBytes *copy; /* The worker's copy of the start of `recent`. */
	void (*spilled)(void *data);
	void *data;
};

/* The chunks of all outboxes share one limit. */
static int64_t total_cost;

static void charge(struct outbox *outbox, int64_t cost)
{
	outbox->cost += cost;
	total_cost += cost;
}

static void release_chunk(const void *bytes, size_t size, void *data)
{
	struct spooled_chunk *chunk = data;
	charge(chunk->outbox, -chunk->cost);
	g_bytes_unref(chunk->bytes);
	g_free(chunk);
}

static size_t next_chunk_size(const struct outbox *outbox)
{
	return MIN(evbuffer_get_length(outbox->recent), LARGEST_CHUNK);
}

static void copy_to_spool(void *data)
{
	struct outbox *outbox = data;
	const size_t size = next_chunk_size(outbox);
	uint8_t *bytes = NULL;

	outbox->copy = spool_create(size, &bytes);
	evbuffer_copyout(outbox->recent, bytes, size);
	spool_release_bytes(outbox->copy);
}

static void on_copied(void *data)
{
	struct outbox *outbox = data;
	struct spooled_chunk *chunk = g_new(struct spooled_chunk, 1);
	size_t size = 0;
	const void *bytes = g_bytes_get_data(outbox->copy, &size);
	const int64_t cost = MAX((int64_t)size, MEMORY_WEIGHT * spool_memory(outbox->copy));

	*chunk = (struct spooled_chunk){outbox, g_steal_pointer(&outbox->copy), cost};
	charge(outbox, cost);
	evbuffer_add_reference(outbox->spooled, bytes, size, release_chunk, chunk);
	evbuffer_drain(outbox->recent, size);
	outbox->is_spilling = false;
	outbox->spilled(outbox->data);
}

struct outbox *outbox_create(struct workers *workers, void (*spilled)(void *data), void *data)
{
	struct outbox *outbox = g_new(struct outbox, 1);
	*outbox = (struct outbox){
		.spooled = evbuffer_new(),
		.recent = evbuffer_new(),
		.workers = workers,
		.spilled = spilled,
		.data = data,
	};
	return outbox;
}

void outbox_destroy(struct outbox *outbox)
{
	evbuffer_free(outbox->spooled);
	evbuffer_free(outbox->recent);
	g_bytes_unref(outbox->copy);
	g_free(outbox);
}

size_t outbox_size(const struct outbox *outbox)
{
	return evbuffer_get_length(outbox->spooled) + evbuffer_get_length(outbox->recent);
}

bool outbox_is_spilling(const struct outbox *outbox)
{
	return outbox->is_spilling;
}

/* This is the dynamic threshold of shared-buffer switches: an outbox may hold as much as is still
 * free. One alone gets half of the limit, and the greediest are the first to be refused. */
static bool has_used_its_share(const struct outbox *outbox)
{
	return outbox->cost >= LIMIT_UNREAD_BYTES - total_cost;
}

bool outbox_make_room(struct outbox *outbox)
{
	const size_t size = evbuffer_get_length(outbox->recent);

	/* A spill goes on to the end, because the last bytes of a capture keep all of it in memory. */
	outbox->overflows = size >= BYTES_TO_SPILL || (outbox->overflows && size > 0);
	if (outbox->overflows && !has_used_its_share(outbox)) {
		outbox->is_spilling = true;
		workers_submit(outbox->workers, copy_to_spool, on_copied, outbox);
	}
	return !outbox->overflows;
}

struct evbuffer *outbox_tail(struct outbox *outbox)
{
	return outbox->recent;
}

/* A chunk that the kernel has paged out is read back here, but only as much as a socket holds. */
int outbox_write(struct outbox *outbox, int fd)
{
	struct evbuffer *first =
		evbuffer_get_length(outbox->spooled) ? outbox->spooled : outbox->recent;
	return evbuffer_get_length(first) ? evbuffer_write(first, fd) : 0;
}

void outbox_clear(struct outbox *outbox)
{
	evbuffer_drain(outbox->spooled, evbuffer_get_length(outbox->spooled));
	evbuffer_drain(outbox->recent, evbuffer_get_length(outbox->recent));
}
