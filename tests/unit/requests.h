/* Sends requests to a stage, without a daemon. */
#pragma once

#include "check.h"

#include "control/call.h"

/* One joint that moves along X by a metre a second, from 0 to 2. */
#define SLIDER_HEAD "HIERARCHY ROOT tip { OFFSET 0 0 0 CHANNELS 1 Xposition } MOTION\n"
static const char slide[] = SLIDER_HEAD "Frames: 3\nFrame Time: 1\n0\n1\n2\n";
static const char wait_at_10[] = SLIDER_HEAD "Frames: 1\nFrame Time: 1\n10\n";

/* json-c also reads single quotes. `file` may be NULL. */
static inline struct error attempt(struct engine *engine, const char *request, const char *file)
{
	struct call call = {.request = {json_tokener_parse(request),
	                                file ? g_bytes_new_static(file, strlen(file)) : NULL}};
	if (call_run(&call, engine) == NEED_FILES) {
		call_load(&call);
		call_run(&call, engine);
	}
	const struct error error = call.error;
	call_finish(&call);
	return error;
}

static inline void upload(struct engine *engine, const char *request, const char *file)
{
	const struct error error = attempt(engine, request, file);
	assert_string_equal(error.message, "");
}

static inline void send(struct engine *engine, const char *request)
{
	upload(engine, request, NULL);
}

G_GNUC_PRINTF(2, 3) static inline void sendf(struct engine *engine, const char *format, ...)
{
	va_list arguments;
	va_start(arguments, format);
	g_autofree char *request = g_strdup_vprintf(format, arguments);
	va_end(arguments);
	send(engine, request);
}

static inline struct engine *engine_from(const struct source *source)
{
	struct error error = {0};
	struct engine *engine = engine_create(source, &error);
	assert_string_equal(error.message, "");
	return engine;
}
