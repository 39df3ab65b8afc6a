#include "motion/apply_pose.h"

#include <stdlib.h>

#include "motion/evaluate_ancestors.h"

struct posing {
	struct motion *motion;
	struct scene *scene;
	const struct pose_request *request;
	nanoseconds now;
};

/* Moving a figure's own node leaves its clips playing, so only joints count. */
static struct figure *figure_with_joint(const struct posing *posing, int node)
{
	return motion_figure_with_joint(posing->motion, posing->scene, node);
}

static nanoseconds ease_of(const struct posing *posing, int node)
{
	const struct figure *figure = motion_figure_of(posing->motion, posing->scene, node);
	const nanoseconds usual = figure ? figure->smoothing : 0;
	return posing->request->over < 0 ? usual : posing->request->over;
}

static void send_to_goal(const struct posing *posing, int node, const struct transform *target,
                         unsigned parts, struct joint_goal goal)
{
	const struct figure *figure = figure_with_joint(posing, node);
	const nanoseconds ease = ease_of(posing, node);

	if (figure && parts & joint_moving_part(figure_joint_of(figure, node)))
		joint_value_send(posing->motion, posing->scene, figure, node, target, parts, goal,
		                 posing->now, ease);
	else
		node_tweens_send(&posing->motion->tweens, posing->scene, node, target, parts, posing->now,
		                 ease);
	posing->scene->posed.items[node] |= parts;
}

/* Sends a node with no joint value. For a robot's moving joint, the target must be its rest. */
static void send(const struct posing *posing, int node, const struct transform *target,
                 unsigned parts)
{
	const struct figure *figure = figure_with_joint(posing, node);
	const double rest = figure ? mimic_value(&figure_joint_of(figure, node)->mimic, 0) : 0;
	send_to_goal(posing, node, target, parts, (struct joint_goal){VALUE_NONE, rest});
}

static bool request_moves(const struct pose_request *request, int node, unsigned part)
{
	array_for_each(pose, request) {
		if (pose->node > node || !(pose->placement.parts & part))
			continue;
		if (pose->node == node)
			return true;
		for (int i = 0; i < pose->packed.count; i++)
			if (pose->packed.nodes[i] == node)
				return true;
	}
	return false;
}

/* A mimic that the request itself poses keeps that pose. */
static void send_mimics(const struct posing *posing, const struct figure *figure, int leader,
                        double value)
{
	array_for_each(index, &figure->body.model->followers) {
		const int node = figure_joint_node(figure, *index);
		const struct joint *joint = figure_joint_of(figure, node);
		const unsigned part = joint_moving_part(joint);
		if (figure_joint_node(figure, joint->mimic.leader) != leader ||
		    request_moves(posing->request, node, part))
			continue;

		const struct joint_goal goal = {VALUE_MIMICKED, mimic_value(&joint->mimic, value)};
		const struct transform target = body_joint_at(&figure->body, *index, goal.value);
		send_to_goal(posing, node, &target, part, goal);
	}
}

/* For a robot's moving joint, a transform stands for a value, which its mimics follow. `goal` is
 * that value, if the client sent one. */
static void send_transform(const struct posing *posing, int node, const struct transform *target,
                           unsigned parts, struct joint_goal goal)
{
	const struct figure *figure = figure_with_joint(posing, node);
	const bool has_value = figure && parts & joint_moving_part(figure_joint_of(figure, node));

	if (has_value && !goal.source)
		goal = joint_goal_of(posing->motion, posing->scene, figure, node, target, posing->now);
	send_to_goal(posing, node, target, parts, goal);
	if (has_value)
		send_mimics(posing, figure, node, goal.value);
}

static void send_to_rest(const struct posing *posing, int node)
{
	send(posing, node, &posing->scene->nodes.items[node].rest, PART_ALL);
	posing->scene->posed.items[node] = 0;
}

