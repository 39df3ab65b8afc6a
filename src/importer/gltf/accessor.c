#include "importer/gltf/accessor.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "importer/gltf/buffer.h"

G_STATIC_ASSERT(G_BYTE_ORDER == G_LITTLE_ENDIAN);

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

static float read_number(const uint8_t *data, struct accessor_layout layout)
{
	union {
		int8_t int8;
		uint8_t uint8;
		int16_t int16;
		uint16_t uint16;
		uint32_t uint32;
		float real;
	} raw = {.uint32 = 0};
	memcpy(&raw, data, component_size(layout.component));

	switch (layout.component) {
	case INT8:
		return layout.normalized ? fmaxf((float)raw.int8 / INT8_MAX, -1) : (float)raw.int8;
	case UINT8:
		return (float)raw.uint8 / (layout.normalized ? UINT8_MAX : 1);
	case INT16:
		return layout.normalized ? fmaxf((float)raw.int16 / INT16_MAX, -1) : (float)raw.int16;
	case UINT16:
		return (float)raw.uint16 / (layout.normalized ? UINT16_MAX : 1);
	case UINT32:
		return (float)raw.uint32;
	default:
		return raw.real;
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
	GBytes *bytes = gltf_view(gltf, view);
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

struct rows gltf_rows_of_any_width(struct gltf *gltf, json_object *index)
{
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
