#include "frame/mesh_clusters.h"

enum {
	/* Leaving out fewer triangles than this saves less than another draw call costs. */
	TRIANGLES_IN_A_CLUSTER = 96,
	/* Runs start this many times smaller than clusters, and are then merged. */
	RUNS_IN_A_CLUSTER = 8,
};

/* Consecutive triangles that lie together. A run begins where the one before it ends. */
struct run {
	struct bounds bounds;
	int end_index;
	int part;   /* Rigid parts move apart, so their triangles only seem to lie together. */
	float cost; /* The cost of merging it with the next run. */
};

typedef ARRAY(struct run) run_array;

static void clusters_destroy(void *data)
{
	struct clusters *clusters = data;

	g_free(clusters->all.items);
	g_free(clusters->bones.items);
	g_free(clusters);
}

void cluster_cache_finish(struct cluster_cache *cache)
{
	g_clear_pointer(&cache->by_serial, g_hash_table_unref);
}

/* Returns whether a morph changes each vertex. The caller frees the result. */
static bool *find_morphed(const struct mesh *mesh)
{
	bool *morphed = g_new0(bool, mesh->vertices.count);

	array_for_each(morph, &mesh->morphs)
		array_for_each(delta, &morph->deltas)
			morphed[delta->vertex] = true;
	return morphed;
}

static void add_cluster(struct clusters *clusters, const struct mesh *mesh, const bool *morphed,
                        int first, int end)
{
	struct mesh_cluster cluster = {first, end, clusters->bones.count};
	const int bones = MAX(mesh->bones.count, 1);
	struct bounds boxes[MESH_MAX_BONES];

	for (int bone = 0; bone < bones; bone++)
		boxes[bone] = BOUNDS_EMPTY;
	for (const uint16_t *index = mesh->indices.items + first; index < mesh->indices.items + end;
	     index++) {
		const struct vertex *vertex = &mesh->vertices.items[*index];

		for (int i = 0; i < VERTEX_BONES; i++) {
			struct bounds *box = &boxes[bones > 1 ? vertex->bones[i] : 0];
			if (i == 0 || vertex->weights[i - 1])
				*box = bounds_with(*box, vertex->position);
		}
		cluster.has_morphs |= morphed[*index];
	}
	for (int bone = 0; bone < bones; bone++)
		if (!bounds_empty(boxes[bone]))
			array_append(&clusters->bones, (struct cluster_bone){bone, boxes[bone]});
	cluster.end_bone = clusters->bones.count;
	array_append(&clusters->all, cluster);
}

static struct run run_of_triangle(const struct mesh *mesh, int first)
{
	const struct vertex *vertices = mesh->vertices.items;
	const uint16_t *corners = mesh->indices.items + first;
	struct run run = {BOUNDS_EMPTY, first + 3,
	                  mesh->influences > 1 ? 0 : vertices[*corners].bones[0]};

	for (int i = 0; i < 3; i++)
		run.bounds = bounds_with(run.bounds, vertices[corners[i]].position);
	return run;
}

static struct run run_merge(struct run first, struct run second)
{
	return (struct run){bounds_merge(first.bounds, second.bounds), second.end_index, second.part};
}

/* Triangles are in an order that suits the vertex cache, so most lie next to the one before. */
static run_array find_runs(const struct mesh *mesh, int longest)
{
	run_array runs = {0};
	int length = 0;

	for (int first = 0; first < mesh->indices.count; first += 3, length++) {
		const struct run next = run_of_triangle(mesh, first);
		struct run *last = runs.count ? &runs.items[runs.count - 1] : NULL;

		if (last && length < longest && last->part == next.part &&
		    bounds_meet(last->bounds, next.bounds, 0)) {
			*last = run_merge(*last, next);
		} else {
			array_append(&runs, next);
			length = 0;
		}
	}
	return runs;
}

/* The chance that a box meets a scissor rectangle goes with its surface area. */
static float merging_cost(struct run first, struct run second)
{
	const vec3s half = bounds_half_size(bounds_merge(first.bounds, second.bounds));
	return first.part == second.part ? half.x * half.y + half.y * half.z + half.z * half.x
	                                 : FLT_MAX;
}

