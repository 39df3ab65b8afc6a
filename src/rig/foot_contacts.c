#include "rig/foot_contacts.h"

#define SAMPLE_RATE 30

/* A clip of more than ten minutes is sampled less often, which bounds the memory that it takes. */
enum { MOST_STEPS = 600 * SAMPLE_RATE };

/* A foot is planted if one of its pivots stays under the first speed for this many steps, and is
 * free above the second. Both are in leg lengths a second. */
enum { PLANTED_STEPS = 3 };
#define PLANTED_SPEED 0.2f
#define FREE_SPEED 0.4f

/* A performer's foot that creeps further than this is really sliding, and drags the pin along. */
#define MOST_CREEP (2 * FLOOR_NOISE)

/* A free foot makes up for its slip over about this distance, where its own motion hides that. */
#define CATCHING_UP 0.15f

#define FADE_SECONDS 0.2f

/* On a treadmill the hips travel less than this, and the feet are planted for less than this share
 * of their time on the floor. */
#define TREADMILL_TRAVEL 0.3f
#define TREADMILL_PLANTED 0.3f

/* The points about which a planted foot may turn. The heel is on the sole, under the ankle. */
enum pivot { PIVOT_ANKLE, PIVOT_HEEL, PIVOT_BALL, PIVOT_COUNT };

/* A performer's foot at one sample. Lengths are in leg lengths. */
struct foot_sample {
	vec3s pivots[PIVOT_COUNT];
	vec2s axes[SPAN_COUNT]; /* The X and Z of each span's axis. */
	float clearance;
};

/* What a foot did between one sample and the next. */
struct foot_step {
	float distance;            /* How far its stillest pivot moved. */
	float hold;                /* It is 1 if the foot was planted, and 0 if it was free. */
	float shares[PIVOT_COUNT]; /* The point about which it turned, as a blend of the pivots. */
};

struct foot_path {
	struct foot_sample *samples;
	struct foot_step *steps; /* There is one fewer than there are samples. */
	int step_count;
	float step_seconds;
};

static vec2s from_above(vec3s v)
{
	return (vec2s){{v.x, v.z}};
}

static vec3s axis_of(const struct posed_model *posed, enum human_joint part, vec3s axis)
{
	return rotation_apply(humanoid_turn(&posed->model->humanoid, posed->rotations, part), axis);
}

static struct foot_sample measure_foot(const struct posed_model *posed, const struct clip *clip,
                                       double seconds, enum side side)
{
	const struct humanoid *human = &posed->model->humanoid;
	const enum human_joint hip = human_joint_on(side, HUMAN_LEFT_HIP), foot = hip + 2;
	const float leg = human->leg_length;
	const vec3s ankle = posed_model_point(posed, foot), up = axis_of(posed, foot, AXIS_Y);
	const vec3s ball = glms_vec3_add(ankle, posed_model_bone(posed, foot));
	const float clearance = foot_clearance((struct foot_heights){ankle.y, ball.y}, clip->planted);

	return (struct foot_sample){
		.pivots = {[PIVOT_ANKLE] = glms_vec3_divs(ankle, leg),
	               [PIVOT_HEEL] = glms_vec3_divs(vec3_step(ankle, up, -human->sole.ankle), leg),
	               [PIVOT_BALL] = glms_vec3_divs(ball, leg)},
		.axes =
			{
				[SPAN_TRAVEL] =
					from_above(glms_vec3_divs(humanoid_hips(human, posed->worlds), leg)),
				[SPAN_HIP] = from_above(axis_of(posed, HUMAN_PELVIS, AXIS_X)),
				[SPAN_THIGH] = from_above(axis_of(posed, hip, VEC3(0, -1, 0))),
				[SPAN_SHIN] = from_above(axis_of(posed, hip + 1, VEC3(0, -1, 0))),
				[SPAN_HEEL] = from_above(glms_vec3_negate(up)),
				[SPAN_BALL_X] = from_above(axis_of(posed, foot, AXIS_X)),
				[SPAN_BALL_Y] = from_above(up),
				[SPAN_BALL_Z] = from_above(axis_of(posed, foot, AXIS_Z)),
			},
		.clearance = (clearance - clip_floor_level(clip, seconds)) / leg,
	};
}

