#include "motion/clip_player.h"

#define SEAM_SECONDS 0.3

void player_finish(struct player *player)
{
	array_finish_each(&player->idle, clip_binding_finish);
	clip_binding_finish(&player->playback.binding);
	g_free(player->fade_from.items);
	g_free(player->fade_from_weights.items);
}

void player_set_driver(struct player *player, enum driver driver, struct body_pose pose,
                       nanoseconds now, nanoseconds fade)
{
	clip_binding_finish(&player->playback.binding);
	player->driver = driver;
	player->since = now;
	player->fade = fade;
	if (fade > 0) {
		array_assign(&player->fade_from, pose.joints, pose.body->model->joints.count);
		array_assign(&player->fade_from_weights, pose.weights, pose.body->model->morphs.count);
	}
}

void player_play(struct player *player, struct body_pose pose, struct playback playback,
                 nanoseconds now, nanoseconds fade)
{
	player_set_driver(player, DRIVER_CLIP, pose, now, fade);
	player->playback = playback;
	player->playback.start = CLAMP(playback.start, 0, clip_end(playback.binding.clip));
}

void player_use_poses(struct player *player)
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

/* Hides the jump at the seam that led into a clip, by adding the difference of the poses that meet
 * there as a decaying offset. Unlike a cross-fade, this leaves clips that meet exactly untouched.
 */
static void blend_seam(const struct body *body, struct playhead at,
                       struct humanoid_pose_space *space, struct transform *pose)
{
	const struct clip *clip = at.binding->clip;
	const int joints = body->model->joints.count;
	const double entry = at.lap > 0 ? clip_start(clip) : clip_end(clip);
	const double elapsed = fabs(at.seconds - entry), length = fmin(SEAM_SECONDS, loop_length(clip));
	if (elapsed >= length)
		return;

	array_reserve(&space->seam, 2 * joints);
	struct transform *end = space->seam.items, *start = end + joints;
	body_sample(body, at.before, (at.lap > 0 ? clip_end : clip_start)(at.before->clip), space, end);
	body_sample(body, at.binding, entry, space, start);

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
static struct playhead idle_playhead(const struct player *player, nanoseconds now)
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

	const bool follows = current > 0 || to_seconds(now) >= cycle;
	return (struct playhead){&clips[current], clip_start(clips[current].clip) + elapsed, follows,
	                         follows ? &clips[(current + count - 1) % count] : NULL};
}

static struct playhead playback_playhead(const struct player *player, nanoseconds now)
{
	const struct playback *playback = &player->playback;
	const struct clip_binding *binding = &playback->binding;
	const double start = clip_start(binding->clip), length = loop_length(binding->clip);
	const double seconds =
		playback->start + playback->speed * to_seconds(now - player->since - playback->changed);
	const bool wrapped =
		playback->speed > 0 ? seconds > start + length : playback->speed < 0 && seconds < start;
	const double laps = playback->loop && wrapped ? floor((seconds - start) / length) : 0;
	const double lap = CLAMP(playback->lap + laps, -1, 1);

	return (struct playhead){binding, CLAMP(seconds - laps * length, 0, clip_end(binding->clip)),
	                         lap, lap != 0 && binding->retargeted ? binding : NULL};
}

struct playhead player_playhead(const struct player *player, nanoseconds now)
{
	return player->driver == DRIVER_CLIP ? playback_playhead(player, now)
	                                     : idle_playhead(player, now);
}

void player_set_speed(struct player *player, double speed, nanoseconds now)
{
	const struct playhead at = playback_playhead(player, now);

	player->playback.speed = speed;
	player->playback.changed = now - player->since;
	player->playback.start = at.seconds;
	player->playback.lap = at.lap;
}

static void sample(const struct player *player, nanoseconds now, struct humanoid_pose_space *space,
                   struct body_pose pose)
{
	const struct playhead at = player_playhead(player, now);
	const struct clip *clip = at.binding->clip;
	const struct body *body = pose.body;

	body_sample(body, at.binding, at.seconds, space, pose.joints);
	clip_sample_weights(body->model, at.binding->retargeted ? NULL : clip, at.seconds,
	                    pose.weights);
	if (at.before)
		blend_seam(body, at, space, pose.joints);
	if (now >= player->since + player->fade)
		return;

	const float t = player_fade_progress(player, now);
	for (int i = 0; i < body->model->joints.count; i++)
		pose.joints[i] = transform_blend(&player->fade_from.items[i], &pose.joints[i], t);
	for (int i = 0; i < body->model->morphs.count; i++)
		pose.weights[i] = glm_lerp(player->fade_from_weights.items[i], pose.weights[i], t);
}

/* Returns the seconds from the start of the playback until it has both ended and faded in. */
static double playback_duration(const struct player *player)
{
	const struct playback *playback = &player->playback;
	if (playback->loop || playback->speed == 0)
		return INFINITY;

	const struct clip *clip = playback->binding.clip;
	const double last = playback->speed > 0 ? clip_end(clip) : clip_start(clip);
	const double remaining = fmax((last - playback->start) / playback->speed, 0);
	return fmax(to_seconds(playback->changed) + remaining, to_seconds(player->fade));
}

void player_advance(struct player *player, nanoseconds now, struct humanoid_pose_space *space,
                    struct body_pose pose)
{
	if (player->driver == DRIVER_CLIP &&
	    to_seconds(now - player->since) >= playback_duration(player)) {
		const nanoseconds end = player->since + from_seconds(playback_duration(player));
		sample(player, end, space, pose);
		player_set_driver(player, DRIVER_IDLE, pose, end, DEFAULT_FADE);
	}
	if (player_drives(player))
		sample(player, now, space, pose);
}
