#include "motion/robot_joint_value.h"

#define FULL_TURN (2 * M_PI)

/* A mimic's value is a product of two numbers. A stored state may hold anything. */
#define LARGEST_VALUE (LIMIT_MAGNITUDE * LIMIT_MAGNITUDE)

/* The tolerance in radians or metres. It allows for a quaternion written with four decimals. */
#define TOLERANCE 1e-3

static vec3s sweep_axis(const struct joint *joint)
{
	return joint->kind == JOINT_HINGE ? joint->axis : GLMS_VEC3_ZERO;
}

/* Returns a transform's joint value. Of equivalent angles, it picks the one nearest mid-range. */
static double value_of_transform(const struct figure *figure, const struct scene *scene, int node,
                                 const struct transform *local)
{
	const struct joint *joint = figure_joint_of(figure, node);
	if (!(transform_differences(local, &scene->nodes.items[node].rest) & joint_moving_part(joint)))
		return mimic_value(&joint->mimic, 0);

	const double value = body_joint_value(&figure->body, figure_joint_index(figure, node), local);
	const double middle = joint->has_limits ? (joint->lower + joint->upper) / 2 : 0;
	return joint->kind == JOINT_HINGE ? middle + remainder(value - middle, FULL_TURN) : value;
}

double joint_value(const struct motion *motion, const struct scene *scene,
                   const struct figure *figure, int node, nanoseconds now)
{
	const struct node *posed = &scene->nodes.items[node];
	const struct node_tween *tween = node_tweens_find(&motion->tweens, scene, node);
	const struct transform target = node_tweens_target(&motion->tweens, scene, node);
	const double goal =
		posed->value_source ? posed->value : value_of_transform(figure, scene, node, &target);

	return tween ? goal - node_tween_sweep_left(tween, now) : goal;
}

/* Adds the whole turns that bring `angle` nearest to `present`, if any fit within the limits. */
static double nearest_within_limits(const struct joint *joint, double angle, double present)
{
	const double turns = round((present - angle) / FULL_TURN);
	if (!joint->has_limits)
		return angle + turns * FULL_TURN;

	const double fewest = ceil((joint->lower - TOLERANCE - angle) / FULL_TURN);
	const double most = floor((joint->upper + TOLERANCE - angle) / FULL_TURN);
	return fewest <= most ? angle + CLAMP(turns, fewest, most) * FULL_TURN : angle;
}

static bool is_on_axis(const struct figure *figure, int node, const struct transform *local,
                       double value)
{
	const struct transform on_axis =
		body_joint_at(&figure->body, figure_joint_index(figure, node), value);

	return figure_joint_of(figure, node)->kind == JOINT_HINGE
	           ? rotation_angle_between(local->rotation, on_axis.rotation) <= TOLERANCE
	           : glms_vec3_distance(local->position, on_axis.position) <=
	                 TOLERANCE * figure->body.scale;
}

struct joint_goal joint_goal_of(const struct motion *motion, const struct scene *scene,
                                const struct figure *figure, int node,
                                const struct transform *local, nanoseconds now)
{
	const struct joint *joint = figure_joint_of(figure, node);
	double value = value_of_transform(figure, scene, node, local);

	if (joint->type == JOINT_TYPE_REVOLUTE)
		value = nearest_within_limits(joint, value, joint_value(motion, scene, figure, node, now));

	/* Further digits are float rounding error, which `get` would report as if it had been sent. */
	value = round(value * 1e6) / 1e6;
	return (struct joint_goal){is_on_axis(figure, node, local, value) ? VALUE_SENT : VALUE_NONE,
	                           value};
}

/* A continuous joint that is geared to another turns as far as that one drives it. */
static double choose_sweep(const struct motion *motion, const struct scene *scene,
                           const struct figure *figure, const struct joint *joint,
                           enum value_source source, double change)
{
	if (joint->type != JOINT_TYPE_CONTINUOUS)
		return change;
	if (source != VALUE_MIMICKED)
		return remainder(change, FULL_TURN);

	const struct node_tween *leader =
		node_tweens_find(&motion->tweens, scene, figure_joint_node(figure, joint->mimic.leader));
	return leader ? leader->sweep * joint->mimic.factor : 0;
}

void joint_value_send(struct motion *motion, struct scene *scene, const struct figure *figure,
                      int node, const struct transform *target, unsigned parts,
                      struct joint_goal goal, nanoseconds now, nanoseconds duration)
{
	const struct joint *joint = figure_joint_of(figure, node);
	const double from = duration ? joint_value(motion, scene, figure, node, now) : 0;

	node_tweens_send(&motion->tweens, scene, node, target, parts, now, duration);
	scene->nodes.items[node].value_source = goal.source;
	scene->nodes.items[node].value = goal.source ? goal.value : 0;

