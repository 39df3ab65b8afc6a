#include "motion/self_contact.h"

#include "motion/arm_ik.h"
#include "rig/body_volume.h"

enum { TOUCHING_STEPS = 3, TRUNK_STEPS = 4, THIGH_STEPS = 3, SPHERES = ARM_SPHERES + HAND_SPHERES };

/* The weight of a touch, against at most 1 for each sphere that is pushed. */
#define TOUCH_WEIGHT 3.0f

/* A sphere's push has half its full weight at this depth, in arm lengths. */
#define SOFT_DEPTH 0.1f

/* The way out of a volume flips at its core. So an arm is cleared less and less as it comes within
 * this fraction of the volume's radius, and passes through the core without a jump. */
#define NEAR_CORE 0.45f

/* A sphere that is clear of the skin has a barrier too, lest another's push drive it in. That fades
 * out at this distance, in arm lengths. */
#define WARY_GAP 0.2f

/* A plane that a sphere's centre must get past. It is laid on the skin once, because a solver that
 * followed the skin's curve would slide off to one side or the other on the slightest change. */
struct barrier {
	int sphere;
	vec3s normal;
	float level, weight;
};

struct arm {
	struct arm_ik ik;
	struct arm_point centres[SPHERES];
	vec3s positions[SPHERES];
	float radii[SPHERES];
	struct barrier barriers[VOLUME_COUNT * SPHERES];
	int barrier_count;
	struct hand_capsule hand; /* Its ends are posed offsets from the wrist. */
};

struct solver {
	const struct hand_contacts *contacts;
	struct arm arms[SIDE_COUNT];
	struct posed_volume volumes[VOLUME_COUNT];
	float arm_length;
};

static void arm_init(struct arm *arm, const struct model *model, enum side side,
                     const mat4s *worlds, const versors *rotations)
{
	const struct arm_shape *shape = &model->physique.arms[side];
	const enum human_joint shoulder = human_joint_on(side, HUMAN_LEFT_SHOULDER);
	const int *joints = &model->humanoid.joints[shoulder];
	const versors hand = humanoid_turn(&model->humanoid, rotations, shoulder + 2);

	arm_ik_init(&arm->ik, mat4_origin(worlds[joints[0]]), mat4_origin(worlds[joints[1]]),
	            mat4_origin(worlds[joints[2]]));
	for (int i = 0; i < SPHERES; i++) {
		const struct skin_sphere *sphere =
			i < ARM_SPHERES ? &shape->spheres[i] : &shape->hand_spheres[i - ARM_SPHERES];
		const enum arm_link link = i < ARM_SPHERES ? MIN(i, ARM_FOREARM) : ARM_HAND;
		arm->centres[i] =
			(struct arm_point){link, glms_vec3_sub(joint_point_position(sphere->centre, worlds),
		                                           arm->ik.joints[link])};
		arm->radii[i] = sphere->radius;
	}
	arm->barrier_count = 0;
	arm->hand = (struct hand_capsule){rotation_apply(hand, shape->hand.heel),
	                                  rotation_apply(hand, shape->hand.tip), shape->hand.radius};
}

/* A thinner hand stays where the middle of the performer's was, as a hand does inside a glove. */
static float touching_radius(const struct solver *solver, enum side side)
{
	return fmaxf(solver->arms[side].hand.radius,
	             solver->contacts->hand_radius * solver->arm_length);
}

static vec3s wrist_of(const struct solver *solver, enum side side)
{
	return solver->arms[side].ik.joints[ARM_HAND];
}

