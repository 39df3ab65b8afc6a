#include "motion/tracking/foot_lock.h"

#include <string.h>

#include "math/two_bone_ik.h"

#define DOWN VEC3(0, -1, 0)
#define FOOT_LENGTH 0.26f
#define NEAR_FLOOR 0.045f
#define LANDING_SPEED 0.6f /* legs a second */
#define LIFTING_SECONDS 0.12f
#define CATCHING_UP_SECONDS 0.06f
#define SHIFTING_SECONDS 0.4f

struct legs legs_measure(const struct model *model, struct humanoid_pose_space *space)
{
	const struct humanoid *human = &model->humanoid;
	struct legs legs;

	humanoid_pose_space_reserve(space, model);
	memcpy(space->pose.items, model->rest.items, sizeof(struct transform) * model->rest.count);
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

/* This and the next are from the point between the hips. */
static vec3s hip_of(const struct legs *legs, const struct humanoid_pose *humanoid_pose,
                    enum side side)
{
	return rotation_apply(humanoid_pose->turns[HUMAN_PELVIS], legs->hips[side]);
}

static vec3s ankle_of(const struct legs *legs, const struct humanoid_pose *humanoid_pose,
                      enum side side)
{
	const versors *turns = &humanoid_pose->turns[human_joint_on(side, HUMAN_LEFT_HIP)];
	const vec3s knee = vec3_step(hip_of(legs, humanoid_pose, side), rotation_apply(turns[0], DOWN),
	                             legs->thighs[side]);
	return vec3_step(knee, rotation_apply(turns[1], DOWN), legs->shins[side]);
}

static vec3s stance_of(const struct legs *legs, const struct humanoid_pose *humanoid_pose)
{
	return glms_vec3_sub(ankle_of(legs, humanoid_pose, LEFT), ankle_of(legs, humanoid_pose, RIGHT));
}

static versors tilt_of(versors foot)
{
	return rotation_between(AXIS_Y, rotation_apply(foot, AXIS_Y));
}

static float heading_of(const struct humanoid_pose *humanoid_pose, enum side side)
{
	const versors foot = humanoid_pose->turns[human_joint_on(side, HUMAN_LEFT_ANKLE)];
	const vec3s forward =
		rotation_apply(rotation_mul(rotation_inverse(tilt_of(foot)), foot), AXIS_Z);
	return atan2f(forward.x, forward.z);
}

/* From the leg's heading to a planted foot's, which pivots only when that would be too far. */
static float twist_of(const struct locked_foot *foot, const struct humanoid_pose *humanoid_pose,
                      enum side side)
{
	const float strain = remainderf(foot->heading - heading_of(humanoid_pose, side), 2 * GLM_PIf);
	return glm_clamp(strain, -0.5f, 0.5f);
}

static void plant(struct foot_lock *foot_lock, const struct humanoid_pose *humanoid_pose,
                  enum side side, vec3s place)
{
	foot_lock->feet[side] =
		(struct locked_foot){1, 1, place, heading_of(humanoid_pose, side), place};
}

void foot_lock_begin(struct foot_lock *foot_lock, const struct legs *legs,
                     const struct humanoid_pose *humanoid_pose, const vec3s places[SIDE_COUNT])
{
	*foot_lock = (struct foot_lock){.stance = stance_of(legs, humanoid_pose)};
	const enum side lower = foot_lock->stance.y > 0 ? RIGHT : LEFT;
	plant(foot_lock, humanoid_pose, lower, VEC3(places[lower].x, 0, places[lower].z));
}

struct foot_lock foot_lock_after(const struct foot_lock *foot_lock, float seconds)
{
	const float shifted = fminf(seconds / SHIFTING_SECONDS, 1);
	struct foot_lock later = *foot_lock;

