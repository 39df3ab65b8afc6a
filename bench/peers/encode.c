/* Usage: encode ringside|libpng FILE. Makes a PNG of 1920x1080 pixels of RGBA, bottom row first.
 * Prints the size of the first, which libpng must read back as the same picture. */
#include <png.h>
#include <string.h>

#include "image/picture.h"
#include "rounds.h"

enum { WIDTH = 1920, HEIGHT = 1080, STRIDE = 4 * WIDTH };

struct job {
	struct picture picture;
	GBytes *png;
};

static void encode_with_ringside(void *data)
{
	struct job *job = data;
	struct error error;

	g_bytes_unref(job->png);
	job->png = picture_encode(&job->picture, PICTURE_PNG, &error);
}

static void append(png_structp png, png_bytep data, size_t size)
{
	g_byte_array_append(png_get_io_ptr(png), data, (guint)size);
}

static void encode_with_libpng(void *data)
{
	struct job *job = data;
	const uint8_t *pixels = g_bytes_get_data(job->picture.pixels, NULL);
	png_structp png = png_create_write_struct(PNG_LIBPNG_VER_STRING, NULL, NULL, NULL);
	png_infop info = png_create_info_struct(png);
	GByteArray *file = g_byte_array_new();

	png_set_write_fn(png, file, append, NULL);
	png_set_IHDR(png, info, WIDTH, HEIGHT, 8, PNG_COLOR_TYPE_RGB, PNG_INTERLACE_NONE,
	             PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
	png_write_info(png, info);
	png_set_filler(png, 0, PNG_FILLER_AFTER);
	for (int y = HEIGHT - 1; y >= 0; y--)
		png_write_row(png, pixels + y * STRIDE);
	png_write_end(png, info);
	png_destroy_write_struct(&png, &info);

	g_bytes_unref(job->png);
	job->png = g_byte_array_free_to_bytes(file);
}

static bool reads_back(const struct job *job)
{
	static uint8_t pixels[HEIGHT * STRIDE];
	png_image image = {.version = PNG_IMAGE_VERSION};

	png_image_begin_read_from_memory(&image, g_bytes_get_data(job->png, NULL),
	                                 g_bytes_get_size(job->png));
	image.format = PNG_FORMAT_RGBA;
	return png_image_finish_read(&image, NULL, pixels, -STRIDE, NULL) &&
	       memcmp(pixels, g_bytes_get_data(job->picture.pixels, NULL), sizeof(pixels)) == 0;
}

int main(int argc, char **argv)
{
	void (*encode)(void *) =
		g_str_equal(argv[1], "libpng") ? encode_with_libpng : encode_with_ringside;
	size_t size;
	const char *pixels = must_read(argv[2], &size);
	struct job job = {{.pixels = g_bytes_new_static(pixels, size), .size = {WIDTH, HEIGHT}}};

	encode(&job);
	if (!reads_back(&job))
		g_error("the PNG is not the picture");
	printf("%zu\n", g_bytes_get_size(job.png));
	fflush(stdout);
	serve_rounds(encode, &job);
	return 0;
}
