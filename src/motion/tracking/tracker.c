#include "motion/tracking/tracker.h"

/* These times are in seconds. A missing bone holds, relaxes to rest, and fades in on return. */
#define HOLDING 0.5f
#define RELAXING 0.6f
#define TAKING_UP 0.3f

/* After a gap of this many seconds, the last velocity says nothing. */
#define LONGEST_GAP 0.3f

/* An interval after which nothing is remembered. */
#define FOR_EVER 100

#define LEAST_NOISE 0.014f /* A bone vector's least noise: 1 cm at each end. */
#define ARM_RECOIL 4.5f
#define LEG_METRES 0.85f

#define USUAL_PERIOD (1.0f / 30)
#define SHORTEST_INTERVAL 1e-3f
#define OLDEST 0.1f

/* A stamp this many seconds from the expected one is from another clock, or is not in seconds. */
#define CLOCK_JUMP 0.5

/* No frame is reordered by more seconds, so after such a wait an older stamp means a restart. */
#define LONGEST_REORDER 0.15f

/* Computes the timing of a frame that arrives `elapsed` after the last. `stamp` is NAN if it has
 * none. Returns false if the frame is older than the last. */
static bool sample_clock_update(struct sample_clock *clock, double stamp, float elapsed,
                                struct sample_timing *timing)
{
	const double step = clock->stamped ? stamp - clock->stamp : NAN;
	const float period = clock->period > 0 ? clock->period : USUAL_PERIOD;
	if (step < 0 && step > -CLOCK_JUMP && elapsed < LONGEST_REORDER)
		return false;

	if (step > period / 3 && step < elapsed + CLOCK_JUMP) {
		/* The age decays, or it would accumulate between two clocks that drift apart. */
		const float age = clock->age + elapsed - (float)step - 0.01f * elapsed;
		*timing = (struct sample_timing){(float)step, elapsed, glm_clamp(age, 0, OLDEST)};
	} else {
		/* Frames that arrive in a burst were not captured in one. */
		*timing = (struct sample_timing){fmaxf(elapsed, period / 2), elapsed};
	}
	timing->interval = fmaxf(timing->interval, SHORTEST_INTERVAL);
	*clock = (struct sample_clock){glm_lerp(period, fminf(elapsed, 0.2f), 0.1f), timing->age,
	                               !isnan(stamp), isnan(stamp) ? 0 : stamp};
	return true;
}

int tracker_choose(const struct tracker *tracker, const struct keypoints *people, int count)
{
	int chosen = 0;
	float best = 0;

	for (int i = 0; i < count; i++) {
		const float size = keypoints_spread(&people[i]);
		const float away =
			tracker ? glms_vec3_distance(keypoints_centre(&people[i]), tracker->centre) / size : 0;
		const float score =
			size * (float)__builtin_popcount(people[i].seen) / (1 + 4 * away * away);
		if (score > best) {
			best = score;
			chosen = i;
		}
	}
	return chosen;
}

/* A feed that stops altogether holds its pose. Only what is missing from a frame relaxes. */
static float bone_filter_confidence(const struct bone_filter *filter, float elapsed)
{
	const float since = filter->unseen > 0 ? filter->unseen + elapsed : fminf(elapsed, HOLDING);
	const float gained = fminf(filter->confidence + fminf(since, LONGEST_GAP) / TAKING_UP, 1);
	return filter->confidence > 0 ? fmaxf(gained - fmaxf(since - HOLDING, 0) / RELAXING, 0) : 0;
}

static vec3s bone_filter_output(const struct bone_filter *filter, float elapsed)
{
	return kalman_output(&filter->kalman, filter->unseen + elapsed);
}

/* Returns a finite, bounded travel, whatever a damaged snapshot has left in the filter. */
static vec3s travel_after(const struct tracker *tracker, float elapsed)
{
	return glms_vec3_clamp(bone_filter_output(&tracker->travel, elapsed), -FARTHEST_TRAVEL,
	                       FARTHEST_TRAVEL);
}

struct update {
	struct sample_timing timing;
	bool exact;
};

static void bone_filter_update(struct bone_filter *filter, struct sample sample,
                               const struct update *update)
{
	const float elapsed = update->timing.elapsed,
				confidence = bone_filter_confidence(filter, elapsed);
	const vec3s shown = bone_filter_output(filter, elapsed);
	const struct sample_timing timing = {update->timing.interval + filter->unseen,
	                                     elapsed + filter->unseen, update->timing.age};

	if (update->exact || confidence == 0 || !isfinite(glms_vec3_norm2(shown)))
		kalman_restart(&filter->kalman, sample.value, sample.value);
	else if (timing.elapsed > LONGEST_GAP)
		kalman_restart(&filter->kalman, sample.value, shown);
	else
		kalman_update(&filter->kalman, &sample, timing);
	filter->confidence = update->exact ? 1 : fmaxf(confidence, FLT_EPSILON);
	filter->unseen = 0;
}

