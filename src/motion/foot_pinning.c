#include "motion/foot_pinning.h"

#include "motion/leg_ik.h"

/* A leg may use this share of the length that it would gain by straightening. The knee then keeps
 * 70% of its bend, and so never snaps straight. */
#define STRAIGHTENING 0.5f

/* Where a foot has no toe joint, its ball is taken to be this many leg lengths ahead. */
#define USUAL_BALL 0.16f

/* The target as the performer's angles alone have posed it, before its root was moved. */
struct posed_target {
	const struct model *model;
	const versors *rotations;
	const mat4s *worlds;
};

/* Lengths are in the target's units. */
struct pinned_leg {
	const int *joints;     /* The hip, the knee, the ankle and the toe. */
	const versors *t_pose; /* Their rotations in the T-pose. */
	float thigh, shin;
	vec3s reach;           /* The vector from the hip to the ankle. */
	float length, longest; /* The length of that, and the most that it may become. */
	float sole;            /* The height of the foot's lowest point. */

	float weight, height; /* These are as in struct foot_contact. */
	vec3s slip;
};

static vec3s position_of(struct posed_target target, int joint)
{
	return mat4_origin(target.worlds[joint]);
}

/* Returns the rotation from the T-pose of a leg's thigh (0), shin (1) or foot (2). */
static versors bone_rotation(struct posed_target target, const struct pinned_leg *leg, int bone)
{
	return rotation_mul(target.rotations[leg->joints[bone]], rotation_inverse(leg->t_pose[bone]));
}

static float lowest_extreme(const struct bone *bone, const mat4s *world)
{
	const vec3s up = VEC3(world->m01, world->m11, world->m21);
	float lowest = INFINITY;

	for (int i = 0; i < bone->extreme_count; i++)
		lowest = MIN(lowest, glms_vec3_dot(up, bone->extremes[i]));
	return lowest + world->m31;
}

/* This is model_sole_height() for one foot. */
static float sole_height(struct posed_target target, int ankle)
{
	const struct model *model = target.model;
	float lowest = INFINITY;

	array_for_each(mesh, &model->meshes) {
		array_for_each(bone, &(*mesh)->bones)
			if (model->joints.items[bone->joint].in_foot &&
			    chain_descends(model->parents.items, bone->joint, ankle))
				lowest = fminf(lowest, lowest_extreme(bone, &target.worlds[bone->joint]));
	}
	return isfinite(lowest) ? lowest : position_of(target, ankle).y - model->humanoid.sole.ankle;
}

/* `root_shift` is how far the root was moved up after the target was resolved. */
static struct pinned_leg measure_leg(struct posed_target target, enum side side, float root_shift)
{
	const struct humanoid *human = &target.model->humanoid;
	const enum human_joint top = human_joint_on(side, HUMAN_LEFT_HIP);
	struct pinned_leg leg = {&human->joints[top], &human->t_pose[top]};
	const vec3s hip = position_of(target, leg.joints[0]), knee = position_of(target, leg.joints[1]);
	const vec3s ankle = position_of(target, leg.joints[2]);

	leg.thigh = glms_vec3_distance(hip, knee);
	leg.shin = glms_vec3_distance(knee, ankle);
	leg.reach = glms_vec3_sub(ankle, hip);
	leg.length = glms_vec3_norm(leg.reach);
	leg.longest = glm_lerp(leg.length, leg.thigh + leg.shin, STRAIGHTENING);
	leg.sole = sole_height(target, leg.joints[2]) + root_shift;
	return leg;
}

/* Returns the offset from the ankle to the ball of the foot, in the T-pose. */
static vec3s ball_offset(struct posed_target target, const struct pinned_leg *leg)
{
	const struct humanoid *human = &target.model->humanoid;
	if (leg->joints[3] == NO_JOINT)
		return VEC3(0, -human->sole.ankle, USUAL_BALL * human->leg_length);

	return rotation_apply(
		rotation_inverse(bone_rotation(target, leg, 2)),
		glms_vec3_sub(position_of(target, leg->joints[3]), position_of(target, leg->joints[2])));
}

/* Adds a share of one of the clip's samples to the leg's weight, height and slip. */
static void add_contact(struct pinned_leg *leg, const float spans[SPAN_COUNT],
                        const struct foot_contact *contact, float share)
{
	leg->weight += share * contact->weight;
	leg->height += share * contact->height * spans[SPAN_TRAVEL];
	for (enum leg_span span = 0; span < SPAN_COUNT; span++)
		leg->slip = vec3_step(leg->slip, VEC3(contact->slip[span].x, 0, contact->slip[span].y),
		                      share * spans[span]);
}

/* `contacts` points to two samples, and `t` is the fraction of the way from one to the other. */
static void read_contacts(struct posed_target target, struct pinned_leg *leg, enum side side,
                          const struct foot_contacts *contacts, float t)
{
	const struct humanoid *human = &target.model->humanoid;
	const float hip = glms_vec3_distance(position_of(target, leg->joints[0]),
	                                     humanoid_hips(human, target.worlds));
	const vec3s ball = ball_offset(target, leg);
	const float spans[SPAN_COUNT] = {
		[SPAN_TRAVEL] = human->leg_length,
		[SPAN_HIP] = side == LEFT ? hip : -hip,
		[SPAN_THIGH] = leg->thigh,
		[SPAN_SHIN] = leg->shin,
		[SPAN_HEEL] = human->sole.ankle,
		[SPAN_BALL_X] = ball.x,
		[SPAN_BALL_Y] = ball.y,
		[SPAN_BALL_Z] = ball.z,
	};

	add_contact(leg, spans, &contacts[0].feet[side], 1 - t);
	add_contact(leg, spans, &contacts[1].feet[side], t);
}

