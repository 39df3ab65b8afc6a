/* The stored members of a snapshot. The names are part of the format. */
#pragma once

#include "record/fields.h"
#include "scene/resource.h"

extern const struct field snapshot_fields[], node_fields[], figure_fields[], tween_fields[];
extern const struct field follower_fields[], sensor_fields[];

/* The member that says which file a section has of each kind, and the name of that kind. */
extern const char *const file_members[FILE_KIND_COUNT + 1];
