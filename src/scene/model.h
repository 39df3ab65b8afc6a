/* A model is what a figure is made from: a skeleton, its meshes, morphs and animation clips, in
 * the file's own units. This file builds models, looks up their names and samples their clips. */
#pragma once

#include "base/error.h"
#include "math/matrix_chain.h"
#include "scene/animation_curve.h"
#include "scene/foot_contact.h"
#include "scene/humanoid.h"
#include "scene/material.h"
#include "scene/mesh.h"
#include "scene/physique.h"

/* One joint's keyframes, one for each frame. If an array is NULL, that part stays at rest. */
struct track {
	versors *rotations;
	vec3s *positions;
};

enum up_axis { UP_AUTO, UP_Y, UP_Z };

#define NO_ALIGNMENT ((struct root_alignment){.upright = {{0, 0, 0, 1}}})

/* Stands a pose upright on the origin: subtract `origin`, then rotate by `upright`. */
struct root_alignment {
	versors upright;
	vec3s origin;
};

struct clip {
	char *name;
	struct track *tracks; /* There is one track for each joint. */
	ARRAY(struct curve) curves;
	/* With curves, it only counts the steps at which calibration samples the clip. */
	int frame_count;
	double frame_time;
	bool captured; /* The clip is motion capture, so it has a floor and a heading of its own. */

	/* Calibration computes these from the keyframes. */
	int first_frame; /* The first frame after any calibration pose. */
	struct root_alignment alignment;
	versors to_front;            /* Applied after `alignment`, it turns the opening pose to +Z. */
	struct foot_heights planted; /* A planted foot's heights above the aligned floor. */
	bool moves_collars;

	/* The height of the capture's floor, if it was not level. There is one height every
	 * `floor_stride` frames, starting at `first_frame`. */
	ARRAY(float) floor_levels;
	int floor_stride;

	/* They are evenly spaced from clip_start() to clip_end(), or absent if no foot is pinned. */
	ARRAY(struct foot_contacts) contacts;
};

enum joint_kind {
	JOINT_FREE,
	JOINT_HINGE, /* A robot's joint, whose value is radians about its axis. */
	JOINT_SLIDE, /* A robot's joint, whose value is metres along its axis. */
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

/* A robot's mimic joint has the leader's value times `factor`, plus `offset`. */
struct mimic {
	int leader; /* NO_JOINT if the joint mimics no other. */
	float factor, offset;
};

static inline double mimic_value(const struct mimic *mimic, double leader_value)
{
	return leader_value * mimic->factor + mimic->offset;
}

struct joint {
	char *name; /* The name is unique within the model. */
	char *role; /* Its part in a VRM humanoid, as VRM 1 spells it, or NULL. */

	enum joint_kind kind;
	vec3s axis; /* A hinge's or a slide's axis, in the joint's own frame. */
	enum joint_type type;
	bool has_limits;
	float lower, upper;
	struct mimic mimic;
	vec3s tip;     /* The end of a leaf bone, or zero. */
	bool has_bind; /* It belongs to a skin. */
	struct transform
		bind; /* Its place in the skin's bind pose, in the frame of that skin's mesh. */

	/* Calibration sets these for a humanoid. */
	enum human_joint part; /* HUMAN_PART_COUNT if the joint is no humanoid part. */
	bool in_foot;
	versors straight; /* The local rotation that straightens the joint to the T-pose. */
};

/* A joint as its file has it, before scene/model_tree.h gave it another place in the tree. */
struct file_joint {
	char *name; /* It is owned, since a control may be renamed. */
	int index;  /* Its place in the file's order. */
	int parent; /* An index into the model's joints. */
	struct transform rest;
};

/* Says where a humanoid's neutral pose came from. */
enum neutral_source { NEUTRAL_FROM_REST, NEUTRAL_FROM_BIND, NEUTRAL_FROM_CLIP, NEUTRAL_GUESSED };

/* Returns the transform part that a hinge's or a slide's value sets, or 0 for any other joint. */
static inline unsigned joint_moving_part(const struct joint *joint)
{
	if (joint->kind == JOINT_HINGE)
		return PART_ROTATION;
	return joint->kind == JOINT_SLIDE ? PART_POSITION : 0;
}

#define NO_MORPH (-1)

/* One weight, which blends a morph target (blend shape) into any number of meshes. */
struct morph_channel {
	char *name;  /* OWNER:MORPH, which is unique among the model's joints and morphs. */
	char *label; /* The morph's own name, which the channels of several owners may share. */
	int owner;   /* The joint whose meshes have the morph. */
	float rest_weight;
};

#define NO_VARIANT (-1)

/* Both are indices into the model's materials. */
struct material_swap {
	int from, to;
};

/* A named set of materials that replace some of the model's own, as in KHR_materials_variants. */
struct material_variant {
	char *name;
	ARRAY(struct material_swap) swaps; /* They are in ascending order of `from`. */
};

/* Joint 0 is the only root, and parents come first. */
struct model {
	struct resource resource;
	/* NULL, or a reference to the owner of its names, keyframes and meshes. */
	struct model *original;
	ARRAY(struct joint) joints;
	ARRAY(int) parents;
	ARRAY(struct transform) rest;
	ARRAY(struct file_joint) in_file; /* It is empty if the tree is the file's. */
	ARRAY(struct morph_channel) morphs;
	ARRAY(struct mesh *) meshes;
	ARRAY(struct material) materials;
	ARRAY(struct material_variant) variants;
	ARRAY(struct clip) clips;

