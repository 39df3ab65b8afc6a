/* Computes the time that users' shaders get. A float cannot count for months and still tell frames
 * apart, so the time wraps. The picture then cross-fades from the unwrapped time to the wrapped
 * one. */
#pragma once

#include "scene/scene.h"

/* Both are in seconds. A float still tells milliseconds apart at the wrap. */
enum { SHADER_TIME_WRAP = 4 * 3600, SHADER_TIME_DISSOLVE = 2 };

static inline float shader_time(const struct scene *scene)
{
	return (float)fmod(scene->seconds, SHADER_TIME_WRAP);
}

/* Returns the share of the picture that is still drawn with the time before the wrap. */
static inline float shader_time_unwrapped_share(const struct scene *scene)
{
	if (scene->timed_shaders == 0 || scene->seconds < SHADER_TIME_WRAP)
		return 0;
	return fmaxf(1 - shader_time(scene) / SHADER_TIME_DISSOLVE, 0);
}