/* Returns a node's world matrix as it will be once all eases have ended. */
static mat4s target_world(const struct posing *posing, int node)
{
	const struct scene *scene = posing->scene;
	mat4s world = GLMS_MAT4_IDENTITY_INIT;

	for (; node != NO_NODE; node = scene->parents.items[node]) {
		const struct transform target =
			node_tweens_destination(&posing->motion->tweens, scene, node, posing->now);
		const mat4s local = transform_matrix(&target);
		world = affine_mul(&local, &world);
	}
	return world;
}

static struct transform local_from_world(const struct posing *posing, const struct node_pose *pose)
{
	const struct transform wanted =
		placement_apply(&pose->placement, transform_from_matrix(target_world(posing, pose->node)));
	const mat4s world = transform_matrix(&wanted);
	mat4s to_parent;

	affine_invert(target_world(posing, posing->scene->parents.items[pose->node]), &to_parent);
	return transform_from_matrix(affine_mul(&to_parent, &world));
}

static inline versors rest_rotation(const mat4s *joint, versors rotation)
{
	versors local;
	glm_mat4_mulv((vec4 *)joint->raw, rotation.raw, local.raw);
	return local;
}

static struct transform local_transform(const struct posing *posing, const struct node_pose *pose)
{
	if (pose->space == SPACE_WORLD)
		return local_from_world(posing, pose);

	struct transform local = placement_apply(&pose->placement, TRANSFORM_IDENTITY);
	struct figure *figure = figure_with_joint(posing, pose->node);

	if (pose->space == SPACE_REST && figure) {
		const mat4s *joints = body_rest_rotations(&figure->body, &posing->motion->rest_rotations);
		local.rotation =
			rest_rotation(&joints[figure_joint_index(figure, pose->node)], local.rotation);
	} else if (pose->space == SPACE_REST) {
		local.rotation =
			rotation_mul(local.rotation, posing->scene->nodes.items[pose->node].rest.rotation);
	}
	return local;
}

static void send_pose(const struct posing *posing, const struct node_pose *pose)
{
	if (posing->request->reset && !figure_with_joint(posing, pose->node))
		send_to_rest(posing, pose->node);

	const struct transform local = local_transform(posing, pose);
	send_transform(posing, pose->node, &local, pose->placement.parts, pose->goal);
}

static enum pose_space space_of_rotation(const struct node_pose *run, int i)
{
	return run->packed.spaces ? run->packed.spaces[i] : run->space;
}

/* A fast path that does what send_pose() does for joints that do not ease, several times faster. */
static void store_rotations(const struct posing *posing, struct figure *figure,
                            struct node_pose run)
{
	const mat4s *from_rest =
		run.space == SPACE_REST
			? body_rest_rotations(&figure->body, &posing->motion->rest_rotations)
			: NULL;
	const int root = figure_joint_node(figure, 0);
	struct transform *locals = posing->scene->locals.items;
	uint8_t *posed = posing->scene->posed.items;

	for (int i = 0; i < run.packed.count; i++) {
		const int node = run.packed.nodes[i];
		if (from_rest && space_of_rotation(&run, i) == SPACE_REST)
			locals[node].rotation = rest_rotation(&from_rest[node - root], run.packed.rotations[i]);
		else
			locals[node].rotation = run.packed.rotations[i];
		posed[node] |= PART_ROTATION;
	}
}

static bool any_tween(const struct posing *posing, const struct packed_rotations *packed)
{
	for (int i = 0; posing->motion->tweens.all.count && i < packed->count; i++)
		if (posing->scene->nodes.items[packed->nodes[i]].tween != NO_INDEX)
			return true;
	return false;
}

static void send_rotations(const struct posing *posing, const struct node_pose *run)
{
	struct figure *figure = figure_with_joint(posing, run->node);
	if (figure && !figure->body.model->is_robot && run->space != SPACE_WORLD &&
	    ease_of(posing, run->node) == 0 && !any_tween(posing, &run->packed)) {
		store_rotations(posing, figure, *run);
		return;
	}
	for (int i = 0; i < run->packed.count; i++) {
		const struct placement rotation = {
			PART_ROTATION, {run->packed.rotations[i]}, PLACEMENT_XYZW};
		send_pose(posing,
		          &(struct node_pose){run->packed.nodes[i], space_of_rotation(run, i), rotation});
	}
}