	for (struct locked_foot *foot = later.feet; foot < later.feet + SIDE_COUNT; foot++) {
		foot->place = vec3_step(foot->place, foot_lock->pending, shifted);
		foot->place.y = fmaxf(foot->place.y - LANDING_SPEED * seconds, 0);
		foot->grip = foot->planted > 0 ? 1 : fmaxf(foot->grip - seconds / LIFTING_SECONDS, 0);
	}
	later.pending = glms_vec3_scale(foot_lock->pending, 1 - shifted);
	later.lag = glms_vec3_scale(foot_lock->lag, 1 - follow_share(seconds, CATCHING_UP_SECONDS));
	return later;
}

/* As the feet that grip would have it, but no higher than they can reach from. */
vec3s foot_lock_body(const struct foot_lock *foot_lock, const struct legs *legs,
                     const struct humanoid_pose *humanoid_pose)
{
	vec3s sum = GLMS_VEC3_ZERO;
	float total = FLT_MIN;

	for (enum side side = LEFT; side < SIDE_COUNT; side++) {
		const struct locked_foot *foot = &foot_lock->feet[side];
		sum = vec3_step(sum, glms_vec3_sub(foot->place, ankle_of(legs, humanoid_pose, side)),
		                foot->grip);
		total += foot->grip;
	}
	vec3s body = glms_vec3_add(glms_vec3_divs(sum, total), foot_lock->lag);
	for (enum side side = LEFT; side < SIDE_COUNT; side++) {
		const struct locked_foot *foot = &foot_lock->feet[side];
		const vec3s leg =
			glms_vec3_sub(glms_vec3_add(body, hip_of(legs, humanoid_pose, side)), foot->place);
		const float length = legs->thighs[side] + legs->shins[side];
		const float highest = sqrtf(fmaxf(length * length - leg.x * leg.x - leg.z * leg.z, 0));
		body.y -= foot->grip * fmaxf(leg.y - highest, 0);
	}
	return body;
}

void foot_lock_linger(struct foot_lock *foot_lock, const struct legs *legs,
                      const struct humanoid_pose *humanoid_pose, vec3s place)
{
	const vec3s behind = glms_vec3_sub(place, foot_lock_body(foot_lock, legs, humanoid_pose));
	foot_lock->lag =
		glms_vec3_clamp(glms_vec3_muladd(behind, VEC3(1, 0, 1), foot_lock->lag), -0.2f, 0.2f);
}

/* Of two planted feet, the higher gives way when the tracker has moved them too far apart for its
 * errors to explain, or less far but fast. Those errors are worst in depth, and in a crouch. */
static void lift_if_strained(struct foot_lock *foot_lock, vec3s stance, float speed)
{
	const vec3s strain = glms_vec3_sub(
		stance, glms_vec3_sub(foot_lock->feet[LEFT].place, foot_lock->feet[RIGHT].place));
	const float slack =
		glm_lerp(0.12f, 0.06f, glm_smoothstep(0.4f, 1, speed)) + 0.6f * foot_lock->crouch;

	if (glms_vec3_norm(glms_vec3_mul(strain, VEC3(1, 1.5f, 0.6f))) > slack)
		foot_lock->feet[stance.y > 0 ? LEFT : RIGHT].planted = 0;
}

static vec3s free_ankle(const struct foot_lock *foot_lock, const struct legs *legs,
                        const struct humanoid_pose *humanoid_pose, enum side side)
{
	return glms_vec3_add(foot_lock_body(foot_lock, legs, humanoid_pose),
	                     ankle_of(legs, humanoid_pose, side));
}

/* A foot lands when it comes to rest near the floor, or would else go through it. If that shows
 * only after a long stride of the other, it had landed by the last frame. */
static void land_if_down(struct foot_lock *foot_lock, const struct legs *legs,
                         const struct humanoid_pose *humanoid_pose, enum side side, float speed)
{
	const struct locked_foot *foot = &foot_lock->feet[side];
	const vec3s free = free_ankle(foot_lock, legs, humanoid_pose, side);
	const bool rests = free.y < NEAR_FLOOR && speed < 0.3f && foot->grip == 0;
	const bool sinks = free.y < -0.015f;
	const bool had_landed =
		sinks && foot->last.y < NEAR_FLOOR && glms_vec3_distance(foot->last, free) > 0.12f;

	if (rests || sinks) {
		vec3s place = had_landed ? foot->last : glms_vec3_lerp(free, foot->place, foot->grip);
		place.y = fmaxf(place.y, 0);
		plant(foot_lock, humanoid_pose, side, place);
	}
}

/* Steps that are counted drift, and on a treadmill they lead nowhere. A picture tells more of where
 * the person is across it than of how far away. */
static vec3s pull_of_leash(vec3s astray)
{
	return VEC3(astray.x - glm_clamp(astray.x, -0.25f, 0.25f), 0,
	            astray.z - glm_clamp(astray.z, -0.7f, 0.7f));
}

void foot_lock_step(struct foot_lock *foot_lock, const struct legs *legs,
                    const struct humanoid_pose *humanoid_pose, bool located, float interval)
{
	const vec3s stance = stance_of(legs, humanoid_pose);
	const float speed = glms_vec3_distance(stance, foot_lock->stance) / interval;
	const bool left = foot_lock->feet[LEFT].planted > 0, right = foot_lock->feet[RIGHT].planted > 0;

	foot_lock->crouch = fmaxf(foot_lock->crouch * (1 - follow_share(interval, 0.3f)),
	                          0.95f - foot_lock_body(foot_lock, legs, humanoid_pose).y);
	if (left != right)
		land_if_down(foot_lock, legs, humanoid_pose, left ? RIGHT : LEFT, speed);
	if (foot_lock->feet[LEFT].planted > 0 && foot_lock->feet[RIGHT].planted > 0)
		lift_if_strained(foot_lock, stance, speed);

	for (enum side side = LEFT; side < SIDE_COUNT; side++) {
		struct locked_foot *foot = &foot_lock->feet[side];
		foot->last = free_ankle(foot_lock, legs, humanoid_pose, side);
		foot->heading = heading_of(humanoid_pose, side) + twist_of(foot, humanoid_pose, side);
	}
	foot_lock->stance = stance;
	foot_lock->pending =
		located ? pull_of_leash(glms_vec3_sub(humanoid_pose->hips,
	                                          foot_lock_body(foot_lock, legs, humanoid_pose)))
				: GLMS_VEC3_ZERO;
}

/* The knee keeps pointing the way that it did. */
static void reach_for(const struct legs *legs, struct humanoid_pose *humanoid_pose, enum side side,
                      vec3s ankle)
{
	versors *turns = &humanoid_pose->turns[human_joint_on(side, HUMAN_LEFT_HIP)];
	const vec3s target = glms_vec3_sub(ankle, hip_of(legs, humanoid_pose, side));
	const struct two_bone_ik reach =
		two_bone_ik_solve(legs->thighs[side], legs->shins[side], target,
	                      glms_vec3_cross(target, rotation_apply(turns[0], AXIS_X)));

	turns[0] =
		rotation_mul(rotation_between(rotation_apply(turns[0], DOWN), reach.upper), turns[0]);
	turns[1] =
		rotation_mul(rotation_between(rotation_apply(turns[1], DOWN), reach.lower), turns[1]);
}

static void hold_heading(const struct locked_foot *foot, struct humanoid_pose *humanoid_pose,
                         enum side side)
{
	versors *turn = &humanoid_pose->turns[human_joint_on(side, HUMAN_LEFT_ANKLE)];
	*turn =
		rotation_mul(rotation_about(1, foot->grip * twist_of(foot, humanoid_pose, side)), *turn);
}

void foot_lock_stand(const struct foot_lock *foot_lock, const struct legs *legs,
                     struct humanoid_pose *humanoid_pose)
{
	humanoid_pose->hips = foot_lock_body(foot_lock, legs, humanoid_pose);
	for (enum side side = LEFT; side < SIDE_COUNT; side++) {
		const struct locked_foot *foot = &foot_lock->feet[side];
		vec3s ankle =
			glms_vec3_lerp(glms_vec3_add(humanoid_pose->hips, ankle_of(legs, humanoid_pose, side)),
		                   foot->place, foot->grip);

		ankle.y = fmaxf(ankle.y, 0);
		reach_for(legs, humanoid_pose, side, glms_vec3_sub(ankle, humanoid_pose->hips));
		hold_heading(foot, humanoid_pose, side);
	}
}

void foot_lock_level_feet(const struct legs *legs, struct humanoid_pose *humanoid_pose)
{
	const float left_above = stance_of(legs, humanoid_pose).y;

	for (enum side side = LEFT; side < SIDE_COUNT; side++) {
		versors *foot = &humanoid_pose->turns[human_joint_on(side, HUMAN_LEFT_ANKLE)];
		const float height =
			humanoid_pose->clearance + fmaxf(side == LEFT ? left_above : -left_above, 0);
		const versors tilt = tilt_of(*foot);
		const float angle = rotation_angle_between(NO_ROTATION, tilt), most = height / FOOT_LENGTH;

		if (angle > most)
			*foot = rotation_mul(rotation_blend(rotation_inverse(tilt), NO_ROTATION, most / angle),
			                     *foot);
	}
}