	ARRAY(int) followers; /* Calibration lists the joints that mimic another. */
	GHashTable *joint_by_name, *morph_by_name; /* model_index_names() builds them. */

	/* The file's format determines these. Calibration works out the rest. */
	bool has_units;
	enum up_axis up;
	bool is_robot;         /* The model uses ROS's axes: X forward, Y left and Z up. */
	bool named_after_file; /* A clip has no name of its own, and takes the file's. */

	float metres_per_unit;           /* It is guessed from human height if the file has no units. */
	struct root_alignment alignment; /* It stands the rest pose upright, facing +Z. */
	bool is_humanoid;
	bool rest_is_posed; /* The rest pose is a frame of animation, or no body's pose at all. */
	enum neutral_source neutral_source;
	struct humanoid humanoid;
	struct physique physique;
};

struct model *model_create(void);

/* Returns a reference to a copy that shares the original's data and can be calibrated anew. */
struct model *model_derive(struct model *original);

/* Returns the bytes that its skeleton, meshes and clips take. Textures are not among them. */
int64_t model_memory(const struct model *model);

/* Copies the name. Returns the joint's index. */
int model_add_joint(struct model *model, const char *name, int parent, vec3s offset);

/* Adds a clip with empty tracks. Add all joints first. The next clip invalidates the pointer. */
struct clip *model_add_clip(struct model *model, const char *name, int frame_count,
                            double frame_time);

/* Adds a clip in the same way, but for animation curves, which the caller appends. */
struct clip *model_add_keyed_clip(struct model *model, const char *name, double seconds);

/* Builds the name index. Call it once the joints and the humanoid are final, before any lookup. */
void model_index_names(struct model *model);

/* Looks among the file's joint names, then the humanoid names. Returns NO_JOINT on a miss. */
int model_find_joint(const struct model *model, const char *name);

/* Works as model_find_joint(), but a miss sets an error that suggests the nearest name. */
int model_need_joint(const struct model *model, const char *name, struct error *error);

/* Looks among the morphs' full names, then for the first with that label, or returns NO_MORPH. */
int model_find_morph(const struct model *model, const char *name);

/* Returns a variant's index. A miss returns NO_VARIANT, and sets an error that lists the names. */
int model_need_variant(const struct model *model, const char *name, struct error *error);

/* Returns what a variant, which may be NO_VARIANT, shows in place of the material at `index`.
 * Returns NULL for a built-in model, which has no materials. */
const struct material *model_material(const struct model *model, int index, int variant);

/* Returns NULL if the model has no clip of that name. */
const struct clip *model_find_clip(const struct model *model, const char *name);

/* Returns the approximate bounds of the model's meshes, given every joint's matrix. */
struct bounds model_bounds(const struct model *model, const mat4s *worlds);

/* Returns the height of the lowest point of a humanoid's feet, given every joint's matrix. */
float model_sole_height(const struct model *model, const mat4s *worlds);

/* Returns whether its meshes came from a file, as the boxer's and a mannequin's do not. */
static inline bool model_has_own_meshes(const struct model *model)
{
	return model->materials.count > 0;
}

/* Returns the joint that carries the whole body: a humanoid's pelvis, or else the root. */
static inline int model_pelvis(const struct model *model)
{
	return model->is_humanoid ? model->humanoid.joints[HUMAN_PELVIS] : 0;
}

/* Returns a joint's matrix in the model's frame. */
static inline mat4s model_joint_matrix(const struct model *model, const struct transform *pose,
                                       int joint)
{
	return chain_relative(pose, model->parents.items, joint, NO_PARENT);
}

static inline vec3s model_joint_position(const struct model *model, const struct transform *pose,
                                         int joint)
{
	return mat4_origin(model_joint_matrix(model, pose, joint));
}

static inline double clip_start(const struct clip *clip)
{
	return clip->first_frame * clip->frame_time;
}

static inline double clip_end(const struct clip *clip)
{
	return (clip->frame_count - 1) * clip->frame_time;
}

/* Returns how far the capture's floor lies above the level that `planted` assumes, at that time. */
float clip_floor_level(const struct clip *clip, double seconds);

/* Writes every joint's local transform. Times outside the clip take its first or last frame. */
void clip_sample(const struct model *model, const struct clip *clip, double seconds,
                 struct transform *pose);

/* Writes every morph's weight. If `clip` is NULL, they are all at rest. */
void clip_sample_weights(const struct model *model, const struct clip *clip, double seconds,
                         float *weights);

/* Applies the alignment to a whole pose, by moving its root. */
void pose_align_root(struct transform *pose, struct root_alignment alignment);

/* Writes every joint's rotation in the model's frame. */
void pose_rotations(const struct model *model, const struct transform *pose, versors *rotations);
