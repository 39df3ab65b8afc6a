#include "motion/contact.h"

#include <string.h>

G_STATIC_ASSERT(LIMIT_CONTACT_NODES <= 32);

/* The hull test has a tolerance of about a millimetre, so the bounds test needs the same. */
#define BOUNDS_SLACK 0.001f

static void side_finish(struct contact_side *side)
{
	array_for_each(node, &side->all)
		hull_finish(&node->hull);
	g_free(side->all.items);
}

void contact_finish(struct contact *contact)
{
	g_free(contact->name);
	side_finish(&contact->nodes);
	side_finish(&contact->against);
	*contact = (struct contact){0};
}

void contact_add_node(struct contact *contact, struct contact_side *side, const struct scene *scene,
                      int node)
{
	struct contact_node added = {{node}};
	hull_update(&added.hull, scene, contact->coreset_cache);
	array_append(&side->all, added);
}

static uint32_t bit_of(const struct contact *contact, const struct contact_node *other)
{
	return UINT32_C(1) << (other - contact->against.all.items);
}

/* `matches` gets the node of `old` that each one continues, or NULL. */
static void inherit_side(struct contact_side *side, const struct scene *scene,
                         const struct contact_side *old, const struct scene *old_scene,
                         const struct contact_node **matches)
{
	for (int i = 0; i < side->all.count; i++) {
		struct contact_node *node = &side->all.items[i];
		array_for_each(before, &old->all) {
			if (strcmp(scene->nodes.items[node->hull.node].name,
			           old_scene->nodes.items[before->hull.node].name) != 0)
				continue;
			matches[i] = before;
			node->primed = before->primed;
			node->sweep = before->sweep;
			memcpy(node->centres, before->centres, sizeof(node->centres));
		}
	}
}

void contact_inherit(struct contact *contact, const struct scene *scene, const struct contact *old,
                     const struct scene *old_scene)
{
	const struct contact_node *nodes[LIMIT_CONTACT_NODES] = {0}, *others[LIMIT_CONTACT_NODES] = {0};

	inherit_side(&contact->nodes, scene, &old->nodes, old_scene, nodes);
	inherit_side(&contact->against, scene, &old->against, old_scene, others);
	for (int i = 0; i < contact->nodes.all.count; i++)
		for (int j = 0; j < contact->against.all.count; j++)
			if (nodes[i] && others[j] && nodes[i]->touching & bit_of(old, others[j]))
				contact->nodes.all.items[i].touching |= UINT32_C(1) << j;
}

static void update_side(const struct contact *contact, struct contact_side *side,
                        const struct scene *scene, int64_t ticks)
{
	array_for_each(node, &side->all) {
		const int length = COUNT_OF(node->centres);

		hull_update(&node->hull, scene, contact->coreset_cache);
		node->bounds = hull_bounds(&node->hull, scene);
		for (int i = 0; !node->primed && i < length; i++)
			node->centres[i] = bounds_centre(node->bounds);
		points_extend(&(struct points){node->centres, length}, length, bounds_centre(node->bounds),
		              ticks);
		if (!node->primed)
			sweep_init(&node->sweep, &scene->worlds.items[node->hull.node], node->bounds);
		else if (ticks > 0)
			sweep_extend(&node->sweep, &scene->worlds.items[node->hull.node], node->bounds, ticks);
	}
}

static vec3s velocity(const struct contact_node *node)
{
	return glms_vec3_divs(glms_vec3_sub(node->centres[CONTACT_SPEED_TICKS], node->centres[0]),
	                      (float)to_seconds(CONTACT_SPEED_TICKS * TICK));
}

static bool touch_now(const struct scene *scene, const struct contact_node *node,
                      const struct contact_node *other, float margin, vec3s *where)
{
	return bounds_meet(node->bounds, other->bounds, margin + BOUNDS_SLACK) &&
	       hulls_touch(&node->hull, &other->hull, scene, margin, where);
}

static struct bounds swept_bounds(const struct contact_node *node, const struct swept_hull *swept)
{
	return bounds_merge(node->bounds, bounds_transform(node->bounds, &swept->rewind));
}

/* The sweeps' own bounds are loose, but they reject a distant pair early. */
static bool touch_since_last_tick(const struct scene *scene, const struct contact_node *node,
                                  const struct contact_node *other, float margin, vec3s *where)
{
	if (!bounds_meet(node->sweep.bounds, other->sweep.bounds, margin + BOUNDS_SLACK))
		return false;

	const struct swept_hull a = {&node->hull, sweep_rewind(&node->sweep)},
							b = {&other->hull, sweep_rewind(&other->sweep)};
	return bounds_meet(swept_bounds(node, &a), swept_bounds(other, &b), margin + BOUNDS_SLACK) &&
	       swept_hulls_touch(&a, &b, scene, margin, where);
}

/* Records whether a pair touches, and returns whether it has just begun to. The margin has
 * hysteresis, so that jitter is not reported as many contacts. */
static bool test_pair(const struct contact *contact, const struct scene *scene,
                      struct contact_node *node, const struct contact_node *other, vec3s *where)
{
	const uint32_t bit = bit_of(contact, other);
	const bool touched = node->touching & bit;
	const float margin = contact->margin + (touched ? 0.01f : 0);
	const bool sweeps = !touched && node->primed && other->primed;
	const bool touches = node->hull.node != other->hull.node &&
	                     (sweeps ? touch_since_last_tick(scene, node, other, margin, where)
	                             : touch_now(scene, node, other, margin, where));

	node->touching = touches ? node->touching | bit : node->touching & ~bit;
	return touches && !touched;
}

void contact_prime(struct contact *contact, const struct scene *scene)
{
	vec3s where;

	update_side(contact, &contact->nodes, scene, 0);
	update_side(contact, &contact->against, scene, 0);
	array_for_each(node, &contact->nodes.all) {
		array_for_each(other, &contact->against.all)
			if (!node->primed || !other->primed)
				test_pair(contact, scene, node, other, &where);
		node->primed = true;
	}
	array_for_each(other, &contact->against.all)
		other->primed = true;
}

void contact_update(struct contact *contact, const struct scene *scene, nanoseconds now,
                    int64_t ticks, struct event_queue *events)
{
	struct scene_event event = {EVENT_CONTACT, now};

	update_side(contact, &contact->nodes, scene, ticks);
	update_side(contact, &contact->against, scene, ticks);
	array_for_each(node, &contact->nodes.all) {
		array_for_each(other, &contact->against.all) {
			if (!test_pair(contact, scene, node, other, &event.position))
				continue;
			g_strlcpy(event.name, contact->name, sizeof(event.name));
			event.nodes[0] = scene->nodes.items[node->hull.node].name;
			event.nodes[1] = scene->nodes.items[other->hull.node].name;
			event.speed = glms_vec3_distance(velocity(node), velocity(other));
			event_queue_add(events, event);
		}
	}
}
