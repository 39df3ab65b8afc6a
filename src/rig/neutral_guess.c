/* Estimates a neutral pose for a skeleton that has none in its file. For each humanoid part it
 * looks for the body's axes in the joint's own frame: along the bone, about the hinge of its limb,
 * and from the floor while its foot is planted. Where nothing tells, the usual pose is neutral. */
#include <stdlib.h>

#include "rig/neutral_pose.h"

enum { MOST_SAMPLES = 160 };

/* A flat foot's toe joint lies this far below level from its ankle, in degrees. */
enum { LEAST_FOOT_SLOPE = 5, USUAL_FOOT_SLOPE = 28, MOST_FOOT_SLOPE = 52 };

/* One frame, upright. */
struct sample {
	versors rotations[HUMAN_PART_COUNT];
	vec3s points[HUMAN_PART_COUNT], tips[HUMAN_PART_COUNT];
};

struct guess {
	const struct model *model;
	ARRAY(struct sample) samples;
	int usual_samples; /* The mean of so many, from the first, is the usual pose. */
	bool is_regular;   /* The bones' axes follow the body's, as all but a few rigs' do. */

	/* Each takes the axes of the body in its T-pose to the joint's own frame. The last is
	 * for the pelvis's parent. */
	versors frames[HUMAN_PART_COUNT + 1];
};

/* A direction in a joint's own frame, and where it points in the T-pose. Zero means unknown. */
struct known_axis {
	vec3s own, neutral;
};

static bool has(const struct guess *guess, enum human_joint part)
{
	return guess->model->humanoid.joints[part] != NO_JOINT;
}

static void add_sample(struct guess *guess, const struct posed_model *posed)
{
	struct sample sample = {0};

	for (enum human_joint part = 0; part < HUMAN_PART_COUNT; part++) {
		const int joint = guess->model->humanoid.joints[part];
		if (joint == NO_JOINT)
			continue;
		sample.rotations[part] = posed->rotations[joint];
		sample.points[part] = mat4_origin(posed->worlds[joint]);
		sample.tips[part] = mat4_point(posed->worlds[joint], guess->model->joints.items[joint].tip);
	}
	array_append(&guess->samples, sample);
}

static void sample_clips(struct guess *guess, struct posed_model *posed)
{
	const struct model *model = guess->model;
	int64_t frames = 0, next = 0;

	array_for_each(clip, &model->clips)
		frames += clip->frame_count;
	array_for_each(clip, &model->clips) {
		for (; next < clip->frame_count; next += frames / MOST_SAMPLES + 1) {
			posed_model_set_pose(posed, clip, (int)next, model->alignment);
			add_sample(guess, posed);
		}
		next -= clip->frame_count;
	}
	if (guess->samples.count == 0)
		add_sample(guess, posed);
}

static vec3s in_frame_of(const struct sample *sample, enum human_joint part, vec3s direction)
{
	return rotation_apply(rotation_inverse(sample->rotations[part]), direction);
}

/* Returns the mean direction from one part to another, in the frame of `part`. */
static vec3s mean_direction(const struct guess *guess, enum human_joint part, enum human_joint from,
                            enum human_joint to)
{
	vec3s sum = GLMS_VEC3_ZERO;

	array_for_each(sample, &guess->samples)
		if (has(guess, from) && has(guess, to))
			sum = glms_vec3_add(
				sum,
				in_frame_of(sample, part, glms_vec3_sub(sample->points[to], sample->points[from])));
	return glms_vec3_normalize(sum);
}

/* Returns the axis about which a limb bends, in the frame of `part`, or zero if it never does. */
static vec3s hinge_of(const struct guess *guess, enum human_joint part, enum human_joint top)
{
	vec3s sum = GLMS_VEC3_ZERO;
	float most = 0;

	array_for_each(sample, &guess->samples) {
		const vec3s *points = &sample->points[top];
		const vec3s axis =
			glms_vec3_cross(vec3_towards(points[0], points[1]), vec3_towards(points[1], points[2]));
		const float bend = has(guess, top + 2) ? glms_vec3_norm(axis) : 0;

		sum = vec3_step(sum, in_frame_of(sample, part, axis), bend * bend);
		most = fmaxf(most, bend);
	}
	return most > sinf(glm_rad(20)) ? glms_vec3_normalize(sum) : GLMS_VEC3_ZERO;
}

/* Returns the nearest ancestor that is a part, or HUMAN_PART_COUNT. */
static enum human_joint part_above(const struct model *model, enum human_joint part)
{
	for (int joint = model->parents.items[model->humanoid.joints[part]]; joint != NO_PARENT;
	     joint = model->parents.items[joint])
		if (model->joints.items[joint].part < HUMAN_PART_COUNT)
			return model->joints.items[joint].part;
	return HUMAN_PART_COUNT;
}

