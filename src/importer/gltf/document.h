/*
 * Parses a glTF or GLB file, gives checked access to its JSON, and declares the steps that convert
 * it into an import scene.
 *
 * The first failure is sticky, and its message has the JSON path. After it, every function still
 * returns a safe value. All of them accept NULL for a value that the file leaves out.
 */
#pragma once

#include "importer/reader.h"
#include "protocol/json.h"

enum { NO_INDEX = -1 };

struct gltf_node {
	json_object *json;
	json_object *mesh; /* The node's mesh, or NULL. */
	int parent;        /* The parent node's index, or NO_INDEX. */
	int joint;         /* Its joint, or NO_JOINT if the node is outside the scene. */

	/* The range of the model's morphs that belong to its mesh. */
	int first_morph, morph_count;
};

struct gltf {
	struct input *input;
	struct import_scene *imported;
	struct error *error;
	bool failed;

	json_object *root;
	GBytes *binary;       /* A GLB's binary chunk, or NULL. */
	GHashTable *decoded;  /* Caches decoded GBytes by the json_object that describes them. */
	GHashTable *replaced; /* Holds the rows of gltf_replace_rows() by their index. */
	int64_t added_bytes;  /* The total that gltf_may_add_geometry() has allowed. */
	ARRAY(struct gltf_node) nodes; /* The nodes are in the file's order. */
};

/* Parses the input into `root` and `binary`, which the caller releases even if this fails. */
bool gltf_parse(struct gltf *gltf);

/* These record a failure at `place`, which is any JSON value in the file. They evaluate to false,
 * or to NULL. */
bool gltf_fail_as(struct gltf *gltf, json_object *place, enum error_code code, const char *format,
                  ...) G_GNUC_PRINTF(4, 5);
#define gltf_fail(gltf, place, ...) gltf_fail_as(gltf, place, ERROR_BAD_FILE, __VA_ARGS__)
#define gltf_fail_null(...) (gltf_fail(__VA_ARGS__), NULL)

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

/* These fail past a limit. Call them first, since a few bytes of a file can ask for much work. */
bool gltf_may_decode(struct gltf *gltf, json_object *place, uint64_t bytes);
bool gltf_may_add_joints(struct gltf *gltf, int count);
bool gltf_may_add_geometry(struct gltf *gltf, json_object *place, int64_t vertices,
                           int64_t indices);

static inline json_object *gltf_extension(json_object *object, const char *name)
{
	return json_member(json_member(object, "extensions"), name);
}

/* Fails if the file requires an extension without which it cannot be shown. */
void gltf_check_extensions(struct gltf *gltf);

/* Adds the joints and morphs of the scene's nodes, which all the later steps need. */
void gltf_read_nodes(struct gltf *gltf);

/* Returns the node at `index` if it is in the scene, or else NULL. */
const struct gltf_node *gltf_follow_node(struct gltf *gltf, json_object *index);

/* Makes the compressed primitives of the scene's meshes readable through gltf_rows(). */
void gltf_decode_draco(struct gltf *gltf);

/* Reads KHR_materials_variants. It needs the nodes, and must come before the meshes. */
void gltf_read_variants(struct gltf *gltf);

/* Adds a separate copy of a mesh for each node that uses it. */
void gltf_read_meshes(struct gltf *gltf);

/* Repeats the primitives of each node that has instances. It needs the meshes. */
void gltf_read_instances(struct gltf *gltf);

/* Reads VRM's humanoid bone map, and adds a morph for each expression. It needs the meshes. */
void gltf_read_vrm(struct gltf *gltf);
