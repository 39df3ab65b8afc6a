#include "motion/tracking/foot_lock.h"

#include "motion/leg_ik.h"

#define DOWN VEC3(0, -1, 0)
#define FOOT_LENGTH 0.26f
#define NEAR_FLOOR 0.045f
#define LANDING_SPEED 0.6f /* In leg lengths a second. */
#define LIFTING_SECONDS 0.12f
#define CATCHING_UP_SECONDS 0.06f
#define SHIFTING_SECONDS 0.4f

/* The body may stray this far from its tracked position: under 20 cm sideways, and 60 cm in depth,
 * which a picture shows less well. */
#define STRAY_ASIDE 0.21f
#define STRAY_IN_DEPTH 0.7f

struct legs legs_measure(const struct model *model, struct humanoid_pose_space *space)
{
	const struct humanoid *human = &model->humanoid;
	struct legs legs;

	humanoid_pose_space_reserve(space, model);
	humanoid_pose_apply(&(struct humanoid_pose){0}, model, space, space->pose.items);

	const mat4s *worlds = space->worlds.items;
	for (enum side side = LEFT; side < SIDE_COUNT; side++) {
		vec3s joints[3];
		for (int i = 0; i < 3; i++)
			joints[i] = glms_vec3_divs(
				glms_vec3_sub(mat4_origin(worlds[humanoid_joint(human, side, HUMAN_LEFT_HIP + i)]),
			                  humanoid_hips(human, worlds)),
				human->leg_length);
		legs.hips[side] = joints[0];
		legs.thighs[side] = glms_vec3_distance(joints[0], joints[1]);
		legs.shins[side] = glms_vec3_distance(joints[1], joints[2]);
	}
	return legs;
}

/* hip_of() and ankle_of() return offsets from the point between the hips. */
static vec3s hip_of(const struct foot_lock *lock, const struct humanoid_pose *pose, enum side side)
{
	return rotation_apply(pose->rotations[HUMAN_PELVIS], lock->legs.hips[side]);
}

static vec3s ankle_of(const struct foot_lock *lock, const struct humanoid_pose *pose,
                      enum side side)
{
	const versors *rotations = &pose->rotations[human_joint_on(side, HUMAN_LEFT_HIP)];
	const vec3s knee = vec3_step(hip_of(lock, pose, side), rotation_apply(rotations[0], DOWN),
	                             lock->legs.thighs[side]);
	return vec3_step(knee, rotation_apply(rotations[1], DOWN), lock->legs.shins[side]);
}

static vec3s stance_of(const struct foot_lock *lock, const struct humanoid_pose *pose)
{
	return glms_vec3_sub(ankle_of(lock, pose, LEFT), ankle_of(lock, pose, RIGHT));
}

static versors tilt_of(versors foot)
{
	return rotation_between(AXIS_Y, rotation_apply(foot, AXIS_Y));
}

static float heading_of(const struct humanoid_pose *pose, enum side side)
{
	const versors foot = pose->rotations[human_joint_on(side, HUMAN_LEFT_ANKLE)];
	const vec3s forward =
		rotation_apply(rotation_mul(rotation_inverse(tilt_of(foot)), foot), AXIS_Z);
	return atan2f(forward.x, forward.z);
}

/* Returns the angle from the leg's heading to a planted foot's. Past a limit, the foot pivots. */
static float twist_of(const struct locked_foot *foot, const struct humanoid_pose *pose,
                      enum side side)
{
	const float strain = remainderf(foot->heading - heading_of(pose, side), 2 * GLM_PIf);
	return glm_clamp(strain, -0.5f, 0.5f);
}

static void plant(struct foot_lock *lock, const struct humanoid_pose *pose, enum side side,
                  vec3s place)
{
	lock->feet[side] = (struct locked_foot){true, 1, place, heading_of(pose, side), place};
}

void foot_lock_begin(struct foot_lock *lock, const struct humanoid_pose *pose,
                     const vec3s places[SIDE_COUNT])
{
	*lock = (struct foot_lock){lock->legs, .stance = stance_of(lock, pose)};
	const enum side lower = lock->stance.y > 0 ? RIGHT : LEFT;
	plant(lock, pose, lower, VEC3(places[lower].x, 0, places[lower].z));
}

struct foot_lock foot_lock_after(const struct foot_lock *lock, float seconds)
{
	const float shifted = fminf(seconds / SHIFTING_SECONDS, 1);
	struct foot_lock later = *lock;

