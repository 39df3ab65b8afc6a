#include "motion/landmark_follower.h"

#include "motion/motion.h"

/* The anchor holds where the figure stood when it began to follow. */
static void begin_anchoring(struct figure *figure, const struct humanoid_pose *humanoid_pose,
                            const struct transform *pose)
{
	struct follower *follower = figure->follower;
	const struct body *body = &figure->body;
	const struct humanoid *human = &body->model->humanoid;
	vec3s ankles[SIDE_COUNT];

	for (enum side side = LEFT; side < SIDE_COUNT; side++)
		ankles[side] = glms_vec3_divs(
			model_joint_position(body->model, pose, humanoid_joint(human, side, HUMAN_LEFT_ANKLE)),
			human->leg_length * body->scale);
	foot_lock_begin(&follower->foot_lock, humanoid_pose, ankles);
	if (figure->anchor.mode == ANCHOR_JOINT)
		follower->joint_position = model_joint_position(body->model, pose, figure->anchor.joint);
	follower->anchored = true;
}

/* Returns the lock as it is at `now`, when the tracker shows `humanoid_pose`. */
static struct foot_lock foot_lock_at(const struct follower *follower,
                                     const struct humanoid_pose *humanoid_pose, nanoseconds now)
{
	struct foot_lock lock =
		foot_lock_after(&follower->foot_lock, tracker_elapsed(&follower->tracker, now));
	if (follower->tracker.located)
		foot_lock_tether(&lock, humanoid_pose);
	return lock;
}

void follower_update(struct figure *figure, const struct tracker_frame *frame,
                     const struct transform *pose, nanoseconds now)
{
	struct tracker *tracker = &figure->follower->tracker;
	struct foot_lock *foot_lock = &figure->follower->foot_lock;
	const struct humanoid_pose before = tracker_humanoid_pose(tracker, now);
	const struct foot_lock shown = foot_lock_at(figure->follower, &before, now);
	const float interval = tracker_update(tracker, frame, now);
	if (interval == 0)
		return;

	const struct humanoid_pose humanoid_pose = tracker_humanoid_pose(tracker, now);
	if (!figure->follower->anchored || (tracker->located && figure->anchor.mode == ANCHOR_JOINT)) {
		begin_anchoring(figure, &humanoid_pose, pose);
		foot_lock_step(foot_lock, &humanoid_pose, interval);
	} else {
		*foot_lock = shown;
		const vec3s body = foot_lock_body(foot_lock, &before);
		foot_lock_step(foot_lock, &humanoid_pose, interval);
		foot_lock_linger(foot_lock, &humanoid_pose, body);
	}
	foot_lock_locate(foot_lock, &humanoid_pose, tracker->located);
	if (frame->exact)
		*foot_lock = foot_lock_after(foot_lock, (float)to_seconds(TRACKER_SETTLES));
}

/* Other joints are left out, so that a skirt or a tail does not lift a figure that crouches. */
static bool bears_weight(enum human_joint part)
{
	if (part >= HUMAN_JOINT_COUNT)
		return part >= HUMAN_FINGERS && part < HUMAN_PART_COUNT;

	const enum human_joint left = human_joint_left(part);
	return left == HUMAN_HEAD || left == HUMAN_LEFT_ELBOW || left == HUMAN_LEFT_WRIST;
}

static float lowest_support(const struct model *model, const mat4s *worlds)
{
	float lowest = INFINITY;

	array_for_each(mesh, &model->meshes) {
		array_for_each(bone, &(*mesh)->bones) {
			if (!bears_weight(model->joints.items[bone->joint].part))
				continue;
			for (int i = 0; i < bone->extreme_count; i++)
				lowest = fminf(lowest, mat4_point(worlds[bone->joint], bone->extremes[i]).y);
		}
	}
	return lowest;
}

/* Poses the body, and returns how far its supports are under the floor, in the model's units. The
 * feet are levelled as if the body were `raised` by that many units. */
