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

int tracker_choose(const struct tracker *tracker, const struct sighting *people, int count)
{
	int chosen = 0;
	float best = 0;

	for (int i = 0; i < count; i++) {
		const float size = sighting_spread(&people[i]);
		const float away =
			tracker ? glms_vec3_distance(sighting_centre(&people[i]), tracker->centre) / size : 0;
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
static float trust_after(const struct strand *strand, float since)
{
	const float gained = fminf(strand->trust + fminf(since, LONGEST_GAP) / TAKING_UP, 1);
	return strand->trust > 0 ? fmaxf(gained - fmaxf(since - HOLDING, 0) / RELAXING, 0) : 0;
}

/* A feed that stops altogether holds its pose. Only what is missing from a frame relaxes. */
static float strand_trust(const struct strand *strand, float elapsed)
{
	return trust_after(strand,
	                   strand->unseen > 0 ? strand->unseen + elapsed : fminf(elapsed, HOLDING));
}

static vec3s strand_output(const struct strand *strand, float elapsed)
{
	return smoother_output(&strand->smoother, strand->unseen + elapsed);
}

/* Within bounds, and a number, whatever a damaged snapshot has left in the smoother. */
static vec3s travel_after(const struct tracker *tracker, float elapsed)
{
	return glms_vec3_clamp(strand_output(&tracker->travel, elapsed), -FARTHEST_TRAVEL,
	                       FARTHEST_TRAVEL);
}

struct update {
	struct sample_timing timing;
	bool exact;
};

static void strand_take(struct strand *strand, struct sample sample, const struct update *update)
{
	const float elapsed = update->timing.elapsed, trust = strand_trust(strand, elapsed);
	const vec3s shown = strand_output(strand, elapsed);
	const struct sample_timing timing = {update->timing.interval + strand->unseen,
	                                     elapsed + strand->unseen, update->timing.age};

	if (update->exact || trust == 0 || !isfinite(glms_vec3_norm2(shown)))
		smoother_restart(&strand->smoother, sample.value, sample.value);
	else if (timing.elapsed > LONGEST_GAP)
		smoother_restart(&strand->smoother, sample.value, shown);
	else
		smoother_update(&strand->smoother, &sample, timing);
	strand->trust = update->exact ? 1 : fmaxf(trust, FLT_EPSILON);
	strand->unseen = 0;
}

static void strand_miss(struct strand *strand, float elapsed)
{
	/* After a pause in the feed, it relaxes from now and not from then. */
	const float waited = strand->unseen > 0 ? elapsed : fminf(elapsed, HOLDING);
	strand->unseen = fminf(strand->unseen + fmaxf(waited, FLT_EPSILON), HOLDING + RELAXING);
}

/* World points come in metres, or else in a unit that their lengths give away. */
static void bring_to_metres(struct spans *spans)
{
	float found = 0, usual = 0;
	for (int span = 0; span < SPAN_COUNT; span++) {
		if (spans_have(spans, span) && span_is_long(span)) {
			found += glms_vec3_norm(spans->vectors[span]);
			usual += span_usual_length(span);
		}
	}
	if (found > 2.5f * usual || found < 0.4f * usual)
		spans_scale(spans, glms_vec3_broadcast(usual / fmaxf(found, 1e-12f)));
}

/* In the picture; NAN if either is missing. */
static float misfit(const struct strand *strand, const struct spans *spans, int span, float elapsed)
{
	const vec3s apart = glms_vec3_sub(spans->vectors[span], strand_output(strand, elapsed));
	const bool known = spans_have(spans, span) && strand->trust > 0 && strand->unseen < 0.05f;
	return known ? hypotf(apart.x, apart.y) : NAN;
}

/* In a picture, trackers mistake left for right for a frame or two, mostly as legs cross. Such
 * frames are passed over, until the tracker insists. */
static void drop_if_swapped(const struct tracker *tracker, struct spans *spans, enum span top,
                            float elapsed)
{
	const struct strand *strands = tracker->spans;
	float as_given = 0, exchanged = 0;

	for (int left = top; left <= (int)top + 1; left++) {
		const int right = span_on(RIGHT, left);
		as_given += misfit(&strands[left], spans, left, elapsed) +
		            misfit(&strands[right], spans, right, elapsed);
		exchanged += misfit(&strands[right], spans, left, elapsed) +
		             misfit(&strands[left], spans, right, elapsed);
	}
	if (as_given > 0.1f + 5 * elapsed && exchanged < 0.6f * as_given)
		spans->seen &= ~(7U << top | 7U << span_on(RIGHT, top));
}

/* Bones keep their lengths, so what those seem to do from frame to frame is all noise. */
static void gauge_noise(struct tracker *tracker, const struct spans *spans, float interval)
{
	for (int span = 0; span < SPAN_COUNT; span++) {
		struct strand *strand = &tracker->spans[span];
		if (!spans_have(spans, span) || !span_is_long(span))
			continue;

		const float length = glms_vec3_norm(spans->vectors[span]);
		const float change = fminf(fabsf(length - strand->length), 0.1f);
		if (strand->length > 0)
			tracker->noise =
				glm_lerp(tracker->noise, change * change / 2, follow_share(interval, 10));
		strand->length = length;
	}
}

/* Returns the frame's spans in metres, with depth. */
static struct spans read_frame(struct tracker *tracker, const struct tracker_frame *frame,
                               struct sample_timing timing, vec3s *travel)
{
	const float interval = frame->timeless || !tracker->begun ? FOR_EVER : timing.interval;
	struct spans spans = sighting_spans(&frame->points);

	if (!frame->points.flat) {
		bring_to_metres(&spans);
		tracker->located =
			view_compare(&tracker->view, &frame->picture, &frame->points, interval, travel);
		return spans;
	}
	*travel = view_measure(&tracker->view, &frame->points, &spans, interval);
	tracker->located = true;
	if (!frame->exact) {
		drop_if_swapped(tracker, &spans, SPAN_UPPER_ARM, timing.elapsed);
		drop_if_swapped(tracker, &spans, SPAN_THIGH, timing.elapsed);
	}
	depth_guess(&tracker->depth, &frame->points, &spans, interval);
	depth_steady(&tracker->depth, &spans, frame->exact ? FOR_EVER : interval);
	return spans;
}

float tracker_elapsed(const struct tracker *tracker, nanoseconds now)
{
	return tracker->begun ? (float)to_seconds(CLAMP(now - tracker->time, 0, TRACKER_SETTLES)) : 0;
}

static struct gesture solve(const struct tracker *tracker, float elapsed, struct twists *twists,
                            float twisting)
{
	struct aim aims[SPAN_COUNT];
	for (int span = 0; span < SPAN_COUNT; span++) {
		const struct strand *strand = &tracker->spans[span];
		aims[span] = (struct aim){vec3_unit_or(strand_output(strand, elapsed), AXIS_X),
		                          ease_in_out(strand_trust(strand, elapsed))};
	}
	return solve_gesture(aims, twists, twisting);
}

/* An arm that moves fast soon comes back, and it goes where its shoulder throws it. A body tracker
 * only guesses at fingers. */
static struct sample sample_of(const struct tracker *tracker, const struct spans *spans, int span)
{
	const enum span left = span_left(span);
	struct sample sample = {spans->vectors[span], fmaxf(sqrtf(fabsf(tracker->noise)), LEAST_NOISE)};

	if (left == SPAN_UPPER_ARM || left == SPAN_FOREARM)
		sample.recoil = ARM_RECOIL;
	if (left == SPAN_UPPER_ARM && spans_have(spans, SPAN_SHOULDERS))
		sample.push = glms_vec3_scale(smoother_velocity(&tracker->spans[SPAN_SHOULDERS].smoother),
		                              span == SPAN_UPPER_ARM ? 0.5f : -0.5f);
	if (left == SPAN_HAND || left == SPAN_KNUCKLES)
		sample.noise *= 2;
	return sample;
}

static void take_spans(struct tracker *tracker, const struct spans *spans, struct update update)
{
	struct twists *twists = &tracker->twists;

	solve(tracker, update.timing.elapsed, twists, update.timing.elapsed);
	for (int span = 0; span < SPAN_COUNT; span++) {
		if (spans_have(spans, span))
			strand_take(&tracker->spans[span], sample_of(tracker, spans, span), &update);
		else
			strand_miss(&tracker->spans[span], update.timing.elapsed);
	}
	if (update.exact)
		solve(tracker, 0, twists, INFINITY);
}

float tracker_update(struct tracker *tracker, const struct tracker_frame *frame, nanoseconds now)
{
	struct update update = {.exact = frame->exact || !tracker->begun};
	const float elapsed = tracker_elapsed(tracker, now);
	vec3s travel = GLMS_VEC3_ZERO;

	if (!cadence_take(&tracker->cadence, frame->timeless ? NAN : frame->stamp, elapsed,
	                  &update.timing))
		return 0;

	const struct spans spans = read_frame(tracker, frame, update.timing, &travel);
	gauge_noise(tracker, &spans, update.timing.interval);
	take_spans(tracker, &spans, update);

	/* Without a picture the person stays where last seen, but on the floor. */
	if (!tracker->located)
		travel = glms_vec3_mul(travel_after(tracker, SMOOTHER_SETTLES), VEC3(1, 0, 1));
	strand_take(&tracker->travel, (struct sample){travel, LEAST_NOISE}, &update);

	tracker->centre = sighting_centre(frame->picture.seen ? &frame->picture : &frame->points);
	tracker->time = now;
	tracker->begun = true;
	return update.timing.interval;
}

struct gesture tracker_gesture(const struct tracker *tracker, nanoseconds now)
{
	const float elapsed = tracker_elapsed(tracker, now);
	struct twists twists = tracker->twists;
	struct gesture gesture = solve(tracker, elapsed, &twists, elapsed);

	gesture.hips = glms_vec3_divs(travel_after(tracker, elapsed), LEG_METRES);
	gesture.clearance = fmaxf(gesture.hips.y, 0);
	return gesture;
}
