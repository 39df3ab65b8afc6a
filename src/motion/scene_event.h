/* Defines the events that happen in a scene, and the queue in which they wait to be published. */
#pragma once

#include "base/array.h"
#include "base/limit.h"
#include "base/nanoseconds.h"
#include "math/linear.h"
#include "protocol/commands.h"

struct scene_event {
	enum event_kind kind;
	nanoseconds time;
	const char *nodes[2]; /* The scene's own name for a figure, or for two nodes that touch. */
	char name[LIMIT_NAME_BYTES + 1]; /* The name of the clip or the [contact] section, if any. */
	vec3s position;
	float speed; /* The relative speed of the two nodes, in metres a second. */
};

/* Start it zeroed. Its owner reads the events, clears them and frees the array. */
struct event_queue {
	ARRAY(struct scene_event) all;
};

/* One advance may raise several events in any order, so they are kept sorted by time. */
static inline void event_queue_add(struct event_queue *queue, struct scene_event event)
{
	array_append(&queue->all, event);
	struct scene_event *place = &queue->all.items[queue->all.count - 1];
	for (; place > queue->all.items && place[-1].time > event.time; place--)
		*place = place[-1];
	*place = event;
}