	struct node_tween *tween = node_tweens_find(&motion->tweens, scene, node);
	if (!tween)
		return;
	tween->axis = sweep_axis(joint);
	tween->sweep =
		duration ? choose_sweep(motion, scene, figure, joint, goal.source, goal.value - from) : 0;
}

/* The start of an ease is saved relative to the value that it starts from, so it is the identity
 * unless a transform had taken the joint off its path. */
void joint_value_save(const struct figure *figure, const struct scene *scene, int node,
                      struct saved_node *saved)
{
	const struct node *posed = &scene->nodes.items[node];
	const unsigned part = joint_moving_part(figure_joint_of(figure, node));
	const struct transform identity = TRANSFORM_IDENTITY;

	saved->value_source = posed->value_source;
	saved->value = posed->value;
	saved->posed &= ~part;
	transform_copy_parts(&saved->local, &identity, part);
	if (!saved->posed)
		saved->local = (struct transform){0};
	if (!saved->moves)
		return;

	struct transform *from = &saved->tween.from;
	const struct transform start = body_joint_at(&figure->body, figure_joint_index(figure, node),
	                                             posed->value - saved->tween.sweep);
	transform_copy_parts(&saved->tween.to, &identity, part);
	if (part == PART_ROTATION)
		from->rotation = rotation_mul(rotation_inverse(start.rotation), from->rotation);
	else
		from->position = glms_vec3_sub(from->position, start.position);
}

/* The description may have changed which joint mimics which, and by how much. */
static void follow_leader(struct scene *scene, const struct figure *figure, int node)
{
	const struct joint *joint = figure_joint_of(figure, node);
	struct node *follower = &scene->nodes.items[node];

	if (follower->value_source == VALUE_SENT || scene->posed.items[node] & joint_moving_part(joint))
		return;
	if (joint->mimic.leader == NO_JOINT) {
		follower->value_source = VALUE_NONE;
		return;
	}

	const struct node *leader = &scene->nodes.items[figure_joint_node(figure, joint->mimic.leader)];
	if (leader->value_source == VALUE_SENT) {
		follower->value_source = VALUE_MIMICKED;
		follower->value = mimic_value(&joint->mimic, leader->value);
	}
}

static void pose_by_value(struct motion *motion, struct scene *scene, const struct figure *figure,
                          int node)
{
	struct node *posed = &scene->nodes.items[node];
	struct node_tween *tween = node_tweens_find(&motion->tweens, scene, node);
	const unsigned part = joint_moving_part(figure_joint_of(figure, node));
	const int index = figure_joint_index(figure, node);

	scene->posed.items[node] |= part;
	posed->value = CLAMP(posed->value, -LARGEST_VALUE, LARGEST_VALUE);
	const struct transform target = body_joint_at(&figure->body, index, posed->value);
	transform_copy_parts(tween ? &tween->to : &scene->locals.items[node], &target, part);
	if (!tween)
		return;

	const struct transform start = body_joint_at(&figure->body, index, posed->value - tween->sweep);
	if (part == PART_ROTATION)
		tween->from.rotation = rotation_mul(start.rotation, tween->from.rotation);
	else
		tween->from.position = glms_vec3_add(start.position, tween->from.position);
}

/* Format 1 stored no sweep, and its hinges all took the short way. */
static double sweep_between_transforms(const struct figure *figure, const struct scene *scene,
                                       const struct node_tween *tween)
{
	const double change = value_of_transform(figure, scene, tween->node, &tween->to) -
	                      value_of_transform(figure, scene, tween->node, &tween->from);
	return figure_joint_of(figure, tween->node)->kind == JOINT_HINGE ? remainder(change, FULL_TURN)
	                                                                 : change;
}

void joint_values_restore(struct motion *motion, struct scene *scene, const struct figure *figure)
{
	for (int index = 0; index < figure_joint_count(figure); index++) {
		const int node = figure_joint_node(figure, index);
		const struct joint *joint = figure_joint_of(figure, node);
		if (!joint_moving_part(joint))
			continue;

		struct node_tween *tween = node_tweens_find(&motion->tweens, scene, node);
		if (tween) {
			tween->axis = sweep_axis(joint);
			tween->sweep = CLAMP(tween->sweep, -LARGEST_VALUE, LARGEST_VALUE);
		}
		if (tween && tween->sweep == 0 && !scene->nodes.items[node].value_source)
			tween->sweep = sweep_between_transforms(figure, scene, tween);
		follow_leader(scene, figure, node);
		if (scene->nodes.items[node].value_source)
			pose_by_value(motion, scene, figure, node);
	}
}
