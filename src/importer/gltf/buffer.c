#include "importer/gltf/buffer.h"

#include <inttypes.h>
#include <math.h>
#include <meshoptimizer.h>
#include <string.h>

G_STATIC_ASSERT(G_BYTE_ORDER == G_LITTLE_ENDIAN);

static bool is_data_uri(const char *uri)
{
	return !g_ascii_strncasecmp(uri, "data:", strlen("data:"));
}

static GBytes *decode_data_uri(struct gltf *gltf, json_object *owner, const char *uri)
{
	static const char marker[] = ";base64,";
	const char *start = strstr(uri, marker);
	if (!start)
		return gltf_fail_null(gltf, owner, "its data: URI is not in base64");

	size_t size = 0;
	uint8_t *data = g_base64_decode(start + strlen(marker), &size);
	return g_bytes_new_take(data, size);
}

/* Some exporters do not escape, so a % that begins no escape is taken as it is. */
static char *unescape(const char *uri)
{
	return g_uri_unescape_string(uri, NULL) ?: g_strdup(uri);
}

static GBytes *open_buffer(struct gltf *gltf, json_object *buffer)
{
	if (gltf->binary && !json_member(buffer, "uri"))
		return g_bytes_ref(gltf->binary);

	const char *uri = json_object_get_string(gltf_require(gltf, buffer, "uri"));
	if (!uri)
		return NULL;
	if (is_data_uri(uri))
		return decode_data_uri(gltf, buffer, uri);

	struct error cause;
	g_autofree char *reference = unescape(uri);
	GBytes *bytes = input_open(gltf->input, reference, &cause);
	if (!bytes)
		gltf_fail_as(gltf, buffer, cause.code, "%s", cause.message);
	return bytes;
}

/* Returns the range of a buffer that a view, or its compressed form, names. */
static GBytes *slice_buffer(struct gltf *gltf, json_object *range)
{
	json_object *buffer = gltf_follow(gltf, gltf_require(gltf, range, "buffer"), "buffers");
	const size_t offset = gltf_integer(gltf, json_member(range, "byteOffset"), 0);
	const size_t length = gltf_integer(gltf, gltf_require(gltf, range, "byteLength"), 0);
	GBytes *bytes = gltf_decoded(gltf, buffer, open_buffer);
	if (!bytes)
		return NULL;

	if (offset + length <= g_bytes_get_size(bytes))
		return g_bytes_new_from_bytes(bytes, offset, length);
	return gltf_fail_null(gltf, range, "it ends at byte %zu of a buffer that has only %zu",
	                      offset + length, g_bytes_get_size(bytes));
}

/* This and unfilter() check the strides that meshoptimizer asserts. Bad data returns false. */
static bool unpack(int mode, void *out, size_t count, size_t stride, GBytes *packed)
{
	enum { ATTRIBUTES, TRIANGLES, INDICES };
	size_t size = 0;
	const uint8_t *data = g_bytes_get_data(packed, &size);

	if (mode == ATTRIBUTES)
		return stride % 4 == 0 && stride <= 256 &&
		       !meshopt_decodeVertexBuffer(out, count, stride, data, size);
	if (stride != 2 && stride != 4)
		return false;
	if (mode == TRIANGLES)
		return count % 3 == 0 && !meshopt_decodeIndexBuffer(out, count, stride, data, size);
	return !meshopt_decodeIndexSequence(out, count, stride, data, size);
}

static bool unfilter(int filter, void *data, size_t count, size_t stride)
{
	enum { NONE, OCTAHEDRAL, QUATERNION, EXPONENTIAL };

	if (filter == OCTAHEDRAL && (stride == 4 || stride == 8))
		meshopt_decodeFilterOct(data, count, stride);
	else if (filter == QUATERNION && stride == 8)
		meshopt_decodeFilterQuat(data, count, stride);
	else if (filter == EXPONENTIAL && stride % 4 == 0)
		meshopt_decodeFilterExp(data, count, stride);
	else
		return filter == NONE;
	return true;
}

static GBytes *decompress(struct gltf *gltf, json_object *meshopt)
{
	static const char *const modes[] = {"ATTRIBUTES", "TRIANGLES", "INDICES", NULL};
	static const char *const filters[] = {"NONE", "OCTAHEDRAL", "QUATERNION", "EXPONENTIAL", NULL};
	const int mode = gltf_choice(gltf, gltf_require(gltf, meshopt, "mode"), modes);
	const int filter = gltf_choice(gltf, json_member(meshopt, "filter"), filters);
	const size_t count = gltf_integer(gltf, gltf_require(gltf, meshopt, "count"), 0);
	const size_t stride = gltf_integer(gltf, gltf_require(gltf, meshopt, "byteStride"), 0);
	g_autoptr(GBytes) packed = slice_buffer(gltf, meshopt);
	if (!packed || !gltf_may_decode(gltf, meshopt, (uint64_t)count * stride))
		return NULL;

	g_autofree uint8_t *data = g_malloc_n(count, stride);
	if (data && unpack(mode, data, count, stride, packed) && unfilter(filter, data, count, stride))
		return g_bytes_new_take(g_steal_pointer(&data), count * stride);
	return gltf_fail_null(gltf, meshopt, "the compressed data is damaged");
}

