#include "record/snapshot_fields.h"

#include "base/limit.h"
#include "record/snapshot.h"

#define SNAPSHOT(member) MEMBER(struct snapshot, member)
#define TRANSFORM(member) MEMBER(struct transform, member)
#define NODE(member) MEMBER(struct saved_node, member)
#define MORPH(member) MEMBER(struct saved_morph, member)
#define TWEEN(member) MEMBER(struct tween, member)
#define ANCHOR(member) MEMBER(struct anchor, member)
#define FIGURE(member) MEMBER(struct saved_figure, member)
#define SENSORS(member) MEMBER(struct sensors, member)
#define FOLLOWER(member) MEMBER(struct follower, member)
#define FOOT(member) MEMBER(struct locked_foot, member)
#define FOOT_LOCK(member) MEMBER(struct foot_lock, member)
#define IMAGE(member) MEMBER(struct image_scale, member)
#define TRACKER(member) MEMBER(struct tracker, member)
#define BONE(member) MEMBER(struct bone_filter, member)
#define ESTIMATE(member) MEMBER(struct estimate, member)

const char *const file_kind_names[FILE_KIND_COUNT + 1] = {"file",   "image",       "font",
                                                          "shader", "environment", "normal_map"};

#define ROLE_MEMBER(role, kind, member) member,
const char *const file_members[] = {FILE_ROLES(ROLE_MEMBER)};

/* Each list is in the order of its enum. */
const char *const driver_names[] = {"idle", "clip", "pose", "landmarks"};
static const char *const parts[] = {"position", "rotation", "scale"};
static const char *const value_sources[] = {"none", "sent", "mimicked"};
static const char *const anchor_modes[] = {"none", "joint", "lower_foot"};
static const char *const sides[] = {"left", "right"};
static const char *const kalman_modes[] = {"still", "slow", "fast"};
static const char *const bones[] = {
	"hips",           "spine",        "shoulders",       "ears",          "face",
	"left_upper_arm", "left_forearm", "left_hand",       "left_knuckles", "left_thigh",
	"left_shin",      "left_foot",    "right_upper_arm", "right_forearm", "right_hand",
	"right_knuckles", "right_thigh",  "right_shin",      "right_foot",
};

static const struct field transform_fields[] = {
	{"rotation", FIELD_ROTATION, TRANSFORM(rotation)},
	{"position", FIELD_FLOATS, TRANSFORM(position)},
	{"scale", FIELD_SCALE, TRANSFORM(scale)},
	{"shear", FIELD_FLOATS, TRANSFORM(shear)},
	{0},
};

static const struct field framing_fields[] = {
	{"min", FIELD_FLOATS, MEMBER(struct framing, subject.min)},
	{"max", FIELD_FLOATS, MEMBER(struct framing, subject.max)},
	{"dolly", FIELD_FLOATS, MEMBER(struct framing, held_dolly), FRAMING_MOST_DOLLY},
	{"hold_ns", FIELD_TIME, MEMBER(struct framing, next_hold)},
	{0},
};

static const struct field tween_fields[] = {
	{"section", FIELD_TEXT, TWEEN(title)},
	{"key", FIELD_TEXT, TWEEN(key)},
	{"count", FIELD_COUNT, TWEEN(count), 4 * LIMIT_CLIP_PLANES},
	{"from", FIELD_PADDED, TWEEN(from)},
	{"since_ns", FIELD_PAST, TWEEN(since)},
	{"ease_ns", FIELD_TIME, TWEEN(duration)},
	{0},
};

