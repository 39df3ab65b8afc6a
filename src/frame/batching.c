#include "frame/batching.h"

/* An item passes at most this many batches, and is tested against this many of their members. */
enum { MOST_PASSED = 16, MOST_TESTED = 96 };

/* Surfaces that are further apart than this, in metres, do not tie in the depth test. */
#define TIE_DISTANCE 0.01f

void batches_finish(struct batches *batches)
{
	g_free(batches->all.items);
	g_free(batches->members.items);
}

void batches_begin(struct batches *batches, const struct render_options *render, bool depth_only)
{
	batches->all.count = batches->members.count = 0;
	batches->render = render;
	batches->depth_only = depth_only;
}

static bool belongs_in(const struct batches *batches, const struct batch *batch,
                       const struct queue_item *item)
{
	const struct queue_item *other = batches->members.items[batch->first].item;

	return other->mesh == item->mesh && other->mirrored == item->mirrored &&
	       other->opaque_texels_only == item->opaque_texels_only &&
	       material_same_but_for_tint(other->material, item->material);
}

/* Returns whether the depth test alone decides where the item shows. */
static bool commutes(const struct batches *batches, const struct queue_item *item)
{
	const struct material *material = item->material;
	const struct raster raster = material_raster(material, batches->render);

	return raster.depth_test == TOGGLE_ON && raster.depth_write == TOGGLE_ON &&
	       (raster.depth_func == DEPTH_LESS || raster.depth_func == DEPTH_LEQUAL) &&
	       material->color_write && material->stencil.write == 0 &&
	       material->stencil.test == DEPTH_AUTO && material->shading != SHADING_MTOON &&
	       item_keeps_to_bounds(item);
}

/* Where two surfaces have the same depth, their order decides which shows. Neighbours in a
 * scene are mostly neighbours in its order, so the search goes backwards and soon ends. */
static bool may_pass(const struct batches *batches, const struct batch *batch,
                     const struct queue_item *item, int *tested)
{
	const struct batch_member *members = batches->members.items;

	for (int i = batch->last;
	     i != NO_INDEX && bounds_meet(members[i].so_far, item->bounds, TIE_DISTANCE);
	     i = members[i].previous)
		if (++*tested > MOST_TESTED ||
		    bounds_meet(members[i].item->bounds, item->bounds, TIE_DISTANCE))
			return false;
	return batch->commutes;
}

/* Returns the latest batch that the item belongs in, if it may be drawn that early, or NULL. */
static struct batch *find_batch(const struct batches *batches, const struct queue_item *item)
{
	const int count = batches->all.count;
	struct batch *all = batches->all.items;
	int found = count - 1, tested = 0;

	while (found >= 0 && !belongs_in(batches, &all[found], item))
		found = count - found > MOST_PASSED ? -1 : found - 1;
	if (found < 0)
		return NULL;
	for (int later = found + 1; later < count && !batches->depth_only; later++)
		if (!all[found].commutes || !may_pass(batches, &all[later], item, &tested))
			return NULL;
	return &all[found];
}

void batches_add(struct batches *batches, const struct queue_item *item)
{
	const int index = batches->members.count;
	struct batch *batch = find_batch(batches, item);
	struct batch_member member = {item, NO_INDEX, NO_INDEX, item->bounds};

	if (batch) {
		struct batch_member *last = &batches->members.items[batch->last];

		member.previous = batch->last;
		member.so_far = bounds_merge(last->so_far, item->bounds);
		batch->last = last->next = index;
		batch->count++;
	} else {
		array_append(&batches->all, (struct batch){index, index, 1, commutes(batches, item)});
	}
	array_append(&batches->members, member);
}
