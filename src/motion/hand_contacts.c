#include "motion/hand_contacts.h"

#include "rig/body_volume.h"

/* The gaps, in arm lengths, at which a touch is certain and at which it begins to count. Hands are
 * compared by their middles, which stay apart when only the fingers meet. */
#define HANDS_MEET 0.14f
#define HANDS_APART 0.45f
#define ON_HEAD 0.05f
#define OFF_HEAD 0.32f

/* Trackers give no skull, so a person has a usual adult's. These are in metres. */
#define HEAD_RADIUS 0.1f
#define NECK_LENGTH 0.11f
#define HEAD_CENTRE VEC3(0, 0.08f, 0.015f)

struct performer {
	struct hand_capsule hands[SIDE_COUNT]; /* Their ends are posed. */
	struct posed_volume head;
	float arm_length;
};

/* `offset` joins the centres of two things whose radii add up to `touching`. */
static struct touch touch_of(vec3s offset, float touching, float arm_length, vec2s range)
{
	const float distance = fmaxf(glms_vec3_norm(offset), touching);
	const float gap = (distance - touching) / arm_length;
	if (!(distance > 0 && gap < range.y))
		return (struct touch){0};
	return (struct touch){1 - glm_smoothstep(range.x, range.y, gap),
	                      glms_vec3_divs(offset, distance), gap};
}

static void find_head_touch(struct hand_contacts *contacts, const struct performer *performer,
                            enum side side)
{
	const struct hand_capsule *hand = &performer->hands[side];
	const vec3s span = glms_vec3_sub(hand->tip, hand->heel);
	const float nearest = segment_nearest(span, glms_vec3_sub(performer->head.bottom, hand->heel));
	const struct volume_ray ray =
		volume_ray_to(&performer->head, vec3_step(hand->heel, span, nearest));

	contacts->nearest[side] = nearest;
	contacts->head[side] = touch_of(ray.offset, volume_radius(&performer->head, ray) + hand->radius,
	                                performer->arm_length, (vec2s){{ON_HEAD, OFF_HEAD}});
}

static struct hand_contacts contacts_of(const struct performer *performer)
{
	const struct hand_capsule *left = &performer->hands[LEFT], *right = &performer->hands[RIGHT];
	const vec3s apart = glms_vec3_sub(glms_vec3_center(left->heel, left->tip),
	                                  glms_vec3_center(right->heel, right->tip));
	struct hand_contacts contacts = {
		.hands = touch_of(apart, left->radius + right->radius, performer->arm_length,
	                      (vec2s){{HANDS_MEET, HANDS_APART}}),
		.hand_radius = (left->radius + right->radius) / 2 / performer->arm_length,
	};

	for (enum side side = LEFT; side < SIDE_COUNT; side++)
		if (performer->head.volume->largest_radius > 0)
			find_head_touch(&contacts, performer, side);
	return contacts;
}

static struct hand_capsule pose_hand(struct hand_capsule hand, vec3s wrist, versors rotation)
{
	return (struct hand_capsule){glms_vec3_add(wrist, rotation_apply(rotation, hand.heel)),
	                             glms_vec3_add(wrist, rotation_apply(rotation, hand.tip)),
	                             hand.radius};
}

struct hand_contacts hand_contacts_of_model(const struct model *model, const mat4s *worlds,
                                            const versors *rotations)
{
	const struct physique *physique = &model->physique;
	if (physique->arm_length == 0)
		return (struct hand_contacts){0};

	struct performer performer = {
		.head = volume_pose(&physique->volumes[VOLUME_HEAD], worlds, rotations),
		.arm_length = physique->arm_length};
	for (enum side side = LEFT; side < SIDE_COUNT; side++) {
		const enum human_joint wrist = human_joint_on(side, HUMAN_LEFT_WRIST);
		const int joint = model->humanoid.joints[wrist];
		performer.hands[side] = pose_hand(physique->arms[side].hand, mat4_origin(worlds[joint]),
		                                  humanoid_turn(&model->humanoid, rotations, wrist));
	}
	return contacts_of(&performer);
}

/* Returns a wrist's offset from the point between the shoulders. */
static vec3s person_wrist(const versors *rotations, const float *lengths, enum side side)
{
	const versors *arm = &rotations[human_joint_on(side, HUMAN_LEFT_SHOULDER)];
	const float *bones = &lengths[bone_vector_on(side, BONE_VECTOR_UPPER_ARM)];
	const vec3s outwards = VEC3(side == LEFT ? 1 : -1, 0, 0);
	vec3s point = glms_vec3_scale(rotation_apply(rotations[HUMAN_CHEST], outwards),
	                              lengths[BONE_VECTOR_SHOULDERS] / 2);

	for (int i = 0; i < 2; i++)
		point = vec3_step(point, rotation_apply(arm[i], outwards), bones[i]);
	return point;
}

struct hand_contacts hand_contacts_of_person(const versors rotations[HUMAN_PART_COUNT],
                                             const float lengths[BONE_VECTOR_COUNT])
{
	const float arm_length = lengths[BONE_VECTOR_UPPER_ARM] + lengths[BONE_VECTOR_FOREARM];
	const float size = arm_length / (bone_vector_usual_length(BONE_VECTOR_UPPER_ARM) +
	                                 bone_vector_usual_length(BONE_VECTOR_FOREARM));
	const vec3s centre = vec3_step(rotation_apply(rotations[HUMAN_HEAD], HEAD_CENTRE),
	                               rotation_apply(rotations[HUMAN_NECK], AXIS_Y), NECK_LENGTH);
	struct body_volume ball = {.largest_radius = size * HEAD_RADIUS};
	struct performer performer = {
		.head = {&ball, glms_vec3_scale(centre, size), .turns = {NO_ROTATION, NO_ROTATION}},
		.arm_length = arm_length,
	};

	for (int row = 0; row < VOLUME_ROWS; row++)
		for (int column = 0; column < VOLUME_COLUMNS; column++)
			ball.radii[row][column] = ball.largest_radius;
	for (enum side side = LEFT; side < SIDE_COUNT; side++)
		performer.hands[side] =
			pose_hand(usual_hand(side, arm_length), person_wrist(rotations, lengths, side),
		              rotations[human_joint_on(side, HUMAN_LEFT_WRIST)]);
	return contacts_of(&performer);
}
