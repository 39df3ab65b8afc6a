#include "motion/motion_blur_history.h"

#include <string.h>

void motion_blur_finish(struct motion_blur_history *blur)
{
	g_free(blur->worlds.items);
}

static mat4s *worlds_at(const struct motion_blur_history *blur, int64_t tick)
{
	return blur->worlds.items + tick % blur->slots * blur->nodes;
}

/* Ticks are close enough together for matrices to be interpolated element by element. */
static void blend_worlds(const mat4s *before, const mat4s *after, int count, float t, mat4s *blend)
{
	for (int node = 0; node < count; node++)
		for (int column = 0; column < 4; column++)
			blend[node].col[column] =
				glms_vec4_lerp(before[node].col[column], after[node].col[column], t);
}

static bool is_recent(const struct motion_blur_history *blur, int64_t tick)
{
	return tick >= blur->newest_tick && tick < blur->newest_tick + blur->slots;
}

void motion_blur_record(struct motion_blur_history *blur, const struct scene *scene, int64_t tick)
{
	const int slots = (int)(from_seconds(scene->render.motion_blur) / TICK) + 2;
	if (scene->render.motion_blur == 0)
		return;

	if (slots != blur->slots || scene->nodes.count != blur->nodes || !is_recent(blur, tick)) {
		*blur = (struct motion_blur_history){blur->worlds, scene->nodes.count, slots, 0, tick - 1};
		array_reserve(&blur->worlds, slots * scene->nodes.count);
	}

	const int ticks = (int)(tick - blur->newest_tick);
	for (int skipped = 1; skipped < ticks; skipped++)
		blend_worlds(worlds_at(blur, blur->newest_tick), scene->worlds.items, blur->nodes,
		             (float)skipped / (float)ticks, worlds_at(blur, blur->newest_tick + skipped));
	memcpy(worlds_at(blur, tick), scene->worlds.items, sizeof(mat4s) * blur->nodes);
	blur->filled = MIN(blur->filled + ticks, slots);
	blur->newest_tick = tick;
}

static void append_exposure(const struct motion_blur_history *blur, struct scene *scene,
                            nanoseconds moment, nanoseconds now)
{
	const int64_t tick =
		CLAMP(moment / TICK, blur->newest_tick - blur->filled + 1, blur->newest_tick);
	const bool last = tick == blur->newest_tick;
	const mat4s *before = worlds_at(blur, tick),
				*after = last ? scene->worlds.items : worlds_at(blur, tick + 1);
	const float t = glm_clamp_zo((float)(moment - tick * TICK) /
	                             (float)(last ? MAX(now - tick * TICK, 1) : TICK));

	array_reserve(&scene->exposures, scene->exposures.count + blur->nodes);
	blend_worlds(before, after, blur->nodes, t, scene->exposures.items + scene->exposures.count);
	scene->exposures.count += blur->nodes;
}

void motion_blur_expose(const struct motion_blur_history *blur, struct scene *scene,
                        nanoseconds now)
{
	const nanoseconds open = from_seconds(scene->render.motion_blur);
	const int count = scene_exposure_count(scene);

	scene->exposures.count = 0;
	if (open == 0 || blur->nodes != scene->nodes.count || !is_recent(blur, now / TICK))
		return;
	for (int exposure = 1; exposure < count; exposure++)
		append_exposure(blur, scene, now - open * exposure / (count - 1), now);
}
