/* What a figure is made from: a skeleton, its meshes and its clips, in the file's own units. */
#pragma once

#include "base/error.h"
#include "math/matrix_chain.h"
#include "scene/animation_curve.h"
#include "scene/humanoid.h"
#include "scene/material.h"
#include "scene/mesh.h"

/* One joint's keys, one a frame. Either array may be NULL: that part stays at rest. */
struct track {
	versors *rotations;
	vec3s *positions;
};

enum up_axis { UP_AUTO, UP_Y, UP_Z };

#define NO_ALIGNMENT ((struct root_alignment){.upright = {{0, 0, 0, 1}}})

/* Stands a pose upright on the origin: subtract `origin`, then turn it. */
struct root_alignment {
	versors upright;
	vec3s origin;
};

struct clip {
	char *name;
	struct track *tracks; /* one a joint */
	ARRAY(struct curve) curves;
	int frame_count; /* with curves, only the steps in which the clip is surveyed */
	double frame_time;
	bool captured; /* from a performer, so it has a floor and a heading of its own */

	/* Surveyed from the keys. */
	int first_frame; /* after any calibration pose */
	struct root_alignment alignment;
	versors to_front;            /* then turns the opening pose to face +Z */
	struct foot_heights planted; /* above the footing */

	/* Where the performer's floor was, if it was not level: one height every `floor_stride` frames
	 * from the first. */
	ARRAY(float) floor_levels;
	int floor_stride;
};

enum joint_kind {
	JOINT_FREE,
	JOINT_HINGE, /* a robot's: radians about its axis */
	JOINT_SLIDE, /* a robot's: metres along its axis */

	/* No place, but the weight of a morph, kept in its transform. So weights are eased, faded,
	 * played from clips and saved by the code that does so for poses. */
	JOINT_WEIGHT,
	JOINT_KIND_COUNT,
};

/* What a robot's description calls a joint. Its links have no type, nor do other models' joints. */
enum joint_type {
	JOINT_TYPE_REVOLUTE,
	JOINT_TYPE_CONTINUOUS,
	JOINT_TYPE_PRISMATIC,
	JOINT_TYPE_FIXED,
	JOINT_TYPE_FLOATING,
	JOINT_TYPE_PLANAR,
	JOINT_TYPE_SPHERICAL,
	JOINT_TYPE_NONE,
};

/* The names are URDF's. That of JOINT_TYPE_NONE is NULL. */
extern const char *const joint_type_names[JOINT_TYPE_NONE + 1];

/* A robot's joint that moves with another: its value is the leader's times `factor`, plus `offset`.
 */
struct mimic {
	int leader; /* or NO_JOINT */
	float factor, offset;
};

static inline double mimic_value(const struct mimic *mimic, double leader_value)
{
	return leader_value * mimic->factor + mimic->offset;
}

struct joint {
	char *name; /* no other joint has it */

	/* Or NULL. For a weight, the morph's own name, which several meshes may share. For any other
	 * joint, its part in a VRM humanoid, as VRM 1 spells it. */
	char *role;

	enum joint_kind kind;
	vec3s axis; /* of a hinge or a slide, in the joint's own frame */
	enum joint_type type;
	bool has_limits;
	float lower, upper;
	struct mimic mimic;
	vec3s tip; /* where a last bone ends, or zero */

	/* Surveyed, for a humanoid. */
	enum human_joint part; /* or HUMAN_PART_COUNT */
	bool in_foot;
	versors straight; /* the local rotation that straightens it to the T-pose */
};

/* The part of the transform that a hinge's or a slide's value sets. It is 0 for any other joint. */
static inline unsigned joint_moving_part(const struct joint *joint)
{
	if (joint->kind == JOINT_HINGE)
		return PART_ROTATION;
	return joint->kind == JOINT_SLIDE ? PART_POSITION : 0;
}

/* What users call it: for a weight, the morph's own name. */
static inline const char *joint_label(const struct joint *joint)
{
	return joint->kind == JOINT_WEIGHT && joint->role ? joint->role : joint->name;
}

