/* Simplifies a mesh step by step with half-edge collapses. The error of a collapse is a length that
 * covers the shape, the sliding of textures, the change of shading, bent joints and morphs.
 * meshoptimizer 0.18 sees only the shape, and must start again for each level. */
#pragma once

#include "geometry/clearance.h"

/* No vertex has this index. It marks the corners of a triangle that has gone. */
enum { COLLAPSED = MESH_MAX_VERTICES };

/* Vertices that lie and move together share a point, and differ only across a seam or a crease. A
 * point has the index of a vertex that lies there in the full mesh. */
struct simplifier {
	const struct mesh *mesh;
	uint16_t *corners;  /* The mesh's indices as they are now. Triangles keep their places. */
	uint16_t *points;   /* The point at which each vertex now lies. */
	bool *on_border;    /* By point. These never move, or cracks would open to other meshes. */
	int triangles;      /* The number that remain. */
	float error;        /* The largest error of any collapse so far, in the mesh's units. */
	float crease_share; /* About what share of the full mesh's points lie on a crease. */

	/* By point, in the mesh's units: what the collapses so far have left of its clearance. */
	struct clearance *clearances;

	/* The rest is private. */
	struct point_state *states;
	struct vertex_attributes *attributes;
	int *next_corners;
	float *costs; /* Each point's squared error when it was last tried, or 0 if it must be. */
	float size;   /* The mesh's size, which is the unit of all private lengths. */
	float limit;  /* The largest squared error that the current sweep accepts. */
	int sweep;
	bool has_layers; /* Some point's clearance is limited. */
};

/* The mesh must be sealed, have a size, and outlive the simplifier. `clearances` has one for each
 * vertex, or is NULL if the mesh has no layers. */
void simplifier_init(struct simplifier *simplifier, const struct mesh *mesh,
                     const struct clearance *clearances);
void simplifier_finish(struct simplifier *simplifier);

/* Collapses edges, roughly the cheapest first, until at most `triangles` remain, or a few more in a
 * mesh with layers. Returns false if the error would first grow beyond any use. */
bool simplifier_reduce(struct simplifier *simplifier, int triangles);
