#include "importer/pictures/radiance.h"

#include <string.h>

enum { LINE_BYTES = 256, CHANNELS = 4, EXPONENT = 3, LEAST_RLE_WIDTH = 8, RUN_FLAG = 128 };

struct header {
	struct size size;
	bool flip_x, flip_y;
	double exposure; /* The factor by which the pixels have been multiplied. */
};

/* Reads and trims a line, and drops what does not fit. Returns false at the end of the file. */
static bool read_line(FILE *file, char line[LINE_BYTES])
{
	int length = 0, byte = 0;

	while ((byte = getc_unlocked(file)) != EOF && byte != '\n')
		if (length < LINE_BYTES - 1)
			line[length++] = (char)byte;
	line[length] = '\0';
	g_strstrip(line);
	return byte != EOF;
}

static bool parse_variable(const char *line, struct header *header, struct error *error)
{
	if (g_str_has_prefix(line, "FORMAT=") && !strstr(line, "32-bit_rle_rgbe"))
		return fail(error, ERROR_BAD_FILE, "it has %.60s, and only 32-bit_rle_rgbe can be read",
		            line);
	if (!g_str_has_prefix(line, "EXPOSURE="))
		return true;

	header->exposure *= g_ascii_strtod(line + strlen("EXPOSURE="), NULL);
	return (isnormal(header->exposure) && header->exposure > 0) ||
	       fail(error, ERROR_BAD_FILE, "its %.60s is not a positive number", line);
}

static bool parse_resolution(const char *line, struct header *header, struct error *error)
{
	g_auto(GStrv) parts = g_regex_split_simple(
		"^([-+])Y +0*([1-9]\\d{0,8}) +([-+])X +0*([1-9]\\d{0,8})$", line, G_REGEX_RAW, 0);

	if (g_str_has_prefix(line, "+X") || g_str_has_prefix(line, "-X"))
		return fail(error, ERROR_BAD_FILE,
		            "it is stored in columns (%.60s), and only rows can be read", line);
	if (g_strv_length(parts) < 5)
		return fail(error, ERROR_BAD_FILE,
		            "its header is not followed by a size, such as -Y 512 +X 1024");

	header->flip_y = *parts[1] == '+';
	header->flip_x = *parts[3] == '-';
	header->size = (struct size){(int)g_ascii_strtoll(parts[4], NULL, 10),
	                             (int)g_ascii_strtoll(parts[2], NULL, 10)};
	return MAX(header->size.width, header->size.height) <= LIMIT_IMAGE_SIDE ||
	       fail(error, ERROR_LIMIT, "%dx%d pixels is past the limit of %d a side",
	            header->size.width, header->size.height, LIMIT_IMAGE_SIDE);
}

/* The signature is #? and the name of any program, usually RADIANCE or RGBE. */
static bool read_header(FILE *file, struct header *header, struct error *error)
{
	char line[LINE_BYTES];

	if (!read_line(file, line) || !g_str_has_prefix(line, "#?"))
		return fail(error, ERROR_BAD_FILE, NOT_RADIANCE);
	while (read_line(file, line) && *line)
		if (!parse_variable(line, header, error))
			return false;
	return read_line(file, line) ? parse_resolution(line, header, error)
	                             : fail(error, ERROR_BAD_FILE, "it ends within its header");
}

static bool read_rle_channel(FILE *file, uint8_t *out, int width)
{
	for (int x = 0, count = 0; x < width; x += count) {
		const int code = getc_unlocked(file);

		count = code > RUN_FLAG ? code - RUN_FLAG : code;
		if (count <= 0 || count > width - x)
			return false;
		if (code > RUN_FLAG)
			memset(out + x, getc_unlocked(file), count);
		else if (fread_unlocked(out + x, count, 1, file) != 1)
			return false;
	}
	return !feof_unlocked(file);
}

/* `pixel` has the scanline's first pixel. In the older run-length code, a pixel of 1, 1, 1, n
 * repeats the one before n times, and each such pixel that follows it gives a higher byte of n. */
static bool read_flat(FILE *file, uint8_t pixel[CHANNELS], uint8_t *planes, int width)
{
	int x = 0, shift = 0;

	do {
		const bool repeats = x > 0 && pixel[0] == 1 && pixel[1] == 1 && pixel[2] == 1;
		const int count = repeats ? pixel[EXPONENT] << shift : 1;
		if (count > width - x || (repeats && shift > 8))
			return false;

		for (uint8_t *out = planes + x, i = 0; i < CHANNELS; i++, out += width)
			memset(out, repeats ? out[-1] : pixel[i], count);
		x += count;
		shift = repeats ? shift + 8 : 0;
	} while (x < width && fread_unlocked(pixel, CHANNELS, 1, file) == 1);
	return x == width;
}

/* Fills `planes` with each channel in turn. */
static bool read_scanline(FILE *file, uint8_t *planes, int width)
{
	uint8_t first[CHANNELS];

	if (fread_unlocked(first, CHANNELS, 1, file) != 1)
		return false;
	if (width < LEAST_RLE_WIDTH || first[0] != 2 || first[1] != 2 || first[2] >= RUN_FLAG)
		return read_flat(file, first, planes, width);

	bool ok = (first[2] << 8 | first[3]) == width;
	for (int i = 0; i < CHANNELS; i++)
		ok = ok && read_rle_channel(file, planes + (size_t)i * width, width);
	return ok;
}

static bool read_pixels(FILE *file, const struct header *header, struct panorama *panorama,
                        struct error *error)
{
	const int width = header->size.width, height = header->size.height;
	g_autofree uint8_t *planes = g_malloc0_n(width, CHANNELS);
	g_autofree vec3s *row = g_new(vec3s, width);
	float units[UINT8_MAX + 1] = {0};

	/* The range is cut at both ends, so that sums neither overflow nor become slow subnormals. */
	for (int exponent = 1; exponent <= UINT8_MAX; exponent++) {
		const double unit = ldexp(1 / header->exposure, exponent - 128 - 8);
		units[exponent] = unit < 1e-15 ? 0 : (float)MIN(unit, LIMIT_MAGNITUDE / 256);
	}
	for (int y = 0; y < height; y++) {
		if (!read_scanline(file, planes, width))
			return fail(error, ERROR_BAD_FILE, "it %s in scanline %d of %d",
			            feof(file) ? "is cut short" : "is damaged", y + 1, height);

		for (int x = 0; x < width; x++)
			row[header->flip_x ? width - 1 - x : x] =
				glms_vec3_scale(VEC3(planes[x], planes[width + x], planes[2 * width + x]),
			                    units[planes[EXPONENT * width + x]]);
		panorama_add_row(panorama, header->size, header->flip_y ? height - 1 - y : y, row);
	}
	return true;
}

bool radiance_read(FILE *file, int most_width, struct panorama *panorama, struct size *full_size,
                   struct error *error)
{
	struct header header = {.exposure = 1};

	*panorama = (struct panorama){0};
	if (!read_header(file, &header, error))
		return false;
	*full_size = header.size;
	*panorama = panorama_create(header.size, most_width);
	return read_pixels(file, &header, panorama, error);
}
