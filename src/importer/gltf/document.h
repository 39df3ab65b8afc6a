/*
 * A glTF file's JSON, read with checks.
 *
 * The first failure sticks, and names its place in the file. Every function here still returns
 * something safe to go on with, and takes NULL for a value that the file leaves out.
 */
#pragma once

#include "importer/reader.h"
#include "protocol/json.h"

enum { NO_INDEX = -1 };

struct gltf {
	struct input *input;
	struct error *error;
	bool failed;

	json_object *root;
	GBytes *binary;      /* a GLB's own buffer, or NULL */
	GHashTable *decoded; /* GBytes, by the json_object that describes them */
};

/* Finish it even if this fails. */
bool gltf_init(struct gltf *gltf, struct input *input, struct error *error);
void gltf_finish(struct gltf *gltf);

/* `place` is any value in the file. Both return false. */
bool gltf_fail(struct gltf *gltf, json_object *place, const char *format, ...) G_GNUC_PRINTF(3, 4);
bool gltf_fail_with(struct gltf *gltf, json_object *place, const struct error *cause);

/* A member that must be there. */
json_object *gltf_require(struct gltf *gltf, json_object *object, const char *key);

/* The length of an array, and an element or NULL. */
int gltf_count(struct gltf *gltf, json_object *array);
json_object *gltf_at(json_object *array, int index);

/* A count, an offset or a code: never negative. */
int gltf_integer(struct gltf *gltf, json_object *value, int fallback);
float gltf_number(struct gltf *gltf, json_object *value, float fallback);

/* Leaves `numbers` as they are if there is no array. */
void gltf_numbers(struct gltf *gltf, json_object *array, float *numbers, int count);

/* The position of a word among NULL-terminated `choices`, of which the first is the default. */
int gltf_choice(struct gltf *gltf, json_object *value, const char *const *choices);

/* What `value` refers to in one of the file's lists, such as "nodes"; or NO_INDEX, or NULL. */
int gltf_index(struct gltf *gltf, json_object *value, const char *list);
json_object *gltf_follow(struct gltf *gltf, json_object *value, const char *list);

/* A string that is not empty, or NULL. */
const char *gltf_name(json_object *value);

/* What `decode` makes of an object, made only once and kept by the document. NULL after a failure.
 */
GBytes *gltf_decoded(struct gltf *gltf, json_object *object,
                     GBytes *(*decode)(struct gltf *gltf, json_object *object));

/* Both fail past a limit, before the work is done that a few bytes of the file can ask for. */
bool gltf_may_decode(struct gltf *gltf, json_object *place, uint64_t bytes);
bool gltf_may_have_joints(struct gltf *gltf, int count);

static inline json_object *gltf_extension(json_object *object, const char *name)
{
	return json_member(json_member(object, "extensions"), name);
}
