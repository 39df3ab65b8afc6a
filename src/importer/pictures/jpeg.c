/* Reads JPEG files with libjpeg-turbo, which does most of any scaling in the inverse DCT. */
#include <setjmp.h>
#include <stdio.h>
#include <string.h>

#include "image/downscale.h"
#include "importer/pictures/texture.h"

#include <jpeglib.h>

#include <jerror.h>

/*
 * A compact store for the DCT coefficients of a progressive JPEG. Every scan refines the whole
 * picture, so libjpeg keeps 128 bytes for each block however small the output is: up to 288 MB for
 * 48 megapixels. Most of them are zeros, and this store leaves those out. Packing takes longer
 * than decoding, so it is only for a picture that is scaled down. Any other's coefficients are at
 * most twice the size of its pixels.
 */

/* A packed block is a mask of its nonzero coefficients, and a byte for each of those. One that does
 * not fit in a byte follows this escape. */
#define WIDE INT8_MIN
enum { LARGEST_BLOCK = sizeof(uint64_t) + DCTSIZE2 * (1 + sizeof(JCOEF)) };

/* libjpeg lets its memory manager define this struct. It holds one colour component. */
struct jvirt_barray_control {
	JDIMENSION width, height; /* The size in blocks. */
	uint8_t **packed_rows;    /* NULL stands for a row of zeros. */
	uint8_t *scratch;

	/* The rows that the decoder is using, unpacked. */
	JBLOCKARRAY window;
	JDIMENSION first_row, rows_to_pack;
};

static uint8_t *pack_block(const JCOEF *block, uint8_t *out)
{
	uint64_t mask = 0;
	uint8_t *next = out + sizeof(mask);

	for (int i = 0; i < DCTSIZE2; i++)
		mask |= (uint64_t)(block[i] != 0) << i;
	memcpy(out, &mask, sizeof(mask));
	for (; mask; mask &= mask - 1) {
		const JCOEF value = block[__builtin_ctzll(mask)];
		const bool wide = value <= WIDE || value > INT8_MAX;
		*next++ = (uint8_t)(wide ? WIDE : value);
		if (wide)
			next = mempcpy(next, &value, sizeof(value));
	}
	return next;
}

static const uint8_t *unpack_block(const uint8_t *in, JCOEF *zeroed_block)
{
	uint64_t mask = 0;

	memcpy(&mask, in, sizeof(mask));
	for (in += sizeof(mask); mask; mask &= mask - 1) {
		JCOEF *value = &zeroed_block[__builtin_ctzll(mask)];
		*value = (JCOEF)(int8_t)*in++;
		if (*value == WIDE) {
			memcpy(value, in, sizeof(*value));
			in += sizeof(*value);
		}
	}
	return in;
}

static void pack_row(jvirt_barray_ptr array, JBLOCKROW blocks, JDIMENSION row)
{
	uint8_t *end = array->scratch;

	for (JDIMENSION x = 0; x < array->width; x++)
		end = pack_block(blocks[x], end);
	g_free(array->packed_rows[row]);
	array->packed_rows[row] = g_memdup2(array->scratch, end - array->scratch);
}

static void unpack_row(jvirt_barray_ptr array, JBLOCKROW blocks, JDIMENSION row)
{
	const uint8_t *in = array->packed_rows[row];

	memset(blocks, 0, sizeof(JBLOCK) * array->width);
	for (JDIMENSION x = 0; in && x < array->width; x++)
		in = unpack_block(in, blocks[x]);
}

static JBLOCKARRAY access_rows(j_common_ptr decoder, jvirt_barray_ptr array, JDIMENSION first_row,
                               JDIMENSION rows, boolean writable)
{
	g_assert(first_row + rows <= array->height);
	for (JDIMENSION i = 0; i < array->rows_to_pack; i++)
		pack_row(array, array->window[i], array->first_row + i);
	for (JDIMENSION i = 0; i < rows; i++)
		unpack_row(array, array->window[i], first_row + i);
	array->first_row = first_row;
	array->rows_to_pack = writable ? rows : 0;
	return array->window;
}

/* The decoder's `client_data` is a GPtrArray, which owns the result. */
static jvirt_barray_ptr request_array(j_common_ptr decoder, int pool, boolean zeroed,
                                      JDIMENSION width, JDIMENSION height, JDIMENSION window_rows)
{
	JBLOCKARRAY window = decoder->mem->alloc_barray(decoder, pool, width, window_rows);
	jvirt_barray_ptr array = g_new(struct jvirt_barray_control, 1);

	*array = (struct jvirt_barray_control){width, height, g_new0(uint8_t *, height),
	                                       g_malloc_n(width, LARGEST_BLOCK), window};
	g_ptr_array_add(decoder->client_data, array);
	return array;
}

static void destroy_array(void *data)
{
	jvirt_barray_ptr array = data;

	for (JDIMENSION row = 0; row < array->height; row++)
		g_free(array->packed_rows[row]);
	g_free(array->packed_rows);
	g_free(array->scratch);
	g_free(array);
}

