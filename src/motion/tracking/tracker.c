#include "motion/tracking/tracker.h"

/* In seconds. A span that goes missing holds, then relaxes; and when it is back it is taken up. */
#define HOLDING 0.5f
#define RELAXING 0.6f
#define TAKING_UP 0.3f

/* After a gap of this many seconds, the last velocity says nothing. */
#define LONGEST_GAP 0.3f

/* An interval after which nothing is remembered. */
#define FOR_EVER 100

#define LEAST_NOISE 0.014f /* of a span: 1 cm at each end */
#define ARM_RECOIL 4.5f
#define LEG_METRES 0.85f

int tracker_choose(const struct tracker *tracker, const struct keypoints *people, int count)
{
	int chosen = 0;
	float best = 0;

	for (int i = 0; i < count; i++) {
		const float size = keypoints_spread(&people[i]);
		const float away =
			tracker ? glms_vec3_distance(keypoints_centre(&people[i]), tracker->centre) / size : 0;
		const float merit =
			size * (float)__builtin_popcount(people[i].seen) / (1 + 4 * away * away);
		if (merit > best) {
			best = merit;
			chosen = i;
		}
	}
	return chosen;
}

/* `since` is the time from a strand's last sample. */
static float trust_after(const struct bone_filter *bone_filter, float since)
{
	const float gained = fminf(bone_filter->trust + fminf(since, LONGEST_GAP) / TAKING_UP, 1);
	return bone_filter->trust > 0 ? fmaxf(gained - fmaxf(since - HOLDING, 0) / RELAXING, 0) : 0;
}

/* A feed that stops altogether holds its pose. Only what is missing from a frame relaxes. */
static float bone_filter_trust(const struct bone_filter *bone_filter, float elapsed)
{
	return trust_after(bone_filter, bone_filter->unseen > 0 ? bone_filter->unseen + elapsed
	                                                        : fminf(elapsed, HOLDING));
}

static vec3s bone_filter_output(const struct bone_filter *bone_filter, float elapsed)
{
	return kalman_output(&bone_filter->kalman, bone_filter->unseen + elapsed);
}

/* Within bounds, and a number, whatever a damaged snapshot has left in the smoother. */
static vec3s travel_after(const struct tracker *tracker, float elapsed)
{
	return glms_vec3_clamp(bone_filter_output(&tracker->travel, elapsed), -FARTHEST_TRAVEL,
	                       FARTHEST_TRAVEL);
}

struct update {
	struct sample_timing timing;
	bool exact;
};

static void bone_filter_update(struct bone_filter *bone_filter, struct sample sample,
                               const struct update *update)
{
	const float elapsed = update->timing.elapsed, trust = bone_filter_trust(bone_filter, elapsed);
	const vec3s shown = bone_filter_output(bone_filter, elapsed);
	const struct sample_timing timing = {update->timing.interval + bone_filter->unseen,
	                                     elapsed + bone_filter->unseen, update->timing.age};

	if (update->exact || trust == 0 || !isfinite(glms_vec3_norm2(shown)))
		kalman_restart(&bone_filter->kalman, sample.value, sample.value);
	else if (timing.elapsed > LONGEST_GAP)
		kalman_restart(&bone_filter->kalman, sample.value, shown);
	else
		kalman_update(&bone_filter->kalman, &sample, timing);
	bone_filter->trust = update->exact ? 1 : fmaxf(trust, FLT_EPSILON);
	bone_filter->unseen = 0;
}

static void bone_filter_miss(struct bone_filter *bone_filter, float elapsed)
{
	/* After a pause in the feed, it relaxes from now and not from then. */
	const float waited = bone_filter->unseen > 0 ? elapsed : fminf(elapsed, HOLDING);
	bone_filter->unseen =
		fminf(bone_filter->unseen + fmaxf(waited, FLT_EPSILON), HOLDING + RELAXING);
}

/* World points come in metres, or else in a unit that their lengths give away. */
static void bring_to_metres(struct bone_vectors *bone_vectors)
{
	float found = 0, usual = 0;
	for (int bone_vector = 0; bone_vector < BONE_VECTOR_COUNT; bone_vector++) {
		if (bone_vectors_have(bone_vectors, bone_vector) && bone_vector_is_long(bone_vector)) {
			found += glms_vec3_norm(bone_vectors->vectors[bone_vector]);
			usual += bone_vector_usual_length(bone_vector);
		}
	}
	if (found > 2.5f * usual || found < 0.4f * usual)
		bone_vectors_scale(bone_vectors, glms_vec3_broadcast(usual / fmaxf(found, 1e-12f)));
}

