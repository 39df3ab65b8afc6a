/* Splits a model's batched mesh into pieces that can be drawn with different materials. */
#pragma once

#include "scene/mesh.h"

struct mesh_piece {
	struct mesh *mesh; /* A reference. */
	int submesh, bone; /* One of the whole mesh's submeshes and bones with the piece's labels. */
};

struct mesh_split {
	struct resource resource;
	struct mesh *whole; /* A reference. */
	ARRAY(struct mesh_piece) pieces;
};

/*
 * Makes a piece of all triangles whose submesh has one label, and whose strongest bone has one
 * label. Only the equality of labels matters. If there is one piece, it is the mesh itself.
 *
 * The result is a reference. While it lives, an equal request returns it again at little cost.
 * Pieces keep the mesh's LOD levels. If a submesh is cut they have `is_cut`, since gaps would open
 * between two pieces at different levels.
 */
struct mesh_split *mesh_split(struct mesh *mesh, const int *submesh_labels, const int *bone_labels);
