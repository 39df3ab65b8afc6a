/* Lists the members of a snapshot that are stored as JSON. The names are part of the format. */
#pragma once

#include "config/options.h"
#include "motion/clip_player.h"
#include "record/struct_serializer.h"
#include "scene/resource.h"

extern const struct field snapshot_fields[], node_fields[], figure_fields[], morph_fields[];
extern const struct field edit_fields[], sensor_fields[];

/* A tracked figure is stored in three parts: its follower, the tracker's pose, and the insides of
 * the tracker's filter. The last is optional, and is read only if it has this tag. */
extern const struct field follower_fields[], tracker_pose_fields[], filter_fields[];

/* Change the tag when the meaning of `filter_fields` changes. */
#define FILTER_TAG "imm-kalman-1"

extern const char *const driver_names[DRIVER_LANDMARKS + 1];

extern const char *const file_kind_names[FILE_KIND_COUNT + 1];

/* For each role, the JSON member that refers to its file. */
extern const char *const file_members[ROLE_COUNT];
