#include "motion/tracking/depth_from_2d.h"

/* Bones are taken to be short until they are seen to be longer: too little depth looks right, and
 * too much does not. */
#define SHORTEST 0.85f
#define MOST_GROWTH 0.25f

static float length_of(const struct depth *depth, int bone_vector)
{
	return (SHORTEST + depth->growth[bone_vector_left(bone_vector)]) *
	       bone_vector_usual_length(bone_vector);
}

static void learn_lengths(struct depth *depth, const struct bone_vectors *bone_vectors,
                          float interval)
{
	for (int bone_vector = 0; bone_vector < BONE_VECTOR_COUNT; bone_vector++) {
		float *growth = &depth->growth[bone_vector_left(bone_vector)];
		const float shown = glms_vec3_norm(bone_vectors->vectors[bone_vector]) /
		                        bone_vector_usual_length(bone_vector) -
		                    SHORTEST;
		if (bone_vectors_have(bone_vectors, bone_vector))
			*growth = glm_lerp(*growth, glm_clamp(shown, 0, MOST_GROWTH),
			                   follow_share(interval, shown > *growth ? 0.3f : 20));
	}
}

/* The sine of a bone's angle to the picture. Near its full length a little noise would make much of
 * that, so there it is held back. */
static float leaning(const struct depth *depth, const struct bone_vectors *bone_vectors,
                     int bone_vector)
{
	const float shown = fminf(
		glms_vec3_norm(bone_vectors->vectors[bone_vector]) / length_of(depth, bone_vector), 1);
	return bone_vectors_have(bone_vectors, bone_vector)
	           ? sqrtf(1 - shown * shown) * (1 - glm_smoothstep(0.75f, 1, shown))
	           : 0;
}

/* `way` is negative for away from the camera, and near zero for no opinion. */
static void lean(const struct depth *depth, struct bone_vectors *bone_vectors, int bone_vector,
                 float way)
{
	bone_vectors->vectors[bone_vector].z =
		tanhf(way) * leaning(depth, bone_vectors, bone_vector) * length_of(depth, bone_vector);
}

/* The head's turn from the camera towards +X, or NAN. */
static float head_turn(const struct keypoints *picture, const struct bone_vectors *bone_vectors)
{
	const bool left_ear = keypoints_has(picture, KEYPOINT_EAR);

	if (bone_vectors_have(bone_vectors, BONE_VECTOR_FACE))
		return atan2f(
			bone_vectors->vectors[BONE_VECTOR_FACE].x / bone_vector_usual_length(BONE_VECTOR_FACE),
			bone_vectors->vectors[BONE_VECTOR_EARS].x / bone_vector_usual_length(BONE_VECTOR_EARS));
	if (!keypoints_has(picture, KEYPOINT_NOSE) ||
	    left_ear == keypoints_has(picture, keypoint_on(RIGHT, KEYPOINT_EAR)))
		return NAN;
	return glm_rad(left_ear ? -50 : 50); /* enough to hide the other ear */
}

/* Ears and nose, as they would be on a head that looks so. */
static void model_head(struct bone_vectors *bone_vectors, float turn)
{
	const uint32_t both = 1U << BONE_VECTOR_EARS | 1U << BONE_VECTOR_FACE;
	const vec3s ears = bone_vectors->vectors[BONE_VECTOR_EARS],
				face = bone_vectors->vectors[BONE_VECTOR_FACE];
	const bool whole = bone_vectors_have(bone_vectors, BONE_VECTOR_FACE);
	const float roll = whole ? atanf(ears.y / bone_vector_usual_length(BONE_VECTOR_EARS)) : 0;

	/* Trackers differ in how high they put the ears, and cameras in how high they stand. */
	const float nod =
		whole ? 0.5f * (atanf(-face.y / bone_vector_usual_length(BONE_VECTOR_FACE)) - NOSE_DROOP)
			  : 0;

	bone_vectors->seen &= ~both;
	if (isnan(turn))
		return;
	const versors head = rotation_from_euler(VEC3(nod, turn, roll), EULER_ZXY);
	bone_vectors->seen |= both;
	bone_vectors->vectors[BONE_VECTOR_EARS] =
		rotation_apply(head, VEC3(bone_vector_usual_length(BONE_VECTOR_EARS), 0, 0));
	bone_vectors->vectors[BONE_VECTOR_FACE] =
		rotation_apply(rotation_mul(head, rotation_about(0, NOSE_DROOP)),
	                   VEC3(0, 0, bone_vector_usual_length(BONE_VECTOR_FACE)));
}

/* Narrow shoulders do not say which of them is nearer. Nose, toes and knees do, for they all point
 * the way that the body faces. */
static float side_shown(const struct bone_vectors *bone_vectors, float head)
{
	float sum = isnan(head) ? 0 : sinf(head);

	for (enum side side = LEFT; side < SIDE_COUNT; side++) {
		const int thigh = bone_vector_on(side, BONE_VECTOR_THIGH),
				  foot = bone_vector_on(side, BONE_VECTOR_FOOT);
		if (bone_vectors_have(bone_vectors, foot))
			sum += bone_vectors->vectors[foot].x / bone_vector_usual_length(foot);
		if (bone_vectors_have(bone_vectors, thigh) && bone_vectors_have(bone_vectors, thigh + 1))
			sum += (bone_vectors->vectors[thigh].x - bone_vectors->vectors[thigh + 1].x) /
			       bone_vector_usual_length(thigh);
	}
	return tanhf(4 * sum);
}