static void touch_head(struct solver *solver, enum side side)
{
	const struct touch *touch = &solver->contacts->head[side];
	const struct posed_volume *head = &solver->volumes[VOLUME_HEAD];
	if (touch->weight == 0 || head->volume->largest_radius == 0)
		return;

	struct arm *arm = &solver->arms[side];
	const float distance = volume_radius(head, (struct volume_ray){0, touch->towards}) +
	                       touching_radius(solver, side) + touch->gap * solver->arm_length;
	const vec3s wrist = glms_vec3_sub(
		vec3_step(head->bottom, touch->towards, distance),
		glms_vec3_lerp(arm->hand.heel, arm->hand.tip, solver->contacts->nearest[side]));
	const vec3s goal = glms_vec3_lerp(wrist_of(solver, side), wrist, touch->weight);

	for (int step = 0; step < TOUCHING_STEPS; step++) {
		arm_ik_shift_hand(&arm->ik, glms_vec3_sub(goal, wrist_of(solver, side)), TOUCH_WEIGHT);
		arm_ik_step(&arm->ik);
	}
}

static vec3s between_wrists(const struct solver *solver)
{
	return glms_vec3_sub(wrist_of(solver, LEFT), wrist_of(solver, RIGHT));
}

/* Asks that the left wrist come to `goal` from the right one. Each hand goes half of the way. */
static void pull_hands(struct solver *solver, vec3s goal, float weight)
{
	const vec3s half = glms_vec3_scale(glms_vec3_sub(goal, between_wrists(solver)), 0.5f);

	arm_ik_shift_hand(&solver->arms[LEFT].ik, half, weight);
	arm_ik_shift_hand(&solver->arms[RIGHT].ik, glms_vec3_negate(half), weight);
}

static void touch_hands(struct solver *solver)
{
	const struct touch *touch = &solver->contacts->hands;
	if (touch->weight == 0)
		return;

	const struct hand_capsule *left = &solver->arms[LEFT].hand, *right = &solver->arms[RIGHT].hand;
	const float distance = touching_radius(solver, LEFT) + touching_radius(solver, RIGHT) +
	                       touch->gap * solver->arm_length;
	const vec3s middles = glms_vec3_sub(glms_vec3_center(right->heel, right->tip),
	                                    glms_vec3_center(left->heel, left->tip));
	const vec3s goal = glms_vec3_lerp(between_wrists(solver),
	                                  vec3_step(middles, touch->towards, distance), touch->weight);

	for (int step = 0; step < TOUCHING_STEPS; step++) {
		pull_hands(solver, goal, TOUCH_WEIGHT);
		for (enum side side = LEFT; side < SIDE_COUNT; side++)
			arm_ik_step(&solver->arms[side].ik);
	}
}

/* A thigh is hardly wider than a hand, so a thumb's own way out would swing round it as the hand
 * goes by. All of the hand takes the wrist's way. */
static int leader_of(int sphere, int volume)
{
	return volume >= VOLUME_LEFT_THIGH ? MIN(sphere, ARM_SPHERES - 1) : sphere;
}

/* Adds a barrier for each of the arm's spheres that is in or near a volume. */
static void raise_barriers(struct arm *arm, const struct posed_volume *volumes, int index)
{
	const struct posed_volume *volume = &volumes[index];
	const float wary = WARY_GAP * arm->ik.length, largest = volume->volume->largest_radius;
	const int first = arm->barrier_count;
	float depths[SPHERES], from_core = 1;

	for (int i = 0; largest > 0 && i < SPHERES; i++) {
		const vec3s leader = arm->positions[leader_of(i, index)];
		const struct volume_ray ray = volume_ray_to(volume, leader);
		const float length = glms_vec3_norm(ray.offset) + FLT_MIN;
		const vec3s normal = glms_vec3_scale(ray.offset, 1 / length);
		const float distance =
			length + glms_vec3_dot(glms_vec3_sub(arm->positions[i], leader), normal);
		if (!(distance < largest + arm->radii[i] + wary))
			continue;

		const float touching = volume_radius(volume, ray) + arm->radii[i];
		if (distance < touching + wary) {
			depths[arm->barrier_count - first] = touching - distance;
			arm->barriers[arm->barrier_count++] = (struct barrier){i, normal};
			if (leader_of(i, index) == i)
				from_core = glm_min(from_core, length / touching);
		}
	}

	const float share = glm_smoothstep(0, NEAR_CORE, from_core);
	for (int i = first; i < arm->barrier_count; i++) {
		struct barrier *barrier = &arm->barriers[i];
		const float depth = depths[i - first];
		barrier->level = glms_vec3_dot(arm->positions[barrier->sphere], barrier->normal) +
		                 glm_min(depth, share * depth);
		barrier->weight = share * glm_min(1 + depth / wary, 1);
	}
}

