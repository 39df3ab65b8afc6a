/* Prints the daemon's JSON replies as readable text. */
#pragma once

#include "protocol/json.h"

/* A refusal goes to standard error. A reply that says only "ok" prints nothing. */
void print_reply(json_object *reply);
