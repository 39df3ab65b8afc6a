#include "importer/pictures/texture.h"

#include <stb_image.h>
#include <string.h>

#include "base/array.h"

/* The steps that make the stored pixels upright: first the flips, then the transposition. */
struct orientation {
	bool flip_x, flip_y, transpose;
};

enum { MARKER_APP1 = 0xffe1, MARKER_SCAN = 0xffda, TAG_ORIENTATION = 0x112, ENTRY_BYTES = 12 };

struct block {
	const uint8_t *data;
	size_t size;
	bool little_endian;
};

/* Returns zero beyond the block's end. */
static uint32_t number_at(struct block block, uint64_t offset, unsigned bytes)
{
	uint32_t number = 0;
	for (unsigned i = 0; i < bytes && offset + bytes <= block.size; i++)
		number = number << 8 | block.data[offset + (block.little_endian ? bytes - 1 - i : i)];
	return number;
}

static struct block find_tiff(struct block jpeg)
{
	static const char signature[] = "Exif\0";

	for (size_t at = 2; at < jpeg.size; at += 2 + number_at(jpeg, at + 2, 2)) {
		const uint32_t marker = number_at(jpeg, at, 2);
		const size_t tiff = at + 4 + sizeof signature;

		if (marker == MARKER_SCAN || tiff >= jpeg.size)
			break;
		if (marker == MARKER_APP1 && !memcmp(jpeg.data + at + 4, signature, sizeof signature))
			return (struct block){jpeg.data + tiff, jpeg.size - tiff, jpeg.data[tiff] == 'I'};
	}
	return (struct block){0};
}

static uint32_t tag_value(struct block tiff, uint32_t tag)
{
	const uint64_t directory = number_at(tiff, 4, 4);

	for (uint64_t i = 0; i < number_at(tiff, directory, 2); i++) {
		const uint64_t entry = directory + 2 + i * ENTRY_BYTES;
		if (number_at(tiff, entry, 2) == tag)
			return number_at(tiff, entry + 8, 2);
	}
	return 0;
}

/* Reads a JPEG's Exif orientation. A missing or damaged tag gives no flips and no transposition. */
static struct orientation exif_orientation(GBytes *jpeg)
{
	static const struct orientation by_value[] = {
		[2] = {.flip_x = true},
		[3] = {.flip_x = true, .flip_y = true},
		[4] = {.flip_y = true},
		[5] = {.transpose = true},
		[6] = {.flip_y = true, .transpose = true},
		[7] = {.flip_x = true, .flip_y = true, .transpose = true},
		[8] = {.flip_x = true, .transpose = true},
	};
	const struct block file = {g_bytes_get_data(jpeg, NULL), g_bytes_get_size(jpeg), false};
	const uint32_t value = tag_value(find_tiff(file), TAG_ORIENTATION);

	return by_value[value < G_N_ELEMENTS(by_value) ? value : 0];
}

/* BMP and TGA are barely compressed, so the limit on a file's size also bounds their pixels. */
static bool decode_bitmap(GBytes *bytes, const char *path, struct scaling scaling,
                          struct scaled_picture *scaled, struct error *error)
{
	const stbi_uc *data = g_bytes_get_data(bytes, NULL);
	const int length = (int)g_bytes_get_size(bytes);
	struct size size = {0};

	if (stbi_info_from_memory(data, length, &size.width, &size.height, NULL) &&
	    !picture_size_check(size, error))
		return fail_within(error, "%s", path);

	stbi_set_flip_vertically_on_load_thread(true);
	stbi_uc *pixels = stbi_load_from_memory(data, length, &size.width, &size.height, NULL, 4);
	const bool ok = pixels && size.width > 0 && size.height > 0;
	if (ok) {
		const struct size fitted = size_within(size, scaling.side);
		*scaled =
			(struct scaled_picture){shrunk_copy(pixels, size, fitted, scaling.alpha), fitted, size};
	}
	stbi_image_free(pixels);
	return ok || fail(error, ERROR_BAD_FILE, "%s is damaged, or of a kind that cannot be read: %s",
	                  path, stbi_failure_reason() ?: "it is empty");
}

/* Rows count from the bottom, so transposing about the top left corner also reverses both axes. */
static uint8_t *upright_texel(struct texture *texture, struct orientation orientation, int x, int y)
{
	const struct size stored = size_turned(texture->size, orientation.transpose);

	x = orientation.flip_x != orientation.transpose ? stored.width - 1 - x : x;
	y = orientation.flip_y != orientation.transpose ? stored.height - 1 - y : y;
	return texture->pixels +
	       4 * (size_t)(orientation.transpose ? x * stored.height + y : y * stored.width + x);
}

static void take_if_nearer(uint8_t *pixels, uint16_t *distances, size_t texel, size_t neighbour)
{
	if (distances[neighbour] + 1 < distances[texel]) {
		distances[texel] = distances[neighbour] + 1;
		memcpy(&pixels[4 * texel], &pixels[4 * neighbour], 3);
	}
}

/* Filtering mixes in the colours of transparent texels, which most programs save as black. Each one
 * gets the colour of the nearest visible texel, found by a two-pass distance transform. */
