/* Dispatches one request to its command's handler, and builds the reply. It uses no sockets, so the
 * daemon and scripts share it. */
#pragma once

#include "control/bind_command.h"
#include "image/picture.h"
#include "protocol/commands.h"
#include "protocol/wire.h"
#include "record/snapshot.h"

/* What the caller of call_run() must do before the call is answered. */
enum call_need {
	NEED_NOTHING,
	NEED_FILES,          /* Run call_load() on any thread, and then call_run() again. */
	NEED_PICTURE,        /* Draw `capture`, and put its details and bytes in the reply. */
	NEED_STATUS,         /* Add the caller's own status to the reply. */
	NEED_HISTORY,        /* Send the last minute's history as bytes. */
	NEED_LIVE_RECORDING, /* Follow the reply with a script of all that happens. */
	NEED_EVENTS,         /* Send the kinds of event in `events` from now on. */
};

struct capture_request {
	struct size size; /* The picture's size, or zero for the presented frame. */
	enum picture_format format;
};

/* What a command needs loaded, and then the results. It owns everything but `source`. */
struct deferred_load {
	const struct source *source; /* The config to reload, or NULL to load a state or files. */
	/* The config's settings, which a reload replaces or a state overlays. */
	struct settings *file_settings;
	struct memory_limits limits; /* The memory limits for the files. */
	struct wanted_file {
		char *path; /* It is NULL if no file in this role is wanted. */
		const char *key;
		struct resource *loaded;
	} files[ROLE_COUNT];
	char **folders;               /* The folders in which a client may name files. */
	struct section *text_section; /* A section whose text needs installed fonts, or NULL. */
	unsigned reload_serial;

	bool done;
	struct settings *settings;

	struct snapshot *snapshot;
};

/* Start it zeroed, with the request and the bindings filled in. */
struct call {
	struct message request;
	struct bindings *bindings; /* The sender's bindings, borrowed. */
	struct binding *binding;   /* A reference to the binding that the call made or used. */
	const struct command *command;
	struct figure *figure; /* The request's "figure", or NULL. It is valid only in a handler. */
	struct error error;    /* Its code is ERROR_NONE unless the call has failed. */
	json_object *reply;    /* The members of a successful reply, if it has any. */

	/* The call had no pose, person or change, so it does not keep the screen awake. */
	bool is_empty;
	enum call_need need;
	struct deferred_load loading;
	struct capture_request capture;
	unsigned events;
};

void call_finish(struct call *call);

/* Fails a call whose request could not be read whole. call_run() then does nothing. */
void call_refuse(struct call *call, const struct error *error);

/* Validates the request and applies it whole or not at all, at the engine's present time. */
enum call_need call_run(struct call *call, struct engine *engine);

/* The fast path for a stream of packed poses, which needs no call and gives no reply. It returns
 * the pose's binding, borrowed. If it returns NULL, nothing has changed, and the message must go
 * through call_run(), which reports any error. */
struct binding *call_repeat(const struct repeat *repeat, const struct bindings *bindings,
                            struct engine *engine);

void call_load(struct call *call);

/* Returns the reply so far, for the caller to add members to. */
json_object *call_reply(struct call *call);

/* Returns whether the sender may never read a reply: it sent a pose without an id, or what could be
 * a broken one. */
bool call_is_quiet(const struct call *call);

/* Returns the finished reply, which the call still owns. */
json_object *call_answer(struct call *call);
