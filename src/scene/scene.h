/* Everything that a picture is drawn from. Plain data: no GL, no files, no clock. */
#pragma once

#include "math/chain.h"
#include "scene/look.h"
#include "scene/mesh.h"

#define NO_NODE NO_PARENT
#define NO_INDEX (-1)

/* What the matrix chain does not need to know about a node. */
struct node {
	char *name;
	int depth;
	bool hidden;           /* with all that hangs from it */
	struct transform rest; /* as configured */
	unsigned posed;        /* the mask of enum transform_part that a pose has replaced */

	/* Indices, or NO_INDEX. A figure's node and its joints all name the figure. */
	int figure, mover, light, drawable;
};

/* One draw call. A node's drawables follow one another. */
struct drawable {
	int node;          /* a skinned mesh's joint J is node + 1 + J */
	int rank;          /* the order of the sections, which is the order of drawing */
	struct mesh *mesh; /* a reference; NULL draws nothing */
	vec3s size;        /* scales the mesh and not the node's children */
	struct material material;
};

struct scene_light {
	int node, rank;
	struct light light;
};

/* A zeroed scene is not usable; see scene_init. Parents come before their children. */
struct scene {
	ARRAY(struct node) nodes;
	ARRAY(int) parents;
	ARRAY(struct transform) locals;
	ARRAY(mat4s) worlds; /* as of the last scene_resolve */
	GHashTable *node_by_name;

	ARRAY(struct drawable) drawables;
	ARRAY(struct scene_light) lights;
	int camera;
	struct lens lens;
	struct render_options render;
	struct fog fog;
};

void scene_init(struct scene *scene);
void scene_finish(struct scene *scene);

/* Takes the name, which must be new. Returns the node's index. */
int scene_add_node(struct scene *scene, char *name, int parent, struct transform rest);

int scene_find_node(const struct scene *scene, const char *name);

/* Puts drawables and lights in the order of their ranks. */
void scene_sort_by_rank(struct scene *scene);

/* Brings every world matrix up to date. */
void scene_resolve(struct scene *scene);

/* One node's world matrix, from the local transforms as they are now. */
mat4s scene_world_now(const struct scene *scene, int node);

bool scene_node_visible(const struct scene *scene, int node);

/* From a mesh's or a bone's own frame to the world. `bone` is NULL for a rigid mesh. */
mat4s drawable_frame(const struct drawable *drawable, const struct bone *bone, const mat4s *worlds);

struct bounds drawable_bounds(const struct drawable *drawable, const mat4s *worlds);

/* Around all that is visible, with every node at rest. */
struct bounds scene_rest_bounds(const struct scene *scene);
