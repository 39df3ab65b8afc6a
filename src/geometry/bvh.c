#include "geometry/bvh.h"

enum { LEAF_ITEMS = 6, MOST_DEPTH = 48, MOST_STEPS = 256 };

/* The nodes are in depth-first order, so a node's first child follows it. */
struct bvh_node {
	struct bounds bounds;
	uint32_t group; /* The group of all its items, or BVH_NO_GROUP if they differ. */
	int first, end; /* The range of its items. */
	int second;     /* Its second child, or 0 if it is a leaf. */
	int axis;       /* Its children were divided along this axis, at `plane`. */
	float plane;
};

static float centre_along(const struct bvh_item *item, int axis)
{
	return (item->bounds.min.raw[axis] + item->bounds.max.raw[axis]) / 2;
}

/* Moves the items below the node's plane to the front, and returns where the others start. */
static int partition(struct bvh_item *items, const struct bvh_node *node)
{
	int middle = node->first;

	for (int i = node->first; i < node->end; i++) {
		const struct bvh_item item = items[i];

		items[i] = items[middle];
		items[middle] = item;
		middle += centre_along(&item, node->axis) < node->plane;
	}
	return middle;
}

/* Halves the cell, which holds the items' centres, until each half has some. Returns where the
 * second half's items start. Items that cannot be told apart are divided as they lie. */
static int divide(struct bvh_item *items, struct bvh_node *node, struct bounds *cell, int *depth)
{
	while (++*depth < MOST_DEPTH) {
		const vec3s size = glms_vec3_sub(cell->max, cell->min);

		node->axis = size.x >= MAX(size.y, size.z) ? 0 : size.y >= size.z ? 1 : 2;
		node->plane = cell->min.raw[node->axis] + size.raw[node->axis] / 2;

		const int middle = partition(items, node);
		if (middle > node->first && middle < node->end)
			return middle;
		(middle == node->first ? &cell->min : &cell->max)->raw[node->axis] = node->plane;
	}
	return node->first + (node->end - node->first) / 2;
}

static void enclose(struct bvh_node *node, struct bounds bounds, uint32_t group)
{
	node->bounds = bounds_merge(node->bounds, bounds);
	node->group = node->group == group ? group : BVH_NO_GROUP;
}

static int add_node(struct bvh *bvh, int first, int end, struct bounds cell, int depth)
{
	const int index = bvh->nodes.count;
	struct bvh_node node = {BOUNDS_EMPTY, bvh->items[first].group, first, end};

	array_append(&bvh->nodes, node);
	if (end - first <= LEAF_ITEMS) {
		for (int i = first; i < end; i++)
			enclose(&node, bvh->items[i].bounds, bvh->items[i].group);
	} else {
		const int middle = divide(bvh->items, &node, &cell, &depth);
		struct bounds below = cell, above = cell;

		below.max.raw[node.axis] = above.min.raw[node.axis] = node.plane;
		add_node(bvh, first, middle, below, depth);
		node.second = add_node(bvh, middle, end, above, depth);
		enclose(&node, bvh->nodes.items[index + 1].bounds, bvh->nodes.items[index + 1].group);
		enclose(&node, bvh->nodes.items[node.second].bounds, bvh->nodes.items[node.second].group);
	}
	bvh->nodes.items[index] = node;
	return index;
}

void bvh_init(struct bvh *bvh, struct bvh_item *items, int count)
{
	struct bounds all = BOUNDS_EMPTY;

	*bvh = (struct bvh){items};
	for (int i = 0; i < count; i++)
		all = bounds_merge(all, items[i].bounds);
	if (count > 0)
		add_node(bvh, 0, count, all, 0);
}

void bvh_finish(struct bvh *bvh)
{
	g_free(bvh->nodes.items);
}

/* This is the slab test. `inverse` holds the reciprocals of the search's reach. */
static inline bool meets(const struct bvh_search *search, const vec3s *inverse,
                         const struct bounds *bounds, uint32_t group)
{
	float enters = -1, leaves = 1;

	if (group == search->group && group != BVH_NO_GROUP)
		return false;
	for (int axis = 0; axis < 3; axis++) {
		const float low = (bounds->min.raw[axis] - search->middle.raw[axis]) * inverse->raw[axis],
					high = (bounds->max.raw[axis] - search->middle.raw[axis]) * inverse->raw[axis];
		const float near = MIN(low, high), far = MAX(low, high);

		enters = MAX(enters, near);
		leaves = MIN(leaves, far);
	}
	return enters <= leaves;
}

int bvh_find(const struct bvh *bvh, const struct bvh_search *search, int ids[BVH_MOST_FOUND])
{
	int stack[MOST_STEPS + 1], waiting = bvh->nodes.count > 0, found = 0;
	vec3s inverse;

	/* An infinite reciprocal would give NaN on a box's face. */
	for (int axis = 0; axis < 3; axis++)
		inverse.raw[axis] = glm_clamp(1 / search->reach.raw[axis], -FLT_MAX, FLT_MAX);
	stack[0] = 0;
	for (int step = 0; waiting > 0 && step < MOST_STEPS && found < BVH_MOST_FOUND; step++) {
		const int index = stack[--waiting];
		const struct bvh_node *node = &bvh->nodes.items[index];

		if (!meets(search, &inverse, &node->bounds, node->group))
			continue;
		if (node->second) {
			const bool is_below = search->middle.raw[node->axis] < node->plane;

			stack[waiting++] = is_below ? node->second : index + 1;
			stack[waiting++] = is_below ? index + 1 : node->second;
			continue;
		}
		for (int i = node->first; i < node->end && found < BVH_MOST_FOUND; i++)
			if (meets(search, &inverse, &bvh->items[i].bounds, bvh->items[i].group))
				ids[found++] = bvh->items[i].id;
	}
	return found;
}
