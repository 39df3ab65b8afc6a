#include "asset/footholds.h"

/* At the top of a jump, a foot falls by twice FLOOR_NOISE in this many seconds. */
#define STEP 0.1

struct moment {
	vec3s ankles[SIDE_COUNT];
	float hips_height, clearance;
};

static struct moment measure(struct specimen *specimen, const struct clip *clip, int frame)
{
	const struct humanoid *human = &specimen->model->humanoid;
	specimen_take(specimen, clip, frame, clip->footing);
	return (struct moment){
		{specimen_point(specimen, HUMAN_LEFT_ANKLE), specimen_point(specimen, HUMAN_RIGHT_ANKLE)},
		humanoid_hips(human, specimen->worlds).y,
		foot_clearance(humanoid_feet(human, specimen->worlds), clip->planted),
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

/* Sets the levels after `from` up to `to`, in a straight line that ends at `level`. */
static void ramp(float *levels, int from, int to, float level)
{
	const float start = from < 0 ? level : levels[from];
	for (int i = from + 1; i <= to; i++)
		levels[i] = glm_lerp(start, level, (float)(i - from) / (float)(to - from));
}

void footholds_survey(struct specimen *specimen, struct clip *clip)
{
	const int stride = (int)ceil(STEP / clip->frame_time - 0.01);
	clip->floor_stride = MAX(stride, 1);
	const int count = (clip->frame_count - 1 - clip->first_frame) / clip->floor_stride + 1;

	g_autofree struct moment *moments = g_new0(struct moment, count);
	for (int i = 0; i < count; i++)
		moments[i] = measure(specimen, clip, clip->first_frame + i * clip->floor_stride);

	array_reserve(&clip->floor_levels, count);
	int last_stood = -1;
	for (int i = 1; i < count - 1; i++) {
		if (stands(&moments[i], specimen->model->humanoid.leg_length)) {
			ramp(clip->floor_levels.items, last_stood, i, moments[i].clearance);
			last_stood = i;
		}
	}
	clip->floor_levels.count = last_stood + 1;
}
