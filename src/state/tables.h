/* The stored members of a snapshot. The names are part of the format. */
#pragma once

#include "state/fields.h"

extern const struct field snapshot_fields[], node_fields[], figure_fields[];
