#include "motion/tracking/depth_from_2d.h"

/* Bones are taken to be short until they are seen to be longer: too little depth looks right, and
 * too much does not. */
#define SHORTEST 0.85f
#define MOST_EXTRA_LENGTH 0.25f

static float length_of(const struct depth *depth, int bone)
{
	return (SHORTEST + depth->extra_length[bone_vector_left(bone)]) *
	       bone_vector_usual_length(bone);
}

static void learn_lengths(struct depth *depth, const struct bone_vectors *bones, float interval)
{
	for (int bone = 0; bone < BONE_VECTOR_COUNT; bone++) {
		float *extra_length = &depth->extra_length[bone_vector_left(bone)];
		const float shown =
			glms_vec3_norm(bones->vectors[bone]) / bone_vector_usual_length(bone) - SHORTEST;
		if (bone_vectors_have(bones, bone))
			*extra_length = glm_lerp(*extra_length, glm_clamp(shown, 0, MOST_EXTRA_LENGTH),
			                         follow_share(interval, shown > *extra_length ? 0.3f : 20));
	}
}

/* Returns the sine of a bone's angle to the image plane. Near the bone's full length a little noise
 * would give a large angle, so the result is attenuated there. */
static float leaning(const struct depth *depth, const struct bone_vectors *bones, int bone)
{
	const float shown = fminf(glms_vec3_norm(bones->vectors[bone]) / length_of(depth, bone), 1);
	return bone_vectors_have(bones, bone)
	           ? sqrtf(1 - shown * shown) * (1 - glm_smoothstep(0.75f, 1, shown))
	           : 0;
}

/* Sets a bone's depth. `way` is negative for away from the camera, and near zero if unknown. */
static void lean(const struct depth *depth, struct bone_vectors *bones, int bone, float way)
{
	bones->vectors[bone].z = tanhf(way) * leaning(depth, bones, bone) * length_of(depth, bone);
}

/* Returns the head's yaw from the camera towards +X, or NAN if it is unknown. */
static float head_yaw(const struct keypoints *picture, const struct bone_vectors *bones)
{
	const bool left_ear = keypoints_has(picture, KEYPOINT_EAR);

	if (bone_vectors_have(bones, BONE_VECTOR_FACE))
		return atan2f(
			bones->vectors[BONE_VECTOR_FACE].x / bone_vector_usual_length(BONE_VECTOR_FACE),
			bones->vectors[BONE_VECTOR_EARS].x / bone_vector_usual_length(BONE_VECTOR_EARS));
	if (!keypoints_has(picture, KEYPOINT_NOSE) ||
	    left_ear == keypoints_has(picture, keypoint_on(RIGHT, KEYPOINT_EAR)))
		return NAN;
	return glm_rad(left_ear ? -50 : 50); /* This yaw is enough to hide the other ear. */
}

/* Replaces the ear and face vectors with those of a model head that has the yaw `turn`. */
static void model_head(struct bone_vectors *bones, float turn)
{
	const uint32_t both = 1U << BONE_VECTOR_EARS | 1U << BONE_VECTOR_FACE;
	const vec3s ears = bones->vectors[BONE_VECTOR_EARS], face = bones->vectors[BONE_VECTOR_FACE];
	const bool whole = bone_vectors_have(bones, BONE_VECTOR_FACE);
	const float roll = whole ? atanf(ears.y / bone_vector_usual_length(BONE_VECTOR_EARS)) : 0;

	/* Trackers differ in how high they put the ears, and cameras in how high they stand. */
	const float nod =
		whole ? 0.5f * (atanf(-face.y / bone_vector_usual_length(BONE_VECTOR_FACE)) - NOSE_DROOP)
			  : 0;

	bones->seen &= ~both;
	if (isnan(turn))
		return;
	const versors head = rotation_from_euler(VEC3(nod, turn, roll), EULER_ZXY);
	bones->seen |= both;
	bones->vectors[BONE_VECTOR_EARS] =
		rotation_apply(head, VEC3(bone_vector_usual_length(BONE_VECTOR_EARS), 0, 0));
	bones->vectors[BONE_VECTOR_FACE] =
		rotation_apply(rotation_mul(head, rotation_about(0, NOSE_DROOP)),
	                   VEC3(0, 0, bone_vector_usual_length(BONE_VECTOR_FACE)));
}

/* Narrow shoulders do not say which of them is nearer. Nose, toes and knees do, for they all point
 * the way that the body faces. */
static float side_shown(const struct bone_vectors *bones, float head)
{
	float sum = isnan(head) ? 0 : sinf(head);

	for (enum side side = LEFT; side < SIDE_COUNT; side++) {
		const int thigh = bone_vector_on(side, BONE_VECTOR_THIGH),
				  foot = bone_vector_on(side, BONE_VECTOR_FOOT);
		if (bone_vectors_have(bones, foot))
			sum += bones->vectors[foot].x / bone_vector_usual_length(foot);
		if (bone_vectors_have(bones, thigh) && bone_vectors_have(bones, thigh + 1))
			sum += (bones->vectors[thigh].x - bones->vectors[thigh + 1].x) /
			       bone_vector_usual_length(thigh);
	}
	return tanhf(4 * sum);
}

