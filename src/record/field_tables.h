/* Lists the members of a snapshot that are stored as JSON. The names are part of the format. */
#pragma once

#include "record/fields.h"
#include "scene/resource.h"

extern const struct field snapshot_fields[], node_fields[], figure_fields[], tween_fields[];
extern const struct field follower_fields[], sensor_fields[];

/* For each kind of file, the JSON member that refers to one. It is also the kind's stored name. */
extern const char *const file_members[FILE_KIND_COUNT + 1];