	for (struct locked_foot *foot = later.feet; foot < later.feet + SIDE_COUNT; foot++) {
		foot->position = vec3_step(foot->position, lock->pending_shift, shifted);
		foot->position.y = fmaxf(foot->position.y - LANDING_SPEED * seconds, 0);
		foot->weight = foot->planted ? 1 : fmaxf(foot->weight - seconds / LIFTING_SECONDS, 0);
	}
	later.pending_shift = glms_vec3_scale(lock->pending_shift, 1 - shifted);
	later.lag = glms_vec3_scale(lock->lag, 1 - follow_share(seconds, CATCHING_UP_SECONDS));
	return later;
}

/* The locked feet place the body, but no higher than the legs can reach. */
vec3s foot_lock_body(const struct foot_lock *lock, const struct humanoid_pose *pose)
{
	vec3s sum = GLMS_VEC3_ZERO;
	float total = FLT_MIN;

	for (enum side side = LEFT; side < SIDE_COUNT; side++) {
		const struct locked_foot *foot = &lock->feet[side];
		sum =
			vec3_step(sum, glms_vec3_sub(foot->position, ankle_of(lock, pose, side)), foot->weight);
		total += foot->weight;
	}
	vec3s body = glms_vec3_add(glms_vec3_divs(sum, total), lock->lag);
	for (enum side side = LEFT; side < SIDE_COUNT; side++) {
		const struct locked_foot *foot = &lock->feet[side];
		const vec3s leg =
			glms_vec3_sub(glms_vec3_add(body, hip_of(lock, pose, side)), foot->position);
		const float length = lock->legs.thighs[side] + lock->legs.shins[side];
		const float highest = sqrtf(fmaxf(length * length - leg.x * leg.x - leg.z * leg.z, 0));
		body.y -= foot->weight * fmaxf(leg.y - highest, 0);
	}
	return body;
}

void foot_lock_linger(struct foot_lock *lock, const struct humanoid_pose *pose, vec3s place)
{
	const vec3s behind = glms_vec3_sub(place, foot_lock_body(lock, pose));
	lock->lag = glms_vec3_clamp(glms_vec3_muladd(behind, VEC3(1, 0, 1), lock->lag), -0.2f, 0.2f);
}

/* Of two planted feet, the higher gives way when the tracker has moved them too far apart for its
 * errors to explain, or less far but fast. Those errors are worst in depth, and in a crouch. */
static void lift_if_strained(struct foot_lock *lock, vec3s stance, float speed)
{
	const vec3s strain =
		glms_vec3_sub(stance, glms_vec3_sub(lock->feet[LEFT].position, lock->feet[RIGHT].position));
	const float slack =
		glm_lerp(0.12f, 0.06f, glm_smoothstep(0.4f, 1, speed)) + 0.6f * lock->crouch;

	if (glms_vec3_norm(glms_vec3_mul(strain, VEC3(1, 1.5f, 0.6f))) > slack)
		lock->feet[stance.y > 0 ? LEFT : RIGHT].planted = false;
}

static vec3s free_ankle(const struct foot_lock *lock, const struct humanoid_pose *pose,
                        enum side side)
{
	return glms_vec3_add(foot_lock_body(lock, pose), ankle_of(lock, pose, side));
}

/* A foot lands when it comes to rest near the floor, or would otherwise go through it. If that
 * shows only after a long stride of the other foot, it lands where it was in the last frame. */
static void land_if_down(struct foot_lock *lock, const struct humanoid_pose *pose, enum side side,
                         float speed)
{
	const struct locked_foot *foot = &lock->feet[side];
	const vec3s free = free_ankle(lock, pose, side);
	const bool rests = free.y < NEAR_FLOOR && speed < 0.3f && foot->weight == 0;
	const bool sinks = free.y < -0.015f;
	const bool had_landed =
		sinks && foot->tracked.y < NEAR_FLOOR && glms_vec3_distance(foot->tracked, free) > 0.12f;

	if (rests || sinks) {
		vec3s place =
			had_landed ? foot->tracked : glms_vec3_lerp(free, foot->position, foot->weight);
		place.y = fmaxf(place.y, 0);
		plant(lock, pose, side, place);
	}
}

/* Returns the shift that keeps the body near its tracked position, since counted steps drift and go
 * nowhere on a treadmill. */