static void bone_filter_miss(struct bone_filter *filter, float elapsed)
{
	/* After a pause in the feed, the bone relaxes from now and not from the start of the pause. */
	const float waited = filter->unseen > 0 ? elapsed : fminf(elapsed, HOLDING);
	filter->unseen = fminf(filter->unseen + fmaxf(waited, FLT_EPSILON), HOLDING + RELAXING);
}

/* World points come in metres, or else in a unit that is inferred from the bones' lengths. */
static void bring_to_metres(struct bone_vectors *bones)
{
	float found = 0, usual = 0;
	for (int bone = 0; bone < BONE_VECTOR_COUNT; bone++) {
		if (bone_vectors_have(bones, bone) && bone_vector_is_long(bone)) {
			found += glms_vec3_norm(bones->vectors[bone]);
			usual += bone_vector_usual_length(bone);
		}
	}
	if (found > 2.5f * usual || found < 0.4f * usual)
		bone_vectors_scale(bones, glms_vec3_broadcast(usual / fmaxf(found, 1e-12f)));
}

/* Returns the 2D distance from a bone vector to a filter's output, or NAN if either is missing. */
static float misfit(const struct bone_filter *filter, const struct bone_vectors *bones, int bone,
                    float elapsed)
{
	const vec3s apart = glms_vec3_sub(bones->vectors[bone], bone_filter_output(filter, elapsed));
	const bool known =
		bone_vectors_have(bones, bone) && filter->confidence > 0 && filter->unseen < 0.05f;
	return known ? hypotf(apart.x, apart.y) : NAN;
}

/* 2D trackers swap left and right for a frame or two, mostly as legs cross. The swapped limbs are
 * dropped, unless the swap persists. */
static void drop_if_swapped(const struct tracker *tracker, struct bone_vectors *bones,
                            enum bone_vector top, float elapsed)
{
	const struct bone_filter *filters = tracker->bone_vectors;
	float as_given = 0, exchanged = 0;

	for (int left = top; left <= (int)top + 1; left++) {
		const int right = bone_vector_on(RIGHT, left);
		as_given += misfit(&filters[left], bones, left, elapsed) +
		            misfit(&filters[right], bones, right, elapsed);
		exchanged += misfit(&filters[right], bones, left, elapsed) +
		             misfit(&filters[left], bones, right, elapsed);
	}
	if (as_given > 0.1f + 5 * elapsed && exchanged < 0.6f * as_given)
		bones->seen &= ~(7U << top | 7U << bone_vector_on(RIGHT, top));
}

/* Bones keep their lengths, so any change of length from frame to frame measures the noise. */
static void estimate_noise(struct tracker *tracker, const struct bone_vectors *bones,
                           float interval)
{
	for (int bone = 0; bone < BONE_VECTOR_COUNT; bone++) {
		struct bone_filter *filter = &tracker->bone_vectors[bone];
		if (!bone_vectors_have(bones, bone) || !bone_vector_is_long(bone))
			continue;

		const float length = glms_vec3_norm(bones->vectors[bone]);
		const float change = fminf(fabsf(length - filter->length), 0.1f);
		if (filter->length > 0)
			tracker->noise =
				glm_lerp(tracker->noise, change * change / 2, follow_share(interval, 10));
		filter->length = length;
	}
}

/* Returns the frame's bone vectors in metres, with depth. */
static struct bone_vectors read_frame(struct tracker *tracker, const struct tracker_frame *frame,
                                      struct sample_timing timing, vec3s *travel)
{
	const float interval = frame->timeless || !tracker->begun ? FOR_EVER : timing.interval;
	struct bone_vectors bones = keypoints_bone_vectors(&frame->points);

	if (!frame->points.flat) {
		bring_to_metres(&bones);
		tracker->located = image_scale_compare(&tracker->image_scale, &frame->picture,
		                                       &frame->points, interval, travel);
		return bones;
	}
	*travel = image_scale_measure(&tracker->image_scale, &frame->points, &bones, interval);
	tracker->located = true;
	if (!frame->exact) {
		drop_if_swapped(tracker, &bones, BONE_VECTOR_UPPER_ARM, timing.elapsed);
		drop_if_swapped(tracker, &bones, BONE_VECTOR_THIGH, timing.elapsed);
	}
	depth_guess(&tracker->depth, &frame->points, &bones, interval,
	            frame->exact ? FOR_EVER : interval);
	return bones;
}

float tracker_elapsed(const struct tracker *tracker, nanoseconds now)
{
	return tracker->begun ? (float)to_seconds(CLAMP(now - tracker->time, 0, TRACKER_SETTLES)) : 0;
}

