/* Linear blend skinning and morph targets on the CPU, with a drawable's bone palette and bounds.
 * All results are as of the last scene_resolve(). */
#pragma once

#include "scene/scene.h"

/* For a stroke, `normal` is the position of its other end. Otherwise it is not normalized. */
struct skinned_vertex {
	vec3s position, normal;
	int8_t tangent[4];
};

struct drawable_extent {
	struct bounds bounds; /* The same box that drawable_bounds() returns. */
	float scale;          /* Roughly the largest factor by which any part of the mesh is scaled. */
};

/* Computes a frame's bone palette and bounds in one pass. `rows` gets the top three rows of the
 * mesh-to-world matrix for each bone, or of one matrix for a mesh without bones. */
struct drawable_extent drawable_prepare(const struct scene *scene, const struct drawable *drawable,
                                        vec4s *rows);

float drawable_morph_weight(const struct scene *scene, const struct drawable *drawable,
                            const struct morph *morph);

bool drawable_mirrored(const struct scene *scene, const struct drawable *drawable);

/* Writes every vertex with its morphs added, still in the mesh's frame. */
void drawable_morph(const struct scene *scene, const struct drawable *drawable,
                    struct skinned_vertex *vertices);

/* Transforms the output of drawable_morph() to world space, as the vertex shader would. */
void drawable_skin(const struct scene *scene, const struct drawable *drawable,
                   struct skinned_vertex *vertices);

/* Returns the morphed and skinned vertices. The caller frees them. */
struct skinned_vertex *drawable_vertices(const struct scene *scene,
                                         const struct drawable *drawable);

/* Returns a conservative box, at a cost in proportion to the bones and not to the vertices. */
struct bounds drawable_bounds(const struct scene *scene, const struct drawable *drawable);

/* Returns a conservative box around the vertices that one joint moves. */
struct bounds drawable_joint_bounds(const struct scene *scene, const struct drawable *drawable,
                                    int joint);

/* Returns the smallest box around what a node itself draws, or around the whole of a figure. */
struct bounds scene_node_bounds(const struct scene *scene, int node);