struct jpeg_reader {
	struct jpeg_decompress_struct jpeg; /* First, so that callbacks can cast to the decoder. */
	struct jpeg_error_mgr errors;
	jmp_buf failure;
	bool file_ended;
	struct error *error;
	struct row_sink sink;
};

static void on_error(j_common_ptr jpeg)
{
	struct jpeg_reader *decoder = (struct jpeg_reader *)jpeg;
	char message[JMSG_LENGTH_MAX];

	jpeg->err->format_message(jpeg, message);
	if (decoder->file_ended)
		error_set(decoder->error, ERROR_BAD_FILE, "the JPEG is damaged or cut short");
	else
		error_set(decoder->error, ERROR_BAD_FILE,
		          "the JPEG is damaged, or of a kind that cannot be read: %s", message);
	longjmp(decoder->failure, 1);
}

/* Cameras write files that lack only the last marker, or that have stray bytes, and viewers show
 * those. But where the pixels themselves run out, libjpeg would fill the rest with grey. */
static void on_message(j_common_ptr jpeg, int level)
{
	struct jpeg_reader *decoder = (struct jpeg_reader *)jpeg;

	decoder->file_ended |= jpeg->err->msg_code == JWRN_JPEG_EOF;
	if (decoder->file_ended && jpeg->err->msg_code == JWRN_HIT_MARKER)
		on_error(jpeg);
}

/* Chooses the smallest DCT scale whose output is at least `size`. */
static void choose_scale(j_decompress_ptr jpeg, struct size size)
{
	jpeg->scale_num = 0;
	jpeg->scale_denom = DCTSIZE;
	do {
		jpeg->scale_num++;
		jpeg_calc_output_dimensions(jpeg);
	} while ((int)jpeg->output_width < size.width || (int)jpeg->output_height < size.height);
}

/* CMYK files store the inks inverted, as Photoshop writes them. */
static void cmyk_to_rgba(uint8_t *pixel, JDIMENSION count)
{
	for (; count > 0; count--, pixel += 4) {
		for (int i = 0; i < 3; i++)
			pixel[i] = (uint8_t)((pixel[i] * pixel[3] + UINT8_MAX / 2) / UINT8_MAX);
		pixel[3] = UINT8_MAX;
	}
}

static void read_rows(struct jpeg_reader *decoder)
{
	j_decompress_ptr jpeg = &decoder->jpeg;
	const struct size decoded = {(int)jpeg->output_width, (int)jpeg->output_height};

	row_sink_begin(&decoder->sink, decoded, false);
	for (int y = 0; y < decoded.height; y++) {
		jpeg_read_scanlines(jpeg, &decoder->sink.row, 1);
		if (jpeg->out_color_space == JCS_CMYK)
			cmyk_to_rgba(decoder->sink.row, jpeg->output_width);
		shrinker_add(decoder->sink.shrinker, (struct row_span){y, 0, 1}, decoder->sink.row);
	}
}

static bool read_jpeg(struct jpeg_reader *decoder, GBytes *bytes, int side)
{
	j_decompress_ptr jpeg = &decoder->jpeg;
	if (setjmp(decoder->failure))
		return false;

	jpeg_create_decompress(jpeg);
	jpeg_mem_src(jpeg, g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes));
	jpeg_read_header(jpeg, TRUE);
	decoder->sink.scaled.full_size = (struct size){(int)jpeg->image_width, (int)jpeg->image_height};
	if (!picture_size_check(decoder->sink.scaled.full_size, decoder->error))
		return false;

	decoder->sink.scaled.size = size_within(decoder->sink.scaled.full_size, side);
	if (!size_equal(decoder->sink.scaled.size, decoder->sink.scaled.full_size)) {
		jpeg->mem->request_virt_barray = request_array;
		jpeg->mem->access_virt_barray = access_rows;
	}
	if (jpeg->out_color_space != JCS_CMYK)
		jpeg->out_color_space = JCS_EXT_RGBA;
	choose_scale(jpeg, decoder->sink.scaled.size);
	jpeg_start_decompress(jpeg);
	read_rows(decoder);
	return true;
}

bool jpeg_decode_within(GBytes *bytes, const char *name, struct scaling scaling,
                        struct scaled_picture *scaled, struct error *error)
{
	g_autoptr(GPtrArray) coefficients = g_ptr_array_new_with_free_func(destroy_array);
	struct jpeg_reader decoder = {.jpeg.client_data = coefficients, .error = error};

	decoder.jpeg.err = jpeg_std_error(&decoder.errors);
	decoder.errors.error_exit = on_error;
	decoder.errors.emit_message = on_message;

	const bool ok = read_jpeg(&decoder, bytes, scaling.side);
	jpeg_destroy_decompress(&decoder.jpeg);
	return row_sink_finish(&decoder.sink, ok, scaled) || fail_within(error, "%s", name);
}
