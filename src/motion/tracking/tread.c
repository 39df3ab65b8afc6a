#include "motion/tracking/tread.h"

#include <string.h>

#include "math/reach.h"

#define DOWN VEC3(0, -1, 0)
#define FOOT_LENGTH 0.26f
#define NEAR_FLOOR 0.045f
#define LANDING_SPEED 0.6f /* legs a second */
#define LIFTING_SECONDS 0.12f
#define CATCHING_UP_SECONDS 0.06f
#define SHIFTING_SECONDS 0.4f

struct legs legs_measure(const struct model *model, struct gesture_space *space)
{
	const struct humanoid *human = &model->humanoid;
	struct legs legs;

	gesture_space_reserve(space, model);
	memcpy(space->pose.items, model->rest.items, sizeof(struct transform) * model->rest.count);
	gesture_perform(&(struct gesture){0}, model, space, space->pose.items);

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
static vec3s hip_of(const struct legs *legs, const struct gesture *gesture, enum side side)
{
	return rotation_apply(gesture->turns[HUMAN_PELVIS], legs->hips[side]);
}

static vec3s ankle_of(const struct legs *legs, const struct gesture *gesture, enum side side)
{
	const versors *turns = &gesture->turns[human_joint_on(side, HUMAN_LEFT_HIP)];
	const vec3s knee =
		vec3_step(hip_of(legs, gesture, side), rotation_apply(turns[0], DOWN), legs->thighs[side]);
	return vec3_step(knee, rotation_apply(turns[1], DOWN), legs->shins[side]);
}

static vec3s stance_of(const struct legs *legs, const struct gesture *gesture)
{
	return glms_vec3_sub(ankle_of(legs, gesture, LEFT), ankle_of(legs, gesture, RIGHT));
}

static versors tilt_of(versors foot)
{
	return rotation_between(AXIS_Y, rotation_apply(foot, AXIS_Y));
}

static float heading_of(const struct gesture *gesture, enum side side)
{
	const versors foot = gesture->turns[human_joint_on(side, HUMAN_LEFT_ANKLE)];
	const vec3s forward =
		rotation_apply(rotation_mul(rotation_inverse(tilt_of(foot)), foot), AXIS_Z);
	return atan2f(forward.x, forward.z);
}

/* From the leg's heading to a planted foot's, which pivots only when that would be too far. */
static float twist_of(const struct foothold *foot, const struct gesture *gesture, enum side side)
{
	const float strain = remainderf(foot->heading - heading_of(gesture, side), 2 * GLM_PIf);
	return glm_clamp(strain, -0.5f, 0.5f);
}

static void plant(struct tread *tread, const struct gesture *gesture, enum side side, vec3s place)
{
	tread->feet[side] = (struct foothold){1, 1, place, heading_of(gesture, side), place};
}

void tread_begin(struct tread *tread, const struct legs *legs, const struct gesture *gesture,
                 const vec3s places[SIDE_COUNT])
{
	*tread = (struct tread){.stance = stance_of(legs, gesture)};
	const enum side lower = tread->stance.y > 0 ? RIGHT : LEFT;
	plant(tread, gesture, lower, VEC3(places[lower].x, 0, places[lower].z));
}

struct tread tread_after(const struct tread *tread, float seconds)
{
	const float shifted = fminf(seconds / SHIFTING_SECONDS, 1);
	struct tread later = *tread;