/* A file may give a bone no length, or hold numbers that overflow. */
static bool can_be_pinned(const struct pinned_leg *leg)
{
	return isnormal(leg->thigh * leg->shin * leg->length) &&
	       isfinite(glms_vec3_norm2(leg->slip) + leg->height + leg->weight);
}

/* The pose has already decided whether the body is in the air, so the lower foot rises no higher.
 */
static void keep_to_floor(struct pinned_leg legs[SIDE_COUNT])
{
	const float excess =
		fminf(legs[LEFT].height, legs[RIGHT].height) - fminf(legs[LEFT].sole, legs[RIGHT].sole);

	for (struct pinned_leg *leg = legs; leg < legs + SIDE_COUNT; leg++)
		leg->height -= fmaxf(excess, 0);
}

/* Returns how far the body must rise for the leg to have that length, with its foot pinned. */
static float rise_for(const struct pinned_leg *leg, float length)
{
	const vec3s reach = glms_vec3_sub(leg->reach, leg->slip);
	const float drop = sqrtf(fmaxf(length * length - reach.x * reach.x - reach.z * reach.z, 0));
	return drop + reach.y + leg->height - leg->sole;
}

/* A leg that lies along the floor says nothing about the body's height. */
static float support_of(const struct pinned_leg *leg)
{
	return leg->weight * glm_smoothstep(0.3f * leg->length, 0.6f * leg->length, -leg->reach.y);
}

/* The body takes the height at which its planted legs keep the performer's knee angles. Where two
 * disagree the straighter has more say, since a small change of its length turns its knee far. */
static float body_rise(const struct pinned_leg legs[SIDE_COUNT])
{
	float sum = 0, total = FLT_MIN;

	for (const struct pinned_leg *leg = legs; leg < legs + SIDE_COUNT; leg++) {
		const float say = support_of(leg) / (1.01f - leg->length / (leg->thigh + leg->shin));
		sum += say * rise_for(leg, leg->length);
		total += say;
	}

	float rise = sum / total * fmaxf(support_of(&legs[LEFT]), support_of(&legs[RIGHT]));
	for (const struct pinned_leg *leg = legs; leg < legs + SIDE_COUNT; leg++)
		rise -= support_of(leg) * fmaxf(rise - rise_for(leg, leg->longest), 0);
	return rise;
}

/* Returns the vector from the hip to where the ankle belongs. A free foot rises and sinks with the
 * body, but not through the floor. */
static vec3s pinned_reach(const struct pinned_leg *leg, float rise)
{
	const float carried = leg->sole + rise;
	vec3s reach = glms_vec3_sub(leg->reach, leg->slip);

	reach.y += glm_lerp(fmaxf(carried, 0), leg->height, leg->weight) - carried;
	return glms_vec3_scale(reach, leg->longest / fmaxf(glms_vec3_norm(reach), leg->longest));
}

/* Turns the thigh and the shin by `strength` of the way to `reach`. The foot keeps its rotation. */
static void bend_leg(struct posed_target target, const struct pinned_leg *leg, vec3s reach,
                     float strength, struct transform *pose)
{
	const versors before[] = {bone_rotation(target, leg, 0), bone_rotation(target, leg, 1),
	                          bone_rotation(target, leg, 2)};
	versors after[] = {before[0], before[1], before[2]};
	versors carried = NO_ROTATION; /* The turn that the bone above has been given. */

	leg_ik_reach(after, leg->thigh, leg->shin, reach);
	for (int bone = 0; bone < COUNT_OF(after); bone++) {
		const int joint = leg->joints[bone];
		const versors turn = rotation_mul(rotation_blend(before[bone], after[bone], strength),
		                                  rotation_inverse(before[bone]));
		const versors above =
			rotation_mul(carried, target.rotations[target.model->parents.items[joint]]);

		pose[joint].rotation =
			rotation_mul(rotation_inverse(above), rotation_mul(turn, target.rotations[joint]));
		carried = turn;
	}
}

void foot_pinning_apply(const struct clip *clip, double seconds, const struct model *target,
                        const struct humanoid_pose_space *space, struct transform *pose)
{
	const int steps = clip->contacts.count - 1;
	if (steps < 1)
		return;

	const double progress = (seconds - clip_start(clip)) / (clip_end(clip) - clip_start(clip));
	const double step = CLAMP(progress, 0, 1) * steps;
	const int before = MIN((int)step, steps - 1);
	const struct posed_target posed = {target, space->rotations.items, space->worlds.items};
	struct pinned_leg legs[SIDE_COUNT];

	for (enum side side = LEFT; side < SIDE_COUNT; side++) {
		legs[side] = measure_leg(posed, side, pose->position.y - position_of(posed, 0).y);
		read_contacts(posed, &legs[side], side, &clip->contacts.items[before],
		              (float)(step - before));
		if (!can_be_pinned(&legs[side]))
			return;
	}
	keep_to_floor(legs);

	const float strength = fmaxf(legs[LEFT].weight, legs[RIGHT].weight), rise = body_rise(legs);
	for (enum side side = LEFT; side < SIDE_COUNT; side++)
		bend_leg(posed, &legs[side], pinned_reach(&legs[side], rise), strength, pose);
	pose->position.y += rise;
}
