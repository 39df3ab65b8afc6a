#include "motion/contact.h"

#include <string.h>

G_STATIC_ASSERT(LIMIT_CONTACT_NODES <= 32);

void contact_finish(struct contact *contact)
{
	g_free(contact->name);
	g_free(contact->nodes.items);
	g_free(contact->against.items);
	g_free(contact->hulls[0].points.items);
	g_free(contact->hulls[1].points.items);
}

static void follow(struct contact_node *node, const struct scene *scene, bool primed)
{
	node->bounds = hull_bounds(scene, node->node);
	memmove(node->centres + 1, node->centres, sizeof(node->centres) - sizeof(*node->centres));
	for (int i = 0; i < (primed ? 1 : COUNT_OF(node->centres)); i++)
		node->centres[i] = bounds_centre(node->bounds);
}

static vec3s velocity(const struct contact_node *node)
{
	return glms_vec3_divs(glms_vec3_sub(node->centres[0], node->centres[CONTACT_SPEED_TICKS]),
	                      (float)to_seconds(CONTACT_SPEED_TICKS * TICK));
}

/* Two that touch must part by a little more, or a tremor would be a flurry of blows. */
static bool pair_touches(struct contact *contact, const struct scene *scene,
                         const struct contact_node *a, const struct contact_node *b, bool touched,
                         vec3s *where)
{
	const float margin = contact->margin + (touched ? 0.01f : 0);
	if (a->node == b->node || !bounds_meet(a->bounds, b->bounds, margin + 0.001f))
		return false;

	hull_fill(&contact->hulls[0], scene, a->node);
	hull_fill(&contact->hulls[1], scene, b->node);
	return hulls_touch(&contact->hulls[0], &contact->hulls[1], margin, where);
}

void contact_update(struct contact *contact, const struct scene *scene,
                    void (*began)(const struct contact *contact, const struct touch *touch,
                                  void *data),
                    void *data)
{
	array_for_each(node, &contact->nodes)
		follow(node, scene, contact->primed);
	array_for_each(other, &contact->against)
		follow(other, scene, contact->primed);

	array_for_each(node, &contact->nodes) {
		array_for_each(other, &contact->against) {
			const uint32_t bit = UINT32_C(1) << (other - contact->against.items);
			const bool touched = node->touching & bit;
			struct touch touch = {node->node, other->node,
			                      .speed = glms_vec3_distance(velocity(node), velocity(other))};
			const bool touches =
				pair_touches(contact, scene, node, other, touched, &touch.position);

			node->touching = touches ? node->touching | bit : node->touching & ~bit;
			if (touches && !touched && contact->primed)
				began(contact, &touch, data);
		}
	}
	contact->primed = true;
}
