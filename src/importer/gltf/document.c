#include "importer/gltf/document.h"

#include <math.h>
#include <string.h>

#include "base/file.h"
#include "base/text.h"

enum { GLB_HEADER_BYTES = 12, CHUNK_HEADER_BYTES = 8, JSON_DEPTH = 128 };

/* Appends the JSON path to `place`. Searching on failure spares every reader from tracking one. */
static bool find_path(json_object *from, json_object *place, GString *path)
{
	const size_t length = path->len;
	if (from == place)
		return true;

	for (size_t i = 0; i < json_length(from); i++) {
		g_string_append_printf(g_string_truncate(path, length), "[%zu]", i);
		if (find_path(json_object_array_get_idx(from, i), place, path))
			return true;
	}
	if (!json_object_is_type(from, json_type_object))
		return false;
	json_object_object_foreach(from, key, member) {
		g_string_append_printf(g_string_truncate(path, length), "%s%s", length ? "." : "", key);
		if (find_path(member, place, path))
			return true;
	}
	return false;
}

bool gltf_fail_as(struct gltf *gltf, json_object *place, enum error_code code, const char *format,
                  ...)
{
	if (gltf->failed)
		return false;

	va_list arguments;
	va_start(arguments, format);
	g_autofree char *message = g_strdup_vprintf(format, arguments);
	va_end(arguments);

	g_autoptr(GString) path = g_string_new(NULL);
	gltf->failed = true;
	error_set(gltf->error, code, "%s", message);
	if (place && find_path(gltf->root, place, path) && path->len)
		error_prefix(gltf->error, "%.200s", path->str);
	return false;
}

static void fail_type(struct gltf *gltf, json_object *value, const char *wanted)
{
	struct error cause;
	json_wrong_type(value, wanted, &cause);
	gltf_fail(gltf, value, "%s", cause.message);
}

json_object *gltf_require(struct gltf *gltf, json_object *object, const char *key)
{
	return json_member(object, key) ?: gltf_fail_null(gltf, object, "'%s' is missing", key);
}

int gltf_count(struct gltf *gltf, json_object *array)
{
	if (array && !json_object_is_type(array, json_type_array))
		fail_type(gltf, array, "an array");
	return (int)json_length(array);
}

json_object *gltf_at(json_object *array, int index)
{
	return (size_t)index < json_length(array) ? json_object_array_get_idx(array, index) : NULL;
}

int gltf_integer(struct gltf *gltf, json_object *value, int fallback)
{
	const double number = json_is_number(value) ? json_object_get_double(value) : -1;
	if (number >= 0 && number <= INT_MAX && number == floor(number))
		return (int)number;
	if (value)
		fail_type(gltf, value, "a whole number from 0 to 2147483647");
	return fallback;
}

float gltf_number(struct gltf *gltf, json_object *value, float fallback)
{
	struct error cause;
	double number = 0;
	if (value && json_to_number(value, &number, &cause))
		return (float)number;
	if (value)
		gltf_fail(gltf, value, "%s", cause.message);
	return fallback;
}

void gltf_numbers(struct gltf *gltf, json_object *array, float *numbers, int count)
{
	for (int i = 0; array && i < count; i++) {
		if (gltf_count(gltf, array) != count || !gltf_at(array, i))
			gltf_fail(gltf, array, "needs %d numbers", count);
		numbers[i] = gltf_number(gltf, gltf_at(array, i), numbers[i]);
	}
}

int gltf_choice(struct gltf *gltf, json_object *value, const char *const *choices)
{
	struct error cause;
	const int choice =
		value ? text_parse_choice(json_object_get_string(value), choices, &cause) : 0;
	if (choice < 0)
		gltf_fail(gltf, value, "%s", cause.message);
	return MAX(choice, 0);
}

int gltf_index(struct gltf *gltf, json_object *value, const char *list)
{
	const int index = gltf_integer(gltf, value, NO_INDEX);
	if (json_object_is_type(gltf_at(json_member(gltf->root, list), index), json_type_object))
		return index;
	if (value)
		gltf_fail(gltf, value, "there is no %s[%d]", list, index);
	return NO_INDEX;
}

json_object *gltf_follow(struct gltf *gltf, json_object *value, const char *list)
{
	return gltf_at(json_member(gltf->root, list), gltf_index(gltf, value, list));
}

const char *gltf_name(json_object *value)
{
	return json_object_get_string_len(value) ? json_object_get_string(value) : NULL;
}

GBytes *gltf_decoded(struct gltf *gltf, json_object *object,
                     GBytes *(*decode)(struct gltf *gltf, json_object *object))
{
	if (!object || gltf->failed)
		return NULL;

	GBytes *bytes = g_hash_table_lookup(gltf->decoded, object);
	if (!bytes) {
		bytes = decode(gltf, object);
		g_hash_table_insert(gltf->decoded, object, bytes);
	}
	return gltf->failed ? NULL : bytes;
}