/* Merges some of the cheapest quarter of the neighbouring pairs, and at least one. */
static void merge_cheapest(run_array *runs)
{
	const int pairs = runs->count - 1;
	g_autofree float *costs = g_new(float, pairs);
	int kept = 0;

	for (int i = 0; i < pairs; i++)
		costs[i] = runs->items[i].cost =
			fminf(merging_cost(runs->items[i], runs->items[i + 1]), FLT_MAX);
	qsort(costs, pairs, sizeof(*costs), floats_ascending);
	for (int i = 0; i < runs->count; i++, kept++) {
		runs->items[kept] = runs->items[i];
		if (i < pairs && runs->items[i].cost <= costs[pairs / 4])
			runs->items[kept] = run_merge(runs->items[kept], runs->items[++i]);
	}
	runs->count = kept;
}

static struct clusters *clusters_create(const struct mesh *mesh)
{
	const int triangles = mesh->indices.count / 3;
	const int most = MIN(triangles / TRIANGLES_IN_A_CLUSTER, MOST_CLUSTERS);
	run_array runs = find_runs(mesh, triangles / (most * RUNS_IN_A_CLUSTER));
	g_autofree bool *morphed = find_morphed(mesh);
	struct clusters *clusters = g_new0(struct clusters, 1);

	while (runs.count > most)
		merge_cheapest(&runs);
	for (int i = 0; i < runs.count; i++)
		add_cluster(clusters, mesh, morphed, i ? runs.items[i - 1].end_index : 0,
		            runs.items[i].end_index);
	g_free(runs.items);
	return clusters;
}

const struct clusters *cluster_cache_get(struct cluster_cache *cache, const struct mesh *mesh)
{
	if (mesh->indices.count / 3 < 2 * TRIANGLES_IN_A_CLUSTER || mesh->strokes || mesh->revision)
		return NULL;
	if (!cache->by_serial)
		cache->by_serial = g_hash_table_new_full(NULL, NULL, NULL, clusters_destroy);

	void *key = GUINT_TO_POINTER(mesh->resource.serial);
	struct clusters *clusters = g_hash_table_lookup(cache->by_serial, key);
	if (!clusters) {
		clusters = clusters_create(mesh);
		g_hash_table_insert(cache->by_serial, key, clusters);
	}
	clusters->used = true;
	return clusters;
}

static gboolean is_unused(void *key, void *value, void *data)
{
	struct clusters *clusters = value;
	const bool was_used = clusters->used;

	clusters->used = false;
	return !was_used;
}

void cluster_cache_prune(struct cluster_cache *cache)
{
	if (cache->by_serial)
		g_hash_table_foreach_remove(cache->by_serial, is_unused, NULL);
}

/* A blended vertex lies between the places where each of its bones would put it. */
struct bounds cluster_bounds(const struct clusters *clusters, const struct mesh_cluster *cluster,
                             const vec4s *palette, float morph_reach)
{
	struct bounds all = BOUNDS_EMPTY;

	for (int i = cluster->first_bone; i < cluster->end_bone; i++) {
		const struct cluster_bone *part = &clusters->bones.items[i];
		const struct bounds box = bounds_grown(part->bounds, cluster->has_morphs ? morph_reach : 0);
		const vec4s *rows = &palette[3 * (ptrdiff_t)part->bone];
		const vec4s centre = glms_vec4(bounds_centre(box), 1);
		const vec3s half = bounds_half_size(box);

		for (int axis = 0; axis < 3; axis++) {
			const float middle = glms_vec4_dot(rows[axis], centre);
			const float reach = glms_vec3_dot(glms_vec3_abs(glms_vec3(rows[axis])), half);

			all.min.raw[axis] = MIN(all.min.raw[axis], middle - reach);
			all.max.raw[axis] = MAX(all.max.raw[axis], middle + reach);
		}
	}
	return all;
}
