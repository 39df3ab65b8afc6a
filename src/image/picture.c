#include "image/picture.h"

#include <libdeflate.h>
#include <string.h>

#include "base/file.h"

const char *const picture_format_names[] = {"png", "rgb", NULL};

/* Each pixel is copied as four bytes, so this writes one byte past the end of the row. */
static void copy_upright_row(const struct picture *picture, int y, uint8_t *rgb)
{
	const ptrdiff_t width = picture->size.width, height = picture->size.height;
	const ptrdiff_t first[] = {(height - 1 - y) * width, width * height - 1 - y,
	                           y * width + width - 1, y};
	const ptrdiff_t step[] = {1, -height, -1, height};
	const uint8_t *rgba = g_bytes_get_data(picture->pixels, NULL);
	const ptrdiff_t stride = step[picture->quarter_turns];

	for (ptrdiff_t x = 0, at = first[picture->quarter_turns]; x < width; x++, at += stride)
		memcpy(rgb + 3 * x, rgba + 4 * at, 4);
}

static GBytes *encode_rgb(const struct picture *picture)
{
	const size_t row_size = 3 * (size_t)picture->size.width;
	uint8_t *rgb = g_malloc(picture->size.height * row_size + 1);

	for (int y = 0; y < picture->size.height; y++)
		copy_upright_row(picture, y, rgb + y * row_size);
	return g_bytes_new_take(rgb, picture->size.height * row_size);
}

/* Applies PNG's Sub filter, which subtracts the pixel to the left. A search among the filters takes
 * several times as long, for a slightly smaller file. */
static void filter_row(const uint8_t *restrict rgb, size_t size, uint8_t *restrict out)
{
	enum { BLOCK = 16 }; /* A constant count lets the compiler vectorize the loop. */
	size_t i = 3;

	*out++ = 1;
	memcpy(out, rgb, 3);
	for (; i + BLOCK <= size; i += BLOCK)
		for (size_t j = 0; j < BLOCK; j++)
			out[i + j] = rgb[i + j] - rgb[i + j - 3];
	for (; i < size; i++)
		out[i] = rgb[i] - rgb[i - 3];
}

static void append_word(GByteArray *file, uint32_t word)
{
	word = GUINT32_TO_BE(word);
	g_byte_array_append(file, (const guint8 *)&word, sizeof(word));
}

static void append_chunk(GByteArray *file, const char type[4], const void *data, size_t size)
{
	append_word(file, (uint32_t)size);
	g_byte_array_append(file, (const guint8 *)type, 4);
	g_byte_array_append(file, data, (guint)size);
	append_word(file, libdeflate_crc32(0, file->data + file->len - size - 4, size + 4));
}

static void append_header(GByteArray *file, struct size size)
{
	static const uint8_t signature[] = {0x89, 'P', 'N', 'G', '\r', '\n', 0x1a, '\n'};
	static const uint8_t eight_bit_rgb[] = {8, 2, 0, 0, 0};
	g_autoptr(GByteArray) header = g_byte_array_new();

	append_word(header, size.width);
	append_word(header, size.height);
	g_byte_array_append(header, eight_bit_rgb, sizeof(eight_bit_rgb));
	g_byte_array_append(file, signature, sizeof(signature));
	append_chunk(file, "IHDR", header->data, header->len);
}

/* libpng can compress only with zlib, whose quickest setting is slower and makes larger files. */
static GBytes *encode_png(const struct picture *picture, struct error *error)
{
	const int quickest = 1;
	struct libdeflate_compressor *compressor = libdeflate_alloc_compressor(quickest);
	if (!compressor)
		return fail_null(error, ERROR_SYSTEM, "cannot encode the PNG: out of memory");

	const size_t row_size = 3 * (size_t)picture->size.width;
	const size_t size = (1 + row_size) * picture->size.height;
	const size_t room = libdeflate_zlib_compress_bound(compressor, size);
	g_autofree uint8_t *row = g_malloc0(row_size + 1);
	g_autofree uint8_t *filtered = g_malloc(size);
	g_autofree uint8_t *compressed = g_malloc(room);
	GByteArray *file = g_byte_array_new();

	for (int y = 0; y < picture->size.height; y++) {
		copy_upright_row(picture, y, row);
		filter_row(row, row_size, filtered + y * (1 + row_size));
	}
	append_header(file, picture->size);
	append_chunk(file, "IDAT", compressed,
	             libdeflate_zlib_compress(compressor, filtered, size, compressed, room));
	append_chunk(file, "IEND", "", 0);
	libdeflate_free_compressor(compressor);
	return g_byte_array_free_to_bytes(file);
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
