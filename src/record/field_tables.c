#include "record/field_tables.h"

#include "base/limit.h"
#include "record/snapshot.h"

#define SNAPSHOT(member) MEMBER(struct snapshot, member)
#define NODE(member) MEMBER(struct saved_node, member)
#define TWEEN(member) MEMBER(struct tween, member)
#define FIGURE(member) MEMBER(struct saved_figure, member)
#define FOLLOWER(member) MEMBER(struct follower, member)
#define SENSORS(member) MEMBER(struct sensors, member)

const char *const file_members[FILE_KIND_COUNT + 1] = {"file", "image", "font", "shader"};

const struct field snapshot_fields[] = {
	{"time_ns", FIELD_TIME, SNAPSHOT(time)},
	{"later_ns", FIELD_TIME, SNAPSHOT(later)},
	{"speed", FIELD_DOUBLE, SNAPSHOT(speed), 100},
	{"width", FIELD_COUNT, SNAPSHOT(picture.width), LIMIT_PICTURE_SIDE},
	{"height", FIELD_COUNT, SNAPSHOT(picture.height), LIMIT_PICTURE_SIDE},
	{"framed_box", FIELD_FLOATS, SNAPSHOT(framing.subject)},
	{"framing_dolly", FIELD_FLOATS, SNAPSHOT(framing.held_dolly), FRAMING_MOST_DOLLY},
	{"framing_hold_ns", FIELD_TIME, SNAPSHOT(framing.next_hold)},
	{"orbit_phase", FIELD_DOUBLE, SNAPSHOT(orbit.phase), 360},
	{"orbit_ease_since", FIELD_DOUBLE, SNAPSHOT(orbit.since), FLT_MAX},
	{"orbit_ease_seconds", FIELD_DOUBLE, SNAPSHOT(orbit.duration), INT_MAX},
	{"orbit_extra_angle", FIELD_DOUBLE, SNAPSHOT(orbit.extra_angle), FLT_MAX},
	{"orbit_extra_rate", FIELD_DOUBLE, SNAPSHOT(orbit.extra_rate), FLT_MAX},
	{0},
};

const struct field node_fields[] = {
	{"posed", FIELD_COUNT, NODE(posed), PART_ALL},
	{"local", FIELD_TRANSFORM, NODE(local)},
	{"moves", FIELD_FLAG, NODE(moves)},
	{"ease_from", FIELD_TRANSFORM, NODE(tween.from)},
	{"ease_to", FIELD_TRANSFORM, NODE(tween.to)},
	{"ease_since_ns", FIELD_TIME, NODE(tween.since)},
	{"ease_ns", FIELD_TIME, NODE(tween.duration)},
	{"ease_under_way", FIELD_FLAG, NODE(tween.under_way)},
	{"ease_sweep", FIELD_DOUBLE, NODE(tween.sweep)},
	{"ease_aimed", FIELD_FLAG, NODE(tween.aimed)},
	{"ease_look_at", FIELD_FLOATS, NODE(tween.look_at)},
	{"ease_look_offset", FIELD_FLOATS, NODE(tween.look_offset)},
	{"value_source", FIELD_COUNT, NODE(value_source), VALUE_MIMICKED},
	{"value", FIELD_DOUBLE, NODE(value)},
	{"spin", FIELD_FLOATS, NODE(tween.spin)},
	{"spun", FIELD_ROTATION, NODE(tween.spun)},
	{"spin_since_ns", FIELD_TIME, NODE(tween.spin_since)},
	{"trail", FIELD_POINTS, NODE(trail)},
	{0},
};

const struct field figure_fields[] = {
	{"skeleton", FIELD_HASH, FIGURE(body.skeleton)},
	{"scale", FIELD_FLOATS, FIGURE(body.scale)},
	{"root", FIELD_TRANSFORM, FIGURE(body.root)},
	{"driver", FIELD_COUNT, FIGURE(driver), DRIVER_LANDMARKS},
	{"since_ns", FIELD_TIME, FIGURE(since)},
	{"fade_ns", FIELD_TIME, FIGURE(fade)},
	{"fade_from", FIELD_TRANSFORMS, FIGURE(fade_from)},
	{"clip_start", FIELD_DOUBLE, FIGURE(playback.start), INT_MAX},
	{"clip_speed", FIELD_DOUBLE, FIGURE(playback.speed), 1000},
	{"clip_loop", FIELD_FLAG, FIGURE(playback.loop)},
	{"anchor_mode", FIELD_COUNT, FIGURE(anchor.mode), ANCHOR_LOWER_FOOT},
	{"anchor_joint", FIELD_COUNT, FIGURE(anchor.joint), LIMIT_JOINTS},
	{"anchor_holding", FIELD_FLAG, FIGURE(anchor.holding)},
	{"anchor_position_only", FIELD_FLAG, FIGURE(anchor.position_only)},
	{"anchor_planted", FIELD_COUNT, FIGURE(anchor.planted), RIGHT},
	{"anchor_places", FIELD_FLOATS, FIGURE(anchor.places)},
	{"anchor_floor", FIELD_FLOATS, FIGURE(anchor.floor)},
	{"fed", FIELD_FLAG, FIGURE(feed.begun)},
	{"fed_ns", FIELD_TIME, FIGURE(feed.last)},
	{"stale", FIELD_FLAG, FIGURE(feed.stale)},
	{0},
};

