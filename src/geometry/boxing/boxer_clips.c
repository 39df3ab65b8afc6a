/* Bakes the boxer's animation clips from additive poses and footsteps, with two-bone IK. */
#include "geometry/boxing/boxer.h"

#include "math/two_bone_ik.h"
#include "rig/foot_contacts.h"

#define FRAME_TIME (1.0 / 60)
#define BOUNCE_SECONDS 0.5f
#define STEP_SECONDS 0.42f
#define FIRST_BEAT 0.62f
#define SECOND_BEAT 1.14f

/* The boxer circles this point, which is half way to the opponent. */
#define RING_CENTRE VEC3(0, 0, 0.7f)

/* Poses are additive, so an action is its difference from the guard. Angles are in degrees about X
 * (leaning forward), Y (turning left) and Z (leaning right), from facing the opponent upright. */
struct boxer_pose {
	vec3s hips;
	vec3s pelvis_angles, chest_angles, head_angles;
	struct {
		vec3s wrist; /* The wrist's offset from the shoulder. */
		vec3s elbow; /* The direction in which the elbow points. */
		float roll;  /* The glove's roll towards palm down. */
	} arms[SIDE_COUNT];
	struct {
		vec3s ball; /* Where the ball of the foot touches the canvas. */
		float turn, heel_lift;
	} feet[SIDE_COUNT];
};

/* Orthodox guard: the left foot and hand lead, chin tucked, weight on the balls of the feet. */
/* clang-format off */
static const struct boxer_pose guard = {
	.hips = {{0, 0.915f, -0.02f}},
	.pelvis_angles = {{4, -42, 0}},
	.chest_angles = {{13, -32, 2}},
	.head_angles = {{11, -8, 0}},
	.arms = {{{{-0.035f, -0.045f, 0.265f}}, {{0.22f, -1, 0}}, 22},
	         {{{0.075f, -0.030f, 0.235f}}, {{-0.12f, -1, 0.1f}}, 8}},
	.feet = {{{{0.085f, 0, 0.33f}}, -20, 5}, {{{-0.215f, 0, -0.225f}}, -52, 20}},
};

static const struct boxer_pose bounce = {
	.hips = {{0, 0.013f, 0}},
	.arms = {{.wrist = {{0, -0.007f, 0}}}, {.wrist = {{0, -0.005f, 0}}}},
	.feet = {{.heel_lift = 4}, {.heel_lift = 5}},
};

static const struct boxer_pose rock = {
	.hips = {{0.004f, 0, 0.028f}},
	.chest_angles = {{1, -3, 1.5f}},
	.arms = {{.wrist = {{0.006f, 0.008f, 0.018f}}}},
};

/* An additive pose that builds up to its beat, holds, and fades out. Times are in seconds. */
struct action {
	float attack, hold, recovery;
	struct boxer_pose pose;
};

static const struct action jab = {0.17f, 0.03f, 0.27f, {
	.hips = {{0, -0.012f, 0.05f}},
	.pelvis_angles = {{2, -10, 0}},
	.chest_angles = {{3, -24, 4}},
	.head_angles = {{4, -6, 3}},
	.arms = {{{{-0.035f, 0.135f, 0.27f}}, {{0.7f, 0.2f, 0}}, 28}, {{{-0.11f, 0, 0.025f}}, {{-0.2f, 0, 0}}}},
	.feet = {{.heel_lift = -2}, {.heel_lift = 9}},
}};

static const struct action cross = {0.22f, 0.04f, 0.36f, {
	.hips = {{0.03f, -0.018f, 0.10f}},
	.pelvis_angles = {{4, 44, 0}},
	.chest_angles = {{6, 66, -6}},
	.head_angles = {{3, 12, -5}},
	.arms = {{{{-0.04f, 0.01f, 0.005f}}, {{0, 0, 0}}, -12},
	         {{{-0.005f, 0.135f, 0.30f}}, {{-0.8f, 0.2f, 0}}, 42}},
	.feet = {{.heel_lift = -2}, {.turn = 42, .heel_lift = 26}},
}};

static const struct action hook_load = {0.2f, 0, 0.2f, {
	.hips = {{0.02f, -0.025f, 0.02f}},
	.pelvis_angles = {{0, 10, 0}},
	.chest_angles = {{3, 16, -4}},
	.arms = {{{{0.24f, 0.02f, 0.05f}}, {{0.8f, 0.5f, -0.3f}}, 0}},
}};

