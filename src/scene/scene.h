/* Everything that a picture is drawn from. Plain data: no GL, no files, no clock. */
#pragma once

#include "math/matrix_chain.h"
#include "scene/material.h"
#include "scene/mesh.h"
#include "scene/orbit.h"

#define NO_NODE NO_PARENT
#define NO_INDEX (-1)

/* Says what has posed a robot's hinge or slide, if it was not a transform. */
enum value_source { VALUE_NONE, VALUE_SENT, VALUE_MIMICKED };

/* A camera or a light may look at a point in its parent's frame. Otherwise the point is zero. */
struct look_at {
	vec3s point;
	bool given;
};

/* What the matrix chain does not need to know about a node. */
struct node {
	char *name;
	int depth;
	bool hidden;            /* with all that hangs from it */
	bool orphaned;          /* its parent has left the scene, so it stays hidden */
	bool vacant;            /* it has been removed, and only keeps its place */
	int children;           /* that are not vacant */
	struct transform rest;  /* as configured */
	unsigned posed;         /* the mask of enum transform_part that a pose has replaced */
	struct look_at look_at; /* as configured */
	enum value_source value_source;
	double value; /* where the joint is or is heading, if the value has a source */

	/* Indices, or NO_INDEX. A figure's node and its joints all name the figure. */
	int figure, tween, light, drawable, trail;
};

/* One draw call. A node's drawables follow one another. */
struct drawable {
	int node;                 /* a skinned mesh's joint J is node + 1 + J */
	int rank;                 /* the order of the sections, which is the order of drawing */
	struct mesh *mesh;        /* a reference; NULL draws nothing */
	uint64_t recipe;          /* a hash of what the mesh was made from */
	vec3s size;               /* scales the mesh and not the node's children */
	struct material material; /* with uniforms of its own */
	bool convex;              /* no part of the mesh can hide another that faces the same way */
	bool timed;               /* its shader moves by itself */
};

/* Something drawn that is no node's: a trail, a line of the debug view, a piece of an overlay. */
struct transient_draw {
	struct mesh *mesh; /* a reference */
	struct material material;
	mat4s frame;
};

/* What carries the camera beyond its own transform. */
struct camera_rig {
	int followed;       /* a node whose position is added, or NO_NODE */
	vec3s pivot;        /* in the parent's frame */
	struct orbit orbit; /* about the vertical through it */
};

static inline bool rig_is_used(const struct camera_rig *rig)
{
	return rig->followed != NO_NODE || rig->orbit.rate != 0 || rig->orbit.phase != 0 ||
	       rig->orbit.duration != 0;
}

static inline versors rig_turn(const struct camera_rig *rig, double seconds)
{
	return rotation_about(1, glm_rad((float)orbit_angle(&rig->orbit, seconds)));
}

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
	int vacancies; /* among the nodes */

	ARRAY(struct drawable) drawables;
	int timed_shaders; /* how many drawables have one that moves by itself */
	ARRAY(struct scene_light) lights;
	int camera;
	struct projection projection;
	struct render_options render;
	struct fog fog;
	struct memory_limits limits;
	struct camera_rig rig;
	double seconds; /* the scene's time, for the rig and for users' shaders */

	/* Made anew for each moment. */
	ARRAY(struct transient_draw) transient_draws; /* in the world */
	ARRAY(struct transient_draw) sprites; /* in pixels from the top left corner, with y upwards */
	ARRAY(mat4s) exposures; /* for motion blur: all the world matrices at each earlier moment */
};

void scene_init(struct scene *scene);
void scene_finish(struct scene *scene);

/* Takes the name, which must be new. Returns the node's index. */
int scene_add_node(struct scene *scene, char *name, int parent, struct transform rest);

int scene_find_node(const struct scene *scene, const char *name);

/* Puts drawables and lights in the order of their ranks. */
void scene_sort_by_rank(struct scene *scene);

/* Brings every world matrix up to date. */
void scene_resolve(struct scene *scene, double seconds);

/* Relative to the parent, as of then. */
mat4s scene_local_matrix(const struct scene *scene, int node);

void scene_clear_transient_draws(struct scene *scene);

/* How many pictures are averaged into one. */
int scene_exposure_count(const struct scene *scene);

bool scene_node_visible(const struct scene *scene, int node);

/* Around all that is visible, with every node at rest. */
struct bounds scene_rest_bounds(const struct scene *scene);
