/* Upgrades the JSON of a stored state from versions 1 and 2 to the current version. */
#pragma once

#include "protocol/json.h"

/* Returns a reference to an upgraded copy, or NULL if the state is not an object. A damaged member
 * is carried over as it is, for the reader to refuse. */
json_object *state_migrate(json_object *old_state);