/* Returns the direction that the chest faces. To change sides a body must pass through facing the
 * camera, so the farther it is turned, the more slowly the side may change. */
static vec3s turn_trunk(struct depth *depth, struct bone_vectors *bones, float head, float interval)
{
	const float turned = leaning(depth, bones, BONE_VECTOR_SHOULDERS);
	const float time_constant = 0.05f + turned * fabsf(depth->facing);

	depth->facing =
		glm_lerp(depth->facing, side_shown(bones, head), follow_share(interval, time_constant));
	lean(depth, bones, BONE_VECTOR_SHOULDERS, -3 * depth->facing);

	const vec3s left = bone_vectors_have(bones, BONE_VECTOR_SHOULDERS)
	                       ? vec3_unit_or(bones->vectors[BONE_VECTOR_SHOULDERS], AXIS_X)
	                       : AXIS_X;
	depth->hips_sine = glm_lerp(depth->hips_sine, -left.z, follow_share(interval, 0.2f));
	bones->vectors[BONE_VECTOR_HIPS].z =
		-depth->hips_sine * bone_vector_usual_length(BONE_VECTOR_HIPS);
	return glms_vec3_cross(left, AXIS_Y);
}

/* A bone that swings towards the way the body faces, as the picture shows it, does so in depth too.
 * Where the picture cannot show that, its `prior` decides: 1 for forwards. */
static void lean_limb(const struct depth *depth, struct bone_vectors *bones, int bone,
                      vec3s forward, float prior)
{
	const float ahead = bones->vectors[bone].x / length_of(depth, bone) * forward.x;
	lean(depth, bones, bone, forward.z * (12 * ahead + 3 * prior * forward.z * forward.z));
}

/* A hand that shows over the trunk or the face is in front of it, however long the arm looks. */
static void clear_the_trunk(struct bone_vectors *bones, enum side side, vec3s forward)
{
	const int upper = bone_vector_on(side, BONE_VECTOR_UPPER_ARM);
	if (!bone_vectors_have(bones, upper) || !bone_vectors_have(bones, upper + 1) || forward.z < 0)
		return;

	vec3s *arm = &bones->vectors[upper];
	const vec3s wrist =
		vec3_step(glms_vec3_add(arm[0], arm[1]), bones->vectors[BONE_VECTOR_SHOULDERS],
	              side == LEFT ? 0.5f : -0.5f);
	const float over = (1 - glm_smoothstep(0.08f, 0.16f, fabsf(wrist.x))) *
	                   (1 - glm_smoothstep(0.25f, 0.4f, wrist.y));
	const float lacking = fmaxf(0.22f - wrist.z, 0) * over * forward.z * forward.z;

	arm[0].z += lacking / 2;
	arm[1].z += lacking / 2;
}

/* The guessed depths are noisier than the picture that they come from, so they are low-pass
 * filtered. The arms are not filtered, because a punch at the camera would lag. */
static void smooth_depths(struct depth *depth, struct bone_vectors *bones, float interval)
{
	for (int bone = 0; bone < BONE_VECTOR_COUNT; bone++) {
		const bool in_arm = bone_vector_left(bone) == BONE_VECTOR_UPPER_ARM ||
		                    bone_vector_left(bone) == BONE_VECTOR_FOREARM;
		float *z = &bones->vectors[bone].z, *last = &depth->smoothed[bone];
		if (bone_vectors_have(bones, bone) && !in_arm)
			*z = *last = glm_lerp(*last, *z, follow_share(interval, 0.1f));
	}
}

void depth_guess(struct depth *depth, const struct keypoints *picture, struct bone_vectors *bones,
                 float interval, float smoothing_interval)
{
	const float head = head_yaw(picture, bones);

	learn_lengths(depth, bones, interval);
	const vec3s forward = turn_trunk(depth, bones, head, interval);
	model_head(bones, head);
	lean(depth, bones, BONE_VECTOR_SPINE, 3 * forward.z);

	for (enum side side = LEFT; side < SIDE_COUNT; side++) {
		lean_limb(depth, bones, bone_vector_on(side, BONE_VECTOR_UPPER_ARM), forward, 0.7f);
		lean(depth, bones, bone_vector_on(side, BONE_VECTOR_FOREARM), 4 * forward.z);
		clear_the_trunk(bones, side, forward);
		lean_limb(depth, bones, bone_vector_on(side, BONE_VECTOR_THIGH), forward, 1);
		lean_limb(depth, bones, bone_vector_on(side, BONE_VECTOR_SHIN), forward, -1);

		/* Hands are too small to estimate. Feet point forwards by the rest of their length. */
		vec3s *foot = &bones->vectors[bone_vector_on(side, BONE_VECTOR_FOOT)];
		const float length = bone_vector_usual_length(BONE_VECTOR_FOOT);
		foot->z = tanhf(3 * forward.z) * sqrtf(fmaxf(length * length - glms_vec3_norm2(*foot), 0));
		bones->seen &= ~(3U << bone_vector_on(side, BONE_VECTOR_HAND));
	}
	smooth_depths(depth, bones, smoothing_interval);
}
