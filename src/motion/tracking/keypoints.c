#include "motion/tracking/keypoints.h"

vec3s keypoints_middle(const struct keypoints *keypoints, enum keypoint left)
{
	return glms_vec3_center(keypoints->points[left], keypoints->points[keypoint_on(RIGHT, left)]);
}

static float share_of_each(const struct keypoints *keypoints)
{
	return keypoints->seen ? 1 / (float)__builtin_popcount(keypoints->seen) : 0;
}

vec3s keypoints_centre(const struct keypoints *keypoints)
{
	vec3s sum = GLMS_VEC3_ZERO;
	for (int point = 0; point < KEYPOINT_COUNT; point++)
		if (keypoints_has(keypoints, point))
			sum = glms_vec3_add(sum, keypoints->points[point]);
	return glms_vec3_scale(sum, share_of_each(keypoints));
}

float keypoints_spread(const struct keypoints *keypoints)
{
	const vec3s centre = keypoints_centre(keypoints);
	float sum = 0;
	for (int point = 0; point < KEYPOINT_COUNT; point++)
		if (keypoints_has(keypoints, point))
			sum += glms_vec3_distance(centre, keypoints->points[point]);
	return sum * share_of_each(keypoints);
}

void keypoints_mirror(struct keypoints *keypoints)
{
	const struct keypoints real = *keypoints;

	keypoints->seen = 0;
	for (enum side side = LEFT; side < SIDE_COUNT; side++) {
		for (enum keypoint left = KEYPOINT_NOSE; left <= KEYPOINT_TOE; left++) {
			const int point = keypoint_on(side, left), twin = keypoint_on(other_side(side), left);
			keypoints->points[point] = vec3_mirrored(real.points[twin]);
			keypoints->seen |= (uint32_t)keypoints_has(&real, twin) << point;
		}
	}
}

#define ON_RIGHT(keypoint) ((keypoint) + KEYPOINTS_A_SIDE)
#define AT(keypoint) keypoint, keypoint
#define BETWEEN(keypoint) keypoint, ON_RIGHT(keypoint)

static const struct {
	float usual_length;
	int ends[4]; /* The bone runs from the midpoint of the first two to that of the others. */
} bone_table[] = {
	[BONE_VECTOR_HIPS] = {0.2f, {AT(ON_RIGHT(KEYPOINT_HIP)), AT(KEYPOINT_HIP)}},
	[BONE_VECTOR_SPINE] = {0.5f, {BETWEEN(KEYPOINT_HIP), BETWEEN(KEYPOINT_SHOULDER)}},
	[BONE_VECTOR_SHOULDERS] = {0.34f, {AT(ON_RIGHT(KEYPOINT_SHOULDER)), AT(KEYPOINT_SHOULDER)}},
	[BONE_VECTOR_EARS] = {0.15f, {AT(ON_RIGHT(KEYPOINT_EAR)), AT(KEYPOINT_EAR)}},
	[BONE_VECTOR_FACE] = {0.11f, {BETWEEN(KEYPOINT_EAR), AT(KEYPOINT_NOSE)}},
	[BONE_VECTOR_UPPER_ARM] = {0.28f, {AT(KEYPOINT_SHOULDER), AT(KEYPOINT_ELBOW)}},
	[BONE_VECTOR_FOREARM] = {0.25f, {AT(KEYPOINT_ELBOW), AT(KEYPOINT_WRIST)}},
	[BONE_VECTOR_HAND] = {0.08f, {AT(KEYPOINT_WRIST), KEYPOINT_PINKY, KEYPOINT_INDEX}},
	[BONE_VECTOR_KNUCKLES] = {0.05f, {AT(KEYPOINT_PINKY), AT(KEYPOINT_INDEX)}},
	[BONE_VECTOR_THIGH] = {0.41f, {AT(KEYPOINT_HIP), AT(KEYPOINT_KNEE)}},
	[BONE_VECTOR_SHIN] = {0.41f, {AT(KEYPOINT_KNEE), AT(KEYPOINT_ANKLE)}},
	[BONE_VECTOR_FOOT] = {0.19f, {AT(KEYPOINT_HEEL), AT(KEYPOINT_TOE)}},
};

struct bone_vectors keypoints_bone_vectors(const struct keypoints *keypoints)
{
	struct bone_vectors bones = {0};

	for (int bone = 0; bone < BONE_VECTOR_COUNT; bone++) {
		const enum side side = bone > BONE_VECTOR_FOOT ? RIGHT : LEFT;
		vec3s ends[4];
		bool seen = true;

		for (int i = 0; i < 4; i++) {
			const int point = keypoint_on(side, bone_table[bone_vector_left(bone)].ends[i]);
			ends[i] = keypoints->points[point];
			seen &= keypoints_has(keypoints, point);
		}
		if (seen)
			bones.vectors[bone] = glms_vec3_sub(glms_vec3_center(ends[2], ends[3]),
			                                    glms_vec3_center(ends[0], ends[1]));

		/* In a picture a bone may point at the camera, but in the world it must have a length. */
		if (seen && (keypoints->flat || !glms_vec3_eq(bones.vectors[bone], 0)))
			bones.seen |= 1U << bone;
	}
	return bones;
}

float bone_vector_usual_length(int bone)
{
	return bone_table[bone_vector_left(bone)].usual_length;
}

bool bone_vectors_show_a_person(const struct bone_vectors *bones)
{
	int long_ones = 0;
	for (int bone = 0; bone < BONE_VECTOR_COUNT; bone++)
		long_ones += bone_vector_is_long(bone) && !glms_vec3_eq(bones->vectors[bone], 0);
	return long_ones >= 2 || (long_ones == 1 && bone_vectors_have(bones, BONE_VECTOR_FACE));
}

void bone_vectors_scale(struct bone_vectors *bones, vec3s factors)
{
	for (int bone = 0; bone < BONE_VECTOR_COUNT; bone++)
		bones->vectors[bone] = glms_vec3_mul(bones->vectors[bone], factors);
}
