#include "importer/pictures/jpeg.h"

#include <setjmp.h>

#include "image/shrink.h"
#include "importer/pictures/coefficients.h"

#include <jerror.h>

struct jpeg_reader {
	struct jpeg_decompress_struct jpeg; /* First, so that callbacks can cast to the decoder. */
	struct jpeg_error_mgr errors;
	jmp_buf failure;
	bool file_ended;
	struct error *error;

	GPtrArray *coefficients;
	struct shrinker *shrinker;
	uint8_t *row, *pixels;
	struct size size, full_size;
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

	decoder->row = g_malloc_n(decoded.width, 4);
	decoder->pixels = g_malloc_n((size_t)decoder->size.width * decoder->size.height, 4);
	decoder->shrinker = shrinker_create(decoded, decoder->size, false, decoder->pixels);
	for (int y = 0; y < decoded.height; y++) {
		jpeg_read_scanlines(jpeg, &decoder->row, 1);
		if (jpeg->out_color_space == JCS_CMYK)
			cmyk_to_rgba(decoder->row, jpeg->output_width);
		shrinker_add(decoder->shrinker, (struct row_span){y, 0, 1}, decoder->row);
	}
}

static bool read_jpeg(struct jpeg_reader *decoder, GBytes *bytes, int side)
{
	j_decompress_ptr jpeg = &decoder->jpeg;
	if (setjmp(decoder->failure))
		return false;

	jpeg_create_decompress(jpeg);
	decoder->coefficients = coefficients_take_over(jpeg);
	jpeg_mem_src(jpeg, g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes));
	jpeg_read_header(jpeg, TRUE);
	decoder->full_size = (struct size){(int)jpeg->image_width, (int)jpeg->image_height};
	if (!picture_size_check(decoder->full_size, decoder->error))
		return false;

	decoder->size = size_within(decoder->full_size, side);
	if (jpeg->out_color_space != JCS_CMYK)
		jpeg->out_color_space = JCS_EXT_RGBA;
	choose_scale(jpeg, decoder->size);
	jpeg_start_decompress(jpeg);
	read_rows(decoder);
	return true;
}

bool jpeg_decode_within(GBytes *bytes, const char *name, int side, struct scaled_picture *scaled,
                        struct error *error)
{
	struct jpeg_reader decoder = {.error = error};

	decoder.jpeg.err = jpeg_std_error(&decoder.errors);
	decoder.errors.error_exit = on_error;
	decoder.errors.emit_message = on_message;

	const bool ok = read_jpeg(&decoder, bytes, side);
	jpeg_destroy_decompress(&decoder.jpeg);
	g_clear_pointer(&decoder.coefficients, g_ptr_array_unref);
	shrinker_finish(decoder.shrinker);
	g_free(decoder.row);
	if (!ok) {
		g_free(decoder.pixels);
		return fail_within(error, "%s", name);
	}
	*scaled = (struct scaled_picture){decoder.pixels, decoder.size, decoder.full_size};
	return true;
}
