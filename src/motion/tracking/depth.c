#include "motion/tracking/depth.h"

/* Bones are taken to be short until they are seen to be longer: too little depth looks right, and
 * too much does not. */
#define SHORTEST 0.85f
#define MOST_GROWTH 0.25f

static float length_of(const struct depth *depth, int span)
{
	return (SHORTEST + depth->growth[span_left(span)]) * span_usual_length(span);
}

static void learn_lengths(struct depth *depth, const struct spans *spans, float interval)
{
	for (int span = 0; span < SPAN_COUNT; span++) {
		float *growth = &depth->growth[span_left(span)];
		const float shown =
			glms_vec3_norm(spans->vectors[span]) / span_usual_length(span) - SHORTEST;
		if (spans_have(spans, span))
			*growth = glm_lerp(*growth, glm_clamp(shown, 0, MOST_GROWTH),
			                   follow_share(interval, shown > *growth ? 0.3f : 20));
	}
}

/* The sine of a bone's angle to the picture. Near its full length a little noise would make much of
 * that, so there it is held back. */
static float leaning(const struct depth *depth, const struct spans *spans, int span)
{
	const float shown = fminf(glms_vec3_norm(spans->vectors[span]) / length_of(depth, span), 1);
	return spans_have(spans, span)
	           ? sqrtf(1 - shown * shown) * (1 - glm_smoothstep(0.75f, 1, shown))
	           : 0;
}

/* `way` is negative for away from the camera, and near zero for no opinion. */
static void lean(const struct depth *depth, struct spans *spans, int span, float way)
{
	spans->vectors[span].z = tanhf(way) * leaning(depth, spans, span) * length_of(depth, span);
}

/* The head's turn from the camera towards +X, or NAN. */
static float head_turn(const struct sighting *picture, const struct spans *spans)
{
	const bool left_ear = sighting_has(picture, KEYPOINT_EAR);

	if (spans_have(spans, SPAN_FACE))
		return atan2f(spans->vectors[SPAN_FACE].x / span_usual_length(SPAN_FACE),
		              spans->vectors[SPAN_EARS].x / span_usual_length(SPAN_EARS));
	if (!sighting_has(picture, KEYPOINT_NOSE) ||
	    left_ear == sighting_has(picture, keypoint_on(RIGHT, KEYPOINT_EAR)))
		return NAN;
	return glm_rad(left_ear ? -50 : 50); /* enough to hide the other ear */
}

/* Ears and nose, as they would be on a head that looks so. */
static void model_head(struct spans *spans, float turn)
{
	const uint32_t both = 1U << SPAN_EARS | 1U << SPAN_FACE;
	const vec3s ears = spans->vectors[SPAN_EARS], face = spans->vectors[SPAN_FACE];
	const bool whole = spans_have(spans, SPAN_FACE);
	const float roll = whole ? atanf(ears.y / span_usual_length(SPAN_EARS)) : 0;

	/* Trackers differ in how high they put the ears, and cameras in how high they stand. */
	const float nod =
		whole ? 0.5f * (atanf(-face.y / span_usual_length(SPAN_FACE)) - NOSE_DROOP) : 0;

	spans->seen &= ~both;
	if (isnan(turn))
		return;
	const versors head = rotation_from_euler(VEC3(nod, turn, roll), EULER_ZXY);
	spans->seen |= both;
	spans->vectors[SPAN_EARS] = rotation_apply(head, VEC3(span_usual_length(SPAN_EARS), 0, 0));
	spans->vectors[SPAN_FACE] = rotation_apply(rotation_mul(head, rotation_about(0, NOSE_DROOP)),
	                                           VEC3(0, 0, span_usual_length(SPAN_FACE)));
}

/* Narrow shoulders do not say which of them is nearer. Nose, toes and knees do, for they all point
 * the way that the body faces. */
static float side_shown(const struct spans *spans, float head)
{
	float sum = isnan(head) ? 0 : sinf(head);

	for (enum side side = LEFT; side < SIDE_COUNT; side++) {
		const int thigh = span_on(side, SPAN_THIGH), foot = span_on(side, SPAN_FOOT);
		if (spans_have(spans, foot))
			sum += spans->vectors[foot].x / span_usual_length(foot);
		if (spans_have(spans, thigh) && spans_have(spans, thigh + 1))
			sum +=
				(spans->vectors[thigh].x - spans->vectors[thigh + 1].x) / span_usual_length(thigh);
	}
	return tanhf(4 * sum);
}

