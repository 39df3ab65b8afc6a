/* Declares the command table, which drives the socket, ringctl and scripts, and checks requests. */
#pragma once

#include <json.h>

#include "base/error.h"

enum command_id {
	COMMAND_POSE,
	COMMAND_BIND,
	COMMAND_LANDMARKS,
	COMMAND_RETARGET,
	COMMAND_IMU,
	COMMAND_ZERO,
	COMMAND_REACH,
	COMMAND_GET,
	COMMAND_LIST,
	COMMAND_SET,
	COMMAND_REMOVE,
	COMMAND_RELOAD,
	COMMAND_PLAY,
	COMMAND_SPEED,
	COMMAND_STOP,
	COMMAND_CLOCK,
	COMMAND_CAPTURE,
	COMMAND_PICK,
	COMMAND_SUBSCRIBE,
	COMMAND_STATUS,
	COMMAND_RECORD,
	COMMAND_DUMP,
	COMMAND_RESTORE,
	COMMAND_COUNT,
};

enum argument_type {
	ARGUMENT_STRING,
	ARGUMENT_NUMBER,
	ARGUMENT_BOOL,
	ARGUMENT_OBJECT,
	ARGUMENT_NAME_OR_INDEX,
	ARGUMENT_SIZE, /* The size is "WxH" or [W, H]. */
	ARGUMENT_NUMBERS,
	ARGUMENT_WORDS, /* On a command line, this takes all the remaining words. */
	ARGUMENT_DATA,  /* An array or an object. ringctl takes JSON, numbers or a JSON file. */
	ARGUMENT_STAMP, /* A timestamp, which may be a finite number of any size. */
	ARGUMENT_LISTS, /* Lists of numbers. On a command line, the option may be repeated. */
};

struct argument {
	const char *name;
	enum argument_type type;
	bool required;
	double min, max;
};

struct command {
	enum command_id id;
	const char *name;
	const char *usage; /* The synopsis for ringctl, or NULL if only programs use the command. */
	const char *help;
	struct argument arguments[12]; /* The list ends with a NULL name. */
	int positional;                /* How many arguments ringctl takes without a --name. */
	bool takes_bytes;
	bool changes; /* The command changes the scene, so it is recorded and saved. */
	bool saves;   /* ringctl writes what comes back to a file. */
	bool quiet;   /* Success gets no reply unless the request has an id. */

	const char *example; /* The words after the name in ringctl's example, or NULL. */
};

extern const struct command commands[COMMAND_COUNT];

enum event_kind {
	EVENT_CLIP_END,
	EVENT_CONTACT,
	EVENT_DISPLAY,
	EVENT_FOUND,
	EVENT_LOST,
	EVENT_STALE,
	EVENT_FRESH,
	EVENT_KIND_COUNT,
};
extern const char *const event_names[EVENT_KIND_COUNT + 1];

/* A pose's transform has these members: those of enum placement_key, then "order" and "value". */
extern const char *const transform_keys[];
enum { TRANSFORM_ORDER = 7, TRANSFORM_VALUE };

/* These return NULL for an unknown name, with an error that suggests the nearest one. */
const struct command *command_of(json_object *request, struct error *error);
const struct argument *command_find_argument(const struct command *command, const char *name,
                                             struct error *error);

/* Returns a new request with no arguments. */
json_object *command_request(enum command_id id);

/* Checks that the arguments are known, present if required, of their types and in range. */
bool command_check(const struct command *command, json_object *request, struct error *error);