const struct field snapshot_fields[] = {
	{"time_ns", FIELD_TIME, SNAPSHOT(time)},
	{"later_ns", FIELD_TIME, SNAPSHOT(later)},
	{"speed", FIELD_DOUBLE, SNAPSHOT(speed), 100},
	{"width", FIELD_COUNT, SNAPSHOT(picture.width), LIMIT_PICTURE_SIDE},
	{"height", FIELD_COUNT, SNAPSHOT(picture.height), LIMIT_PICTURE_SIDE},
	{"framing", FIELD_STRUCT, SNAPSHOT(framing), .inner = framing_fields},
	{"orbit_phase", FIELD_DOUBLE, SNAPSHOT(orbit.phase), 360},
	{"orbit_ease_since", FIELD_DOUBLE, SNAPSHOT(orbit.since), FLT_MAX},
	{"orbit_ease_seconds", FIELD_DOUBLE, SNAPSHOT(orbit.duration), INT_MAX},
	{"orbit_extra_angle", FIELD_DOUBLE, SNAPSHOT(orbit.extra_angle), FLT_MAX},
	{"orbit_extra_rate", FIELD_DOUBLE, SNAPSHOT(orbit.extra_rate), FLT_MAX},
	{"removed", FIELD_LIST, SNAPSHOT(removed), INT_MAX, ELEMENT(FIELD_TEXT, char *)},
	{"eases", FIELD_LIST, SNAPSHOT(tweens.all), INT_MAX,
     ELEMENT(FIELD_STRUCT, struct tween, .inner = tween_fields)},
	{0},
};

const struct field edit_fields[] = {{"fresh", FIELD_FLAG, MEMBER(struct edit, fresh)}, {0}};

const struct field node_fields[] = {
	{"posed", FIELD_MASK, NODE(posed), NAMES(parts)},
	{"local", FIELD_STRUCT, NODE(local), .inner = transform_fields},
	{"value_source", FIELD_ENUM, NODE(value_source), NAMES(value_sources)},
	{"value", FIELD_DOUBLE, NODE(value)},
	{"moves", FIELD_FLAG, NODE(moves)},
	{"ease_from", FIELD_STRUCT, NODE(tween.from), .inner = transform_fields},
	{"ease_to", FIELD_STRUCT, NODE(tween.to), .inner = transform_fields},
	{"ease_since_ns", FIELD_PAST, NODE(tween.since)},
	{"ease_ns", FIELD_TIME, NODE(tween.duration)},
	{"ease_under_way", FIELD_FLAG, NODE(tween.under_way)},
	{"ease_sweep", FIELD_DOUBLE, NODE(tween.sweep)},
	{"ease_aimed", FIELD_FLAG, NODE(tween.aimed)},
	{"ease_look_at", FIELD_FLOATS, NODE(tween.look_at)},
	{"ease_look_offset", FIELD_FLOATS, NODE(tween.look_offset)},
	{"spin", FIELD_FLOATS, NODE(tween.spin)},
	{"spin_rotation", FIELD_ROTATION, NODE(tween.spun)},
	{"spin_since_ns", FIELD_TIME, NODE(tween.spin_since)},
	{"trail", FIELD_PACKED, NODE(trail), ELEMENT(FIELD_FLOATS, vec3s)},
	{0},
};

const struct field morph_fields[] = {
	{"posed", FIELD_FLAG, MORPH(override.posed)},
	{"weight", FIELD_FLOATS, MORPH(override.target)},
	{"ease_from", FIELD_FLOATS, MORPH(override.from)},
	{"ease_since_ns", FIELD_PAST, MORPH(override.since)},
	{"ease_ns", FIELD_TIME, MORPH(override.duration)},
	{"ease_under_way", FIELD_FLAG, MORPH(override.under_way)},
	{"fade_from", FIELD_FLOATS, MORPH(fade_from)},
	{0},
};

static const struct field anchor_fields[] = {
	{"mode", FIELD_ENUM, ANCHOR(mode), NAMES(anchor_modes)},
	{"joint", FIELD_COUNT, ANCHOR(joint), LIMIT_JOINTS},
	{"holding", FIELD_FLAG, ANCHOR(holding)},
	{"position_only", FIELD_FLAG, ANCHOR(position_only)},
	{"planted", FIELD_ENUM, ANCHOR(planted), NAMES(sides)},
	{"matrices", FIELD_MAP, ANCHOR(places), NAMES(sides), ELEMENT(FIELD_FLOATS, mat4s)},
	{"floor", FIELD_FLOATS, ANCHOR(floor)},
	{0},
};

