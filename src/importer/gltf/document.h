/*
 * Parses a glTF or GLB file, and gives checked access to its JSON.
 *
 * The first failure is sticky, and its message has the JSON path. After it, every function still
 * returns a safe value. All of them accept NULL for a value that the file leaves out.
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
	GBytes *binary;      /* A GLB's binary chunk, or NULL. */
	GHashTable *decoded; /* Caches decoded GBytes by the json_object that describes them. */
};

/* The caller must call gltf_finish() even if this fails. */
bool gltf_init(struct gltf *gltf, struct input *input, struct error *error);
void gltf_finish(struct gltf *gltf);

/* Both record a failure at `place`, which is any JSON value in the file, and return false. */
bool gltf_fail(struct gltf *gltf, json_object *place, const char *format, ...) G_GNUC_PRINTF(3, 4);
bool gltf_fail_with(struct gltf *gltf, json_object *place, const struct error *cause);

/* Returns an object's member, and fails if it is missing. */
json_object *gltf_require(struct gltf *gltf, json_object *object, const char *key);

/* These return an array's length, and its element at `index` or NULL. */
int gltf_count(struct gltf *gltf, json_object *array);
json_object *gltf_at(json_object *array, int index);

/* Reads a count, an offset or a code, which must not be negative. */
int gltf_integer(struct gltf *gltf, json_object *value, int fallback);
float gltf_number(struct gltf *gltf, json_object *value, float fallback);

/* Leaves `numbers` as they are if there is no array. */
void gltf_numbers(struct gltf *gltf, json_object *array, float *numbers, int count);

/* Returns a string's index in the NULL-terminated `choices`. The first choice is the default. */
int gltf_choice(struct gltf *gltf, json_object *value, const char *const *choices);

/* Both look up the index `value` in a top-level list such as "nodes". They return NO_INDEX or NULL
 * if there is no such entry. */
int gltf_index(struct gltf *gltf, json_object *value, const char *list);
json_object *gltf_follow(struct gltf *gltf, json_object *value, const char *list);

/* Returns the value if it is a string that is not empty, or else NULL. */
const char *gltf_name(json_object *value);

/* Decodes an object once, and caches the result in the document. Returns NULL after a failure. */
GBytes *gltf_decoded(struct gltf *gltf, json_object *object,
                     GBytes *(*decode)(struct gltf *gltf, json_object *object));

/* Both fail past a limit. Call them first, since a few bytes of the file can ask for much work. */
bool gltf_may_decode(struct gltf *gltf, json_object *place, uint64_t bytes);
bool gltf_may_have_joints(struct gltf *gltf, int count);

static inline json_object *gltf_extension(json_object *object, const char *name)
{
	return json_member(json_member(object, "extensions"), name);
}