static void note_figure(const struct posing *posing, struct figure *figure)
{
	if (!figure->request.named)
		array_append(&posing->motion->named_figures, figure);
	figure->request.named = true;
}

/* Moving a humanoid's pelvis moves all of it, whatever its file has put above that. */
static bool is_root(const struct figure *figure, int node)
{
	const struct model *model = figure->body.model;
	const int joint = figure_joint_index(figure, node);
	const int pelvis = model_pelvis(model);
	return joint <= pelvis && chain_descends(model->parents.items, pelvis, joint);
}

static bool articulates(const struct joint *joint)
{
	return joint_moving_part(joint) || joint->type == JOINT_TYPE_SPHERICAL;
}

static bool has_moving_joints(const struct model *model)
{
	for (int i = 0; model->is_robot && i < model->joints.count; i++)
		if (articulates(&model->joints.items[i]))
			return true;
	return false;
}

/* Returns whether a figure has no joints to pose, so that poses of its own node keep it fresh. */
static bool is_rigid(const struct figure *figure)
{
	return figure->player.driver != DRIVER_POSE && !figure->body.model->is_humanoid &&
	       !has_moving_joints(figure->body.model);
}

/* A robot's odometry may also come as the pose of its base link or of a floating joint. */
static bool is_odometry(const struct figure *figure, const struct node_pose *pose)
{
	return pose->packed.count <= 1 && !articulates(figure_joint_of(figure, pose->node)) &&
	       has_moving_joints(figure->body.model);
}

/* Returns whether any pose is in world space. */
static bool note_figures(const struct posing *posing)
{
	const struct pose_request *request = posing->request;
	bool in_world = false;

	posing->motion->named_figures.count = 0;
	if (request->figure)
		note_figure(posing, request->figure);
	array_for_each(pose, request) {
		struct figure *figure = motion_figure_of(posing->motion, posing->scene, pose->node);
		in_world |= pose->space == SPACE_WORLD;
		if (figure && figure->node == pose->node && pose->placement.parts && is_rigid(figure))
			motion_feed(posing->motion, figure, posing->now);
		if (!figure || figure->node == pose->node)
			continue;
		note_figure(posing, figure);
		if (is_odometry(figure, pose))
			figure->request.has_odometry = true;
		else if (pose->placement.parts)
			figure->request.has_joint_data = true;
		figure->request.from_rest |= pose->space == SPACE_REST;
		figure->request.in_world |= pose->space == SPACE_WORLD;
		if (is_root(figure, pose->node))
			figure->request.root_parts |= pose->placement.parts;
	}
	return in_world;
}

/* Rest-space poses start from the T-pose, so that one message poses every humanoid alike. */
static void reset_figure(const struct posing *posing, struct figure *figure)
{
	for (int joint = 0; joint < figure_joint_count(figure); joint++) {
		const int node = figure_joint_node(figure, joint);
		send_to_rest(posing, node);
		if (figure->request.from_rest) {
			const struct transform straight = {
				.rotation = body_rotation_from_rest(&figure->body, joint, NO_ROTATION)};
			send(posing, node, &straight, PART_ROTATION);
		}
	}
	for (int morph = 0; morph < figure_morph_count(figure) && !posing->request->keeps_morphs;
	     morph++) {
		morph_override_send(&figure->overrides[morph],
		                    &figure_weights(figure, posing->scene)[morph],
		                    figure->body.model->morphs.items[morph].rest_weight, posing->now,
		                    ease_of(posing, figure->node));
		figure->overrides[morph].posed = false;
	}
	anchor_release(&figure->anchor);
	anchor_capture(&figure->anchor, figure->body.model,
	               motion_target_pose(posing->motion, posing->scene, figure));
}