const struct field figure_fields[] = {
	{"skeleton", FIELD_COUNT, FIGURE(body.skeleton)},
	{"scale", FIELD_FLOATS, FIGURE(body.scale)},
	{"root", FIELD_STRUCT, FIGURE(body.root), .inner = transform_fields},
	{"driver", FIELD_ENUM, FIGURE(driver), NAMES(driver_names)},
	{"since_ns", FIELD_PAST, FIGURE(since)},
	{"fade_ns", FIELD_TIME, FIGURE(fade)},
	{"fade_from", FIELD_LIST, FIGURE(fade_from), LIMIT_JOINTS,
     ELEMENT(FIELD_STRUCT, struct transform, .inner = transform_fields)},
	{"fade_from_weights", FIELD_PACKED, FIGURE(unnamed_weights), ELEMENT(FIELD_FLOATS, float)},
	{"clip_start", FIELD_DOUBLE, FIGURE(playback.start), INT_MAX},
	{"clip_speed", FIELD_DOUBLE, FIGURE(playback.speed), 1000},
	{"clip_changed_ns", FIELD_TIME, FIGURE(playback.changed)},
	{"clip_lap", FIELD_DOUBLE, FIGURE(playback.lap), 1},
	{"clip_loop", FIELD_FLAG, FIGURE(playback.loop)},
	{"anchor", FIELD_STRUCT, FIGURE(anchor), .inner = anchor_fields},
	{"has_data", FIELD_FLAG, FIGURE(feed.begun)},
	{"data_ns", FIELD_PAST, FIGURE(feed.last)},
	{"stale", FIELD_FLAG, FIGURE(feed.stale)},
	{0},
};

#define FOR_JOINTS(type) NAMES(human_joint_names), ELEMENT(FIELD_FLOATS, type)

const struct field sensor_fields[] = {
	{"has_reading", FIELD_MASK, SENSORS(heard), NAMES(human_joint_names)},
	{"has_zero", FIELD_MASK, SENSORS(zeroed), NAMES(human_joint_names)},
	{"has_heading", FIELD_MASK, SENSORS(headed), NAMES(human_joint_names)},
	{"readings", FIELD_MAP, SENSORS(readings), FOR_JOINTS(versors)},
	{"zeros", FIELD_MAP, SENSORS(zeros), FOR_JOINTS(versors)},
	{"headings", FIELD_MAP, SENSORS(headings), FOR_JOINTS(float)},
	{0},
};

/* This bound is more than valid motion reaches, and small enough that no product overflows. */
enum { FARTHEST = 100000 };

static const struct field foot_fields[] = {
	{"planted", FIELD_FLAG, FOOT(planted)},
	{"weight", FIELD_FLOATS, FOOT(weight), FARTHEST},
	{"position", FIELD_FLOATS, FOOT(position), FARTHEST},
	{"heading", FIELD_FLOATS, FOOT(heading), FARTHEST},
	{"tracked", FIELD_FLOATS, FOOT(tracked), FARTHEST},
	{0},
};

static const struct field foot_lock_fields[] = {
	{"left", FIELD_STRUCT, FOOT_LOCK(feet[LEFT]), .inner = foot_fields},
	{"right", FIELD_STRUCT, FOOT_LOCK(feet[RIGHT]), .inner = foot_fields},
	{"stance", FIELD_FLOATS, FOOT_LOCK(stance), FARTHEST},
	{"pending_shift", FIELD_FLOATS, FOOT_LOCK(pending_shift), FARTHEST},
	{"lag", FIELD_FLOATS, FOOT_LOCK(lag), FARTHEST},
	{"crouch", FIELD_FLOATS, FOOT_LOCK(crouch), FARTHEST},
	{0},
};

static const struct field image_scale_fields[] = {
	{"scale", FIELD_FLOATS, IMAGE(scale)},
	{"aspect", FIELD_FLOATS, IMAGE(aspect)},
	{"first_scale", FIELD_FLOATS, IMAGE(first_scale)},
	{"first_x", FIELD_FLOATS, IMAGE(first_x)},
	{"floor", FIELD_FLOATS, IMAGE(floor)},
	{"hips", FIELD_FLOATS, IMAGE(hips)},
	{"airborne", FIELD_FLOATS, IMAGE(airborne)},
	{0},
};

static const struct field twist_fields[] = {
	{"left_arm", FIELD_FLOATS, MEMBER(struct twists, arms[LEFT])},
	{"right_arm", FIELD_FLOATS, MEMBER(struct twists, arms[RIGHT])},
	{"left_leg", FIELD_FLOATS, MEMBER(struct twists, legs[LEFT])},
	{"right_leg", FIELD_FLOATS, MEMBER(struct twists, legs[RIGHT])},
	{0},
};

