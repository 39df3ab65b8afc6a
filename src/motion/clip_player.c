#include "motion/clip_player.h"

#include <string.h>

#define SEAM_SECONDS 0.3

void player_finish(struct player *player)
{
	array_for_each(binding, &player->idle)
		clip_binding_finish(binding);
	clip_binding_finish(&player->playback.binding);
	g_free(player->idle.items);
	g_free(player->fade_from.items);
}

void player_space_finish(struct player_space *space)
{
	humanoid_pose_space_finish(&space->retarget);
	g_free(space->seam.items);
}

static void set_driver(struct player *player, enum driver driver, const struct body *body,
                       const struct transform *pose, nanoseconds now, nanoseconds fade)
{
	const int joints = body->model->joints.count;

	clip_binding_finish(&player->playback.binding);
	player->driver = driver;
	player->since = now;
	player->fade = fade;
	if (fade > 0) {
		array_reserve(&player->fade_from, joints);
		memcpy(player->fade_from.items, pose, sizeof(*pose) * joints);
	}
}

void player_play(struct player *player, const struct body *body, const struct transform *pose,
                 struct playback playback, nanoseconds now, nanoseconds fade)
{
	set_driver(player, DRIVER_CLIP, body, pose, now, fade);
	player->playback = playback;
	player->playback.start = CLAMP(playback.start, 0, clip_end(playback.binding.clip));
}

void player_idle(struct player *player, const struct body *body, const struct transform *pose,
                 nanoseconds now, nanoseconds fade)
{
	set_driver(player, DRIVER_IDLE, body, pose, now, fade);
}

void player_lend(struct player *player, const struct body *body, const struct transform *pose,
                 nanoseconds now, nanoseconds fade)
{
	set_driver(player, DRIVER_LANDMARKS, body, pose, now, fade);
}

void player_yield(struct player *player)
{
	clip_binding_finish(&player->playback.binding);
	player->driver = DRIVER_POSE;
}

bool player_drives(const struct player *player)
{
	return player->driver == DRIVER_CLIP || (player->driver == DRIVER_IDLE && player->idle.count);
}

bool player_moving(const struct player *player, nanoseconds now)
{
	if (!player_drives(player))
		return false;
	if (now < player->since + player->fade)
		return true;
	if (player->driver == DRIVER_CLIP)
		return player->playback.speed != 0;
	return player->idle.count > 1 || player->idle.items[0].clip->frame_count > 1;
}

/* Returns a clip's length in seconds. A clip with a single keyframe lasts one frame time. */
static double loop_length(const struct clip *clip)
{
	return fmax(clip_end(clip) - clip_start(clip), clip->frame_time);
}

/* Hides the jump from the end of `before` to the start of `binding` by adding their difference as a
 * decaying offset. Unlike a cross-fade, this leaves clips that meet exactly untouched. */
static void blend_seam(const struct body *body, const struct clip_binding *before,
                       const struct clip_binding *binding, double elapsed,
                       struct player_space *space, struct transform *pose)
{
	const int joints = body->model->joints.count;
	const double length = fmin(SEAM_SECONDS, loop_length(binding->clip));
	if (elapsed >= length)
		return;

	array_reserve(&space->seam, 2 * joints);
	struct transform *end = space->seam.items, *start = end + joints;
	body_sample(body, before, clip_end(before->clip), &space->retarget, end);
	body_sample(body, binding, clip_start(binding->clip), &space->retarget, start);

	const float left = 1 - ease_in_out((float)(elapsed / length));
	for (int i = 0; i < joints; i++) {
		const versors turn = rotation_mul(end[i].rotation, rotation_inverse(start[i].rotation));
		const vec3s move = glms_vec3_sub(end[i].position, start[i].position);
		pose[i].rotation = rotation_mul(rotation_blend(NO_ROTATION, turn, left), pose[i].rotation);
		pose[i].position = vec3_step(pose[i].position, move, left);
	}
}

/* The playlist runs on the scene's clock, even while something else drives the figure, so that
 * figures choreographed together are still in step when one rejoins. */
static void sample_idle(const struct player *player, const struct body *body, nanoseconds now,
                        struct player_space *space, struct transform *pose)
{
	const struct clip_binding *clips = player->idle.items;
	const int count = player->idle.count;
	double cycle = 0;
	for (int i = 0; i < count; i++)
		cycle += loop_length(clips[i].clip);

	double elapsed = fmod(to_seconds(now), cycle);
	int current = 0;
	while (current < count - 1 && elapsed >= loop_length(clips[current].clip))
		elapsed -= loop_length(clips[current++].clip);

	const struct clip_binding *binding = &clips[current];
	body_sample(body, binding, clip_start(binding->clip) + elapsed, &space->retarget, pose);
	if (current > 0 || to_seconds(now) >= cycle)
		blend_seam(body, &clips[(current + count - 1) % count], binding, elapsed, space, pose);
}

static void sample_playback(const struct player *player, const struct body *body, nanoseconds now,
                            struct player_space *space, struct transform *pose)
{
	const struct playback *playback = &player->playback;
	const struct clip_binding *binding = &playback->binding;
	const double start = clip_start(binding->clip), length = loop_length(binding->clip);
	const double seconds = playback->start + playback->speed * to_seconds(now - player->since);
	const bool wrapped =
		playback->speed > 0 ? seconds > start + length : playback->speed < 0 && seconds < start;

	if (!playback->loop || !wrapped) {
		body_sample(body, binding, seconds, &space->retarget, pose);
		return;
	}
	const double elapsed = seconds - start - floor((seconds - start) / length) * length;
	body_sample(body, binding, start + elapsed, &space->retarget, pose);
	if (binding->retargeted)
		blend_seam(body, binding, binding, elapsed, space, pose);
}

static void sample(const struct player *player, const struct body *body, nanoseconds now,
                   struct player_space *space, struct transform *pose)
{
	if (player->driver == DRIVER_CLIP)
		sample_playback(player, body, now, space, pose);
	else
		sample_idle(player, body, now, space, pose);

	if (now >= player->since + player->fade)
		return;
	const float t = ease_in_out((float)(now - player->since) / (float)player->fade);
	for (int joint = 0; joint < body->model->joints.count; joint++)
		pose[joint] = transform_blend(&player->fade_from.items[joint], &pose[joint], t);
}

/* Returns the seconds from the start of the playback until it has both ended and faded in. */
static double playback_duration(const struct player *player)
{
	const struct playback *playback = &player->playback;
	if (playback->loop || playback->speed == 0)
		return INFINITY;

	const struct clip *clip = playback->binding.clip;
	const double last = playback->speed > 0 ? clip_end(clip) : clip_start(clip);
	return fmax((last - playback->start) / playback->speed, to_seconds(player->fade));
}

void player_advance(struct player *player, const struct body *body, nanoseconds now,
                    struct player_space *space, struct transform *pose)
{
	if (player->driver == DRIVER_CLIP &&
	    to_seconds(now - player->since) >= playback_duration(player)) {
		const nanoseconds end = player->since + from_seconds(playback_duration(player));
		sample(player, body, end, space, pose);
		player_idle(player, body, pose, end, DEFAULT_FADE);
	}
	if (player_drives(player))
		sample(player, body, now, space, pose);
}
