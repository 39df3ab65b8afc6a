/* One request on its way to a reply. No sockets here: the daemon and scripts both use it. */
#pragma once

#include "control/binding.h"
#include "control/upload.h"
#include "image/picture.h"
#include "protocol/commands.h"
#include "protocol/wire.h"
#include "record/snapshot.h"

/* What the host must do before the call is answered. */
enum call_need {
	NEED_NOTHING,
	NEED_FILES,          /* call_load, on any thread, then call_run again */
	NEED_PICTURE,        /* draw `capture`, and put its facts and bytes in the reply */
	NEED_STATUS,         /* add its own facts to the reply */
	NEED_HISTORY,        /* send the last minute as bytes */
	NEED_LIVE_RECORDING, /* follow the reply with a script of all that happens */
	NEED_EVENTS,         /* send the kinds of event in `events` from now on */
};

struct capture_request {
	struct size size; /* zero for the presented frame */
	enum picture_format format;
};

/* What a command wants read, and then what came of it. It owns all but the source. */
struct loading {
	const struct source *source; /* to reload; else a state or files are wanted */
	struct settings
		*file_settings;          /* the config's, for a reload to replace or a state to lie over */
	struct memory_limits limits; /* for the files */
	struct uploads uploads;
	unsigned reload_serial;

	bool done;
	struct settings *settings;

	struct snapshot *snapshot;
};

/* Start it zeroed, with the request and the bindings filled in. */
struct call {
	struct message request;
	struct bindings *bindings; /* the sender's, borrowed */
	struct binding *binding;   /* a reference to the one that it made or used */
	const struct command *command;
	struct error error; /* its code is ERROR_NONE unless the call has failed */
	json_object *reply; /* the members of a successful one, if it has any */

	bool is_empty; /* it carried no pose, person or change, so it does not keep the screen awake */
	enum call_need need;
	struct loading loading;
	struct capture_request capture;
	unsigned events;
};

void call_finish(struct call *call);

/* For a request that could not be read whole. call_run then does nothing. */
void call_refuse(struct call *call, const struct error *error);

/* Checks the request and applies it whole or not at all, at the stage's present time. */
enum call_need call_run(struct call *call, struct engine *engine);

void call_load(struct call *call);

/* The reply's members so far, for adding to. */
json_object *call_reply(struct call *call);

/* Whether the sender may never read: it sent a pose without an id, or what could be a broken one.
 */
bool call_is_quiet(const struct call *call);

/* The whole reply, which stays the call's. */
json_object *call_answer(struct call *call);