/* Returns the frame that a part has if its usual pose, relative to its parent, is neutral. */
static versors usual_frame(const struct guess *guess, enum human_joint part)
{
	const enum human_joint above = part_above(guess->model, part);
	const struct sample *end = guess->samples.items + guess->usual_samples;
	versors sum = {0};

	for (const struct sample *sample = guess->samples.items; sample < end; sample++) {
		const versors body = above == HUMAN_PART_COUNT
		                         ? NO_ROTATION
		                         : rotation_mul(sample->rotations[above], guess->frames[above]);
		const versors frame = rotation_mul(rotation_inverse(sample->rotations[part]), body);
		sum = glms_quat_dot(sum, frame) < 0 ? glms_quat_sub(sum, frame) : glms_quat_add(sum, frame);
	}
	return glms_quat_normalize(sum);
}

/* Turns a frame until it agrees with `first`, and then about that until it is nearest `second`. */
static versors align(versors frame, struct known_axis first, struct known_axis second)
{
	if (glms_vec3_eq(first.own, 0))
		return rotation_mul(rotation_between(rotation_apply(frame, second.neutral), second.own),
		                    frame);

	frame = rotation_mul(rotation_between(rotation_apply(frame, first.neutral), first.own), frame);

	const vec3s from = vec3_reject(rotation_apply(frame, second.neutral), first.own);
	const vec3s to = vec3_reject(second.own, first.own);
	const float sine = glms_vec3_dot(glms_vec3_cross(from, to), first.own);
	return glms_vec3_norm(to) < 0.1f
	           ? frame
	           : rotation_mul(glms_quatv(atan2f(sine, glms_vec3_dot(from, to)), first.own), frame);
}

/* Returns the nearest frame that lies along the joint's axes, if that is within `degrees`. */
static versors regular_frame(const struct guess *guess, versors frame, float degrees)
{
	const vec3s x = snap_to_axis(rotation_apply(frame, AXIS_X), glm_rad(degrees));
	const vec3s y = snap_to_axis(rotation_apply(frame, AXIS_Y), glm_rad(degrees));

	return guess->is_regular && glms_vec3_max(glms_vec3_abs(x)) == 1 &&
	               glms_vec3_max(glms_vec3_abs(y)) == 1
	           ? rotation_from_axes(x, y, glms_vec3_cross(x, y))
	           : frame;
}

/* A regular rig gives a bone its parent's axes, unless the bone then seems to bend too far. */
static versors inherit(const struct guess *guess, enum human_joint part, versors parents,
                       float most_degrees)
{
	const versors usual = usual_frame(guess, part);
	return guess->is_regular && rotation_angle_between(usual, parents) < glm_rad(most_degrees)
	           ? parents
	           : usual;
}

static versors inherited_frame(const struct guess *guess, enum human_joint part, float most_degrees)
{
	return inherit(guess, part, guess->frames[part_above(guess->model, part)], most_degrees);
}

static enum human_joint next_in_trunk(const struct guess *guess, enum human_joint part)
{
	static const enum human_joint order[] = {HUMAN_PELVIS,      HUMAN_SPINE, HUMAN_CHEST,
	                                         HUMAN_UPPER_CHEST, HUMAN_NECK,  HUMAN_HEAD};
	enum human_joint next = part;

	for (int i = COUNT_OF(order) - 1; order[i] != part; i--)
		if (has(guess, order[i]) && !glms_vec3_eq(mean_direction(guess, part, part, order[i]), 0))
			next = order[i];
	return next;
}

/* The hips and the collar bones show a joint's left exactly, where they hang from it. */
static versors trunk_frame(const struct guess *guess, enum human_joint part)
{
	const enum human_joint arm = has(guess, HUMAN_LEFT_COLLAR) && has(guess, HUMAN_RIGHT_COLLAR)
	                                 ? HUMAN_LEFT_COLLAR
	                                 : HUMAN_LEFT_SHOULDER;
	const struct known_axis up = {mean_direction(guess, part, part, next_in_trunk(guess, part)),
	                              AXIS_Y};
	struct known_axis left = {.neutral = AXIS_X};

	if (part == HUMAN_PELVIS)
		left.own = mean_direction(guess, part, HUMAN_RIGHT_HIP, HUMAN_LEFT_HIP);
	else if (part == part_above(guess->model, arm))
		left.own = mean_direction(
			guess, part, arm == HUMAN_LEFT_COLLAR ? HUMAN_RIGHT_COLLAR : HUMAN_RIGHT_SHOULDER, arm);
	return regular_frame(guess, align(inherited_frame(guess, part, 75), left, up), 20);
}

