#include "image/picture.h"

#include <png.h>
#include <string.h>
#include <zlib.h>

#include "base/file.h"

const char *const picture_format_names[] = {"png", "rgb", NULL};

static void copy_upright_row(const struct picture *picture, int y, uint8_t *rgb)
{
	const ptrdiff_t width = picture->size.width, height = picture->size.height;
	const ptrdiff_t first[] = {(height - 1 - y) * width, width * height - 1 - y,
	                           y * width + width - 1, y};
	const ptrdiff_t step[] = {1, -height, -1, height};
	const uint8_t *rgba = g_bytes_get_data(picture->pixels, NULL);

	for (ptrdiff_t x = 0, at = first[picture->quarter_turns]; x < width;
	     x++, at += step[picture->quarter_turns])
		memcpy(rgb + 3 * x, rgba + 4 * at, 3);
}

static GBytes *encode_rgb(const struct picture *picture)
{
	const size_t row_size = 3 * (size_t)picture->size.width;
	uint8_t *rgb = g_malloc_n(picture->size.height, row_size);

	for (int y = 0; y < picture->size.height; y++)
		copy_upright_row(picture, y, rgb + y * row_size);
	return g_bytes_new_take(rgb, picture->size.height * row_size);
}

static void append_to_file(png_structp png, png_bytep data, size_t size)
{
	g_byte_array_append(png_get_io_ptr(png), data, (guint)size);
}

/* One fixed filter and run-length matching are several times faster than libpng's search, for a
 * slightly larger file. */
static bool write_png(png_structp png, png_infop info, const struct picture *picture, uint8_t *row)
{
	if (setjmp(png_jmpbuf(png)))
		return false;

	png_set_filter(png, PNG_FILTER_TYPE_BASE, PNG_FILTER_UP);
	png_set_compression_strategy(png, Z_RLE);
	png_set_IHDR(png, info, picture->size.width, picture->size.height, 8, PNG_COLOR_TYPE_RGB,
	             PNG_INTERLACE_NONE, PNG_COMPRESSION_TYPE_BASE, PNG_FILTER_TYPE_BASE);
	png_write_info(png, info);
	for (int y = 0; y < picture->size.height; y++) {
		copy_upright_row(picture, y, row);
		png_write_row(png, row);
	}
	png_write_end(png, info);
	return true;
}

static GBytes *encode_png(const struct picture *picture, struct error *error)
{
	png_structp png = png_create_write_struct(PNG_LIBPNG_VER_STRING, NULL, NULL, NULL);
	png_infop info = png_create_info_struct(png);
	g_autoptr(GByteArray) file = g_byte_array_new();
	g_autofree uint8_t *row = g_malloc_n(picture->size.width, 3);

	png_set_write_fn(png, file, append_to_file, NULL);
	const bool written = info && write_png(png, info, picture, row);
	png_destroy_write_struct(&png, &info);
	if (written)
		return g_byte_array_free_to_bytes(g_steal_pointer(&file));
	error_set(error, ERROR_SYSTEM, "cannot encode the PNG");
	return NULL;
}

GBytes *picture_encode(const struct picture *picture, enum picture_format format,
                       struct error *error)
{
	return format == PICTURE_PNG ? encode_png(picture, error) : encode_rgb(picture);
}

bool picture_save(const struct picture *picture, const char *png_path, struct error *error)
{
	g_autoptr(GBytes) png = picture_encode(picture, PICTURE_PNG, error);
	return png && file_write(png_path, png, error);
}

void picture_paste(const struct picture *picture, uint8_t *pixels, struct size size, int left,
                   int top)
{
	const size_t row_size = 4 * (size_t)picture->size.width,
				 bottom = size.height - top - picture->size.height;
	const uint8_t *rows = g_bytes_get_data(picture->pixels, NULL);

	for (size_t y = 0; y < (size_t)picture->size.height; y++)
		memcpy(pixels + 4 * ((bottom + y) * size.width + left), rows + y * row_size, row_size);
}