/* In the picture; NAN if either is missing. */
static float misfit(const struct bone_filter *bone_filter, const struct bone_vectors *bone_vectors,
                    int bone_vector, float elapsed)
{
	const vec3s apart =
		glms_vec3_sub(bone_vectors->vectors[bone_vector], bone_filter_output(bone_filter, elapsed));
	const bool known = bone_vectors_have(bone_vectors, bone_vector) && bone_filter->trust > 0 &&
	                   bone_filter->unseen < 0.05f;
	return known ? hypotf(apart.x, apart.y) : NAN;
}

/* In a picture, trackers mistake left for right for a frame or two, mostly as legs cross. Such
 * frames are passed over, until the tracker insists. */
static void drop_if_swapped(const struct tracker *tracker, struct bone_vectors *bone_vectors,
                            enum bone_vector top, float elapsed)
{
	const struct bone_filter *bone_filters = tracker->bone_vectors;
	float as_given = 0, exchanged = 0;

	for (int left = top; left <= (int)top + 1; left++) {
		const int right = bone_vector_on(RIGHT, left);
		as_given += misfit(&bone_filters[left], bone_vectors, left, elapsed) +
		            misfit(&bone_filters[right], bone_vectors, right, elapsed);
		exchanged += misfit(&bone_filters[right], bone_vectors, left, elapsed) +
		             misfit(&bone_filters[left], bone_vectors, right, elapsed);
	}
	if (as_given > 0.1f + 5 * elapsed && exchanged < 0.6f * as_given)
		bone_vectors->seen &= ~(7U << top | 7U << bone_vector_on(RIGHT, top));
}

/* Bones keep their lengths, so what those seem to do from frame to frame is all noise. */
static void gauge_noise(struct tracker *tracker, const struct bone_vectors *bone_vectors,
                        float interval)
{
	for (int bone_vector = 0; bone_vector < BONE_VECTOR_COUNT; bone_vector++) {
		struct bone_filter *bone_filter = &tracker->bone_vectors[bone_vector];
		if (!bone_vectors_have(bone_vectors, bone_vector) || !bone_vector_is_long(bone_vector))
			continue;

		const float length = glms_vec3_norm(bone_vectors->vectors[bone_vector]);
		const float change = fminf(fabsf(length - bone_filter->length), 0.1f);
		if (bone_filter->length > 0)
			tracker->noise =
				glm_lerp(tracker->noise, change * change / 2, follow_share(interval, 10));
		bone_filter->length = length;
	}
}

/* Returns the frame's spans in metres, with depth. */
static struct bone_vectors read_frame(struct tracker *tracker, const struct tracker_frame *frame,
                                      struct sample_timing timing, vec3s *travel)
{
	const float interval = frame->timeless || !tracker->begun ? FOR_EVER : timing.interval;
	struct bone_vectors bone_vectors = keypoints_bone_vectors(&frame->points);

	if (!frame->points.flat) {
		bring_to_metres(&bone_vectors);
		tracker->located = image_scale_compare(&tracker->image_scale, &frame->picture,
		                                       &frame->points, interval, travel);
		return bone_vectors;
	}
	*travel = image_scale_measure(&tracker->image_scale, &frame->points, &bone_vectors, interval);
	tracker->located = true;
	if (!frame->exact) {
		drop_if_swapped(tracker, &bone_vectors, BONE_VECTOR_UPPER_ARM, timing.elapsed);
		drop_if_swapped(tracker, &bone_vectors, BONE_VECTOR_THIGH, timing.elapsed);
	}
	depth_guess(&tracker->depth, &frame->points, &bone_vectors, interval);
	depth_steady(&tracker->depth, &bone_vectors, frame->exact ? FOR_EVER : interval);
	return bone_vectors;
}

float tracker_elapsed(const struct tracker *tracker, nanoseconds now)
{
	return tracker->begun ? (float)to_seconds(CLAMP(now - tracker->time, 0, TRACKER_SETTLES)) : 0;
}

