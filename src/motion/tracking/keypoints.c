#include "motion/tracking/keypoints.h"

#include "base/array.h"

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

static void put(struct bone_vectors *bones, int bone, bool seen, vec3s from, vec3s to)
{
	if (seen) {
		bones->vectors[bone] = glms_vec3_sub(to, from);
		bones->seen |= 1U << bone;
	}
}

static void join(struct bone_vectors *bones, int bone, const struct keypoints *keypoints, int from,
                 int to)
{
	put(bones, bone, keypoints_has(keypoints, from) && keypoints_has(keypoints, to),
	    keypoints->points[from], keypoints->points[to]);
}

static void join_side(struct bone_vectors *bones, const struct keypoints *keypoints, enum side side)
{
	static const struct {
		enum bone_vector bone;
		enum keypoint from, to;
	} plain[] = {
		{BONE_VECTOR_UPPER_ARM, KEYPOINT_SHOULDER, KEYPOINT_ELBOW},
		{BONE_VECTOR_FOREARM, KEYPOINT_ELBOW, KEYPOINT_WRIST},
		{BONE_VECTOR_KNUCKLES, KEYPOINT_PINKY, KEYPOINT_INDEX},
		{BONE_VECTOR_THIGH, KEYPOINT_HIP, KEYPOINT_KNEE},
		{BONE_VECTOR_SHIN, KEYPOINT_KNEE, KEYPOINT_ANKLE},
		{BONE_VECTOR_FOOT, KEYPOINT_HEEL, KEYPOINT_TOE},
	};
	const int wrist = keypoint_on(side, KEYPOINT_WRIST), pinky = wrist + 1, index = wrist + 2;

	for (int i = 0; i < COUNT_OF(plain); i++)
		join(bones, bone_vector_on(side, plain[i].bone), keypoints,
		     keypoint_on(side, plain[i].from), keypoint_on(side, plain[i].to));
	put(bones, bone_vector_on(side, BONE_VECTOR_HAND), (keypoints->seen >> wrist & 7) == 7,
	    keypoints->points[wrist],
	    glms_vec3_center(keypoints->points[pinky], keypoints->points[index]));
}

struct bone_vectors keypoints_bone_vectors(const struct keypoints *keypoints)
{
	struct bone_vectors bones = {0};

	join(&bones, BONE_VECTOR_HIPS, keypoints, keypoint_on(RIGHT, KEYPOINT_HIP), KEYPOINT_HIP);
	join(&bones, BONE_VECTOR_SHOULDERS, keypoints, keypoint_on(RIGHT, KEYPOINT_SHOULDER),
	     KEYPOINT_SHOULDER);
	join(&bones, BONE_VECTOR_EARS, keypoints, keypoint_on(RIGHT, KEYPOINT_EAR), KEYPOINT_EAR);
	put(&bones, BONE_VECTOR_SPINE,
	    keypoints_has_both(keypoints, KEYPOINT_HIP) &&
	        keypoints_has_both(keypoints, KEYPOINT_SHOULDER),
	    keypoints_middle(keypoints, KEYPOINT_HIP), keypoints_middle(keypoints, KEYPOINT_SHOULDER));
	put(&bones, BONE_VECTOR_FACE,
	    keypoints_has_both(keypoints, KEYPOINT_EAR) && keypoints_has(keypoints, KEYPOINT_NOSE),
	    keypoints_middle(keypoints, KEYPOINT_EAR), keypoints->points[KEYPOINT_NOSE]);
	for (enum side side = LEFT; side < SIDE_COUNT; side++)
		join_side(&bones, keypoints, side);

	/* In a picture a bone may point at the camera, but in the world it must have a length. */
	for (int bone = 0; !keypoints->flat && bone < BONE_VECTOR_COUNT; bone++)
		if (glms_vec3_eq(bones.vectors[bone], 0))
			bones.seen &= ~(1U << bone);
	return bones;
}

float bone_vector_usual_length(int bone)
{
	static const float lengths[] = {
		[BONE_VECTOR_HIPS] = 0.2f,     [BONE_VECTOR_SPINE] = 0.5f, [BONE_VECTOR_SHOULDERS] = 0.34f,
		[BONE_VECTOR_EARS] = 0.15f,    [BONE_VECTOR_FACE] = 0.11f, [BONE_VECTOR_UPPER_ARM] = 0.28f,
		[BONE_VECTOR_FOREARM] = 0.25f, [BONE_VECTOR_HAND] = 0.08f, [BONE_VECTOR_KNUCKLES] = 0.05f,
		[BONE_VECTOR_THIGH] = 0.41f,   [BONE_VECTOR_SHIN] = 0.41f, [BONE_VECTOR_FOOT] = 0.19f,
	};
	return lengths[bone_vector_left(bone)];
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