static const struct action hook = {0.2f, 0.04f, 0.38f, {
	.hips = {{-0.015f, 0, 0.075f}},
	.pelvis_angles = {{0, -20, 0}},
	.chest_angles = {{2, -40, 6}},
	.head_angles = {{3, -12, 3}},
	.arms = {{{{-0.15f, 0.135f, 0.13f}}, {{0.9f, 0.95f, 0.3f}}, -12},
	         {{{-0.19f, 0.01f, -0.01f}}, {{-0.3f, 0, -0.1f}}}},
	.feet = {{.turn = -38, .heel_lift = 17}, {.heel_lift = -12}},
}};

static const struct action slip_right = {0.26f, 0.06f, 0.3f, {
	.hips = {{-0.055f, -0.05f, -0.01f}},
	.pelvis_angles = {{2, -6, 5}},
	.chest_angles = {{3, -14, 23}},
	.head_angles = {{-2, 4, 12}},
	.arms = {{.wrist = {{-0.07f, -0.03f, -0.08f}}}, {.wrist = {{-0.09f, -0.03f, 0}}}},
}};

static const struct action slip_left = {0.28f, 0.08f, 0.36f, {
	.hips = {{0.06f, -0.06f, 0.01f}},
	.pelvis_angles = {{3, 14, -5}},
	.chest_angles = {{5, 28, -26}},
	.head_angles = {{-2, 2, -13}},
	.arms = {{.wrist = {{0.01f, 0.02f, -0.06f}}}, {.wrist = {{0.06f, -0.04f, -0.04f}}}},
	.feet = {{.turn = 0}, {.turn = 14, .heel_lift = 9}},
}};

static const struct action duck = {0.34f, 0.12f, 0.4f, {
	.hips = {{-0.02f, -0.21f, -0.06f}},
	.pelvis_angles = {{14, 4, 0}},
	.chest_angles = {{22, 8, 5}},
	.head_angles = {{-4, 4, 0}},
	.arms = {{.wrist = {{-0.02f, -0.03f, -0.05f}}}, {.wrist = {{0, -0.03f, 0}}}},
	.feet = {{.heel_lift = -1}, {.heel_lift = 9}},
}};

static const struct action cover = {0.24f, 0.1f, 0.26f, {
	.hips = {{0, -0.025f, -0.03f}},
	.chest_angles = {{-1, 14, 0}},
	.head_angles = {{12, 4, 0}},
	.arms = {{{{-0.04f, 0.06f, -0.04f}}, {{-0.2f, 0, 0.3f}}, -22},
	         {{{0.012f, 0.07f, 0.065f}}, {{0.1f, 0, 0.3f}}, -8}},
}};

static const struct action recoil = {0.07f, 0.02f, 0.3f, {
	.hips = {{0, 0, -0.025f}},
	.chest_angles = {{-8, -3, 0}},
	.head_angles = {{-5, 0, 0}},
	.arms = {{.wrist = {{0, 0.01f, -0.025f}}}, {.wrist = {{0, 0.01f, -0.025f}}}},
}};

struct cue {
	float beat;
	const struct action *action;
};

/* A step goes `forward` metres towards the opponent, and `round` degrees to the boxer's right. */
struct step {
	float start, forward, round;
};

static const struct routine {
	const char *name;
	float seconds;
	struct cue cues[5];
	struct step steps[9];
} routines[] = {
	{"guard", 2, {{0}}, {{0}}},
	{"footwork", 4, {{0}}, {
		{0.04f, 0, -9}, {0.54f, -0.12f, -7}, {1.04f, 0, 13}, {1.54f, 0.12f, 13},
		{2.04f, 0, 12}, {2.54f, -0.16f, 0}, {3.04f, 0, -12}, {3.54f, 0.16f, -10}}},
	{"jab", 2, {{FIRST_BEAT, &jab}, {SECOND_BEAT, &jab}}, {{0.2f, 0.08f, 0}, {1.5f, -0.08f, 0}}},
	{"cross", 2, {{FIRST_BEAT, &jab}, {SECOND_BEAT, &cross}}, {{0.2f, 0.17f, 0}, {1.54f, -0.17f, 0}}},
	{"hook", 2, {{FIRST_BEAT - 0.04f, &cross}, {SECOND_BEAT - 0.14f, &hook_load}, {SECOND_BEAT + 0.04f, &hook}},
	 {{0.1f, 0.06f, 0}, {0.7f, 0.2f, 0}, {1.54f, -0.26f, 0}}},
	{"slip", 2, {{FIRST_BEAT - 0.03f, &slip_right}, {SECOND_BEAT - 0.03f, &slip_left}}, {{0}}},
	{"block", 2, {{FIRST_BEAT - 0.06f, &cover}, {FIRST_BEAT + 0.06f, &recoil},
	              {SECOND_BEAT - 0.06f, &cover}, {SECOND_BEAT + 0.06f, &recoil}},
	 {{0.66f, -0.1f, 0}, {1.5f, 0.1f, 0}}},
	{"duck", 2, {{FIRST_BEAT - 0.1f, &cover}, {FIRST_BEAT + 0.02f, &recoil}, {SECOND_BEAT - 0.04f, &duck}}, {{0}}},
};

