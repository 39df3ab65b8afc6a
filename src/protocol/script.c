#include "protocol/script.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/limit.h"

struct script {
	char *name;
	int fd;
	struct wire *wire;
	bool ended;
	nanoseconds at;
	off_t size, position;
};

struct script *script_adopt(int fd, const char *name)
{
	struct script *script = g_new(struct script, 1);
	struct stat status = {0};

	fstat(fd, &status);
	*script =
		(struct script){g_strdup(name), fd, wire_create(LIMIT_STORED_BYTES, LIMIT_STORED_BYTES),
	                    .size = status.st_size};
	return script;
}

struct script *script_open(const char *path, struct error *error)
{
	const int fd = strcmp(path, "-") != 0 ? open(path, O_RDONLY | O_CLOEXEC) : dup(STDIN_FILENO);
	if (fd >= 0)
		return script_adopt(fd, path);
	return fail_null(error, ERROR_BAD_FILE, "cannot read %s: %s", path, g_strerror(errno));
}

void script_close(struct script *script)
{
	if (!script)
		return;
	close(script->fd);
	wire_destroy(script->wire);
	g_free(script->name);
	g_free(script);
}

bool script_blame(const struct script *script, struct error *error)
{
	return fail_within(error, "%s:%d", script->name, wire_line_number(script->wire));
}

double script_progress(const struct script *script)
{
	return script->size > 0 ? (double)script->position / (double)script->size : 0;
}

static bool read_timestamp(struct script *script, json_object *request, struct error *error)
{
	json_object *at = json_member(request, "at");
	double seconds = 0;
	if (!at)
		return true;
	if (!json_to_number(at, &seconds, error))
		return fail_within(error, "at");
	if (from_seconds(seconds) < script->at)
		return fail(error, ERROR_BAD_VALUE, "at: %g is earlier than the line before, at %g",
		            seconds, to_seconds(script->at));
	script->at = from_seconds(seconds);
	return true;
}

enum script_step script_next(struct script *script, struct message *request, nanoseconds *at,
                             struct error *error)
{
	enum wire_result result;
	while ((result = wire_next(script->wire, request, error)) == WIRE_NOTHING) {
		if (script->ended)
			return SCRIPT_END;

		const ssize_t length = wire_fill(script->wire, script->fd);
		if (length < 0) {
			error_set(error, ERROR_BAD_FILE, "cannot read %s: %s", script->name, g_strerror(errno));
			return SCRIPT_FAILED;
		}
		script->position += length;
		script->ended = length == 0;
	}
	if (result == WIRE_MESSAGE && read_timestamp(script, request->json, error)) {
		*at = script->at;
		return SCRIPT_REQUEST;
	}

	/* At the end of the file, only a request that lacks its newline or payload is still unread. */
	const bool cut_off =
		result == WIRE_REFUSED && script->ended && wire_line_number(script->wire) > 1;
	message_finish(request);
	if (cut_off)
		error_prefix(error, "the file is cut off here");
	script_blame(script, error);
	return cut_off ? SCRIPT_CUT_OFF : SCRIPT_FAILED;
}

void script_append_line(GByteArray *out, const struct message *request, nanoseconds at)
{
	g_autoptr(json_object) line = json_object_new_object();
	char timestamp[32];

	g_snprintf(timestamp, sizeof(timestamp), "%" PRId64 ".%09" PRId64, at / SECOND, at % SECOND);
	json_put(line, "at", json_object_new_double_s(to_seconds(at), timestamp));
	json_object_object_foreach(request->json, key, value)
		if (strcmp(key, "at") != 0 && strcmp(key, "id") != 0)
			json_put(line, key, json_object_get(value));
	message_append_line(out, &(struct message){line, request->payload});
}