static inline struct transform transform_of_weight(float weight)
{
	return (struct transform){.rotation = {{0, 0, 0, 1}}, .scale = {{weight, 1, 1}}};
}

static inline float transform_weight(const struct transform *local)
{
	return local->scale.x;
}

/* Joint 0 is the only root, and parents come first. */
struct model {
	struct resource resource;
	struct model *original; /* NULL, or a reference to the owner of its names, keys and meshes */
	ARRAY(struct joint) joints;
	ARRAY(int) parents;
	ARRAY(struct transform) rest;
	ARRAY(struct mesh *) meshes;
	ARRAY(struct model_material) materials;
	ARRAY(struct clip) clips;

	/* Surveyed: the joints that hold weights, and those that mimic another. */
	ARRAY(int) weights, followers;
	GHashTable *joint_by_name; /* see model_index_names */

	/* What the file's format settles. The survey works out the rest. */
	bool has_units;
	enum up_axis up;
	bool is_robot;         /* on ROS's axes: X forward, Y left and Z up */
	bool named_after_file; /* A clip has no name of its own, and takes the file's. */

	float metres_per_unit;           /* guessed from human height where the file has no units */
	struct root_alignment alignment; /* of the rest pose; it also faces +Z */
	bool is_humanoid;
	struct humanoid humanoid;
};

struct model *model_create(void);

/* The same model, for another survey to write in. Returns a reference. */
struct model *model_derive(struct model *original);

/* Returns the bytes that its skeleton, meshes and clips take. Textures are not among them. */
int64_t model_memory(const struct model *model);

/* Copies the name. Returns the joint's index. */
int model_add_joint(struct model *model, const char *name, int parent, vec3s offset);

/* A clip with empty tracks, after the last joint. The pointer lasts until the next clip. */
struct clip *model_add_clip(struct model *model, const char *name, int frame_count,
                            double frame_time);

/* The same for a clip made of curves, which the caller appends. */
struct clip *model_add_keyed_clip(struct model *model, const char *name, double seconds);

/* Call it once the joints and the humanoid are settled, before any is looked for by name. */
void model_index_names(struct model *model);

/* By the file's name, else by a humanoid's or a morph's; or NO_JOINT. */
int model_find_joint(const struct model *model, const char *name);

/* The same, with an error that suggests the nearest name. */
int model_need_joint(const struct model *model, const char *name, struct error *error);

/* NULL if it has none of that name. */
const struct clip *model_find_clip(const struct model *model, const char *name);

bool model_same_skeleton(const struct model *a, const struct model *b);

/* Around its meshes, or nearly, given every joint's matrix. */
struct bounds model_bounds(const struct model *model, const mat4s *worlds);

/* The height of the lowest point of a humanoid's feet, given every joint's matrix. */
float model_sole_height(const struct model *model, const mat4s *worlds);

/* The joint that carries the whole body: a humanoid's pelvis, or else the root. */
static inline int model_pelvis(const struct model *model)
{
	return model->is_humanoid ? model->humanoid.joints[HUMAN_PELVIS] : 0;
}

/* A joint's matrix in the model's frame. */
static inline mat4s model_joint_matrix(const struct model *model, const struct transform *pose,
                                       int joint)
{
	return chain_relative(pose, model->parents.items, joint, NO_PARENT);
}

static inline double clip_start(const struct clip *clip)
{
	return clip->first_frame * clip->frame_time;
}

static inline double clip_end(const struct clip *clip)
{
	return (clip->frame_count - 1) * clip->frame_time;
}

/* How far the floor under the performer lies above where `planted` has it. */
float clip_floor_level(const struct clip *clip, double seconds);

/* Writes every joint's local transform. Times outside the clip take its first or last frame. */
void clip_sample(const struct model *model, const struct clip *clip, double seconds,
                 struct transform *pose);

/* Moves a whole pose, by moving its root. */
void pose_stand(struct transform *pose, struct root_alignment alignment);

/* Every joint's rotation in the model's frame. */
void pose_rotations(const struct model *model, const struct transform *pose, versors *rotations);