static void bleed_colors(struct texture *texture)
{
	const size_t width = texture->size.width, count = width * texture->size.height;
	g_autofree uint16_t *distances = g_malloc0_n(count, sizeof(*distances));
	uint8_t *pixels = texture->pixels;

	for (size_t i = 0; i < count; i++) {
		if (pixels[4 * i + 3])
			continue;
		distances[i] = UINT16_MAX;
		if (i % width > 0)
			take_if_nearer(pixels, distances, i, i - 1);
		if (i >= width)
			take_if_nearer(pixels, distances, i, i - width);
	}
	for (size_t i = count; i-- > 0;) {
		if (distances[i] == 0)
			continue;
		if (i % width < width - 1)
			take_if_nearer(pixels, distances, i, i + 1);
		if (i + width < count)
			take_if_nearer(pixels, distances, i, i + width);
	}
}

static struct texture *reoriented_texture(const struct scaled_picture *scaled,
                                          struct orientation orientation)
{
	struct texture *texture = texture_create(size_turned(scaled->size, orientation.transpose));
	const uint8_t *pixel = scaled->pixels;

	for (int y = 0; y < scaled->size.height; y++)
		for (int x = 0; x < scaled->size.width; x++, pixel += 4)
			memcpy(upright_texel(texture, orientation, x, y), pixel, 4);
	return texture;
}

static bool has_alpha(const struct texture *texture)
{
	uint8_t common = UINT8_MAX;
	for (size_t i = 3; i < texture_bytes(texture->size); i += 4)
		common &= texture->pixels[i];
	return common < UINT8_MAX;
}

/* Takes ownership of the pixels. */
static struct texture *upright_texture(struct scaled_picture scaled, struct orientation orientation)
{
	g_autoptr(GBytes) pixels = g_bytes_new_take(scaled.pixels, texture_bytes(scaled.size));
	struct texture *texture = orientation.flip_x || orientation.flip_y || orientation.transpose
	                              ? reoriented_texture(&scaled, orientation)
	                              : texture_wrap(scaled.size, g_steal_pointer(&pixels));

	texture->full_size = size_turned(scaled.full_size, orientation.transpose);
	texture->has_alpha = has_alpha(texture);
	if (texture->has_alpha)
		bleed_colors(texture);
	return texture;
}

/* A format with no decoder is known only so that the user can be told how to convert it. */
static const struct file_format {
	size_t offset;
	const char *signature;
	picture_decoder *decode;
	const char *name, *converter;
} formats[] = {
	{0, "\x89PNG", picture_decode_within},
	{0, "\xff\xd8", jpeg_decode_within},
	{8, "WEBP", webp_decode_within},
	{0, "BM", decode_bitmap},
	{0, "\xabKTX 20", .name = "KTX2", .converter = "ktx extract IN.ktx2 OUT.png"},
	{4, "ftypavif", .name = "AVIF", .converter = "avifdec IN.avif OUT.png"},
};

static const struct file_format *format_of(GBytes *bytes)
{
	size_t size = 0;
	const char *data = g_bytes_get_data(bytes, &size);

	for (const struct file_format *format = formats; format < formats + COUNT_OF(formats);
	     format++) {
		const size_t length = strlen(format->signature);
		if (size >= format->offset + length &&
		    !memcmp(data + format->offset, format->signature, length))
			return format;
	}
	return NULL;
}

struct texture *texture_decode(GBytes *bytes, const char *path, int side, struct error *error)
{
	const struct file_format *format = format_of(bytes);
	struct scaled_picture scaled = {0};

	if (!format)
		return fail_null(error, ERROR_BAD_FILE, "%s is not a PNG, JPEG, WebP or BMP picture", path);
	if (!format->decode)
		return fail_null(error, ERROR_BAD_FILE, "%s is %s, which is not read; convert it with '%s'",
		                 path, format->name, format->converter);
	if (!format->decode(bytes, path, (struct scaling){side}, &scaled, error))
		return NULL;
	return upright_texture(scaled, format->decode == jpeg_decode_within ? exif_orientation(bytes)
	                                                                    : (struct orientation){0});
}

struct texture *texture_decode_targa(GBytes *bytes, const char *path, int side, struct error *error)
{
	struct scaled_picture scaled = {0};
	return decode_bitmap(bytes, path, (struct scaling){side}, &scaled, error)
	           ? upright_texture(scaled, (struct orientation){0})
	           : NULL;
}

static void take_pixels(struct texture *texture, struct size size, uint8_t *pixels)
{
	texture_set_pixels(texture, size, g_bytes_new_take(pixels, texture_bytes(size)));
}

/* Only a JPEG has an orientation, and it has no alpha. A file with no signature was a TGA. */
void texture_decode_again(struct texture *texture, GBytes *bytes, enum alpha_use alpha)
{
	const struct file_format *format = format_of(bytes);
	picture_decoder *decode = format && format->decode ? format->decode : decode_bitmap;
	const struct scaling scaling = {MAX(texture->size.width, texture->size.height), alpha};
	struct scaled_picture scaled = {0};
	struct error ignored;

	if (!texture->has_alpha || !decode(bytes, "", scaling, &scaled, &ignored))
		return;
	take_pixels(texture, scaled.size, scaled.pixels);
	if (alpha == ALPHA_IS_OPACITY)
		bleed_colors(texture);
}

void texture_halve(struct texture *texture)
{
	const struct size half = size_halved(texture->size);
	take_pixels(texture, half, shrunk_copy(texture->pixels, texture->size, half, ALPHA_IS_DATA));
}