/* These structs are stored as their floats lie in memory, so a change to one is a new format. */
#define HOLDS(type, floats) (sizeof(struct type) == (floats) * sizeof(float))
#define AT(type, member, index) (offsetof(struct type, member) == (index) * sizeof(float))

G_STATIC_ASSERT(HOLDS(estimate, 10) && AT(estimate, velocity, 3) &&
                AT(estimate, position_variance, 6) && AT(estimate, covariance, 7) &&
                AT(estimate, velocity_variance, 8) && AT(estimate, likelihood, 9));
G_STATIC_ASSERT(HOLDS(kalman, 44) && AT(kalman, age, 30) && AT(kalman, usual, 31) &&
                AT(kalman, course, 34) && AT(kalman, owed, 37) && AT(kalman, owed_velocity, 40) &&
                AT(kalman, repayment, 43));
G_STATIC_ASSERT(HOLDS(bone_filter, 47) && AT(bone_filter, unseen, 44) &&
                AT(bone_filter, trust, 45) && AT(bone_filter, length, 46));
G_STATIC_ASSERT(HOLDS(image_scale, 7) && AT(image_scale, aspect, 1) &&
                AT(image_scale, first_scale, 2) && AT(image_scale, first_x, 3) &&
                AT(image_scale, floor, 4) && AT(image_scale, hips, 5) &&
                AT(image_scale, airborne, 6));
G_STATIC_ASSERT(HOLDS(depth, 33) && AT(depth, side, 12) && AT(depth, hips_aside, 13) &&
                AT(depth, steadied, 14));
G_STATIC_ASSERT(HOLDS(twists, 4) && AT(twists, legs, 2));
G_STATIC_ASSERT(HOLDS(locked_foot, 9) && AT(locked_foot, grip, 1) && AT(locked_foot, place, 2) &&
                AT(locked_foot, heading, 5) && AT(locked_foot, last, 6));
G_STATIC_ASSERT(HOLDS(foot_lock, 28) && AT(foot_lock, stance, 18) && AT(foot_lock, pending, 21) &&
                AT(foot_lock, lag, 24) && AT(foot_lock, crouch, 27));

/* This bound is more than valid motion reaches, and small enough that no product overflows. */
enum { FARTHEST = 100000 };

const struct field follower_fields[] = {
	{"time_ns", FIELD_TIME, FOLLOWER(tracker.time)},
	{"begun", FIELD_FLAG, FOLLOWER(tracker.begun)},
	{"located", FIELD_FLAG, FOLLOWER(tracker.located)},
	{"period", FIELD_FLOATS, FOLLOWER(tracker.sample_clock.period), 1},
	{"age", FIELD_FLOATS, FOLLOWER(tracker.sample_clock.age)},
	{"stamped", FIELD_FLAG, FOLLOWER(tracker.sample_clock.stamped)},
	{"stamp", FIELD_DOUBLE, FOLLOWER(tracker.sample_clock.stamp)},
	{"centre", FIELD_FLOATS, FOLLOWER(tracker.centre)},
	{"twists", FIELD_FLOATS, FOLLOWER(tracker.twists)},
	{"noise", FIELD_FLOATS, FOLLOWER(tracker.noise)},
	{"view", FIELD_FLOATS, FOLLOWER(tracker.image_scale)},
	{"depth", FIELD_FLOATS, FOLLOWER(tracker.depth)},
	{"spans", FIELD_FLOATS, FOLLOWER(tracker.bone_vectors)},
	{"travel", FIELD_FLOATS, FOLLOWER(tracker.travel)},
	{"gripping", FIELD_FLAG, FOLLOWER(gripping)},
	{"tread", FIELD_FLOATS, FOLLOWER(foot_lock), FARTHEST},
	{"joint_place", FIELD_FLOATS, FOLLOWER(joint_place), FARTHEST},
	{0},
};

const struct field sensor_fields[] = {
	{"heard", FIELD_HASH, SENSORS(heard)},
	{"zeroed", FIELD_HASH, SENSORS(zeroed)},
	{"headed", FIELD_HASH, SENSORS(headed)},
	{"readings", FIELD_FLOATS, SENSORS(readings)},
	{"zeros", FIELD_FLOATS, SENSORS(zeros)},
	{"headings", FIELD_FLOATS, SENSORS(headings)},
	{0},
};

const struct field tween_fields[] = {
	{"count", FIELD_COUNT, TWEEN(count), 4 * LIMIT_CLIP_PLANES},
	{"from", FIELD_FLOATS, TWEEN(from)},
	{"since_ns", FIELD_TIME, TWEEN(since)},
	{"ease_ns", FIELD_TIME, TWEEN(duration)},
	{0},
};
