#include "image/decode.h"

#include <png.h>
#include <string.h>

#include "base/file.h"
#include "base/limit.h"

struct decoder {
	const uint8_t *unread;
	size_t left;
	uint8_t *pixels;
	struct size size;
	struct error *error;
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
	error_set(png_get_error_ptr(png), ERROR_BAD_FILE, "not a sound PNG: %s", message);
	png_longjmp(png, 1);
}

/* They are about colour profiles and other chunks that are not used here. */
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

static bool read_png(png_structp png, png_infop info, struct decoder *decoder)
{
	if (setjmp(png_jmpbuf(png)))
		return false;

	png_read_info(png, info);
	decoder->size =
		(struct size){(int)png_get_image_width(png, info), (int)png_get_image_height(png, info)};
	if (!picture_size_check(decoder->size, decoder->error))
		return false;

	png_set_expand(png);
	png_set_scale_16(png);
	png_set_gray_to_rgb(png);
	png_set_add_alpha(png, 0xff, PNG_FILLER_AFTER);
	const int passes = png_set_interlace_handling(png);
	const size_t row_size = 4 * (size_t)decoder->size.width;

	png_read_update_info(png, info);
	decoder->pixels = g_malloc0_n(decoder->size.height, row_size);
	for (int pass = 0; pass < passes; pass++)
		for (int row = decoder->size.height - 1; row >= 0; row--)
			png_read_row(png, decoder->pixels + row * row_size, NULL);
	return true;
}

bool picture_decode(GBytes *bytes, const char *name, struct picture *picture, struct error *error)
{
	struct decoder decoder = {g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes),
	                          .error = error};
	png_structp png = png_create_read_struct(PNG_LIBPNG_VER_STRING, error, on_error, on_warning);
	png_infop info = png_create_info_struct(png);

	png_set_read_fn(png, &decoder, take_bytes);
	const bool sound = read_png(png, info, &decoder);
	png_destroy_read_struct(&png, &info, NULL);
	if (!sound) {
		g_free(decoder.pixels);
		return fail_within(error, "%s", name);
	}
	*picture = (struct picture){
		g_bytes_new_take(decoder.pixels, 4 * (size_t)decoder.size.width * decoder.size.height),
		decoder.size};
	return true;
}

bool picture_load(const char *path, struct picture *picture, struct error *error)
{
	g_autoptr(GBytes) bytes = file_read(path, error);
	return bytes && picture_decode(bytes, path, picture, error);
}
