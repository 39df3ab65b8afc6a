/* Divides meshes into clusters: runs of consecutive triangles, each with its own bounds. They tell
 * which part of a figure has moved, and which part of a large mesh lies in a scissor rectangle. */
#pragma once

#include "scene/mesh.h"

enum { MOST_CLUSTERS = 64 };

/* The box, in the mesh's frame, around those of a cluster's vertices that one bone moves. */
struct cluster_bone {
	int bone;
	struct bounds bounds;
};

struct mesh_cluster {
	int first_index, end_index;
	int first_bone, end_bone; /* These index the `bones` of its struct clusters. */
	bool has_morphs;          /* A morph changes some vertex, if only its normal. */
};

struct clusters {
	ARRAY(struct mesh_cluster) all;
	ARRAY(struct cluster_bone) bones;
	bool used;
};

/* It holds no reference to a mesh. A zeroed cache is ready for use. */
struct cluster_cache {
	GHashTable *by_serial;
};

void cluster_cache_finish(struct cluster_cache *cache);

/* Returns clusters that last until the next prune, or NULL if the mesh is not worth dividing. */
const struct clusters *cluster_cache_get(struct cluster_cache *cache, const struct mesh *mesh);

/* Drops the clusters that have not been asked for since the last prune. */
void cluster_cache_prune(struct cluster_cache *cache);

/* Returns the box around a cluster in the world. `palette` has the top three rows of each bone's
 * matrix, and the morphs move no vertex further than `morph_reach` along any axis. */
struct bounds cluster_bounds(const struct clusters *clusters, const struct mesh_cluster *cluster,
                             const vec4s *palette, float morph_reach);
