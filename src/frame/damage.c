#include "frame/damage.h"

#include "frame/shadow_volume.h"

enum {
	/* An item is not divided into clusters if that could save no more tiles than this. */
	FEW_TILES = 24,
	/* Another scissor rectangle must leave out one in this many of the target's tiles. */
	SCISSOR_WORTH = 128,
	FRAMES_BETWEEN_PRUNES = 1024,
};

/* Past this share of a target it is drawn whole, because a tiled GPU then loads nothing. */
#define MOST_REDRAWN 0.75f

/* A tiled GPU loads four samples a pixel so slowly that it gains only below this share. */
#define MOST_SAMPLES_LOADED 0.35f

/* Under MSAA a pixel is shaded at its centre, which its triangle may miss. So a triangle that is
 * 1.5 degrees from edge-on looks for shadows up to this many pixels' widths beyond its edge. */
#define EXTRAPOLATED_PIXELS 16

const struct redraw whole_redraw = {.whole = true};

/* The state of comparing one pass with the last frame's. */
struct comparison {
	struct damage_tracker *tracker;
	const struct draw_list *list;
	enum pass_id pass;
	struct tiling tiling;
	struct tile_region *damage;
	struct shadow_volumes *volumes; /* A shadow pass adds the casters that have changed. */
	bool multisampled;

	struct span equal_looks[2]; /* The old and the new look that last matched. */
};

void damage_tracker_finish(struct damage_tracker *tracker)
{
	signature_finish(&tracker->now);
	signature_finish(&tracker->before);
	cluster_cache_finish(&tracker->clusters);
}

void damage_tracker_reset(struct damage_tracker *tracker)
{
	tracker->has_before = false;
}

const struct clusters *damage_tracker_clusters(struct damage_tracker *tracker,
                                               const struct mesh *mesh, struct area tiles,
                                               const struct tile_region *region)
{
	return area_size(tiles) > FEW_TILES && region_count_outside(region, tiles) > FEW_TILES
	           ? cluster_cache_get(&tracker->clusters, mesh)
	           : NULL;
}

static struct area tiles_of(const struct comparison *comparing, struct bounds box,
                            struct overhang overhang)
{
	return tiles_touched(comparing->tiling, &comparing->list->passes[comparing->pass], box,
	                     overhang);
}

static void add_tiles(const struct comparison *comparing, struct area tiles, struct bounds box,
                      struct overhang overhang)
{
	region_add(comparing->damage, tiles);
	if (comparing->volumes) {
		shadow_volumes_add(comparing->volumes, box);
		comparing->volumes->unbounded |= overhang.pixels == INFINITY;
	}
}

static void add_box(const struct comparison *comparing, struct bounds box, struct overhang overhang)
{
	add_tiles(comparing, tiles_of(comparing, box, overhang), box, overhang);
}

static void add_instances(const struct comparison *comparing,
                          const struct instance_signature *instances, int count)
{
	for (int i = 0; i < count; i++)
		add_box(comparing, instances[i].bounds, instances[i].overhang);
}

/* A draw's instances share one look, so remembering the last match saves most comparisons. */
static bool same_look(struct comparison *comparing, const struct instance_signature *old,
                      const struct instance_signature *new)
{
	const struct damage_tracker *tracker = comparing->tracker;
	struct span *equal = comparing->equal_looks;

	if (equal[0].first == old->look.first && equal[1].first == new->look.first)
		return true;
	if (!signature_bytes_equal(&tracker->before, old->look, &tracker->now, new->look))
		return false;
	equal[0] = old->look;
	equal[1] = new->look;
	return true;
}

static bool same_bones(const vec4s *a, const vec4s *b, ptrdiff_t first, size_t count)
{
	// NOLINTNEXTLINE(bugprone-suspicious-memory-comparison): equal bits draw alike.
	return !memcmp(a + 3 * first, b + 3 * first, 3 * count * sizeof(*a));
}

