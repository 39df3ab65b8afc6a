/* The scene graph: nodes in flat parent-first arrays, with the drawables, lights and camera that a
 * picture is drawn from. It is plain data, and uses no GL, files or clock. */
#pragma once

#include "math/matrix_chain.h"
#include "scene/camera_orbit.h"
#include "scene/environment.h"
#include "scene/material.h"
#include "scene/mesh.h"

#define NO_NODE NO_PARENT
#define NO_INDEX (-1)

/* Says what has posed a robot's hinge or slide, if it was not a transform. */
enum value_source { VALUE_NONE, VALUE_SENT, VALUE_MIMICKED };

/* A camera or a light may look at a point in its parent's frame. Otherwise the point is zero. */
struct look_at {
	vec3s point;
	bool given;
};

/* A node's data, apart from what every pose or frame touches, which the scene keeps in arrays. */
struct node {
	char *name;
	int depth;
	bool hidden;            /* It hides the node's descendants too. */
	bool orphaned;          /* Its parent has left the scene, so it stays hidden. */
	bool vacant;            /* It has been removed, and only keeps its slot. */
	int children;           /* The number of children that are not vacant. */
	struct transform rest;  /* The configured transform. */
	struct look_at look_at; /* The configured look-at point. */
	enum value_source value_source;
	double value; /* The joint's current or target value, if `value_source` is set. */

	/* Each is an index, or NO_INDEX. A figure's node and its joints all have the figure's index. */
	int figure, tween, light, drawable, trail;
	int first_weight; /* For a figure's own node, where its morphs begin in the scene's weights. */
};

/* A mesh and a material for one draw call. A node's drawables are consecutive. */
struct drawable {
	int node;                 /* A skinned mesh's joint J is node + 1 + J. */
	int rank;                 /* Its section's position, which sets the draw order. */
	struct mesh *mesh;        /* A reference, or NULL to draw nothing. */
	uint64_t recipe;          /* A hash of what the mesh was made from. */
	vec3s size;               /* It scales the mesh, but not the node's children. */
	struct material material; /* The drawable owns this material's uniforms. */
	bool convex;              /* No part of the mesh can hide another that faces the same way. */
	bool hidden;              /* A part hides it. Its opacity is then 0, and it is not framed. */
	bool timed;               /* Its shader or its UVs animate with time. */
};

/* The follow and orbit motion that is added to the camera's own transform. */
struct camera_rig {
	int followed;       /* A node whose position is added, or NO_NODE. */
	vec3s pivot;        /* The orbit's centre, in the parent's frame. */
	struct orbit orbit; /* It turns about the vertical axis through the pivot. */
};

static inline bool camera_rig_is_used(const struct camera_rig *rig)
{
	return rig->followed != NO_NODE || rig->orbit.rate != 0 || rig->orbit.phase != 0 ||
	       rig->orbit.duration != 0;
}

static inline versors camera_rig_rotation(const struct camera_rig *rig, double seconds)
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
	ARRAY(uint8_t) posed; /* Masks of enum transform_part: what poses have replaced in `locals`. */
	ARRAY(mat4s) worlds;  /* World matrices, as of the last scene_resolve(). */
	GHashTable *node_by_name;
	int vacancies; /* The number of vacant nodes. */

	ARRAY(float) weights, rest_weights; /* The morph weights of each figure in turn. */

	ARRAY(struct drawable) drawables;
	int timed_shaders; /* The number of drawables that are timed. */
	ARRAY(struct scene_light) lights;
	int camera;
	struct projection projection;
	struct render_options render;
	struct surroundings surroundings;
	struct fog fog;
	struct memory_limits limits;
	struct camera_rig rig;
	double seconds; /* The scene's time, for the camera rig and for users' shaders. */

	/* All the world matrices at each earlier time that motion blur samples. */
	ARRAY(mat4s) exposures;
};

void scene_init(struct scene *scene);
void scene_finish(struct scene *scene);

/* Takes ownership of the name, which must be unique. Returns the node's index. */
int scene_add_node(struct scene *scene, char *name, int parent, struct transform rest);

int scene_find_node(const struct scene *scene, const char *name);

/* Replaces a node's drawables with `count` empty ones. A node that had none gets them last. */
void scene_reset_drawables(struct scene *scene, int node, int rank, int count);

/* Releases what a drawable holds, and leaves it empty in its place. */
void scene_clear_drawable(struct scene *scene, struct drawable *drawable);

/* Gives a drawable a copy of the material and of its uniforms. */
void scene_set_material(struct scene *scene, struct drawable *drawable,
                        const struct material *material);

/* Puts drawables and lights in the order of their ranks. */
void scene_sort_by_rank(struct scene *scene);

/* Brings every world matrix up to date. */
void scene_resolve(struct scene *scene, double seconds);

/* Returns the node's matrix relative to its parent, as of the last scene_resolve(). */
mat4s scene_local_matrix(const struct scene *scene, int node);

/* Returns how many pictures are averaged into one. */
int scene_exposure_count(const struct scene *scene);

bool scene_node_visible(const struct scene *scene, int node);

/* Returns the bounds of all that is visible, with every node and morph at rest. What only shows
 * shadows does not count. */
struct bounds scene_rest_bounds(const struct scene *scene);
