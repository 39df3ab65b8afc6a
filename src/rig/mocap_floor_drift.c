/* Estimates the drift of a motion capture's floor from the foot contacts. Slopes and steps that are
 * too high to be drift are not part of the floor, so a figure climbs them. */
#include "rig/calibrate.h"

/* The seconds between samples, in which a foot falls twice FLOOR_NOISE from the top of a jump. */
#define STEP 0.1

/* A change of level is a climb if it exceeds LEAST_CLIMB within so many samples. */
enum { CLIMB_SAMPLES = 50 };

/* Ground within this fraction of a leg of the lowest ground is the floor. */
#define FLOOR_BAND (3 * FLOOR_NOISE)

struct floor_sample {
	vec3s ankles[SIDE_COUNT];
	float hips_height, clearance;
};

static struct floor_sample measure(struct posed_model *posed, const struct clip *clip, int frame)
{
	const struct humanoid *human = &posed->model->humanoid;
	posed_model_set_pose(posed, clip, frame, clip->alignment);
	return (struct floor_sample){
		{posed_model_point(posed, HUMAN_LEFT_ANKLE), posed_model_point(posed, HUMAN_RIGHT_ANKLE)},
		humanoid_hips(human, posed->worlds).y,
		foot_clearance(humanoid_feet(human, posed->worlds), clip->planted),
	};
}

/* Returns whether the lower foot bears the body, and is still from the last sample to the next. */
static bool stands(const struct floor_sample *now, float leg_length)
{
	const enum side side = now->ankles[LEFT].y < now->ankles[RIGHT].y ? LEFT : RIGHT;
	const vec3s ankle = now->ankles[side];
	const float moved = fmaxf(glms_vec3_distance(now[-1].ankles[side], ankle),
	                          glms_vec3_distance(now[1].ankles[side], ankle));
	return moved < FLOOR_NOISE * leg_length && now->hips_height - ankle.y > 0.6f * leg_length;
}

/* A sample at which the actor stood on the ground. Heights are in the model's units. */
struct floor_contact {
	int sample;
	float level;  /* The height as it was captured. */
	bool climbed; /* The change of level since the last contact is real, and not drift. */
	float ground; /* The real height above the floor. */
};

struct floor_contacts {
	ARRAY(struct floor_contact) all;
};

/* Adjacent contacts are compared however long apart: a runner does not stand on each stair. */
static void mark_climbs(struct floor_contacts *contacts, float leg_length)
{
	struct floor_contact *all = contacts->all.items;

	for (int from = 0; from < contacts->all.count; from++) {
		int top = from;
		for (int to = from + 1; to < contacts->all.count; to++) {
			if (to > from + 1 && all[to].sample - all[from].sample > CLIMB_SAMPLES)
				break;
			if (fabsf(all[to].level - all[from].level) > LEAST_CLIMB * leg_length)
				top = to;
		}
		for (int i = from + 1; i <= top; i++)
			all[i].climbed = true;
	}
}

/* Adds up the climbs. All other changes of level are drift. */
static void find_ground(struct floor_contacts *contacts, float leg_length)
{
	float height = 0, lowest = 0;

	mark_climbs(contacts, leg_length);
	array_for_each(contact, &contacts->all) {
		if (contact->climbed)
			height += contact->level - contact[-1].level;
		contact->ground = height;
		lowest = fminf(lowest, height);
	}
	array_for_each(contact, &contacts->all) {
		contact->ground -= lowest;
		if (contact->ground < FLOOR_BAND * leg_length)
			contact->ground = 0;
	}
}

/* Sets the levels after `from` up to `to`, in a straight line that ends at `level`. */
static void ramp(float *levels, int from, int to, float level)
{
	const float start = from < 0 ? level : levels[from];
	for (int i = from + 1; i <= to; i++)
		levels[i] = glm_lerp(start, level, (float)(i - from) / (float)(to - from));
}

void floor_profile_measure(struct posed_model *posed, struct clip *clip)
{
	const int stride = (int)ceil(STEP / clip->frame_time - 0.01);
	clip->floor_stride = MAX(stride, 1);
	const int count = (clip->frame_count - 1 - clip->first_frame) / clip->floor_stride + 1;

	g_autofree struct floor_sample *samples = g_new0(struct floor_sample, count);
	for (int i = 0; i < count; i++)
		samples[i] = measure(posed, clip, clip->first_frame + i * clip->floor_stride);

	const float leg_length = posed->model->humanoid.leg_length;
	struct floor_contacts contacts = {0};
	for (int i = 1; i < count - 1; i++)
		if (stands(&samples[i], leg_length))
			array_append(&contacts.all, (struct floor_contact){i, samples[i].clearance});
	find_ground(&contacts, leg_length);

	array_reserve(&clip->floor_levels, count);
	int last_stood = -1;
	array_for_each(contact, &contacts.all) {
		ramp(clip->floor_levels.items, last_stood, contact->sample,
		     contact->level - contact->ground);
		last_stood = contact->sample;
	}
	clip->floor_levels.count = last_stood + 1;
	g_free(contacts.all.items);
}
