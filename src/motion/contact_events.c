#include "motion/contact_events.h"

#include <string.h>

G_STATIC_ASSERT(LIMIT_CONTACT_NODES <= 32);

/* The hull test has a tolerance of about a millimetre, so the bounds test needs the same. */
#define BOUNDS_SLACK 0.001f

/* Poses that come at least 24 times a second leave no more than this many ticks between them. */
enum { LONGEST_PAUSE = 4 };

/* An ease's second move is three times its first. Past 45 degrees of turn from one move to the
 * next, a straight line is a poor guess at the path. */
#define MOST_SPEED_RATIO 4.0f
#define LEAST_COSINE 0.7f

/* Starts the history with the node at rest. */
static void sweep_init(struct sweep *sweep, const mat4s *world, struct bounds bounds)
{
	for (int i = 0; i < SWEEP_SAMPLES; i++)
		sweep->samples[i] = (struct sweep_sample){*world, bounds, LONGEST_PAUSE + 1};
	sweep->bounds = bounds;
}

/* Records where the node is, `ticks` after the last call. */
static void sweep_extend(struct sweep *sweep, const mat4s *world, struct bounds bounds,
                         int64_t ticks)
{
	struct sweep_sample *last = sweep->samples;
	const bool still = mat4_equal(world, &last->world);

	last->pause += still ? ticks : ticks - 1;
	if (still) {
		sweep->bounds = bounds;
		return;
	}
	sweep->bounds = bounds_merge(bounds, bounds_merge(last->bounds, sweep->samples[1].bounds));
	memmove(last + 1, last, sizeof(*last) * (SWEEP_SAMPLES - 1));
	*last = (struct sweep_sample){*world, bounds};
}

/* Returns whether the move into a sample resembles the move before it, at the corners of the
 * node's bounds. `to_local` inverts the newest sample's matrix. A singular matrix gives false. */
static bool continues(const struct sweep *sweep, const mat4s *to_local, unsigned age)
{
	const struct sweep_sample *to = &sweep->samples[age], *via = to + 1, *from = to + 2;
	float later = 0, earlier = 0, agreement = 0;

	if (via->pause > LONGEST_PAUSE)
		return false;
	for (int corner = 0; corner < 8; corner++) {
		const vec3s local = mat4_point(*to_local, bounds_corner(sweep->samples[0].bounds, corner));
		const vec3s middle = mat4_point(via->world, local);
		const vec3s second = glms_vec3_sub(mat4_point(to->world, local), middle);
		const vec3s first = glms_vec3_sub(middle, mat4_point(from->world, local));

		later += glms_vec3_norm2(second);
		earlier += glms_vec3_norm2(first);
		agreement += glms_vec3_dot(first, second);
	}
	return agreement > LEAST_COSINE * sqrtf(later * earlier) &&
	       sqrtf(fmaxf(later, earlier) / fminf(later, earlier)) <= MOST_SPEED_RATIO;
}

/* Returns the matrix that takes the node's points back to where its latest continuous move began,
 * or the identity if the node has stood still or jumped. The first move from rest is known to be
 * continuous only when the second comes, so those two are swept together. */
static mat4s sweep_rewind(const struct sweep *sweep)
{
	if (sweep->samples[0].pause > 0)
		return GLMS_MAT4_IDENTITY;

	const mat4s to_local = glms_mat4_inv(sweep->samples[0].world);
	if (!continues(sweep, &to_local, 0))
		return GLMS_MAT4_IDENTITY;
	return glms_mat4_mul(sweep->samples[continues(sweep, &to_local, 1) ? 1 : 2].world, to_local);
}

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
	       hulls_touch(&node->hull, &other->hull, scene, NULL, margin, where);
}

static struct bounds swept_bounds(const struct contact_node *node, const mat4s *rewind)
{
	return bounds_merge(node->bounds, bounds_transform(node->bounds, rewind));
}

/* The sweeps' own bounds are loose, but they reject a distant pair early. */
static bool touch_since_last_tick(const struct scene *scene, const struct contact_node *node,
                                  const struct contact_node *other, float margin, vec3s *where)
{
	if (!bounds_meet(node->sweep.bounds, other->sweep.bounds, margin + BOUNDS_SLACK))
		return false;

	const mat4s rewinds[] = {sweep_rewind(&node->sweep), sweep_rewind(&other->sweep)};
	return bounds_meet(swept_bounds(node, &rewinds[0]), swept_bounds(other, &rewinds[1]),
	                   margin + BOUNDS_SLACK) &&
	       hulls_touch(&node->hull, &other->hull, scene, rewinds, margin, where);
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
