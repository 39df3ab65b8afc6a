/* Declares the command handlers. Each gets a request that has passed command_check(). */
#pragma once

#include "control/call.h"

/* A handler that needs files is run twice, and checks everything again the second time, because
 * other clients may have changed the scene meanwhile. */
typedef bool command_handler(struct call *call, struct engine *engine, struct error *error);

command_handler handle_bind;
command_handler handle_pose;
command_handler handle_landmarks, handle_retarget, handle_imu, handle_zero, handle_reach;
command_handler handle_get, handle_list, handle_pick, handle_subscribe, handle_capture,
	handle_status, handle_record, handle_dump;
command_handler handle_set, handle_remove, handle_reload, handle_restore;
command_handler handle_play, handle_speed, handle_stop, handle_clock;

/* Adds the clip that drives a figure, if one does, with its time, duration and speed. The figure
 * must have been advanced to the engine's time. */
void put_playhead(json_object *reply, const struct engine *engine, const struct figure *figure);

#define SPACE_BY_NAME (-1)

/* Returns the space for a pose that gives none. `name` is the node's name in the request, with or
 * without the figure's. */
enum pose_space pose_default_space(const struct world *world, const char *name, int node);

/* These read the parts of requests that several commands share. */
bool pose_read_transform(json_object *transform, struct placement *placement, struct error *error);
bool read_picture_size(json_object *value, struct size *size, struct error *error);
bool check_humanoid(const struct figure *figure, struct error *error);

/* Returns the index of the member's choice, 0 if the member is missing, or -1 on failure. */
int read_choice(json_object *request, const char *key, const char *const *choices,
                struct error *error);

/* Returns the request's `over`, or a negative time if the figure's smoothing is to apply. */
static inline nanoseconds read_ease(json_object *request)
{
	return from_seconds(json_number_or(request, "over", -1));
}

/* Adds a packed pose's joints to `pose`, which holds the rest of the request, and applies it. */
bool pose_packed(struct call *call, struct engine *engine, struct pose_request pose, int space,
                 struct error *error);

/* Applies a packed pose whose line pose_packed() has accepted before, as for call_repeat(). */
struct binding *pose_repeat(const struct repeat *repeat, const struct bindings *bindings,
                            struct engine *engine);

/* Asks for a file, from the request's bytes or else at `path`. `key` must outlive the call. The
 * caller sets `loading.limits`. Returns true. */
bool call_want_file(struct call *call, const struct engine *engine, enum file_role role,
                    const char *key, const char *path);
