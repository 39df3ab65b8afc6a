/* Where bones and morphs put a drawable's mesh. All is as of the last scene_resolve. */
#pragma once

#include "scene/scene.h"

/* For a stroke the normal is its other end. Otherwise it has any length. */
struct placed_vertex {
	vec3s position, normal;
};

struct drawable_extent {
	struct bounds bounds; /* as drawable_bounds */
	float scale;          /* about the most that any part of the mesh is enlarged */
};

/* All that a frame needs, in one pass. `rows` gets the top three of the matrix from the mesh to the
 * world, for each bone, or once for a mesh without bones. */
struct drawable_extent drawable_prepare(const struct scene *scene, const struct drawable *drawable,
                                        vec4s *rows);

float drawable_morph_weight(const struct scene *scene, const struct drawable *drawable,
                            const struct morph *morph);

bool drawable_mirrored(const struct scene *scene, const struct drawable *drawable);

/* Writes every vertex with its morphs added, still in the mesh's frame. */
void drawable_morph(const struct scene *scene, const struct drawable *drawable,
                    struct placed_vertex *vertices);

/* Takes those on to the world, as the vertex shader would. */
void drawable_skin(const struct scene *scene, const struct drawable *drawable,
                   struct placed_vertex *vertices);

/* Both steps. The caller frees the result. */
struct placed_vertex *drawable_vertices(const struct scene *scene, const struct drawable *drawable);

/* A box that holds it, at a cost that goes with the bones and not with the vertices. */
struct bounds drawable_bounds(const struct scene *scene, const struct drawable *drawable);

/* The same for the vertices that one joint moves. */
struct bounds drawable_joint_bounds(const struct scene *scene, const struct drawable *drawable,
                                    int joint);

/* The smallest box that holds what a node itself draws; for a figure, the whole. */
struct bounds scene_node_bounds(const struct scene *scene, int node);

/* The smallest box that holds it. */
struct bounds drawable_exact_bounds(const struct scene *scene, const struct drawable *drawable);