/* clang-format on */

static void add_pose(struct boxer_pose *pose, const struct boxer_pose *difference, float amount)
{
	union terms {
		struct boxer_pose pose;
		float all[sizeof(struct boxer_pose) / sizeof(float)];
	} sum = {*pose}, addend = {*difference};

	for (int i = 0; i < COUNT_OF(sum.all); i++)
		sum.all[i] += amount * addend.all[i];
	*pose = sum.pose;
}

static float cue_strength(const struct cue *cue, float time)
{
	const struct action *action = cue->action;
	return ease_in_out((time - cue->beat) / action->attack + 1) -
	       ease_in_out((time - cue->beat - action->hold) / action->recovery);
}

static struct boxer_pose boxer_pose_at(const struct routine *routine, float time)
{
	const float bounces = 2 * GLM_PIf * time / BOUNCE_SECONDS;
	struct boxer_pose pose = guard;

	add_pose(&pose, &bounce, cosf(bounces));
	add_pose(&pose, &rock, sinf(bounces / 2));
	for (const struct cue *cue = routine->cues; cue->action; cue++)
		add_pose(&pose, &cue->action->pose, cue_strength(cue, time));
	return pose;
}

/* Returns how far through a step a foot is. The foot on the side that the boxer moves to goes
 * first, so his feet never cross. */
static float foot_progress(const struct step *step, enum side side, float time)
{
	const enum side leading =
		step->round < 0 || (step->round == 0 && step->forward > 0) ? LEFT : RIGHT;
	const float phase = (time - step->start) / STEP_SECONDS;
	return ease_in_out((side == leading ? phase : phase - 0.45f) / 0.55f);
}

static struct transform foot_place(const struct routine *routine, enum side side, float time)
{
	float forward = 0, round = 0, lift = 0;
	for (const struct step *step = routine->steps; step->start > 0; step++) {
		const float progress = foot_progress(step, side, time);
		forward += progress * step->forward;
		round += progress * step->round;
		lift += 0.11f * progress * (1 - progress);
	}

	const versors turn = rotation_about(1, glm_rad(round));
	const vec3s from_centre = glms_vec3_sub(VEC3(0, lift, forward), RING_CENTRE);
	return transform_rigid(glms_vec3_add(RING_CENTRE, rotation_apply(turn, from_centre)), turn);
}

/* Yaw is applied first, so that a lean is towards the opponent however side-on the boxer stands. */
static versors from_angles(vec3s degrees)
{
	return rotation_from_euler(glms_vec3_scale(degrees, glm_rad(1)), EULER_YXZ);
}

static versors relative(versors parent, versors child)
{
	return rotation_mul(rotation_inverse(parent), child);
}

static vec3s bone_after(enum human_joint joint)
{
	return glms_vec3_sub(boxer_joint(joint + 1), boxer_joint(joint));
}

static vec3s place_point(const struct transform *place, vec3s point)
{
	return glms_vec3_add(place->position, rotation_apply(place->rotation, point));
}

/* Returns the rotation of a bone whose T-pose direction is `rest` and hinge is `rest_hinge`. */
static versors orient_bone(vec3s rest, vec3s rest_hinge, vec3s direction, vec3s hinge)
{
	const versors from = rotation_from_axes(rest, rest_hinge, glms_vec3_cross(rest, rest_hinge));
	const versors to = rotation_from_axes(direction, hinge, glms_vec3_cross(direction, hinge));
	return rotation_mul(to, rotation_inverse(from));
}

/* Sets a limb's top two joints under `parent`. Returns the lower one's model-space rotation. */
static versors solve_limb(enum human_joint top, vec3s rest_hinge, versors parent, vec3s target,
                          vec3s pole, versors *rotations)
{
	const struct two_bone_ik ik = two_bone_ik_solve(
		glms_vec3_norm(bone_after(top)), glms_vec3_norm(bone_after(top + 1)), target, pole);
	const vec3s rest = glms_vec3_normalize(bone_after(top));
	const versors upper = orient_bone(rest, rest_hinge, ik.upper, ik.hinge);
	const versors lower = orient_bone(rest, rest_hinge, ik.lower, ik.hinge);

	rotations[top] = relative(parent, upper);
	rotations[top + 1] = relative(upper, lower);
	return lower;
}