/* In most rigs the neck leans forwards, by an angle that only its usual pose can show. */
static versors neck_frame(const struct guess *guess)
{
	const versors upright = trunk_frame(guess, HUMAN_NECK), usual = usual_frame(guess, HUMAN_NECK);
	const float lean = glm_deg(rotation_angle_between(upright, usual));

	return lean > 12 && lean < 30 ? usual : upright;
}

/* The head is upright even where the neck leans. */
static versors head_frame(const struct guess *guess)
{
	const versors neck = guess->frames[part_above(guess->model, HUMAN_HEAD)];
	const struct known_axis left = {
		mean_direction(guess, HUMAN_HEAD, HUMAN_RIGHT_EYE, HUMAN_LEFT_EYE), AXIS_X};

	return regular_frame(guess,
	                     align(inherit(guess, HUMAN_HEAD, regular_frame(guess, neck, 35), 75), left,
	                           (struct known_axis){0}),
	                     20);
}

/* An elbow bends forwards, and a knee backwards. A forearm rolls, which blurs its hinge, so it
 * has the upper arm's axes if they fit. */
static versors limb_frame(const struct guess *guess, enum human_joint part, enum human_joint top)
{
	const float outwards = top < HUMAN_RIGHT_SHOULDER ? 1 : -1;
	const bool is_arm = human_joint_left(top) == HUMAN_LEFT_SHOULDER;
	const struct known_axis along = {mean_direction(guess, part, part, part + 1),
	                                 is_arm ? VEC3(outwards, 0, 0) : VEC3(0, -1, 0)};
	const struct known_axis hinge = {hinge_of(guess, part, top),
	                                 is_arm ? VEC3(0, -outwards, 0) : AXIS_X};
	const versors inherited = guess->frames[part_above(guess->model, part)];
	const versors frame = align(usual_frame(guess, part), along, hinge);
	const bool inherits = guess->is_regular &&
	                      rotation_angle_between(frame, inherited) < glm_rad(part == top ? 30 : 60);

	return align(inherits ? inherited : regular_frame(guess, frame, 30), along,
	             (struct known_axis){0});
}

static versors hand_frame(const struct guess *guess, enum side side)
{
	const enum human_joint wrist = human_joint_on(side, HUMAN_LEFT_WRIST);
	const struct known_axis along = {mean_direction(guess, wrist, wrist, human_finger(side, 2)),
	                                 VEC3(side == LEFT ? 1 : -1, 0, 0)};
	const struct known_axis across = {
		mean_direction(guess, wrist, human_finger(side, 4), human_finger(side, 1)), AXIS_Z};

	return regular_frame(guess, align(inherited_frame(guess, wrist, 75), along, across), 20);
}

/* A finger is straight, but a thumb has no one direction. */
static versors finger_frame(const struct guess *guess, enum human_joint part)
{
	const int index = (int)part - HUMAN_FINGERS, joint = index % FINGER_JOINTS;
	const bool is_thumb = index / FINGER_JOINTS % FINGER_COUNT == 0;
	const versors frame = inherited_frame(guess, part, is_thumb && joint == 0 ? 20 : 100);
	const struct known_axis along = {is_thumb || joint == FINGER_JOINTS - 1
	                                     ? GLMS_VEC3_ZERO
	                                     : mean_direction(guess, part, part, part + 1),
	                                 VEC3(part < human_finger(RIGHT, 0) ? 1 : -1, 0, 0)};

	return align(frame, along, (struct known_axis){0});
}

static vec3s toe_direction(const struct guess *guess, const struct sample *sample,
                           enum human_joint ankle)
{
	return vec3_towards(sample->points[ankle],
	                    has(guess, ankle + 1) ? sample->points[ankle + 1] : sample->tips[ankle]);
}

static float foot_slope(const struct guess *guess, const struct sample *sample,
                        enum human_joint ankle)
{
	return glm_deg(asinf(glm_clamp(-toe_direction(guess, sample, ankle).y, -1, 1)));
}

/* What a planted foot is like. */
struct flat_foot {
	float highest_ankle;
	float slope;
};

/* Feet are flat in most of the frames in which their ankles are lowest. */
static struct flat_foot find_flat_foot(const struct guess *guess)
{
	const int count = SIDE_COUNT * guess->samples.count;
	const struct sample *samples = guess->samples.items;
	const vec3s *leg = &samples->points[HUMAN_LEFT_HIP];
	g_autofree float *values = g_new(float, count);
	int planted = 0;