static struct humanoid_pose solve(const struct tracker *tracker, float elapsed,
                                  struct twists *twists, float twisting)
{
	struct aim aims[BONE_VECTOR_COUNT];
	for (int bone = 0; bone < BONE_VECTOR_COUNT; bone++) {
		const struct bone_filter *filter = &tracker->bone_vectors[bone];
		aims[bone] = (struct aim){vec3_unit_or(bone_filter_output(filter, elapsed), AXIS_X),
		                          ease_in_out(bone_filter_confidence(filter, elapsed))};
	}
	return solve_humanoid_pose(aims, twists, twisting);
}

/* Adds priors to a sample: an arm that moves fast soon comes back, and it gains its shoulder's
 * velocity. Hands get more noise, because a body tracker only guesses at fingers. */
static struct sample sample_of(const struct tracker *tracker, const struct bone_vectors *bones,
                               int bone)
{
	const enum bone_vector left = bone_vector_left(bone);
	struct sample sample = {bones->vectors[bone], fmaxf(sqrtf(fabsf(tracker->noise)), LEAST_NOISE)};

	if (left == BONE_VECTOR_UPPER_ARM || left == BONE_VECTOR_FOREARM)
		sample.recoil = ARM_RECOIL;
	if (left == BONE_VECTOR_UPPER_ARM && bone_vectors_have(bones, BONE_VECTOR_SHOULDERS))
		sample.push =
			glms_vec3_scale(kalman_velocity(&tracker->bone_vectors[BONE_VECTOR_SHOULDERS].kalman),
		                    bone == BONE_VECTOR_UPPER_ARM ? 0.5f : -0.5f);
	if (left == BONE_VECTOR_HAND || left == BONE_VECTOR_KNUCKLES)
		sample.noise *= 2;
	return sample;
}

static void filter_bones(struct tracker *tracker, const struct bone_vectors *bones,
                         struct update update)
{
	struct twists *twists = &tracker->twists;

	solve(tracker, update.timing.elapsed, twists, update.timing.elapsed);
	for (int bone = 0; bone < BONE_VECTOR_COUNT; bone++) {
		if (bone_vectors_have(bones, bone))
			bone_filter_update(&tracker->bone_vectors[bone], sample_of(tracker, bones, bone),
			                   &update);
		else
			bone_filter_miss(&tracker->bone_vectors[bone], update.timing.elapsed);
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

	const struct bone_vectors bones = read_frame(tracker, frame, update.timing, &travel);
	estimate_noise(tracker, &bones, update.timing.interval);
	filter_bones(tracker, &bones, update);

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
	struct humanoid_pose pose = solve(tracker, elapsed, &twists, elapsed);

	pose.hips = glms_vec3_divs(travel_after(tracker, elapsed), LEG_METRES);
	pose.clearance = fmaxf(pose.hips.y, 0);
	return pose;
}

struct hand_contacts tracker_hand_contacts(const struct tracker *tracker,
                                           const struct humanoid_pose *pose, nanoseconds now)
{
	const float elapsed = tracker_elapsed(tracker, now);
	float lengths[BONE_VECTOR_COUNT];

	for (int bone = 0; bone < BONE_VECTOR_COUNT; bone++) {
		const struct bone_filter *filter = &tracker->bone_vectors[bone];
		const float usual = bone_vector_usual_length(bone);
		const float seen = glms_vec3_norm(bone_filter_output(filter, elapsed));
		lengths[bone] = glm_lerp(usual, fminf(fmaxf(seen, 0.4f * usual), 2.5f * usual),
		                         ease_in_out(bone_filter_confidence(filter, elapsed)));
	}
	return hand_contacts_of_person(pose->rotations, lengths);
}

struct tracker_pose tracker_pose(const struct tracker *tracker, nanoseconds now)
{
	const float elapsed = tracker_elapsed(tracker, now);
	struct tracker_pose pose = {.travel = travel_after(tracker, elapsed)};

	for (int bone = 0; bone < BONE_VECTOR_COUNT; bone++)
		if (bone_filter_confidence(&tracker->bone_vectors[bone], elapsed) > 0.5f)
			pose.bones[bone] = bone_filter_output(&tracker->bone_vectors[bone], elapsed);
	return pose;
}

void tracker_start_from(struct tracker *tracker, const struct tracker_pose *pose)
{
	const struct update exact = {.exact = true};

	for (int bone = 0; bone < BONE_VECTOR_COUNT; bone++)
		if (!glms_vec3_eq(pose->bones[bone], 0))
			bone_filter_update(&tracker->bone_vectors[bone], (struct sample){pose->bones[bone]},
			                   &exact);
	bone_filter_update(&tracker->travel, (struct sample){pose->travel}, &exact);
}