static void measure_paths(struct posed_model *posed, const struct clip *clip,
                          const struct foot_path paths[SIDE_COUNT])
{
	const struct root_alignment alignment = {rotation_mul(clip->to_front, clip->alignment.upright),
	                                         clip->alignment.origin};

	for (int i = 0; i <= paths->step_count; i++) {
		const double seconds =
			clip_start(clip) + (clip_end(clip) - clip_start(clip)) * i / paths->step_count;
		clip_sample(posed->model, clip, seconds, posed->pose);
		pose_align_root(posed->pose, alignment);
		posed_model_resolve(posed);
		for (enum side side = LEFT; side < SIDE_COUNT; side++)
			paths[side].samples[i] = measure_foot(posed, clip, seconds, side);
	}
}

/* Each pivot's share falls with the square of the distance that it moved. */
static struct foot_step step_after(const struct foot_sample *from)
{
	struct foot_step step = {.distance = INFINITY};
	float total = 0;

	for (enum pivot pivot = 0; pivot < PIVOT_COUNT; pivot++) {
		const float moved = glms_vec3_distance(from[0].pivots[pivot], from[1].pivots[pivot]);
		step.distance = fminf(step.distance, moved);
		step.shares[pivot] = 1 / (moved * moved + 1e-12f);
		total += step.shares[pivot];
	}
	for (enum pivot pivot = 0; pivot < PIVOT_COUNT; pivot++)
		step.shares[pivot] /= total + FLT_MIN;
	return step;
}

/* A foot that only pauses, as it turns back, is not planted. */
static void find_holds(const struct foot_path *path)
{
	for (int i = 0; i < path->step_count; i++)
		path->steps[i] = step_after(&path->samples[i]);
	for (int first = 0; first + PLANTED_STEPS <= path->step_count; first++) {
		struct foot_step *run = &path->steps[first];
		float speed = 0;
		for (int i = 0; i < PLANTED_STEPS; i++)
			speed = fmaxf(speed, run[i].distance / path->step_seconds);
		for (int i = 0; i < PLANTED_STEPS; i++)
			run[i].hold = fmaxf(run[i].hold, 1 - glm_smoothstep(PLANTED_SPEED, FREE_SPEED, speed));
	}
}

/* On a treadmill the hips stay where they are, and a foot on the floor mostly moves. A slow walk's
 * foot may then turn back gently enough to seem planted, though it never is. */
static bool walks_on_the_spot(const struct foot_path paths[SIDE_COUNT])
{
	const vec2s start = paths->samples[0].axes[SPAN_TRAVEL];
	float travel = 0, on_floor = 0, planted = 0;

	for (const struct foot_path *path = paths; path < paths + SIDE_COUNT; path++) {
		for (int i = 0; i < path->step_count; i++) {
			travel = fmaxf(travel, glms_vec2_distance(start, path->samples[i].axes[SPAN_TRAVEL]));
			if (path->samples[i].clearance < FLOOR_NOISE) {
				on_floor++;
				planted += path->steps[i].hold;
			}
		}
	}
	return travel < TREADMILL_TRAVEL && planted <= TREADMILL_PLANTED * on_floor;
}

/* What a sweep along a foot's path carries from each sample to the next. */
struct sweep {
	vec2s slip[SPAN_COUNT];
	vec2s creep; /* The slip of the performer's own foot. */
	float weight;
	float noise; /* The clearance with which the foot last stood on the floor. */
};

/* Returns how much of a span lies on the way to the point about which the foot turned. */
static float share_of_span(enum leg_span span, const struct foot_step *step)
{
	return span < SPAN_HEEL ? 1 : step->shares[span == SPAN_HEEL ? PIVOT_HEEL : PIVOT_BALL];
}