static bool same_weights(const float *a, const float *b, const struct mesh *mesh)
{
	array_for_each(morph, &mesh->morphs)
		if (a[morph->channel] != b[morph->channel])
			return false;
	return true;
}

/* One mesh's poses in the last frame and in this one. */
struct pose_change {
	const vec4s *palettes[2];
	bool morphed;
	float morph_reach;
};

static bool cluster_changes(const struct clusters *clusters, const struct mesh_cluster *cluster,
                            const struct pose_change *change)
{
	for (int i = cluster->first_bone; i < cluster->end_bone; i++)
		if (!same_bones(change->palettes[0], change->palettes[1], clusters->bones.items[i].bone, 1))
			return true;
	return change->morphed && cluster->has_morphs;
}

static void add_changed_clusters(const struct comparison *comparing,
                                 const struct clusters *clusters, const struct pose_change *change,
                                 struct overhang overhang)
{
	array_for_each(cluster, &clusters->all) {
		if (!cluster_changes(clusters, cluster, change))
			continue;
		add_box(comparing,
		        bounds_merge(
					cluster_bounds(clusters, cluster, change->palettes[0], change->morph_reach),
					cluster_bounds(clusters, cluster, change->palettes[1], change->morph_reach)),
		        overhang);
	}
}

/* The two have the same look, and so the same mesh. */
static void compare_instances(const struct comparison *comparing,
                              const struct instance_signature *old, struct instance_signature *new)
{
	struct damage_tracker *tracker = comparing->tracker;
	const struct signature *before = &tracker->before, *now = &tracker->now;
	const struct mesh *mesh = comparing->list->instances.items[new - now->instances.items]->mesh;
	const struct pose_change change = {
		{before->rows.items + old->first_row, now->rows.items + new->first_row},
		mesh->morphs.count > 0 && !same_weights(before->weights.items + old->first_weight,
	                                            now->weights.items + new->first_weight, mesh),
		fmaxf(old->morph_reach, new->morph_reach)};
	const bool same_tint = glms_vec3_eqv(old->tint, new->tint);

	if (same_tint && !change.morphed &&
	    same_bones(change.palettes[0], change.palettes[1], 0, MAX(mesh->bones.count, 1)))
		return;

	const struct overhang overhang = {fmaxf(old->overhang.metres, new->overhang.metres),
	                                  new->overhang.pixels};
	const struct bounds swept = bounds_merge(old->bounds, new->bounds);
	const struct area tiles = tiles_of(comparing, swept, overhang);
	const struct clusters *clusters =
		same_tint ? damage_tracker_clusters(tracker, mesh, tiles, comparing->damage) : NULL;

	new->all_damaged = !clusters;
	if (clusters)
		add_changed_clusters(comparing, clusters, &change, overhang);
	else
		add_tiles(comparing, tiles, swept, overhang);
}

/* A pixel stays the same if the same instances touch it in the same order. So any pairing that
 * keeps the order is right, and this one finds a single run that was added or removed. */
static void compare_pass(struct comparison *comparing)
{
	const struct signature *before = &comparing->tracker->before, *now = &comparing->tracker->now;
	const struct span olds = before->passes[comparing->pass], news = now->passes[comparing->pass];
	if (olds.count + news.count == 0)
		return;

	const struct instance_signature *old = before->instances.items + olds.first;
	struct instance_signature *new = now->instances.items + news.first;
	const int pairs = MIN(olds.count, news.count);
	int paired = 0;

	for (; paired < pairs && same_look(comparing, old, new); paired++)
		compare_instances(comparing, old++, new ++);

	add_instances(comparing, old, olds.count - pairs);
	add_instances(comparing, new, news.count - pairs);
	old += olds.count - pairs;
	new += news.count - pairs;

	for (; paired < pairs; paired++, old++, new ++) {
		if (same_look(comparing, old, new)) {
			compare_instances(comparing, old, new);
		} else {
			add_instances(comparing, old, 1);
			add_instances(comparing, new, 1);
		}
	}
}

