#include "importer/gltf/buffer.h"

#include <meshoptimizer.h>
#include <string.h>

static bool is_data_uri(const char *uri)
{
	return !g_ascii_strncasecmp(uri, "data:", strlen("data:"));
}

static GBytes *decode_data_uri(struct gltf *gltf, json_object *owner, const char *uri)
{
	static const char marker[] = ";base64,";
	const char *start = strstr(uri, marker);
	if (!start) {
		gltf_fail(gltf, owner, "its data: URI is not in base64");
		return NULL;
	}
	size_t size = 0;
	uint8_t *data = g_base64_decode(start + strlen(marker), &size);
	return g_bytes_new_take(data, size);
}

/* Some exporters do not escape, so a % that begins no escape is taken as it is. */
static char *unescape(const char *uri)
{
	char *reference = g_uri_unescape_string(uri, NULL);
	return reference ? reference : g_strdup(uri);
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
		gltf_fail_with(gltf, buffer, &cause);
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
	gltf_fail(gltf, range, "it ends at byte %zu of a buffer that has only %zu", offset + length,
	          g_bytes_get_size(bytes));
	return NULL;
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
	gltf_fail(gltf, meshopt, "the compressed data is damaged");
	return NULL;
}

static GBytes *open_view(struct gltf *gltf, json_object *view)
{
	json_object *meshopt = gltf_extension(view, "EXT_meshopt_compression");
	return meshopt ? decompress(gltf, meshopt) : slice_buffer(gltf, view);
}

GBytes *gltf_view(struct gltf *gltf, json_object *view)
{
	return gltf_decoded(gltf, view, open_view);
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