static struct humanoid_pose solve(const struct tracker *tracker, float elapsed,
                                  struct twists *twists, float twisting)
{
	struct aim aims[BONE_VECTOR_COUNT];
	for (int bone_vector = 0; bone_vector < BONE_VECTOR_COUNT; bone_vector++) {
		const struct bone_filter *bone_filter = &tracker->bone_vectors[bone_vector];
		aims[bone_vector] =
			(struct aim){vec3_unit_or(bone_filter_output(bone_filter, elapsed), AXIS_X),
		                 ease_in_out(bone_filter_trust(bone_filter, elapsed))};
	}
	return solve_humanoid_pose(aims, twists, twisting);
}

/* An arm that moves fast soon comes back, and it goes where its shoulder throws it. A body tracker
 * only guesses at fingers. */
static struct sample sample_of(const struct tracker *tracker,
                               const struct bone_vectors *bone_vectors, int bone_vector)
{
	const enum bone_vector left = bone_vector_left(bone_vector);
	struct sample sample = {bone_vectors->vectors[bone_vector],
	                        fmaxf(sqrtf(fabsf(tracker->noise)), LEAST_NOISE)};

	if (left == BONE_VECTOR_UPPER_ARM || left == BONE_VECTOR_FOREARM)
		sample.recoil = ARM_RECOIL;
	if (left == BONE_VECTOR_UPPER_ARM && bone_vectors_have(bone_vectors, BONE_VECTOR_SHOULDERS))
		sample.push =
			glms_vec3_scale(kalman_velocity(&tracker->bone_vectors[BONE_VECTOR_SHOULDERS].kalman),
		                    bone_vector == BONE_VECTOR_UPPER_ARM ? 0.5f : -0.5f);
	if (left == BONE_VECTOR_HAND || left == BONE_VECTOR_KNUCKLES)
		sample.noise *= 2;
	return sample;
}

static void take_bone_vectors(struct tracker *tracker, const struct bone_vectors *bone_vectors,
                              struct update update)
{
	struct twists *twists = &tracker->twists;

	solve(tracker, update.timing.elapsed, twists, update.timing.elapsed);
	for (int bone_vector = 0; bone_vector < BONE_VECTOR_COUNT; bone_vector++) {
		if (bone_vectors_have(bone_vectors, bone_vector))
			bone_filter_update(&tracker->bone_vectors[bone_vector],
			                   sample_of(tracker, bone_vectors, bone_vector), &update);
		else
			bone_filter_miss(&tracker->bone_vectors[bone_vector], update.timing.elapsed);
	}
	if (update.exact)
		solve(tracker, 0, twists, INFINITY);
}

float tracker_update(struct tracker *tracker, const struct tracker_frame *frame, nanoseconds now)
{
	struct update update = {.exact = frame->exact || !tracker->begun};
	const float elapsed = tracker_elapsed(tracker, now);
	vec3s travel = GLMS_VEC3_ZERO;

	if (!sample_clock_update(&tracker->sample_clock, frame->timeless ? NAN : frame->stamp, elapsed,
	                         &update.timing))
		return 0;

	const struct bone_vectors bone_vectors = read_frame(tracker, frame, update.timing, &travel);
	gauge_noise(tracker, &bone_vectors, update.timing.interval);
	take_bone_vectors(tracker, &bone_vectors, update);

	/* Without a picture the person stays where last seen, but on the floor. */
	if (!tracker->located)
		travel = glms_vec3_mul(travel_after(tracker, KALMAN_SETTLES), VEC3(1, 0, 1));
	bone_filter_update(&tracker->travel, (struct sample){travel, LEAST_NOISE}, &update);

	tracker->centre = keypoints_centre(frame->picture.seen ? &frame->picture : &frame->points);
	tracker->time = now;
	tracker->begun = true;
	return update.timing.interval;
}

struct humanoid_pose tracker_humanoid_pose(const struct tracker *tracker, nanoseconds now)
{
	const float elapsed = tracker_elapsed(tracker, now);
	struct twists twists = tracker->twists;
	struct humanoid_pose humanoid_pose = solve(tracker, elapsed, &twists, elapsed);

	humanoid_pose.hips = glms_vec3_divs(travel_after(tracker, elapsed), LEG_METRES);
	humanoid_pose.clearance = fmaxf(humanoid_pose.hips.y, 0);
	return humanoid_pose;
}