static void place_spheres(struct arm *arm)
{
	for (int i = 0; i < SPHERES; i++)
		arm->positions[i] = arm_ik_position(&arm->ik, arm->centres[i]);
}

/* Returns whether any sphere was behind its barrier. */
static bool push_past_barriers(struct arm *arm)
{
	bool pushed = false;

	for (int i = 0; i < arm->barrier_count; i++) {
		const struct barrier *barrier = &arm->barriers[i];
		const float depth =
			barrier->level - glms_vec3_dot(arm->positions[barrier->sphere], barrier->normal);
		if (depth > 0) {
			arm_ik_push(&arm->ik, arm->centres[barrier->sphere], barrier->normal, depth,
			            barrier->weight * depth / (depth + SOFT_DEPTH * arm->ik.length));
			pushed = true;
		}
	}
	return pushed;
}

/* Takes the arms out of the volumes from `first` to `last`. Earlier barriers still stand, and hands
 * that meet are pushed out together. */
static void clear_volumes(struct solver *solver, int first, int last, int steps)
{
	const vec3s apart = between_wrists(solver);
	const float together = solver->contacts->hands.weight;

	for (enum side side = LEFT; side < SIDE_COUNT; side++) {
		place_spheres(&solver->arms[side]);
		for (int i = first; i <= last; i++)
			raise_barriers(&solver->arms[side], solver->volumes, i);
	}
	for (int step = 0; step < steps; step++) {
		const bool left = push_past_barriers(&solver->arms[LEFT]);
		const bool right = push_past_barriers(&solver->arms[RIGHT]);
		if (step == 0 && !left && !right)
			return;

		pull_hands(solver, apart, together * together * together);
		for (enum side side = LEFT; side < SIDE_COUNT; side++)
			if (arm_ik_step(&solver->arms[side].ik))
				place_spheres(&solver->arms[side]);
	}
}

bool self_contact_solve(struct humanoid_pose *humanoid_pose, const struct model *target,
                        const mat4s *worlds, const versors *rotations)
{
	const struct physique *physique = &target->physique;
	struct solver solver;
	bool changed = false;

	if (physique->arm_length == 0)
		return false;
	solver.contacts = &humanoid_pose->contacts;
	solver.arm_length = physique->arm_length;
	for (int i = 0; i < VOLUME_COUNT; i++)
		solver.volumes[i] = volume_pose(&physique->volumes[i], worlds, rotations);
	for (enum side side = LEFT; side < SIDE_COUNT; side++)
		arm_init(&solver.arms[side], target, side, worlds, rotations);

	for (enum side side = LEFT; side < SIDE_COUNT; side++)
		touch_head(&solver, side);
	touch_hands(&solver);

	/* The thighs come last, or a hand that hangs inside wide hips would be pushed between them. */
	clear_volumes(&solver, VOLUME_TRUNK, VOLUME_HEAD, TRUNK_STEPS);
	clear_volumes(&solver, VOLUME_LEFT_THIGH, VOLUME_RIGHT_THIGH, THIGH_STEPS);

	for (enum side side = LEFT; side < SIDE_COUNT; side++) {
		const enum human_joint shoulder = human_joint_on(side, HUMAN_LEFT_SHOULDER);
		const versors *turns = solver.arms[side].ik.turns;
		for (int i = 0; i < 2; i++) {
			changed |= glms_vec3_norm2(VEC3(turns[i].x, turns[i].y, turns[i].z)) > 0;
			humanoid_pose_set(
				humanoid_pose, shoulder + i,
				rotation_mul(turns[i], humanoid_turn(&target->humanoid, rotations, shoulder + i)));
		}
		humanoid_pose_set(humanoid_pose, shoulder + 2,
		                  humanoid_turn(&target->humanoid, rotations, shoulder + 2));
	}
	return changed;
}