	for (int i = 0; i < count; i++)
		values[i] = samples[i / 2].points[human_joint_on(i % 2, HUMAN_LEFT_ANKLE)].y;
	qsort(values, count, sizeof(*values), floats_ascending);

	const float highest =
		values[count / 10] +
		FLOOR_NOISE / 2 * (glms_vec3_distance(leg[0], leg[1]) + glms_vec3_distance(leg[1], leg[2]));
	for (int i = 0; i < count; i++) {
		const enum human_joint ankle = human_joint_on(i % 2, HUMAN_LEFT_ANKLE);
		const float slope = foot_slope(guess, &samples[i / 2], ankle);

		if (samples[i / 2].points[ankle].y <= highest && slope > LEAST_FOOT_SLOPE &&
		    slope < MOST_FOOT_SLOPE)
			values[planted++] = slope;
	}
	qsort(values, planted, sizeof(*values), floats_ascending);
	return (struct flat_foot){highest, planted ? values[(planted - 1) / 2] : USUAL_FOOT_SLOPE};
}

static versors foot_frame(const struct guess *guess, enum side side)
{
	const enum human_joint ankle = human_joint_on(side, HUMAN_LEFT_ANKLE);
	const struct flat_foot flat = find_flat_foot(guess);
	const struct sample *first = guess->samples.items;
	const vec3s toe = in_frame_of(first, ankle, toe_direction(guess, first, ankle));
	const float slope = glm_rad(flat.slope);
	vec3s up = GLMS_VEC3_ZERO;

	array_for_each(sample, &guess->samples)
		if (sample->points[ankle].y <= flat.highest_ankle &&
		    (glms_vec3_eq(toe, 0) || fabsf(foot_slope(guess, sample, ankle) - flat.slope) < 4))
			up = glms_vec3_add(up, in_frame_of(sample, ankle, AXIS_Y));

	const versors frame = align(inherited_frame(guess, ankle, 40),
	                            (struct known_axis){toe, VEC3(0, -sinf(slope), cosf(slope))},
	                            (struct known_axis){glms_vec3_normalize(up), AXIS_Y});
	return regular_frame(guess, frame, 5);
}

static versors frame_of(const struct guess *guess, enum human_joint part)
{
	if (part >= HUMAN_FINGERS)
		return finger_frame(guess, part);
	if (part == HUMAN_NECK)
		return neck_frame(guess);
	if (part == HUMAN_HEAD)
		return head_frame(guess);
	if (part < HUMAN_NECK || part == HUMAN_UPPER_CHEST)
		return trunk_frame(guess, part);
	if (part >= HUMAN_JOINT_COUNT)
		return inherited_frame(guess, part, 30);

	const enum side side = part < HUMAN_RIGHT_SHOULDER ? LEFT : RIGHT;
	switch (human_joint_left(part)) {
	case HUMAN_LEFT_SHOULDER:
	case HUMAN_LEFT_HIP:
		return limb_frame(guess, part, part);
	case HUMAN_LEFT_ELBOW:
	case HUMAN_LEFT_KNEE:
		return limb_frame(guess, part, part - 1);
	case HUMAN_LEFT_WRIST:
		return hand_frame(guess, side);
	case HUMAN_LEFT_ANKLE:
		return foot_frame(guess, side);
	default:
		return inherited_frame(guess, part, 15);
	}
}

static bool opens_standing(struct posed_model *posed)
{
	const struct model *model = posed->model;

	posed_model_set_pose(posed, model->clips.count ? model->clips.items : NULL, 0,
	                     model->alignment);
	return posed_model_stands(posed);
}

void neutral_pose_guess(struct posed_model *posed)
{
	const struct model *model = posed->model;
	struct guess guess = {model};

	for (enum human_joint part = 0; part <= HUMAN_PART_COUNT; part++)
		guess.frames[part] = NO_ROTATION;
	sample_clips(&guess, posed);
	guess.is_regular = posed_model_has_axis_across(posed, HUMAN_PELVIS);

	/* With no convention to go by, a capture's opening stance is the best evidence. */
	guess.usual_samples = !guess.is_regular && opens_standing(posed) ? 1 : guess.samples.count;
	posed_model_set_pose(posed, NULL, 0, model->alignment);
	for (int joint = 0; joint < model->joints.count; joint++) {
		const enum human_joint part = model->joints.items[joint].part;
		if (part == HUMAN_PART_COUNT)
			continue;
		guess.frames[part] = glms_quat_normalize(frame_of(&guess, part));
		posed_model_set_rotation(posed, joint, rotation_inverse(guess.frames[part]));
	}
	g_free(guess.samples.items);
}