/* Returns how far beyond its triangles, in metres, a surface within the box may be shaded. */
static float extrapolation_in(const struct comparison *comparing, struct bounds box)
{
	const mat4s rows = glms_mat4_transpose(comparing->list->passes[PASS_COLOR].clip_from_world);
	const float pixels_across =
		(float)comparing->tiling.pixels.width * glms_vec3_norm(glms_vec3(rows.col[0])) / 2;

	return EXTRAPOLATED_PIXELS * fmaxf(bounds_farthest(&box, rows.col[3]), 0) / pixels_across;
}

/* The second step goes by the pixels near the shadow, and not those at a wide floor's far end. */
static struct bounds shaded_part(const struct comparison *comparing, struct bounds caster,
                                 struct bounds receiver, bool is_mtoon)
{
	const struct shadow_view *view = &comparing->list->shadow;
	struct bounds part = receiver;

	if (!comparing->multisampled)
		return shadow_on(view, caster, receiver, is_mtoon);
	for (int step = 0; step < 2 && !bounds_empty(part); step++)
		part = shadow_on(view, caster, bounds_grown(receiver, extrapolation_in(comparing, part)),
		                 is_mtoon);
	return part;
}

/* Adds the tiles of a receiver on which the changed casters' shadows may fall, or did. */
static void add_shadows_on(const struct comparison *comparing, const struct shadow_volumes *volumes,
                           struct bounds receiver, bool is_mtoon)
{
	const struct overhang none = {0};

	if (bounds_empty(shaded_part(comparing, volumes->all, receiver, is_mtoon)) ||
	    region_contains(comparing->damage, tiles_of(comparing, receiver, none)))
		return;
	for (int i = 0; i < volumes->count; i++) {
		const struct bounds shaded =
			shaded_part(comparing, volumes->casters[i], receiver, is_mtoon);
		if (!bounds_empty(shaded))
			add_box(comparing, shaded, none);
	}
}

static void add_receiver(const struct comparison *comparing, const struct shadow_volumes *volumes,
                         int index, bool is_mtoon)
{
	struct damage_tracker *tracker = comparing->tracker;
	const struct instance_signature *instance = &tracker->now.instances.items[index];
	const struct mesh *mesh = comparing->list->instances.items[index]->mesh;
	const struct area tiles = tiles_of(comparing, instance->bounds, instance->overhang);
	const float margin = instance->overhang.metres;

	if (volumes->unbounded || instance->overhang.pixels > 0)
		region_add(comparing->damage, tiles);
	if (region_contains(comparing->damage, tiles))
		return;

	const struct clusters *clusters =
		damage_tracker_clusters(tracker, mesh, tiles, comparing->damage);
	if (!clusters) {
		add_shadows_on(comparing, volumes, bounds_grown(instance->bounds, margin), is_mtoon);
		return;
	}

	const vec4s *palette = tracker->now.rows.items + instance->first_row;
	array_for_each(cluster, &clusters->all)
		add_shadows_on(
			comparing, volumes,
			bounds_grown(cluster_bounds(clusters, cluster, palette, instance->morph_reach), margin),
			is_mtoon);
}

static void add_receivers(const struct comparison *comparing, const struct shadow_volumes *volumes)
{
	array_for_each(draw, &comparing->list->draws)
		for (int i = 0; draw->variant.shadow && i < draw->instance_count; i++)
			add_receiver(comparing, volumes, draw->first_instance + i, draw->variant.mtoon);
}

static void plan_redraw(struct redraw *redraw, const struct tile_region *damage, bool whole)
{
	const int tiles = area_size(tiling_whole(redraw->tiling));

	redraw->cover = whole ? (struct cover){0} : region_cover(damage, tiles / SCISSOR_WORTH);
	redraw->whole = whole || (float)cover_size(&redraw->cover) > MOST_REDRAWN * (float)tiles;
	redraw->region = (struct tile_region){0};
	for (int i = 0; i < redraw->cover.count; i++)
		region_add(&redraw->region, redraw->cover.areas[i]);
}