static GBytes *open_view(struct gltf *gltf, json_object *view)
{
	json_object *meshopt = gltf_extension(view, "EXT_meshopt_compression");
	return meshopt ? decompress(gltf, meshopt) : slice_buffer(gltf, view);
}

GBytes *gltf_view(struct gltf *gltf, json_object *index)
{
	return gltf_decoded(gltf, gltf_follow(gltf, index, "bufferViews"), open_view);
}

static GBytes *open_embedded_image(struct gltf *gltf, json_object *image)
{
	const char *uri = json_string(image, "uri");
	if (uri)
		return decode_data_uri(gltf, image, uri);

	json_object *view = gltf_follow(gltf, gltf_require(gltf, image, "bufferView"), "bufferViews");
	return view ? open_view(gltf, view) : NULL;
}

struct texture *gltf_image(struct gltf *gltf, json_object *index)
{
	json_object *image = gltf_follow(gltf, index, "images");
	const char *uri = json_string(image, "uri");
	if (uri && !is_data_uri(uri)) {
		g_autofree char *reference = unescape(uri);
		return input_texture(gltf->input, reference);
	}

	GBytes *bytes = gltf_decoded(gltf, image, open_embedded_image);
	g_autofree char *name = g_strdup_printf("images[%d]", json_object_get_int(index));
	return bytes ? input_embedded_texture(gltf->input, bytes, name) : NULL;
}

enum component { INT8 = 5120, UINT8, INT16, UINT16, UINT32 = 5125, FLOAT };

struct accessor_layout {
	enum component component;
	bool normalized;
	int count, width;
};

/* Returns 0 for a component type that glTF does not define. */
static size_t component_size(enum component component)
{
	static const size_t sizes[] = {1, 1, 2, 2, 0, 4, 4};
	return component >= INT8 && component <= FLOAT ? sizes[component - INT8] : 0;
}

/* A buffer's numbers need not be aligned. */
#define LOAD(type, data) (*(type *)memcpy(&(type){0}, data, sizeof(type)))

static float read_number(const uint8_t *data, struct accessor_layout layout)
{
	switch (layout.component) {
	case INT8:
		return layout.normalized ? MAX((float)LOAD(int8_t, data) / INT8_MAX, -1)
		                         : (float)LOAD(int8_t, data);
	case UINT8:
		return (float)*data / (layout.normalized ? UINT8_MAX : 1);
	case INT16:
		return layout.normalized ? MAX((float)LOAD(int16_t, data) / INT16_MAX, -1)
		                         : (float)LOAD(int16_t, data);
	case UINT16:
		return (float)LOAD(uint16_t, data) / (layout.normalized ? UINT16_MAX : 1);
	case UINT32:
		return (float)LOAD(uint32_t, data);
	default:
		return LOAD(float, data);
	}
}

static enum component read_component(struct gltf *gltf, json_object *object)
{
	json_object *value = gltf_require(gltf, object, "componentType");
	const enum component component = gltf_integer(gltf, value, FLOAT);
	if (!component_size(component))
		gltf_fail(gltf, value, "glTF has no type %u", component);
	return component;
}

static int read_width(struct gltf *gltf, json_object *accessor)
{
	static const char *const types[] = {"SCALAR", "VEC2", "VEC3", "VEC4", "MAT4", NULL};
	static const int widths[] = {1, 2, 3, 4, 16};
	return widths[gltf_choice(gltf, gltf_require(gltf, accessor, "type"), types)];
}

/* `source` has a bufferView and a byteOffset. Returns numbers that the caller frees, or NULL. */
static float *read_numbers(struct gltf *gltf, json_object *source, struct accessor_layout layout)
{
	json_object *view = gltf_follow(gltf, gltf_require(gltf, source, "bufferView"), "bufferViews");
	const size_t size = component_size(layout.component), row_size = size * layout.width;
	const size_t offset = gltf_integer(gltf, json_member(source, "byteOffset"), 0);
	const size_t given_stride = gltf_integer(gltf, json_member(view, "byteStride"), 0);
	const size_t stride = given_stride ? given_stride : row_size;
	GBytes *bytes = gltf_decoded(gltf, view, open_view);
	if (!bytes || !layout.count)
		return NULL;

	const uint64_t end = (uint64_t)stride * (layout.count - 1) + offset + row_size;
	if (stride < row_size)
		gltf_fail(gltf, source, "its elements of %zu bytes are only %zu apart", row_size, stride);
	if (end > g_bytes_get_size(bytes))
		gltf_fail(gltf, source, "it ends at byte %" PRIu64 " of a bufferView that has only %zu",
		          end, g_bytes_get_size(bytes));
	if (gltf->failed)
		return NULL;

	const uint8_t *data = (const uint8_t *)g_bytes_get_data(bytes, NULL) + offset;
	float *numbers = g_new(float, (size_t)layout.count *layout.width);
	for (int row = 0; row < layout.count; row++)
		for (int i = 0; i < layout.width; i++)
			numbers[row * layout.width + i] = read_number(data + row * stride + i * size, layout);
	return numbers;
}

