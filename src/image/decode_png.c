#include "image/decode_png.h"

#include <png.h>
#include <string.h>

#include "base/file.h"
#include "base/limit.h"

struct decoder {
	const uint8_t *unread;
	size_t left;
	struct error *error;
	struct row_sink sink;
};

static void take_bytes(png_structp png, png_bytep data, size_t size)
{
	struct decoder *decoder = png_get_io_ptr(png);
	if (size > decoder->left)
		png_error(png, "it is cut short");
	memcpy(data, decoder->unread, size);
	decoder->unread += size;
	decoder->left -= size;
}

static void on_error(png_structp png, const char *message)
{
	error_set(png_get_error_ptr(png), ERROR_BAD_FILE, "not a valid PNG: %s", message);
	png_longjmp(png, 1);
}

/* libpng's warnings are about colour profiles and other chunks that are not used here. */
static void on_warning(png_structp png, const char *message)
{
}

bool picture_size_check(struct size size, struct error *error)
{
	if (MAX(size.width, size.height) > LIMIT_IMAGE_SIDE)
		return fail(error, ERROR_LIMIT, "past the limit of %d pixels a side", LIMIT_IMAGE_SIDE);
	return (int64_t)size.width * size.height <= LIMIT_IMAGE_PIXELS ||
	       fail(error, ERROR_LIMIT, "%dx%d is past the limit of %d pixels in all", size.width,
	            size.height, LIMIT_IMAGE_PIXELS);
}

void row_sink_begin(struct row_sink *sink, struct size decoded, bool interlaced)
{
	struct scaled_picture *scaled = &sink->scaled;

	sink->row = g_malloc_n(decoded.width, 4);
	scaled->pixels = g_malloc_n((size_t)scaled->size.width * scaled->size.height, 4);
	sink->shrinker =
		shrinker_create(decoded, scaled->size, interlaced, sink->alpha, scaled->pixels);
}

bool row_sink_finish(struct row_sink *sink, bool decoded, struct scaled_picture *scaled)
{
	shrinker_finish(sink->shrinker);
	g_free(sink->row);
	if (decoded)
		*scaled = sink->scaled;
	else
		g_free(sink->scaled.pixels);
	return decoded;
}

/* Each of Adam7's passes is a small picture of its own, and libpng skips those that are empty. */
static void read_pass(png_structp png, struct decoder *decoder, struct row_span span, int row_step)
{
	const struct size size = decoder->sink.scaled.full_size;

	for (; span.first < size.width && span.y < size.height; span.y += row_step) {
		png_read_row(png, decoder->sink.row, NULL);
		shrinker_add(decoder->sink.shrinker, span, decoder->sink.row);
	}
}

static void read_rows(png_structp png, struct decoder *decoder, bool interlaced)
{
	row_sink_begin(&decoder->sink, decoder->sink.scaled.full_size, interlaced);
	if (!interlaced)
		read_pass(png, decoder, (struct row_span){0, 0, 1}, 1);
	for (int pass = 0; interlaced && pass < PNG_INTERLACE_ADAM7_PASSES; pass++)
		read_pass(png, decoder,
		          (struct row_span){PNG_PASS_START_ROW(pass), PNG_PASS_START_COL(pass),
		                            PNG_PASS_COL_OFFSET(pass)},
		          PNG_PASS_ROW_OFFSET(pass));
}

static bool read_png(png_structp png, png_infop info, int side, struct decoder *decoder)
{
	if (setjmp(png_jmpbuf(png)))
		return false;

	png_read_info(png, info);
	const struct size size = {(int)png_get_image_width(png, info),
	                          (int)png_get_image_height(png, info)};
	if (!picture_size_check(size, decoder->error))
		return false;

	png_set_expand(png);
	png_set_scale_16(png);
	png_set_gray_to_rgb(png);
	png_set_add_alpha(png, 0xff, PNG_FILLER_AFTER);
	png_read_update_info(png, info);
	decoder->sink.scaled =
		(struct scaled_picture){.size = size_within(size, side), .full_size = size};
	read_rows(png, decoder, png_get_interlace_type(png, info) != PNG_INTERLACE_NONE);
	return true;
}

bool picture_decode_within(GBytes *bytes, const char *name, struct scaling scaling,
                           struct scaled_picture *scaled, struct error *error)
{
	struct decoder decoder = {
		g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes), error, {scaling.alpha}};
	png_structp png = png_create_read_struct(PNG_LIBPNG_VER_STRING, error, on_error, on_warning);
	png_infop info = png_create_info_struct(png);

	png_set_read_fn(png, &decoder, take_bytes);
	const bool ok = read_png(png, info, scaling.side, &decoder);
	png_destroy_read_struct(&png, &info, NULL);
	return row_sink_finish(&decoder.sink, ok, scaled) || fail_within(error, "%s", name);
}

bool picture_decode(GBytes *bytes, const char *name, struct picture *picture, struct error *error)
{
	struct scaled_picture whole;
	if (!picture_decode_within(bytes, name, (struct scaling){LIMIT_IMAGE_SIDE}, &whole, error))
		return false;

	*picture = (struct picture){
		g_bytes_new_take(whole.pixels, 4 * (size_t)whole.size.width * whole.size.height),
		whole.size};
	return true;
}

bool picture_load(const char *path, struct picture *picture, struct error *error)
{
	g_autoptr(GBytes) bytes = file_read(path, error);
	return bytes && picture_decode(bytes, path, picture, error);
}