/* Returns the way that the chest faces. To change sides a body must pass through facing the camera,
 * so the farther it is turned, the more it takes to be believed. */
static vec3s turn_trunk(struct depth *depth, struct spans *spans, float head, float interval)
{
	const float turned = leaning(depth, spans, SPAN_SHOULDERS);
	const float patience = 0.05f + turned * fabsf(depth->side);

	depth->side = glm_lerp(depth->side, side_shown(spans, head), follow_share(interval, patience));
	lean(depth, spans, SPAN_SHOULDERS, -3 * depth->side);

	const vec3s left = spans_have(spans, SPAN_SHOULDERS)
	                       ? vec3_unit_or(spans->vectors[SPAN_SHOULDERS], AXIS_X)
	                       : AXIS_X;
	depth->hips_aside = glm_lerp(depth->hips_aside, -left.z, follow_share(interval, 0.2f));
	spans->vectors[SPAN_HIPS].z = -depth->hips_aside * span_usual_length(SPAN_HIPS);
	return glms_vec3_cross(left, AXIS_Y);
}

/* A bone that swings towards the way the body faces, as the picture shows it, does so in depth too.
 * Where the picture cannot show that, its `habit` decides: 1 for forwards. */
static void lean_limb(const struct depth *depth, struct spans *spans, int span, vec3s forward,
                      float habit)
{
	const float ahead = spans->vectors[span].x / length_of(depth, span) * forward.x;
	lean(depth, spans, span, forward.z * (12 * ahead + 3 * habit * forward.z * forward.z));
}

/* A hand that shows over the trunk or the face is in front of it, however long the arm looks. */
static void clear_the_trunk(struct spans *spans, enum side side, vec3s forward)
{
	const int upper = span_on(side, SPAN_UPPER_ARM);
	if (!spans_have(spans, upper) || !spans_have(spans, upper + 1) || forward.z < 0)
		return;

	vec3s *arm = &spans->vectors[upper];
	const vec3s wrist = vec3_step(glms_vec3_add(arm[0], arm[1]), spans->vectors[SPAN_SHOULDERS],
	                              side == LEFT ? 0.5f : -0.5f);
	const float over = (1 - glm_smoothstep(0.08f, 0.16f, fabsf(wrist.x))) *
	                   (1 - glm_smoothstep(0.25f, 0.4f, wrist.y));
	const float lacking = fmaxf(0.22f - wrist.z, 0) * over * forward.z * forward.z;

	arm[0].z += lacking / 2;
	arm[1].z += lacking / 2;
}

void depth_guess(struct depth *depth, const struct sighting *picture, struct spans *spans,
                 float interval)
{
	const float head = head_turn(picture, spans);

	learn_lengths(depth, spans, interval);
	const vec3s forward = turn_trunk(depth, spans, head, interval);
	model_head(spans, head);
	lean(depth, spans, SPAN_SPINE, 3 * forward.z);

	for (enum side side = LEFT; side < SIDE_COUNT; side++) {
		lean_limb(depth, spans, span_on(side, SPAN_UPPER_ARM), forward, 0.7f);
		lean(depth, spans, span_on(side, SPAN_FOREARM), 4 * forward.z);
		clear_the_trunk(spans, side, forward);
		lean_limb(depth, spans, span_on(side, SPAN_THIGH), forward, 1);
		lean_limb(depth, spans, span_on(side, SPAN_SHIN), forward, -1);

		/* Hands are too small to read. Feet point forwards by the rest of their length. */
		vec3s *foot = &spans->vectors[span_on(side, SPAN_FOOT)];
		const float length = span_usual_length(SPAN_FOOT);
		foot->z = tanhf(3 * forward.z) * sqrtf(fmaxf(length * length - glms_vec3_norm2(*foot), 0));
		spans->seen &= ~(3U << span_on(side, SPAN_HAND));
	}
}

/* Not those of the arms, which would be late with a punch at the camera. */
void depth_steady(struct depth *depth, struct spans *spans, float interval)
{
	for (int span = 0; span < SPAN_COUNT; span++) {
		const bool in_arm = span_left(span) == SPAN_UPPER_ARM || span_left(span) == SPAN_FOREARM;
		float *z = &spans->vectors[span].z, *last = &depth->steadied[span];
		if (spans_have(spans, span) && !in_arm)
			*z = *last = glm_lerp(*last, *z, follow_share(interval, 0.1f));
	}
}
