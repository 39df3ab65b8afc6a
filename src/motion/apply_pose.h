/* Applies a validated pose request to nodes and joints, in local, rest or world space. It cannot
 * fail, so a request applies whole or not at all. */
#pragma once

#include "motion/robot_joint_value.h"
#include "scene/placement.h"

enum pose_space { SPACE_LOCAL, SPACE_REST, SPACE_WORLD };

/* Rotations for one node, or for joints of one figure in rising order. */
struct packed_rotations {
	const int *nodes;
	const versors *rotations;
	const unsigned char *spaces; /* Each rotation's space, local or rest. NULL means the pose's. */
	int count;
};

struct node_pose {
	int node;
	enum pose_space space;
	struct placement placement;
	struct packed_rotations packed; /* Any of these replace the placement. `node` is the first. */
	struct joint_goal goal;         /* The joint value behind the placement, if one was sent. */
};

struct pose_request {
	struct node_pose *items; /* motion_pose() may reorder these. */
	int count;
	struct figure *figure; /* If not NULL, it is taken over even if none of its joints is named. */
	bool reset;
	nanoseconds over;  /* The ease time. If it is negative, each figure's smoothing applies. */
	bool keeps_morphs; /* A reset leaves the morphs alone. */
};

void motion_pose(struct motion *motion, struct scene *scene, const struct pose_request *request,
                 nanoseconds now);