static float pose_and_measure(const struct body *body, const struct foot_lock *lock,
                              struct humanoid_pose humanoid_pose, float raised,
                              struct humanoid_pose_space *space, struct transform *pose)
{
	const float clearance = humanoid_pose.clearance;

	humanoid_pose.clearance += raised / body->model->humanoid.leg_length;
	foot_lock_level_feet(lock, &humanoid_pose);
	humanoid_pose.clearance = clearance;
	body_apply_pose(body, &humanoid_pose, space, pose);

	/* The scratch space holds the joints as they were before the root was moved into place. */
	const mat4s *worlds = space->worlds.items;
	const float moved = pose->position.y / body->scale - mat4_origin(worlds[0]).y;
	return fmaxf(-(lowest_support(body->model, worlds) + moved), 0);
}

/* Writes a humanoid pose as body_apply_pose() does, with its feet levelled. If a forearm, a hand or
 * the head would be under the floor, the whole body is raised until it is not. */
static void stand_on_supports(const struct body *body, const struct foot_lock *lock,
                              const struct humanoid_pose *humanoid_pose,
                              struct humanoid_pose_space *space, struct transform *pose)
{
	float depth = pose_and_measure(body, lock, *humanoid_pose, 0, space, pose);

	/* Feet that have left the floor need not lie flat. */
	if (depth > 0)
		depth = pose_and_measure(body, lock, *humanoid_pose, depth, space, pose);
	pose->position.y += depth * body->scale;
}

static void move_joint_to(const struct body *body, int joint, vec3s position,
                          struct transform *pose)
{
	pose->position = glms_vec3_add(
		pose->position, glms_vec3_sub(position, model_joint_position(body->model, pose, joint)));
}

/* Blending the joints one by one would swing the feet through the floor, so the lower foot's
 * position is interpolated instead of the root's. */
static void fade_in(const struct body *body, const struct transform *from, float t,
                    struct transform *pose)
{
	const int ground = anchor_ground_joint(&(struct anchor){ANCHOR_LOWER_FOOT}, body->model, pose);
	const vec3s position = glms_vec3_lerp(model_joint_position(body->model, from, ground),
	                                      model_joint_position(body->model, pose, ground), t);

	for (int joint = 0; joint < body->model->joints.count; joint++)
		pose[joint] = transform_blend(&from[joint], &pose[joint], t);
	move_joint_to(body, ground, position, pose);
}

/* Without smoothing each frame is shown as it is, unless the user asks otherwise. */
static bool wants_self_contact(const struct figure *figure)
{
	const enum toggle setting = figure->body.self_contact;
	return setting == TOGGLE_AUTO ? !figure->exact_landmarks : setting == TOGGLE_ON;
}

void follower_pose(const struct figure *figure, struct humanoid_pose_space *space, nanoseconds now,
                   struct transform *pose)
{
	const struct follower *follower = figure->follower;
	const struct anchor *anchor = &figure->anchor;
	const struct player *player = &figure->player;
	struct humanoid_pose humanoid_pose = tracker_humanoid_pose(&follower->tracker, now);

	if (wants_self_contact(figure)) {
		humanoid_pose.self_contact = true;
		humanoid_pose.contacts = tracker_hand_contacts(&follower->tracker, &humanoid_pose, now);
	}
	if (anchor->mode == ANCHOR_LOWER_FOOT) {
		const struct foot_lock foot_lock = foot_lock_at(follower, &humanoid_pose, now);
		foot_lock_stand(&foot_lock, &humanoid_pose);
	}
	stand_on_supports(&figure->body, &follower->foot_lock, &humanoid_pose, space, pose);

	if (anchor->mode == ANCHOR_JOINT && follower->anchored && !follower->tracker.located) {
		vec3s position = follower->joint_position;
		position.y = model_joint_position(figure->body.model, pose, anchor->joint).y;
		move_joint_to(&figure->body, anchor->joint, position, pose);
	}
	if (now < player->since + player->fade)
		fade_in(&figure->body, player->fade_from.items, player_fade_progress(player, now), pose);
}