static vec3s drift_correction(const struct foot_lock *lock, const struct humanoid_pose *pose)
{
	const vec3s drift = glms_vec3_sub(pose->hips, foot_lock_body(lock, pose));
	return VEC3(drift.x - glm_clamp(drift.x, -STRAY_ASIDE, STRAY_ASIDE), 0,
	            drift.z - glm_clamp(drift.z, -STRAY_IN_DEPTH, STRAY_IN_DEPTH));
}

void foot_lock_locate(struct foot_lock *lock, const struct humanoid_pose *pose, bool located)
{
	lock->pending_shift = located ? drift_correction(lock, pose) : GLMS_VEC3_ZERO;
}

/* Only the pending shift may be eased. If steps were too, a steady walk would outrun the ease. */
void foot_lock_tether(struct foot_lock *lock, const struct humanoid_pose *pose)
{
	const vec3s needed = drift_correction(lock, pose);
	const vec3s eased =
		glms_vec3_minv(glms_vec3_maxv(needed, glms_vec3_minv(lock->pending_shift, GLMS_VEC3_ZERO)),
	                   glms_vec3_maxv(lock->pending_shift, GLMS_VEC3_ZERO));

	for (struct locked_foot *foot = lock->feet; foot < lock->feet + SIDE_COUNT; foot++)
		foot->position = glms_vec3_add(foot->position, glms_vec3_sub(needed, eased));
}

void foot_lock_step(struct foot_lock *lock, const struct humanoid_pose *pose, float interval)
{
	const vec3s stance = stance_of(lock, pose);
	const float speed = glms_vec3_distance(stance, lock->stance) / interval;
	const bool left = lock->feet[LEFT].planted, right = lock->feet[RIGHT].planted;

	lock->crouch = fmaxf(lock->crouch * (1 - follow_share(interval, 0.3f)),
	                     0.95f - foot_lock_body(lock, pose).y);
	if (left != right)
		land_if_down(lock, pose, left ? RIGHT : LEFT, speed);
	if (lock->feet[LEFT].planted && lock->feet[RIGHT].planted)
		lift_if_strained(lock, stance, speed);

	for (enum side side = LEFT; side < SIDE_COUNT; side++) {
		struct locked_foot *foot = &lock->feet[side];
		foot->tracked = free_ankle(lock, pose, side);
		foot->heading = heading_of(pose, side) + twist_of(foot, pose, side);
	}
	lock->stance = stance;
}

static void hold_heading(const struct locked_foot *foot, struct humanoid_pose *pose, enum side side)
{
	versors *rotation = &pose->rotations[human_joint_on(side, HUMAN_LEFT_ANKLE)];
	*rotation =
		rotation_mul(rotation_about(1, foot->weight * twist_of(foot, pose, side)), *rotation);
}

void foot_lock_stand(const struct foot_lock *lock, struct humanoid_pose *pose)
{
	pose->hips = foot_lock_body(lock, pose);
	for (enum side side = LEFT; side < SIDE_COUNT; side++) {
		const struct locked_foot *foot = &lock->feet[side];
		vec3s ankle = glms_vec3_lerp(glms_vec3_add(pose->hips, ankle_of(lock, pose, side)),
		                             foot->position, foot->weight);

		ankle.y = fmaxf(ankle.y, 0);
		leg_ik_reach(&pose->rotations[human_joint_on(side, HUMAN_LEFT_HIP)],
		             lock->legs.thighs[side], lock->legs.shins[side],
		             glms_vec3_sub(glms_vec3_sub(ankle, pose->hips), hip_of(lock, pose, side)));
		hold_heading(foot, pose, side);
	}
}

void foot_lock_level_feet(const struct foot_lock *lock, struct humanoid_pose *pose)
{
	const float left_above = stance_of(lock, pose).y;

	for (enum side side = LEFT; side < SIDE_COUNT; side++) {
		versors *foot = &pose->rotations[human_joint_on(side, HUMAN_LEFT_ANKLE)];
		const float height = pose->clearance + fmaxf(side == LEFT ? left_above : -left_above, 0);
		const versors tilt = tilt_of(*foot);
		const float angle = rotation_angle_between(NO_ROTATION, tilt), most = height / FOOT_LENGTH;

		if (angle > most)
			*foot = rotation_mul(rotation_blend(rotation_inverse(tilt), NO_ROTATION, most / angle),
			                     *foot);
	}
}
