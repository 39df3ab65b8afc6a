#include "rig/floor_profile.h"

/* At the top of a jump, a foot falls by twice FLOOR_NOISE in this many seconds. */
#define STEP 0.1

/* A change of level is a climb if it is more than this share of a leg, about 14 cm, within so many
 * moments. The floors of real captures err by up to 10 cm, and a stair is 15 cm or more. */
#define LEAST_CLIMB 0.16f
enum { CLIMB_MOMENTS = 50 };

/* Ground within this share of a leg of the lowest is the floor. */
#define FLOOR_BAND (3 * FLOOR_NOISE)

struct moment {
	vec3s ankles[SIDE_COUNT];
	float hips_height, clearance;
};

static struct moment measure(struct posed_model *posed_model, const struct clip *clip, int frame)
{
	const struct humanoid *human = &posed_model->model->humanoid;
	posed_model_take(posed_model, clip, frame, clip->alignment);
	return (struct moment){
		{posed_model_point(posed_model, HUMAN_LEFT_ANKLE),
	     posed_model_point(posed_model, HUMAN_RIGHT_ANKLE)},
		humanoid_hips(human, posed_model->worlds).y,
		foot_clearance(humanoid_feet(human, posed_model->worlds), clip->planted),
	};
}

/* Whether the lower foot is still from the moment before to the one after, with the body on it. */
static bool stands(const struct moment *now, float leg_length)
{
	const enum side side = now->ankles[LEFT].y < now->ankles[RIGHT].y ? LEFT : RIGHT;
	const vec3s ankle = now->ankles[side];
	const float moved = fmaxf(glms_vec3_distance(now[-1].ankles[side], ankle),
	                          glms_vec3_distance(now[1].ankles[side], ankle));
	return moved < FLOOR_NOISE * leg_length && now->hips_height - ankle.y > 0.6f * leg_length;
}

/* A moment at which the performer stood. Heights are in the model's units. */
struct floor_contact {
	int moment;
	float level;  /* as it was captured */
	bool climbed; /* the change of level from the last foothold is real */
	float ground; /* its real height above the floor */
};

struct footholds {
	ARRAY(struct floor_contact) all;
};

/* Neighbours are compared however long apart, since a runner does not stand on each stair. */
static void mark_climbs(struct footholds *footholds, float leg_length)
{
	struct floor_contact *all = footholds->all.items;

	for (int from = 0; from < footholds->all.count; from++) {
		int top = from;
		for (int to = from + 1; to < footholds->all.count; to++) {
			if (to > from + 1 && all[to].moment - all[from].moment > CLIMB_MOMENTS)
				break;
			if (fabsf(all[to].level - all[from].level) > LEAST_CLIMB * leg_length)
				top = to;
		}
		for (int i = from + 1; i <= top; i++)
			all[i].climbed = true;
	}
}

/* Adds up the climbs. All other changes of level are drift. */
static void find_ground(struct footholds *footholds, float leg_length)
{
	float height = 0, lowest = 0;

	mark_climbs(footholds, leg_length);
	array_for_each(contact, &footholds->all) {
		if (contact->climbed)
			height += contact->level - contact[-1].level;
		contact->ground = height;
		lowest = fminf(lowest, height);
	}
	array_for_each(contact, &footholds->all) {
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

void floor_profile_measure(struct posed_model *posed_model, struct clip *clip)
{
	const int stride = (int)ceil(STEP / clip->frame_time - 0.01);
	clip->floor_stride = MAX(stride, 1);
	const int count = (clip->frame_count - 1 - clip->first_frame) / clip->floor_stride + 1;

	g_autofree struct moment *moments = g_new0(struct moment, count);
	for (int i = 0; i < count; i++)
		moments[i] = measure(posed_model, clip, clip->first_frame + i * clip->floor_stride);

	const float leg_length = posed_model->model->humanoid.leg_length;
	struct footholds footholds = {0};
	for (int i = 1; i < count - 1; i++)
		if (stands(&moments[i], leg_length))
			array_append(&footholds.all, (struct floor_contact){i, moments[i].clearance});
	find_ground(&footholds, leg_length);

	array_reserve(&clip->floor_levels, count);
	int last_stood = -1;
	array_for_each(contact, &footholds.all) {
		ramp(clip->floor_levels.items, last_stood, contact->moment,
		     contact->level - contact->ground);
		last_stood = contact->moment;
	}
	clip->floor_levels.count = last_stood + 1;
	g_free(footholds.all.items);
}