static void solve_arm(const struct boxer_pose *pose, enum side side, versors chest,
                      versors *rotations)
{
	const enum human_joint shoulder = human_joint_on(side, HUMAN_LEFT_SHOULDER);
	solve_limb(shoulder, VEC3(0, side == LEFT ? -1 : 1, 0), chest, pose->arms[side].wrist,
	           pose->arms[side].elbow, rotations);
	rotations[shoulder + 2] = rotation_about(0, glm_rad(pose->arms[side].roll));
}

/* The foot pivots on its ball, so lifting or turning the heel never slides it. */
static void solve_leg(const struct boxer_pose *pose, enum side side, const struct transform *place,
                      const struct transform *pelvis, versors *rotations)
{
	const enum human_joint hip = human_joint_on(side, HUMAN_LEFT_HIP);
	const float lift = glm_rad(pose->feet[side].heel_lift);
	const versors flat =
		rotation_mul(place->rotation, rotation_about(1, glm_rad(pose->feet[side].turn)));
	const versors foot = rotation_mul(flat, rotation_about(0, lift));

	const vec3s toe =
		place_point(place, vec3_step(pose->feet[side].ball, AXIS_Y, boxer_joint(hip + 3).y));
	const vec3s ankle = glms_vec3_sub(toe, rotation_apply(foot, bone_after(hip + 2)));
	const vec3s socket =
		place_point(pelvis, glms_vec3_sub(boxer_joint(hip), boxer_joint(HUMAN_PELVIS)));
	const versors shin = solve_limb(hip, AXIS_X, pelvis->rotation, glms_vec3_sub(ankle, socket),
	                                rotation_apply(flat, AXIS_Z), rotations);

	rotations[hip + 2] = relative(shin, foot);
	rotations[hip + 3] = rotation_about(0, -lift);
}

/* In mid-step each foot has a place of its own, and the body is half way between them. */
static void bake_frame(const struct routine *routine, struct clip *clip, int frame)
{
	const float time = (float)(frame * FRAME_TIME);
	const struct boxer_pose pose = boxer_pose_at(routine, time);
	const struct transform feet[] = {foot_place(routine, LEFT, time),
	                                 foot_place(routine, RIGHT, time)};
	struct transform body = transform_blend(&feet[LEFT], &feet[RIGHT], 0.5f);
	body.position.y = 0;

	const versors hips = from_angles(pose.pelvis_angles), chest = from_angles(pose.chest_angles);
	const struct transform pelvis =
		transform_rigid(place_point(&body, pose.hips), rotation_mul(body.rotation, hips));
	versors rotations[HUMAN_JOINT_COUNT];

	rotations[HUMAN_PELVIS] = pelvis.rotation;
	rotations[HUMAN_SPINE] = rotations[HUMAN_CHEST] =
		rotation_blend(NO_ROTATION, relative(hips, chest), 0.5f);
	rotations[HUMAN_NECK] = rotations[HUMAN_HEAD] =
		rotation_blend(NO_ROTATION, relative(chest, from_angles(pose.head_angles)), 0.5f);
	for (enum side side = LEFT; side < SIDE_COUNT; side++) {
		solve_arm(&pose, side, chest, rotations);
		solve_leg(&pose, side, &feet[side], &pelvis, rotations);
	}

	clip->tracks[HUMAN_PELVIS].positions[frame] = pelvis.position;
	for (enum human_joint joint = 0; joint < HUMAN_JOINT_COUNT; joint++)
		clip->tracks[joint].rotations[frame] = rotations[joint];
}

void boxer_add_clips(struct model *boxer)
{
	struct posed_model posed;

	posed_model_init(&posed, boxer);
	for (const struct routine *routine = routines; routine < routines + COUNT_OF(routines);
	     routine++) {
		const int frames = (int)lround(routine->seconds / FRAME_TIME) + 1;
		struct clip *clip = model_add_clip(boxer, routine->name, frames, FRAME_TIME);

		clip->planted = boxer->humanoid.sole;
		clip->tracks[HUMAN_PELVIS].positions = g_new(vec3s, frames);
		for (enum human_joint joint = 0; joint < HUMAN_JOINT_COUNT; joint++)
			clip->tracks[joint].rotations = g_new(versors, frames);
		for (int frame = 0; frame < frames; frame++)
			bake_frame(routine, clip, frame);
		foot_contacts_measure(&posed, clip, clip);
	}
	posed_model_finish(&posed);
}
