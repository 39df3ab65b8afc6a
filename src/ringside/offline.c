#include "ringside/offline.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "base/limit.h"
#include "control/call.h"
#include "output/gpu.h"

struct script {
	struct stage *stage;
	nanoseconds until;
	bool finished;
};

static bool read_moment(const struct script *script, json_object *line, nanoseconds *moment,
                        struct error *error)
{
	json_object *at = json_member(line, "at");
	double seconds = 0;

	if (at && !json_to_number(at, &seconds, error))
		return fail_within(error, "at");
	*moment = at ? from_seconds(seconds) : script->stage->host_now;
	return *moment >= script->stage->host_now ||
	       fail(error, ERROR_BAD_VALUE, "at: %g is earlier than the line before", seconds);
}

static bool run_line(struct script *script, struct call *call)
{
	struct stage *stage = script->stage;
	nanoseconds moment = 0;
	if (!read_moment(script, call->request.json, &moment, &call->error))
		return false;

	script->finished = moment > script->until;
	if (script->finished)
		return true;

	stage_set_time(stage, moment);
	if (call_run(call, stage) == NEED_FILES) {
		call_load(call);
		call_run(call, stage);
	}
	stage_resize(stage, display_headless_size(stage_display(stage)));
	return call->error.code == ERROR_NONE;
}

static bool run_lines(struct script *script, const char *path, struct wire *wire, int fd,
                      struct error *error)
{
	for (bool ended = false; !script->finished;) {
		struct call call = {0};
		const enum wire_result result = wire_next(wire, &call.request, &call.error);
		const bool sound =
			result == WIRE_NOTHING || (result == WIRE_MESSAGE && run_line(script, &call));

		*error = call.error;
		call_finish(&call);
		if (!sound)
			return fail_within(error, "%s:%d", path, wire_line_number(wire));
		if (result != WIRE_NOTHING)
			continue;
		if (ended)
			break;

		const ssize_t length = wire_fill(wire, fd);
		if (length < 0)
			return fail(error, ERROR_BAD_FILE, "cannot read %s: %s", path, g_strerror(errno));
		ended = length == 0;
	}
	return true;
}

static bool run_script(struct stage *stage, const struct offline_order *order, struct error *error)
{
	struct script script = {stage,
	                        .until = order->time < 0 ? INT64_MAX : from_seconds(order->time)};
	const int fd = strcmp(order->script, "-") != 0 ? open(order->script, O_RDONLY | O_CLOEXEC)
	                                               : dup(STDIN_FILENO);
	if (fd < 0)
		return fail(error, ERROR_BAD_FILE, "cannot read %s: %s", order->script, g_strerror(errno));

	struct wire *wire = wire_create(LIMIT_LINE_BYTES);
	const bool sound = run_lines(&script, order->script, wire, fd, error);
	wire_destroy(wire);
	close(fd);
	return sound;
}

static bool save_picture(struct stage *stage, const char *path, struct error *error)
{
	struct gpu *gpu = gpu_create(-1, error);
	struct picture picture;
	const bool drawn =
		gpu && gpu_snapshot(gpu, stage_scene(stage), stage->picture, &picture, error);
	gpu_destroy(gpu);
	if (!drawn)
		return false;

	g_autoptr(GBytes) png = picture_encode(&picture, PICTURE_PNG, error);
	g_bytes_unref(picture.pixels);
	return png && file_write(path, png, error);
}

bool offline_render(const struct source *source, const struct offline_order *order,
                    struct error *error)
{
	struct stage *stage = stage_create(source, error);
	bool sound = stage && (!order->script || run_script(stage, order, error));

	if (sound) {
		stage_set_time(stage, from_seconds(order->time));
		sound = save_picture(stage, order->output, error);
	}
	stage_destroy(stage);
	return sound;
}