static void overlay_sparse(struct gltf *gltf, json_object *sparse, struct accessor_layout whole,
                           float *out)
{
	json_object *indices = gltf_require(gltf, sparse, "indices");
	struct accessor_layout some = whole;
	some.count = gltf_integer(gltf, gltf_require(gltf, sparse, "count"), 0);
	if (some.count > whole.count)
		gltf_fail(gltf, sparse, "it replaces %d of only %d elements", some.count, whole.count);

	const struct accessor_layout of_indices = {read_component(gltf, indices), false, some.count, 1};
	g_autofree float *rows = read_numbers(gltf, indices, of_indices);
	g_autofree float *values = read_numbers(gltf, gltf_require(gltf, sparse, "values"), some);

	for (int i = 0; rows && values && i < some.count && !gltf->failed; i++) {
		if (is_index_below(rows[i], whole.count))
			memcpy(out + (size_t)rows[i] * whole.width, values + i * whole.width,
			       sizeof(float) * whole.width);
		else
			gltf_fail(gltf, indices, "there is no element %.0f among %d", rows[i], whole.count);
	}
}

static GBytes *decode_accessor(struct gltf *gltf, json_object *accessor)
{
	struct accessor_layout layout = {.normalized = json_flag(accessor, "normalized")};
	layout.component = read_component(gltf, accessor);
	layout.count = gltf_integer(gltf, gltf_require(gltf, accessor, "count"), 0);
	layout.width = read_width(gltf, accessor);

	const uint64_t size = (uint64_t)layout.count * layout.width * sizeof(float);
	if (!gltf_may_decode(gltf, accessor, size))
		return NULL;

	float *numbers = json_member(accessor, "bufferView") ? read_numbers(gltf, accessor, layout)
	                                                     : g_malloc0(size);
	if (numbers && json_member(accessor, "sparse"))
		overlay_sparse(gltf, json_member(accessor, "sparse"), layout, numbers);
	return g_bytes_new_take(numbers, numbers ? size : 0);
}

struct replacement {
	int count, width;
	float numbers[];
};

float *gltf_replace_rows(struct gltf *gltf, json_object *index, uint64_t count, int width)
{
	const uint64_t size = count * width * sizeof(float);
	if (!gltf_may_decode(gltf, index, size))
		return NULL;

	struct replacement *replacement = g_malloc(sizeof(*replacement) + size);
	*replacement = (struct replacement){(int)count, width};
	g_hash_table_insert(gltf->replaced, index, replacement);
	return replacement->numbers;
}

struct rows gltf_rows_of_any_width(struct gltf *gltf, json_object *index)
{
	const struct replacement *replacement = g_hash_table_lookup(gltf->replaced, index);
	if (replacement && !gltf->failed)
		return (struct rows){replacement->numbers, replacement->count, replacement->width};

	json_object *accessor = gltf_follow(gltf, index, "accessors");
	GBytes *bytes = gltf_decoded(gltf, accessor, decode_accessor);
	if (!bytes)
		return (struct rows){0};

	const int width = read_width(gltf, accessor);
	const int count = (int)(g_bytes_get_size(bytes) / sizeof(float) / width);
	return (struct rows){g_bytes_get_data(bytes, NULL), count, width};
}

struct rows gltf_rows(struct gltf *gltf, json_object *index, int width)
{
	const struct rows rows = gltf_rows_of_any_width(gltf, index);
	if (!rows.count || rows.width == width)
		return rows;
	gltf_fail(gltf, index, "needs %d numbers an element, but accessors[%d] has %d", width,
	          json_object_get_int(index), rows.width);
	return (struct rows){0};
}

struct rows gltf_expect_rows(struct gltf *gltf, json_object *index, struct rows rows, int count)
{
	if (!index || rows.count == count)
		return rows;
	gltf_fail(gltf, index, "needs %d elements, but accessors[%d] has %d", count,
	          json_object_get_int(index), rows.count);
	return (struct rows){0};
}

void gltf_forget_sparse_rows(struct gltf *gltf, json_object *index)
{
	json_object *accessor = gltf_follow(gltf, index, "accessors");
	if (accessor && !json_member(accessor, "bufferView"))
		g_hash_table_remove(gltf->decoded, accessor);
}
