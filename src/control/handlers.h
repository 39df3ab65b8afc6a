/* The commands themselves. Each gets a request that has passed command_check. */
#pragma once

#include "control/call.h"

/* One that needs files is run twice, and checks everything again the second time: other clients
 * have gone on meanwhile. */
typedef bool command_handler(struct call *call, struct stage *stage, struct error *error);

command_handler handle_pose;
command_handler handle_get, handle_list, handle_capture, handle_status;
command_handler handle_set, handle_remove, handle_reload;
command_handler handle_play, handle_stop, handle_clock;
command_handler handle_record, handle_dump, handle_restore;

/* Asks for the request's payload, or else the file at `path`, as a model. Returns true. */
bool call_want_model(struct call *call, const struct stage *stage, const char *path);