	for (struct foothold *foot = later.feet; foot < later.feet + SIDE_COUNT; foot++) {
		foot->place = vec3_step(foot->place, tread->pending, shifted);
		foot->place.y = fmaxf(foot->place.y - LANDING_SPEED * seconds, 0);
		foot->grip = foot->planted > 0 ? 1 : fmaxf(foot->grip - seconds / LIFTING_SECONDS, 0);
	}
	later.pending = glms_vec3_scale(tread->pending, 1 - shifted);
	later.lag = glms_vec3_scale(tread->lag, 1 - follow_share(seconds, CATCHING_UP_SECONDS));
	return later;
}

/* As the feet that grip would have it, but no higher than they can reach from. */
vec3s tread_body(const struct tread *tread, const struct legs *legs, const struct gesture *gesture)
{
	vec3s sum = GLMS_VEC3_ZERO;
	float total = FLT_MIN;

	for (enum side side = LEFT; side < SIDE_COUNT; side++) {
		const struct foothold *foot = &tread->feet[side];
		sum = vec3_step(sum, glms_vec3_sub(foot->place, ankle_of(legs, gesture, side)), foot->grip);
		total += foot->grip;
	}
	vec3s body = glms_vec3_add(glms_vec3_divs(sum, total), tread->lag);
	for (enum side side = LEFT; side < SIDE_COUNT; side++) {
		const struct foothold *foot = &tread->feet[side];
		const vec3s leg =
			glms_vec3_sub(glms_vec3_add(body, hip_of(legs, gesture, side)), foot->place);
		const float length = legs->thighs[side] + legs->shins[side];
		const float highest = sqrtf(fmaxf(length * length - leg.x * leg.x - leg.z * leg.z, 0));
		body.y -= foot->grip * fmaxf(leg.y - highest, 0);
	}
	return body;
}

void tread_linger(struct tread *tread, const struct legs *legs, const struct gesture *gesture,
                  vec3s place)
{
	const vec3s behind = glms_vec3_sub(place, tread_body(tread, legs, gesture));
	tread->lag = glms_vec3_clamp(glms_vec3_muladd(behind, VEC3(1, 0, 1), tread->lag), -0.2f, 0.2f);
}

/* Of two planted feet, the higher gives way when the tracker has moved them too far apart for its
 * errors to explain, or less far but fast. Those errors are worst in depth, and in a crouch. */
static void lift_if_strained(struct tread *tread, vec3s stance, float speed)
{
	const vec3s strain =
		glms_vec3_sub(stance, glms_vec3_sub(tread->feet[LEFT].place, tread->feet[RIGHT].place));
	const float slack =
		glm_lerp(0.12f, 0.06f, glm_smoothstep(0.4f, 1, speed)) + 0.6f * tread->crouch;

	if (glms_vec3_norm(glms_vec3_mul(strain, VEC3(1, 1.5f, 0.6f))) > slack)
		tread->feet[stance.y > 0 ? LEFT : RIGHT].planted = 0;
}

static vec3s free_ankle(const struct tread *tread, const struct legs *legs,
                        const struct gesture *gesture, enum side side)
{
	return glms_vec3_add(tread_body(tread, legs, gesture), ankle_of(legs, gesture, side));
}

/* A foot lands when it comes to rest near the floor, or would else go through it. If that shows
 * only after a long stride of the other, it had landed by the last frame. */
static void land_if_down(struct tread *tread, const struct legs *legs,
                         const struct gesture *gesture, enum side side, float speed)
{
	const struct foothold *foot = &tread->feet[side];
	const vec3s free = free_ankle(tread, legs, gesture, side);
	const bool rests = free.y < NEAR_FLOOR && speed < 0.3f && foot->grip == 0;
	const bool sinks = free.y < -0.015f;
	const bool had_landed =
		sinks && foot->last.y < NEAR_FLOOR && glms_vec3_distance(foot->last, free) > 0.12f;

	if (rests || sinks) {
		vec3s place = had_landed ? foot->last : glms_vec3_lerp(free, foot->place, foot->grip);
		place.y = fmaxf(place.y, 0);
		plant(tread, gesture, side, place);
	}
}

/* Steps that are counted drift, and on a treadmill they lead nowhere. A picture tells more of where
 * the person is across it than of how far away. */
static vec3s pull_of_leash(vec3s astray)
{
	return VEC3(astray.x - glm_clamp(astray.x, -0.25f, 0.25f), 0,
	            astray.z - glm_clamp(astray.z, -0.7f, 0.7f));
}

void tread_step(struct tread *tread, const struct legs *legs, const struct gesture *gesture,
                bool located, float interval)
{
	const vec3s stance = stance_of(legs, gesture);
	const float speed = glms_vec3_distance(stance, tread->stance) / interval;
	const bool left = tread->feet[LEFT].planted > 0, right = tread->feet[RIGHT].planted > 0;

	tread->crouch = fmaxf(tread->crouch * (1 - follow_share(interval, 0.3f)),
	                      0.95f - tread_body(tread, legs, gesture).y);
	if (left != right)
		land_if_down(tread, legs, gesture, left ? RIGHT : LEFT, speed);
	if (tread->feet[LEFT].planted > 0 && tread->feet[RIGHT].planted > 0)
		lift_if_strained(tread, stance, speed);

	for (enum side side = LEFT; side < SIDE_COUNT; side++) {
		struct foothold *foot = &tread->feet[side];
		foot->last = free_ankle(tread, legs, gesture, side);
		foot->heading = heading_of(gesture, side) + twist_of(foot, gesture, side);
	}
	tread->stance = stance;
	tread->pending =
		located ? pull_of_leash(glms_vec3_sub(gesture->hips, tread_body(tread, legs, gesture)))
				: GLMS_VEC3_ZERO;
}

/* The knee keeps pointing the way that it did. */
static void reach_for(const struct legs *legs, struct gesture *gesture, enum side side, vec3s ankle)
{
	versors *turns = &gesture->turns[human_joint_on(side, HUMAN_LEFT_HIP)];
	const vec3s target = glms_vec3_sub(ankle, hip_of(legs, gesture, side));
	const struct reach reach =
		reach_solve(legs->thighs[side], legs->shins[side], target,
	                glms_vec3_cross(target, rotation_apply(turns[0], AXIS_X)));

	turns[0] =
		rotation_mul(rotation_between(rotation_apply(turns[0], DOWN), reach.upper), turns[0]);
	turns[1] =
		rotation_mul(rotation_between(rotation_apply(turns[1], DOWN), reach.lower), turns[1]);
}

static void hold_heading(const struct foothold *foot, struct gesture *gesture, enum side side)
{
	versors *turn = &gesture->turns[human_joint_on(side, HUMAN_LEFT_ANKLE)];
	*turn = rotation_mul(rotation_about(1, foot->grip * twist_of(foot, gesture, side)), *turn);
}

void tread_stand(const struct tread *tread, const struct legs *legs, struct gesture *gesture)
{
	gesture->hips = tread_body(tread, legs, gesture);
	for (enum side side = LEFT; side < SIDE_COUNT; side++) {
		const struct foothold *foot = &tread->feet[side];
		vec3s ankle = glms_vec3_lerp(glms_vec3_add(gesture->hips, ankle_of(legs, gesture, side)),
		                             foot->place, foot->grip);

		ankle.y = fmaxf(ankle.y, 0);
		reach_for(legs, gesture, side, glms_vec3_sub(ankle, gesture->hips));
		hold_heading(foot, gesture, side);
	}
}

void tread_level_feet(const struct legs *legs, struct gesture *gesture)
{
	const float left_above = stance_of(legs, gesture).y;

	for (enum side side = LEFT; side < SIDE_COUNT; side++) {
		versors *foot = &gesture->turns[human_joint_on(side, HUMAN_LEFT_ANKLE)];
		const float height = gesture->clearance + fmaxf(side == LEFT ? left_above : -left_above, 0);
		const versors tilt = tilt_of(*foot);
		const float angle = rotation_angle_between(NO_ROTATION, tilt), most = height / FOOT_LENGTH;

		if (angle > most)
			*foot = rotation_mul(rotation_blend(rotation_inverse(tilt), NO_ROTATION, most / angle),
			                     *foot);
	}
}
