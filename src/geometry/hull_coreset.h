/* A coreset is a bounded subset of a mesh's vertices whose convex hull is nearly that of them all.
 * Dudley's construction chooses it once for each bone, and it is then morphed and skinned in the
 * mesh's place. */
#pragma once

#include "scene/mesh.h"

enum { CORESET_SAMPLES = 1536 };

/* A resource. Each part is a mesh without triangles, which holds vertices that one bone moves most.
 * A bone with up to CORESET_SAMPLES of them keeps them all. Any other keeps at most that many, and
 * a quarter as many for each morph that moves it. Its hull then lies inside the exact one, by at
 * most 1% of its radius while it is neither bent nor morphed. */
struct coreset {
	struct resource resource;
	ARRAY(struct mesh *) parts; /* The coreset holds a reference to each. */

	/* A reference, so that no other mesh can reuse its address as a cache key. */
	struct mesh *mesh;
	GHashTable *cache; /* A reference. */
};

/* The cache lets a mesh's users share its coreset, and keeps none alive. It belongs to one thread.
 * Release it with g_hash_table_unref. */
GHashTable *coreset_cache_create(void);

/* Returns a reference to the mesh's coreset, which is built if the cache lacks it. */
struct coreset *coreset_of(GHashTable *cache, struct mesh *mesh);