bool gltf_may_decode(struct gltf *gltf, json_object *place, uint64_t bytes)
{
	if (bytes > LIMIT_FILE_BYTES)
		gltf_fail_as(gltf, place, ERROR_LIMIT, "decoded, it is past the limit of %d MiB",
		             LIMIT_FILE_BYTES / MIB);
	return !gltf->failed;
}

bool gltf_may_add_joints(struct gltf *gltf, int count)
{
	const struct model *model = gltf->imported->model;
	if (model->joints.count + model->morphs.count + count > LIMIT_JOINTS)
		gltf_fail_as(gltf, NULL, ERROR_LIMIT,
		             "its nodes and morphs are past the limit of %d joints", LIMIT_JOINTS);
	return !gltf->failed;
}

/* A mesh and the GPU each hold the vertices, and indices of 16 bits. */
static int64_t least_mesh_memory(int64_t vertices, int64_t indices)
{
	return 2 * (vertices * (int64_t)sizeof(struct vertex) + indices * (int64_t)sizeof(uint16_t));
}

bool gltf_may_add_geometry(struct gltf *gltf, json_object *place, int64_t vertices, int64_t indices)
{
	struct error cause;

	gltf->added_bytes += least_mesh_memory(MIN(vertices, INT_MAX), MIN(indices, INT_MAX));
	if (gltf->added_bytes > LIMIT_MODEL_BYTES)
		gltf_fail_as(gltf, place, ERROR_LIMIT, "expanded, its meshes are past the limit of %d MiB",
		             LIMIT_MODEL_BYTES / MIB);
	else if (!memory_fits(&gltf->input->context->limits, gltf->added_bytes, &cause))
		gltf_fail_as(gltf, place, cause.code, "%s", cause.message);
	return !gltf->failed;
}

static bool parse_json(struct gltf *gltf, GBytes *bytes)
{
	g_autofree char *text = text_decode(bytes, gltf->error);
	if (!text)
		return false;

	json_tokener *tokener = json_tokener_new_ex(JSON_DEPTH);
	gltf->root = json_tokener_parse_ex(tokener, text, (int)strlen(text) + 1);
	const enum json_tokener_error cause = json_tokener_get_error(tokener);
	const size_t end = json_tokener_get_parse_end(tokener);
	json_tokener_free(tokener);
	if (cause == json_tokener_success)
		return true;

	int line = 1;
	for (size_t i = 0; i < end && text[i]; i++)
		line += text[i] == '\n';
	return gltf_fail(gltf, NULL, "its JSON is damaged in line %d: %s", line,
	                 json_tokener_error_desc(cause));
}

static uint32_t word_at(const uint8_t *data)
{
	uint32_t word = 0;
	memcpy(&word, data, sizeof(word));
	return GUINT32_FROM_LE(word);
}

/* Returns the GLB chunk at *offset and advances past it, or returns NULL if it has another type. */
static GBytes *next_chunk(struct gltf *gltf, size_t *offset, const char *type)
{
	size_t size = 0;
	const uint8_t *data = g_bytes_get_data(gltf->input->bytes, &size);
	const size_t start = *offset + CHUNK_HEADER_BYTES;
	if (start > size || memcmp(data + *offset + 4, type, 4) != 0)
		return NULL;

	size_t length = word_at(data + *offset);
	if (length > size - start)
		return gltf_fail_null(gltf, NULL, "its %s chunk runs past the end of the file", type);
	*offset = start + length;

	/* Some exporters pad their JSON with zeros, not spaces. */
	while (!strcmp(type, "JSON") && length && !data[start + length - 1])
		length--;
	return g_bytes_new_from_bytes(gltf->input->bytes, start, length);
}

static bool refuse_version(struct gltf *gltf, const char *version)
{
	return gltf_fail(gltf, NULL, "it is glTF %.20s, and only 2 is read; export it again", version);
}

static bool parse_glb(struct gltf *gltf)
{
	size_t size = 0;
	const uint8_t *data = g_bytes_get_data(gltf->input->bytes, &size);
	if (size < GLB_HEADER_BYTES || size < word_at(data + 8))
		return gltf_fail(gltf, NULL, "it is cut short after %zu bytes", size);
	if (word_at(data + 4) == 1)
		return refuse_version(gltf, "1");

	size_t offset = GLB_HEADER_BYTES;
	g_autoptr(GBytes) json = next_chunk(gltf, &offset, "JSON");
	if (!json)
		return gltf_fail(gltf, NULL, "it does not begin with a JSON chunk");
	gltf->binary = next_chunk(gltf, &offset, "BIN");
	return !gltf->failed && parse_json(gltf, json);
}

bool gltf_parse(struct gltf *gltf)
{
	GBytes *bytes = gltf->input->bytes;
	if (!(file_begins_with(bytes, "glTF") ? parse_glb(gltf) : parse_json(gltf, bytes)))
		return false;

	const char *version = json_string(json_member(gltf->root, "asset"), "version");
	if (!version)
		return gltf_fail(gltf, NULL, "it is not glTF: 'asset.version' is missing");
	return version[0] == '2' || refuse_version(gltf, version);
}
