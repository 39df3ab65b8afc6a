/* Parses the parts of a pose that take one number: a robot's hinges and slides, and morphs. */
#pragma once

#include "engine/engine.h"
#include "motion/pose.h"
#include "protocol/json.h"

struct morph_weight {
	struct figure *figure;
	int morph;
	float weight;
};

/* What a pose request has asked for so far. Start it zeroed. */
struct pose_draft {
	ARRAY(struct node_pose) poses;
	ARRAY(struct morph_weight) morph_weights;
};

void pose_draft_finish(struct pose_draft *draft);

typedef struct pose_draft pose_draft_t;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(pose_draft_t, pose_draft_finish)

/* Adds the weight for every morph of that name, and returns whether there is any. */
bool pose_draft_add_morphs(struct pose_draft *draft, struct figure *figure, const char *name,
                           double weight);

/* Applies the draft's morph weights. `over` is as in struct pose_request. */
void pose_draft_set_morphs(const struct pose_draft *draft, struct engine *engine, nanoseconds over);

/* Returns whether a transform is to be read as one number for that joint. */
bool scalar_joint_accepts(const struct joint *joint, json_object *transform);

/* These add a robot's joint, or every morph of that name, to the draft. */
bool scalar_joint_read(struct pose_draft *draft, struct figure *figure, int joint,
                       json_object *transform, struct error *error);
bool scalar_joint_read_morph(struct pose_draft *draft, struct figure *figure, const char *name,
                             json_object *transform, struct error *error);

/* Adds the weights in a request's "morphs", where names cannot clash with those of joints. */
bool scalar_joint_read_morphs(struct pose_draft *draft, struct figure *figure, json_object *morphs,
                              struct error *error);