static void update_shadow_maps(struct damage_tracker *tracker, const struct draw_list *list,
                               bool same_setup, bool has_maps, struct shadow_volumes *changed)
{
	for (int layer = 0; layer < list->shadow_layers.count; layer++) {
		struct redraw *redraw = &tracker->shadow_maps[layer];
		struct tile_region damage = {0};

		redraw->tiling = tiling_for((struct size){SHADOW_SIZE, SHADOW_SIZE}, false);
		if (same_setup)
			compare_pass(&(struct comparison){tracker, list, PASS_SHADOW + layer, redraw->tiling,
			                                  &damage, changed});
		plan_redraw(redraw, &damage, !same_setup || !has_maps);
	}
}

/* A back buffer lacks the damage of each frame since it was drawn. */
static void update_surface(struct damage_tracker *tracker, const struct draw_list *list,
                           bool same_setup, struct target_contents contents,
                           const struct shadow_volumes *changed)
{
	struct redraw *redraw = &tracker->surface;
	const int buffer_age = contents.buffer_age;
	const bool whole = !same_setup || buffer_age < 1 || buffer_age > OLDEST_BUFFER;

	if (!same_setup)
		region_add(&tracker->history[0], tiling_whole(redraw->tiling));
	for (enum pass_id pass = PASS_BACKGROUND; same_setup && pass < PASS_COUNT; pass++)
		compare_pass(
			&(struct comparison){tracker, list, pass, redraw->tiling, &tracker->history[0]});
	if (same_setup && changed->count > 0)
		add_receivers(&(struct comparison){tracker, list, PASS_COLOR, redraw->tiling,
		                                   &tracker->history[0],
		                                   .multisampled = contents.multisampled},
		              changed);

	struct tile_region damage = {0};
	for (int age = 0; !whole && age < buffer_age; age++)
		region_merge(&damage, &tracker->history[age]);

	/* Mesa takes up the new back buffer only when something is drawn. */
	if (!region_touches(&damage, tiling_whole(redraw->tiling)))
		region_add(&damage, (struct area){0, 0, 1, 1});
	plan_redraw(redraw, &damage, whole);
	if (contents.multisampled && list->caps->is_tiler)
		redraw->whole |= (float)area_size(redraw->cover.all) >
		                 MOST_SAMPLES_LOADED * (float)area_size(tiling_whole(redraw->tiling));
}

void damage_tracker_update(struct damage_tracker *tracker, const struct draw_list *list,
                           struct target_contents contents)
{
	const struct signature *before = &tracker->before, *now = &tracker->now;
	const struct signature oldest = tracker->before;

	tracker->before = tracker->now;
	tracker->now = oldest;
	signature_take(&tracker->now, list, contents.texture_epoch);
	memmove(tracker->history + 1, tracker->history,
	        (OLDEST_BUFFER - 1) * sizeof(struct tile_region));
	tracker->history[0] = (struct tile_region){0};
	tracker->surface.tiling =
		tiling_for(viewport_surface_size(list->viewport), contents.multisampled);

	const bool same_shadows =
		tracker->has_before &&
		signature_bytes_equal(before, before->shadow_setup, now, now->shadow_setup);
	const bool same_surface =
		tracker->has_before &&
		signature_bytes_equal(before, before->surface_setup, now, now->surface_setup);
	struct shadow_volumes changed = {0};

	update_shadow_maps(tracker, list, same_shadows, contents.has_shadow_maps, &changed);
	update_surface(tracker, list, same_surface, contents, &changed);
	tracker->has_before = true;
	if (++tracker->frames % FRAMES_BETWEEN_PRUNES == 0)
		cluster_cache_prune(&tracker->clusters);
}

float redraw_share(const struct redraw *redraw)
{
	const struct size size = redraw->tiling.pixels;
	int pixels = 0;

	for (int i = 0; i < redraw->cover.count; i++)
		pixels += area_size(tiling_pixels(redraw->tiling, redraw->cover.areas[i]));
	return redraw->whole ? 1 : (float)pixels / (float)(size.width * size.height);
}
