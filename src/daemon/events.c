#include "daemon/events.h"

#include <time.h>

#include "output/timer.h"
#include "protocol/commands.h"
#include "protocol/wire.h"

struct events {
	struct engine *engine;
	GPtrArray *subscribers;
	struct event *timer;
};

static json_object *begin_event(enum event_kind kind, nanoseconds time)
{
	json_object *event = json_object_new_object();
	json_put_string(event, "event", event_names[kind]);
	json_put_number(event, "time", to_seconds(time));
	return event;
}

static void publish(const struct events *events, enum event_kind kind, json_object *event)
{
	GByteArray *buffer = g_byte_array_new();
	message_append_line(buffer, &(struct message){event});
	g_autoptr(GBytes) line = g_byte_array_free_to_bytes(buffer);

	for (guint i = 0; i < events->subscribers->len; i++) {
		const struct subscriber *subscriber = events->subscribers->pdata[i];
		if (subscriber->events & 1U << kind)
			subscriber->write(line, subscriber->data);
	}
}

static void on_scene_event(const struct scene_event *scene_event, void *data)
{
	const enum event_kind kind = scene_event->kind;
	g_autoptr(json_object) event = begin_event(kind, scene_event->time);

	if (kind != EVENT_CONTACT) {
		json_put_string(event, "figure", scene_event->nodes[0]);
		if (kind == EVENT_CLIP_END)
			json_put_string(event, "clip", scene_event->name);
	} else {
		json_put_string(event, "name", scene_event->name);
		json_put_string(event, "node", scene_event->nodes[0]);
		json_put_string(event, "against", scene_event->nodes[1]);
		json_put_floats(event, "position", scene_event->position.raw, 3);
		json_put_number(event, "speed", round(scene_event->speed * 1000.0) / 1000);
	}
	publish(data, kind, event);
}

void events_publish_display(const struct events *events, json_object *output)
{
	g_autoptr(json_object) event = begin_event(EVENT_DISPLAY, events->engine->now);
	json_put(event, "output", output);
	publish(events, EVENT_DISPLAY, event);
}

/* Frames cannot be relied on to move the clock: there may be no screen, or a slow one. */
static void on_timer(evutil_socket_t fd, short flags, void *data)
{
	struct events *events = data;
	engine_set_time(events->engine, monotonic_now());
	engine_posed(events->engine);
	events_update(events);
}

/* A request can raise events even while the clock is paused. They are published once the scene is
 * posed. */
void events_update(struct events *events)
{
	if (events->subscribers->len && !evtimer_pending(events->timer, NULL) &&
	    (!events->engine->posed || engine_is_live(events->engine)))
		timer_start(events->timer, 2 * TICK);
}

static struct host_clocks read_clocks(void)
{
	struct timespec used;
	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
	return (struct host_clocks){monotonic_now(), used.tv_sec * SECOND + used.tv_nsec};
}

struct events *events_create(struct event_base *loop, struct engine *engine)
{
	struct events *events = g_new(struct events, 1);

	*events = (struct events){engine, g_ptr_array_new(), evtimer_new(loop, on_timer, events)};
	engine->listener = on_scene_event;
	engine->listener_data = events;
	engine->tick_budget.read_clocks = read_clocks;
	return events;
}

void events_destroy(struct events *events)
{
	if (!events)
		return;
	events->engine->listener = NULL;
	event_free(events->timer);
	g_ptr_array_unref(events->subscribers);
	g_free(events);
}

/* Earlier events are published first, so that the new subscriber does not get them. */
void events_subscribe(struct events *events, struct subscriber *subscriber)
{
	engine_posed(events->engine);
	events_unsubscribe(events, subscriber);
	if (subscriber->events)
		g_ptr_array_add(events->subscribers, subscriber);
}

void events_unsubscribe(struct events *events, struct subscriber *subscriber)
{
	g_ptr_array_remove(events->subscribers, subscriber);
}