/* Returns the way that the chest faces. To change sides a body must pass through facing the camera,
 * so the farther it is turned, the more it takes to be believed. */
static vec3s turn_trunk(struct depth *depth, struct bone_vectors *bone_vectors, float head,
                        float interval)
{
	const float turned = leaning(depth, bone_vectors, BONE_VECTOR_SHOULDERS);
	const float patience = 0.05f + turned * fabsf(depth->side);

	depth->side =
		glm_lerp(depth->side, side_shown(bone_vectors, head), follow_share(interval, patience));
	lean(depth, bone_vectors, BONE_VECTOR_SHOULDERS, -3 * depth->side);

	const vec3s left = bone_vectors_have(bone_vectors, BONE_VECTOR_SHOULDERS)
	                       ? vec3_unit_or(bone_vectors->vectors[BONE_VECTOR_SHOULDERS], AXIS_X)
	                       : AXIS_X;
	depth->hips_aside = glm_lerp(depth->hips_aside, -left.z, follow_share(interval, 0.2f));
	bone_vectors->vectors[BONE_VECTOR_HIPS].z =
		-depth->hips_aside * bone_vector_usual_length(BONE_VECTOR_HIPS);
	return glms_vec3_cross(left, AXIS_Y);
}

/* A bone that swings towards the way the body faces, as the picture shows it, does so in depth too.
 * Where the picture cannot show that, its `habit` decides: 1 for forwards. */
static void lean_limb(const struct depth *depth, struct bone_vectors *bone_vectors, int bone_vector,
                      vec3s forward, float habit)
{
	const float ahead =
		bone_vectors->vectors[bone_vector].x / length_of(depth, bone_vector) * forward.x;
	lean(depth, bone_vectors, bone_vector,
	     forward.z * (12 * ahead + 3 * habit * forward.z * forward.z));
}

/* A hand that shows over the trunk or the face is in front of it, however long the arm looks. */
static void clear_the_trunk(struct bone_vectors *bone_vectors, enum side side, vec3s forward)
{
	const int upper = bone_vector_on(side, BONE_VECTOR_UPPER_ARM);
	if (!bone_vectors_have(bone_vectors, upper) || !bone_vectors_have(bone_vectors, upper + 1) ||
	    forward.z < 0)
		return;

	vec3s *arm = &bone_vectors->vectors[upper];
	const vec3s wrist =
		vec3_step(glms_vec3_add(arm[0], arm[1]), bone_vectors->vectors[BONE_VECTOR_SHOULDERS],
	              side == LEFT ? 0.5f : -0.5f);
	const float over = (1 - glm_smoothstep(0.08f, 0.16f, fabsf(wrist.x))) *
	                   (1 - glm_smoothstep(0.25f, 0.4f, wrist.y));
	const float lacking = fmaxf(0.22f - wrist.z, 0) * over * forward.z * forward.z;

	arm[0].z += lacking / 2;
	arm[1].z += lacking / 2;
}

void depth_guess(struct depth *depth, const struct keypoints *picture,
                 struct bone_vectors *bone_vectors, float interval)
{
	const float head = head_turn(picture, bone_vectors);

	learn_lengths(depth, bone_vectors, interval);
	const vec3s forward = turn_trunk(depth, bone_vectors, head, interval);
	model_head(bone_vectors, head);
	lean(depth, bone_vectors, BONE_VECTOR_SPINE, 3 * forward.z);

	for (enum side side = LEFT; side < SIDE_COUNT; side++) {
		lean_limb(depth, bone_vectors, bone_vector_on(side, BONE_VECTOR_UPPER_ARM), forward, 0.7f);
		lean(depth, bone_vectors, bone_vector_on(side, BONE_VECTOR_FOREARM), 4 * forward.z);
		clear_the_trunk(bone_vectors, side, forward);
		lean_limb(depth, bone_vectors, bone_vector_on(side, BONE_VECTOR_THIGH), forward, 1);
		lean_limb(depth, bone_vectors, bone_vector_on(side, BONE_VECTOR_SHIN), forward, -1);

		/* Hands are too small to read. Feet point forwards by the rest of their length. */
		vec3s *foot = &bone_vectors->vectors[bone_vector_on(side, BONE_VECTOR_FOOT)];
		const float length = bone_vector_usual_length(BONE_VECTOR_FOOT);
		foot->z = tanhf(3 * forward.z) * sqrtf(fmaxf(length * length - glms_vec3_norm2(*foot), 0));
		bone_vectors->seen &= ~(3U << bone_vector_on(side, BONE_VECTOR_HAND));
	}
}

/* Not those of the arms, which would be late with a punch at the camera. */
void depth_steady(struct depth *depth, struct bone_vectors *bone_vectors, float interval)
{
	for (int bone_vector = 0; bone_vector < BONE_VECTOR_COUNT; bone_vector++) {
		const bool in_arm = bone_vector_left(bone_vector) == BONE_VECTOR_UPPER_ARM ||
		                    bone_vector_left(bone_vector) == BONE_VECTOR_FOREARM;
		float *z = &bone_vectors->vectors[bone_vector].z, *last = &depth->steadied[bone_vector];
		if (bone_vectors_have(bone_vectors, bone_vector) && !in_arm)
			*z = *last = glm_lerp(*last, *z, follow_share(interval, 0.1f));
	}
}
