#include "motion/landmark_follower.h"

#include "motion/tracking/support.h"

/* The anchor holds where the figure stood when it began to follow. */
static void begin_anchoring(struct follower *follower, const struct follow_context *context,
                            const struct humanoid_pose *humanoid_pose, const struct transform *pose)
{
	const struct body *body = context->body;
	const struct humanoid *human = &body->model->humanoid;
	vec3s ankles[SIDE_COUNT];

	for (enum side side = LEFT; side < SIDE_COUNT; side++)
		ankles[side] = glms_vec3_divs(
			model_joint_position(body->model, pose, humanoid_joint(human, side, HUMAN_LEFT_ANKLE)),
			human->leg_length * body->scale);
	foot_lock_begin(&follower->foot_lock, &follower->legs, humanoid_pose, ankles);
	if (context->anchor->mode == ANCHOR_JOINT)
		follower->joint_position = model_joint_position(body->model, pose, context->anchor->joint);
	follower->anchored = true;
}

void follower_update(struct follower *follower, const struct follow_context *context,
                     const struct tracker_frame *frame, const struct transform *pose,
                     nanoseconds now)
{
	struct tracker *tracker = &follower->tracker;
	struct foot_lock *foot_lock = &follower->foot_lock;
	const struct legs *legs = &follower->legs;
	const struct humanoid_pose before = tracker_humanoid_pose(tracker, now);
	const float elapsed = tracker_elapsed(tracker, now);
	const float interval = tracker_update(tracker, frame, now);
	if (interval == 0)
		return;

	const struct humanoid_pose humanoid_pose = tracker_humanoid_pose(tracker, now);
	if (!follower->anchored || (tracker->located && context->anchor->mode == ANCHOR_JOINT)) {
		begin_anchoring(follower, context, &humanoid_pose, pose);
		foot_lock_step(foot_lock, legs, &humanoid_pose, tracker->located, interval);
	} else {
		*foot_lock = foot_lock_after(foot_lock, elapsed);
		const vec3s body = foot_lock_body(foot_lock, legs, &before);
		foot_lock_step(foot_lock, legs, &humanoid_pose, tracker->located, interval);
		foot_lock_linger(foot_lock, legs, &humanoid_pose, body);
	}
	if (frame->exact)
		*foot_lock = foot_lock_after(foot_lock, (float)to_seconds(TRACKER_SETTLES));
}

static void move_joint_to(const struct body *body, int joint, vec3s position,
                          struct transform *pose)
{
	pose->position = glms_vec3_add(
		pose->position, glms_vec3_sub(position, model_joint_position(body->model, pose, joint)));
}

/* Blending the joints one by one would swing the feet through the floor, so the lower foot's
 * position is interpolated instead of the root's. */
static void fade_in(const struct follow_context *context, const struct transform *from, float t,
                    struct transform *pose)
{
	const struct body *body = context->body;
	const int ground = anchor_ground_joint(&(struct anchor){ANCHOR_LOWER_FOOT}, body->model, pose);
	const vec3s position = glms_vec3_lerp(model_joint_position(body->model, from, ground),
	                                      model_joint_position(body->model, pose, ground), t);

	for (int joint = 0; joint < body->model->joints.count; joint++)
		pose[joint] = transform_blend(&from[joint], &pose[joint], t);
	move_joint_to(body, ground, position, pose);
}

void follower_pose(const struct follower *follower, const struct follow_context *context,
                   const struct player *player, nanoseconds now, struct transform *pose)
{
	const struct anchor *anchor = context->anchor;
	struct humanoid_pose humanoid_pose = tracker_humanoid_pose(&follower->tracker, now);

	if (anchor->mode == ANCHOR_LOWER_FOOT) {
		const struct foot_lock foot_lock =
			foot_lock_after(&follower->foot_lock, tracker_elapsed(&follower->tracker, now));
		foot_lock_stand(&foot_lock, &follower->legs, &humanoid_pose);
	}
	support_apply_pose(context->body, &follower->legs, &humanoid_pose, context->space, pose);

	if (anchor->mode == ANCHOR_JOINT && follower->anchored && !follower->tracker.located) {
		vec3s position = follower->joint_position;
		position.y = model_joint_position(context->body->model, pose, anchor->joint).y;
		move_joint_to(context->body, anchor->joint, position, pose);
	}
	if (now < player->since + player->fade)
		fade_in(context, player->fade_from.items, player_fade_progress(player, now), pose);
}