static void begin_figure(const struct posing *posing, struct figure *figure)
{
	const int root = figure_joint_node(figure, 0);
	motion_take_over(posing->motion, posing->scene, figure, posing->now);
	if (figure->request.has_joint_data || (posing->request->reset && !figure->request.has_odometry))
		motion_feed(posing->motion, figure, posing->now);

	/* The anchor has been moving the root without updating the root's tween, if it has one. */
	if (figure->anchor.holding)
		node_tweens_send(&posing->motion->tweens, posing->scene, root,
		                 figure_pose(figure, posing->scene),
		                 figure->anchor.position_only ? PART_POSITION : PART_ALL, posing->now, 0);

	if (posing->request->reset)
		reset_figure(posing, figure);
	else
		anchor_capture(&figure->anchor, figure->body.model, figure_pose(figure, posing->scene));
}

static void hold_anchor(const struct posing *posing, struct figure *figure)
{
	struct anchor *anchor = &figure->anchor;
	const struct model *model = figure->body.model;
	const int root = figure_joint_node(figure, 0);
	struct transform *target = motion_target_pose(posing->motion, posing->scene, figure);

	/* Turning the root to suit the anchor would undo rotations given in the world. */
	anchor_aim(anchor, model, target, figure->request.in_world);
	anchor_enforce(anchor, model, target);
	send(posing, root, target, anchor->position_only ? PART_POSITION : PART_ALL);

	/* A reset also returns the anchored joint to rest, so the anchor is released for the move. */
	if (posing->request->reset)
		anchor_release(anchor);
}

static void end_figure(const struct posing *posing, struct figure *figure)
{
	const unsigned freeing = figure->anchor.mode == ANCHOR_LOWER_FOOT ? PART_POSITION : PART_ALL;

	if (figure->request.root_parts & freeing)
		anchor_release(&figure->anchor);
	if (figure->anchor.holding)
		hold_anchor(posing, figure);
	figure->request = (__typeof__(figure->request)){0};
}

/* Reapplies a world position after the anchor has shifted the whole figure. The anchor wins only on
 * its own limb. */
static void restore_world_position(const struct posing *posing, const struct node_pose *pose)
{
	const struct figure *figure = figure_with_joint(posing, pose->node);
	if (pose->space != SPACE_WORLD || !(pose->placement.parts & PART_POSITION) ||
	    (figure && anchor_hangs_from(&figure->anchor, figure->body.model,
	                                 figure_joint_index(figure, pose->node))))
		return;

	const struct transform local = local_from_world(posing, pose);
	send_transform(posing, pose->node, &local, PART_POSITION, pose->goal);
}

static void advance_ancestors(const struct posing *posing)
{
	array_for_each(figure, &posing->motion->named_figures)
		ancestors_advance(posing->motion, posing->scene, (*figure)->node, posing->now);

	array_for_each(pose, posing->request) {
		const int *nodes = pose->packed.count ? pose->packed.nodes : &pose->node;
		for (int j = 0; j < MAX(pose->packed.count, 1) && !figure_with_joint(posing, nodes[j]); j++)
			ancestors_advance(posing->motion, posing->scene, nodes[j], posing->now);
	}
}

/* Values do not depend on the world, so they go first. */
static int parents_first(const void *a, const void *b)
{
	const struct node_pose *first = a, *second = b;
	return !first->goal.source - !second->goal.source ?: first->node - second->node;
}

void motion_pose(struct motion *motion, struct scene *scene, const struct pose_request *request,
                 nanoseconds now)
{
	const struct posing posing = {motion, scene, request, now};
	const bool in_world = note_figures(&posing);

	if (in_world) {
		advance_ancestors(&posing);
		qsort(request->items, request->count, sizeof(*request->items), parents_first);
	}
	array_for_each(figure, &motion->named_figures)
		begin_figure(&posing, *figure);

	array_for_each(pose, request)
		(pose->packed.count ? send_rotations : send_pose)(&posing, pose);
	array_for_each(figure, &motion->named_figures)
		end_figure(&posing, *figure);
	for (int i = 0; in_world && motion->named_figures.count && i < request->count; i++)
		restore_world_position(&posing, &request->items[i]);
}
