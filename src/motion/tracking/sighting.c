#include "motion/tracking/sighting.h"

#include "base/array.h"

vec3s sighting_middle(const struct sighting *sighting, enum keypoint left)
{
	return glms_vec3_center(sighting->points[left], sighting->points[keypoint_on(RIGHT, left)]);
}

static float share_of_each(const struct sighting *sighting)
{
	return sighting->seen ? 1 / (float)__builtin_popcount(sighting->seen) : 0;
}

vec3s sighting_centre(const struct sighting *sighting)
{
	vec3s sum = GLMS_VEC3_ZERO;
	for (int point = 0; point < KEYPOINT_COUNT; point++)
		if (sighting_has(sighting, point))
			sum = glms_vec3_add(sum, sighting->points[point]);
	return glms_vec3_scale(sum, share_of_each(sighting));
}

float sighting_spread(const struct sighting *sighting)
{
	const vec3s centre = sighting_centre(sighting);
	float sum = 0;
	for (int point = 0; point < KEYPOINT_COUNT; point++)
		if (sighting_has(sighting, point))
			sum += glms_vec3_distance(centre, sighting->points[point]);
	return sum * share_of_each(sighting);
}

void sighting_mirror(struct sighting *sighting)
{
	const struct sighting real = *sighting;

	sighting->seen = 0;
	for (enum side side = LEFT; side < SIDE_COUNT; side++) {
		for (enum keypoint left = KEYPOINT_NOSE; left <= KEYPOINT_TOE; left++) {
			const int point = keypoint_on(side, left), twin = keypoint_on(other_side(side), left);
			sighting->points[point] = vec3_mirrored(real.points[twin]);
			sighting->seen |= (uint32_t)sighting_has(&real, twin) << point;
		}
	}
}

static void put(struct spans *spans, int span, bool seen, vec3s from, vec3s to)
{
	if (seen) {
		spans->vectors[span] = glms_vec3_sub(to, from);
		spans->seen |= 1U << span;
	}
}

static void join(struct spans *spans, int span, const struct sighting *sighting, int from, int to)
{
	put(spans, span, sighting_has(sighting, from) && sighting_has(sighting, to),
	    sighting->points[from], sighting->points[to]);
}

static void join_side(struct spans *spans, const struct sighting *sighting, enum side side)
{
	static const struct {
		enum span span;
		enum keypoint from, to;
	} plain[] = {
		{SPAN_UPPER_ARM, KEYPOINT_SHOULDER, KEYPOINT_ELBOW},
		{SPAN_FOREARM, KEYPOINT_ELBOW, KEYPOINT_WRIST},
		{SPAN_KNUCKLES, KEYPOINT_PINKY, KEYPOINT_INDEX},
		{SPAN_THIGH, KEYPOINT_HIP, KEYPOINT_KNEE},
		{SPAN_SHIN, KEYPOINT_KNEE, KEYPOINT_ANKLE},
		{SPAN_FOOT, KEYPOINT_HEEL, KEYPOINT_TOE},
	};
	const int wrist = keypoint_on(side, KEYPOINT_WRIST), pinky = wrist + 1, index = wrist + 2;

	for (int i = 0; i < COUNT_OF(plain); i++)
		join(spans, span_on(side, plain[i].span), sighting, keypoint_on(side, plain[i].from),
		     keypoint_on(side, plain[i].to));
	put(spans, span_on(side, SPAN_HAND), (sighting->seen >> wrist & 7) == 7,
	    sighting->points[wrist],
	    glms_vec3_center(sighting->points[pinky], sighting->points[index]));
}

struct spans sighting_spans(const struct sighting *sighting)
{
	struct spans spans = {0};

	join(&spans, SPAN_HIPS, sighting, keypoint_on(RIGHT, KEYPOINT_HIP), KEYPOINT_HIP);
	join(&spans, SPAN_SHOULDERS, sighting, keypoint_on(RIGHT, KEYPOINT_SHOULDER),
	     KEYPOINT_SHOULDER);
	join(&spans, SPAN_EARS, sighting, keypoint_on(RIGHT, KEYPOINT_EAR), KEYPOINT_EAR);
	put(&spans, SPAN_SPINE,
	    sighting_has_both(sighting, KEYPOINT_HIP) && sighting_has_both(sighting, KEYPOINT_SHOULDER),
	    sighting_middle(sighting, KEYPOINT_HIP), sighting_middle(sighting, KEYPOINT_SHOULDER));
	put(&spans, SPAN_FACE,
	    sighting_has_both(sighting, KEYPOINT_EAR) && sighting_has(sighting, KEYPOINT_NOSE),
	    sighting_middle(sighting, KEYPOINT_EAR), sighting->points[KEYPOINT_NOSE]);
	for (enum side side = LEFT; side < SIDE_COUNT; side++)
		join_side(&spans, sighting, side);

	/* In a picture a bone may point at the camera, but in the world it must have a length. */
	for (int span = 0; !sighting->flat && span < SPAN_COUNT; span++)
		if (glms_vec3_eq(spans.vectors[span], 0))
			spans.seen &= ~(1U << span);
	return spans;
}

float span_usual_length(int span)
{
	static const float lengths[] = {
		[SPAN_HIPS] = 0.2f,     [SPAN_SPINE] = 0.5f, [SPAN_SHOULDERS] = 0.34f,
		[SPAN_EARS] = 0.15f,    [SPAN_FACE] = 0.11f, [SPAN_UPPER_ARM] = 0.28f,
		[SPAN_FOREARM] = 0.25f, [SPAN_HAND] = 0.08f, [SPAN_KNUCKLES] = 0.05f,
		[SPAN_THIGH] = 0.41f,   [SPAN_SHIN] = 0.41f, [SPAN_FOOT] = 0.19f,
	};
	return lengths[span_left(span)];
}

bool spans_show_a_person(const struct spans *spans)
{
	int long_ones = 0;
	for (int span = 0; span < SPAN_COUNT; span++)
		long_ones += span_is_long(span) && !glms_vec3_eq(spans->vectors[span], 0);
	return long_ones >= 2 || (long_ones == 1 && spans_have(spans, SPAN_FACE));
}

void spans_scale(struct spans *spans, vec3s factors)
{
	for (int span = 0; span < SPAN_COUNT; span++)
		spans->vectors[span] = glms_vec3_mul(spans->vectors[span], factors);
}
