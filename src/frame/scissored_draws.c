#include "frame/scissored_draws.h"

/* Those of a draw's clusters that touch the redraw. */
struct pieces {
	struct piece {
		int first_index, end_index;
		struct area tiles;
	} items[MOST_CLUSTERS];
	int count;
	bool cross_edges; /* Some piece lies partly outside the redraw. */
};

static void add_piece(struct pieces *pieces, const struct redraw *redraw, struct piece piece)
{
	if (piece.first_index >= piece.end_index || !region_touches(&redraw->region, piece.tiles))
		return;
	pieces->items[pieces->count++] = piece;
	pieces->cross_edges |= !region_contains(&redraw->region, piece.tiles);
}

/* Adds the pieces that touch some tiles, and joins those that follow each other. */
static void add_ranges(struct scissored_ranges *ranges, const struct pieces *pieces, int scissor,
                       struct area tiles)
{
	int end = -1;

	for (const struct piece *piece = pieces->items; piece < pieces->items + pieces->count;
	     piece++) {
		if (area_size(area_intersection(piece->tiles, tiles)) == 0)
			continue;
		if (piece->first_index != end)
			ranges->items[ranges->count++] = (struct scissored_range){scissor, piece->first_index};
		ranges->items[ranges->count - 1].index_count += piece->end_index - piece->first_index;
		end = piece->end_index;
	}
}

bool scissor_touches(const struct redraw *redraw, int scissor, const struct draw_list *list,
                     const struct pass *pass, const struct draw *draw,
                     const struct queue_item *item)
{
	return redraw->whole ||
	       area_size(area_intersection(redraw->cover.areas[scissor],
	                                   tiles_touched(redraw->tiling, pass, item->bounds,
	                                                 draw_overhang(list, draw, item)))) > 0;
}

/* An instance that lies wholly inside or outside the redraw is one piece, or none. */
static void find_pieces(struct damage_tracker *tracker, const struct redraw *redraw,
                        const struct draw_list *list, const struct pass *pass,
                        const struct draw *draw, int index, struct pieces *pieces)
{
	const struct instance_signature *instance = &tracker->now.instances.items[index];
	const struct queue_item *item = list->instances.items[index];
	const struct piece whole = {
		draw->first_index, draw->first_index + draw->index_count,
		tiles_touched(redraw->tiling, pass, item->bounds, instance->overhang)};

	pieces->count = pieces->cross_edges = 0;
	add_piece(pieces, redraw, whole);

	const struct clusters *clusters =
		pieces->cross_edges
			? damage_tracker_clusters(tracker, item->mesh, whole.tiles, &redraw->region)
			: NULL;
	if (!clusters)
		return;

	const vec4s *palette = queue_palette(&list->queue, item);

	pieces->count = pieces->cross_edges = 0;
	array_for_each(cluster, &clusters->all) {
		const struct bounds box = cluster_bounds(clusters, cluster, palette, instance->morph_reach);
		add_piece(pieces, redraw,
		          (struct piece){MAX(cluster->first_index, whole.first_index),
		                         MIN(cluster->end_index, whole.end_index),
		                         tiles_touched(redraw->tiling, pass, box, instance->overhang)});
	}
}

void scissor_instance(struct damage_tracker *tracker, const struct redraw *redraw,
                      const struct draw_list *list, const struct pass *pass,
                      const struct draw *draw, int instance, struct scissored_ranges *ranges)
{
	struct pieces pieces;

	ranges->count = 0;
	if (redraw->whole || tracker->now.instances.items[instance].all_damaged) {
		ranges->items[ranges->count++] =
			(struct scissored_range){NO_SCISSOR, draw->first_index, draw->index_count};
		return;
	}
	find_pieces(tracker, redraw, list, pass, draw, instance, &pieces);
	if (!pieces.cross_edges)
		add_ranges(ranges, &pieces, NO_SCISSOR, tiling_whole(redraw->tiling));
	for (int i = 0; pieces.cross_edges && i < redraw->cover.count; i++)
		add_ranges(ranges, &pieces, i, redraw->cover.areas[i]);
}