#define FOR_BONES(type) NAMES(bones), ELEMENT(FIELD_FLOATS, type)

static const struct field depth_fields[] = {
	{"extra_length", FIELD_MAP, MEMBER(struct depth, extra_length), FOR_BONES(float)},
	{"facing", FIELD_FLOATS, MEMBER(struct depth, facing)},
	{"hips_sine", FIELD_FLOATS, MEMBER(struct depth, hips_sine)},
	{"smoothed", FIELD_MAP, MEMBER(struct depth, smoothed), FOR_BONES(float)},
	{0},
};

const struct field follower_fields[] = {
	{"time_ns", FIELD_PAST, FOLLOWER(tracker.time)},
	{"begun", FIELD_FLAG, FOLLOWER(tracker.begun)},
	{"located", FIELD_FLAG, FOLLOWER(tracker.located)},
	{"centre", FIELD_FLOATS, FOLLOWER(tracker.centre)},
	{"twists", FIELD_STRUCT, FOLLOWER(tracker.twists), .inner = twist_fields},
	{"image_scale", FIELD_STRUCT, FOLLOWER(tracker.image_scale), .inner = image_scale_fields},
	{"depth", FIELD_STRUCT, FOLLOWER(tracker.depth), .inner = depth_fields},
	{"anchored", FIELD_FLAG, FOLLOWER(anchored)},
	{"foot_lock", FIELD_STRUCT, FOLLOWER(foot_lock), .inner = foot_lock_fields},
	{"joint_position", FIELD_FLOATS, FOLLOWER(joint_position), FARTHEST},
	{0},
};

const struct field tracker_pose_fields[] = {
	{"bones", FIELD_MAP, MEMBER(struct tracker_pose, bones), FOR_BONES(vec3s)},
	{"travel", FIELD_FLOATS, MEMBER(struct tracker_pose, travel)},
	{0},
};

static const struct field estimate_fields[] = {
	{"position", FIELD_FLOATS, ESTIMATE(position)},
	{"velocity", FIELD_FLOATS, ESTIMATE(velocity)},
	{"position_variance", FIELD_FLOATS, ESTIMATE(position_variance)},
	{"covariance", FIELD_FLOATS, ESTIMATE(covariance)},
	{"velocity_variance", FIELD_FLOATS, ESTIMATE(velocity_variance)},
	{"likelihood", FIELD_FLOATS, ESTIMATE(likelihood)},
	{0},
};

static const struct field bone_filter_fields[] = {
	{"modes", FIELD_MAP, BONE(kalman.modes), NAMES(kalman_modes),
     ELEMENT(FIELD_STRUCT, struct estimate, .inner = estimate_fields)},
	{"age", FIELD_FLOATS, BONE(kalman.age)},
	{"mean", FIELD_FLOATS, BONE(kalman.mean)},
	{"predicted_velocity", FIELD_FLOATS, BONE(kalman.predicted_velocity)},
	{"deferred", FIELD_FLOATS, BONE(kalman.deferred)},
	{"deferred_velocity", FIELD_FLOATS, BONE(kalman.deferred_velocity)},
	{"blend_time", FIELD_FLOATS, BONE(kalman.blend_time)},
	{"unseen", FIELD_FLOATS, BONE(unseen)},
	{"confidence", FIELD_FLOATS, BONE(confidence)},
	{"length", FIELD_FLOATS, BONE(length)},
	{0},
};

const struct field filter_fields[] = {
	{"period", FIELD_FLOATS, TRACKER(sample_clock.period), 1},
	{"age", FIELD_FLOATS, TRACKER(sample_clock.age)},
	{"stamped", FIELD_FLAG, TRACKER(sample_clock.stamped)},
	{"stamp", FIELD_DOUBLE, TRACKER(sample_clock.stamp)},
	{"noise", FIELD_FLOATS, TRACKER(noise)},
	{"bones", FIELD_MAP, TRACKER(bone_vectors), NAMES(bones),
     ELEMENT(FIELD_STRUCT, struct bone_filter, .inner = bone_filter_fields)},
	{"travel", FIELD_STRUCT, TRACKER(travel), .inner = bone_filter_fields},
	{0},
};