static void add_slip(struct sweep *sweep, const struct foot_sample *from,
                     const struct foot_sample *to, struct foot_step step)
{
	vec3s moved = GLMS_VEC3_ZERO;
	for (enum pivot pivot = 0; pivot < PIVOT_COUNT; pivot++)
		moved = vec3_step(moved, glms_vec3_sub(to->pivots[pivot], from->pivots[pivot]),
		                  step.shares[pivot]);

	const vec2s creep = glms_vec2_muladds(from_above(moved), step.hold, sweep->creep);
	const float kept = expf(-(1 - step.hold) * step.distance / CATCHING_UP) * MOST_CREEP /
	                   fmaxf(glms_vec2_norm(creep), MOST_CREEP);

	sweep->creep = glms_vec2_scale(creep, kept);
	for (enum leg_span span = 0; span < SPAN_COUNT; span++) {
		const vec2s turn = glms_vec2_sub(to->axes[span], from->axes[span]);
		const float share = step.hold * share_of_span(span, &step);
		sweep->slip[span] =
			glms_vec2_scale(glms_vec2_muladds(turn, share, sweep->slip[span]), kept);
	}
}

/* A planted foot that seems to be a little off the floor is on it. A higher one is on a stair. */
static float floor_noise(float clearance)
{
	return clearance * (1 - glm_smoothstep(2 * FLOOR_NOISE, 3 * FLOOR_NOISE, clearance));
}

static void note_hold(struct sweep *sweep, float clearance, float hold, float fade)
{
	const float left = (1 - hold) * fmaxf(sweep->weight - fade, 0);

	sweep->weight = hold + left;
	sweep->noise = glm_lerp(sweep->noise, floor_noise(clearance), hold / (sweep->weight + 1e-9f));
}

/* Writes the state at each sample, going forwards if `direction` is 1 and backwards if it is -1. */
static void sweep_path(const struct foot_path *path, int direction, struct sweep *states)
{
	struct sweep sweep = {0};
	int at = direction > 0 ? 0 : path->step_count;

	states[at] = sweep;
	for (int i = 0; i < path->step_count; i++, at += direction) {
		const struct foot_sample *from = &path->samples[at], *to = from + direction;
		const struct foot_step step = path->steps[MIN(at, at + direction)];

		add_slip(&sweep, from, to, step);
		note_hold(&sweep, to->clearance, step.hold, path->step_seconds / FADE_SECONDS);
		states[at + direction] = sweep;
	}
}

/* Each sweep pins the foot where it first meets it: as it lands, or as it lifts. Their mean pins it
 * half way, which halves the largest correction. */
static struct foot_contact merge(const struct sweep *a, const struct sweep *b, float clearance)
{
	const float noise = glm_lerp(a->noise, b->noise, b->weight / (a->weight + b->weight + 1e-9f));
	struct foot_contact contact = {ease_in_out(fmaxf(a->weight, b->weight)),
	                               fmaxf(clearance - noise, 0)};

	for (enum leg_span span = 0; span < SPAN_COUNT; span++)
		contact.slip[span] = glms_vec2_lerp(a->slip[span], b->slip[span], 0.5f);
	return contact;
}

static void write_contacts(const struct foot_path *path, enum side side, struct clip *clip)
{
	const int count = path->step_count + 1;
	g_autofree struct sweep *forwards = g_new(struct sweep, count);
	g_autofree struct sweep *backwards = g_new(struct sweep, count);

	sweep_path(path, 1, forwards);
	sweep_path(path, -1, backwards);
	array_reserve(&clip->contacts, count);
	clip->contacts.count = count;
	for (int i = 0; i < count; i++)
		clip->contacts.items[i].feet[side] =
			merge(&forwards[i], &backwards[i], path->samples[i].clearance);
}

void foot_contacts_measure(struct posed_model *posed, const struct clip *sampled, struct clip *clip)
{
	const double duration = clip_end(clip) - clip_start(clip);
	const int steps = (int)fmin(round(duration * SAMPLE_RATE), MOST_STEPS);
	struct foot_path paths[SIDE_COUNT];
	if (steps < PLANTED_STEPS)
		return;

	for (enum side side = LEFT; side < SIDE_COUNT; side++)
		paths[side] =
			(struct foot_path){g_new(struct foot_sample, steps + 1), g_new(struct foot_step, steps),
		                       steps, (float)(duration / steps)};
	measure_paths(posed, sampled, paths);
	find_holds(&paths[LEFT]);
	find_holds(&paths[RIGHT]);

	const bool pinned = !walks_on_the_spot(paths);
	for (enum side side = LEFT; side < SIDE_COUNT; side++) {
		if (pinned)
			write_contacts(&paths[side], side, clip);
		g_free(paths[side].samples);
		g_free(paths[side].steps);
	}
}
