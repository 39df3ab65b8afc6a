#include "asset/texture.h"

#include <stb_image.h>
#include <string.h>

#include "asset/exif.h"
#include "base/file.h"
#include "image/decode.h"

static bool decode_photo(GBytes *bytes, const char *path, struct picture *picture,
                         struct error *error)
{
	const stbi_uc *data = g_bytes_get_data(bytes, NULL);
	const int length = (int)g_bytes_get_size(bytes);
	struct size size = {0};

	if (stbi_info_from_memory(data, length, &size.width, &size.height, NULL) &&
	    !picture_size_check(size, error))
		return fail_within(error, "%s", path);

	stbi_set_flip_vertically_on_load_thread(true);
	stbi_uc *pixels = stbi_load_from_memory(data, length, &size.width, &size.height, NULL, 4);
	if (pixels && size.width > 0 && size.height > 0) {
		*picture = (struct picture){g_bytes_new_with_free_func(pixels,
		                                                       4 * (size_t)size.width * size.height,
		                                                       stbi_image_free, pixels),
		                            size};
		return true;
	}
	stbi_image_free(pixels);
	return fail(error, ERROR_BAD_FILE, "%s is damaged, or of a kind that cannot be read: %s", path,
	            stbi_failure_reason() ?: "it is empty");
}

/* The mean of a block, weighted by alpha so that clear pixels lend it no colour. */
static void average(const struct picture *picture, int left, int right, int bottom, int top,
                    uint8_t *out)
{
	const uint8_t *pixels = g_bytes_get_data(picture->pixels, NULL);
	unsigned sums[3] = {0}, weights = 0, alphas = 0;

	for (int y = bottom; y < top; y++) {
		for (int x = left; x < right; x++) {
			const uint8_t *pixel = pixels + 4 * ((size_t)y * picture->size.width + x);
			for (int i = 0; i < 3; i++)
				sums[i] += pixel[i] * (pixel[3] + 1U);
			weights += pixel[3] + 1U;
			alphas += pixel[3];
		}
	}
	for (int i = 0; i < 3; i++)
		out[i] = (uint8_t)((sums[i] + weights / 2) / MAX(weights, 1));
	out[3] = (uint8_t)(alphas / MAX(weights - alphas, 1));
}

/* Rows count from the bottom, so an exchange about the top left corner also reverses both axes. */
static uint8_t *upright_texel(struct texture *texture, struct orientation turn, int x, int y)
{
	const struct size stored = size_turned(texture->size, turn.transpose);

	x = turn.flip_x != turn.transpose ? stored.width - 1 - x : x;
	y = turn.flip_y != turn.transpose ? stored.height - 1 - y : y;
	return texture->pixels +
	       4 * (size_t)(turn.transpose ? x * stored.height + y : y * stored.width + x);
}

static void take_if_nearer(uint8_t *pixels, uint16_t *distances, size_t texel, size_t neighbour)
{
	if (distances[neighbour] + 1 < distances[texel]) {
		distances[texel] = distances[neighbour] + 1;
		memcpy(&pixels[4 * texel], &pixels[4 * neighbour], 3);
	}
}

/* Filtering mixes in the colours of clear texels, which most programs save as black. Each takes
 * that of the nearest one that shows, found by a sweep each way. */
static void bleed_colors(struct texture *texture)
{
	const size_t width = texture->size.width, count = width * texture->size.height;
	g_autofree uint16_t *distances = g_malloc0_n(count, sizeof(*distances));

	for (size_t i = 0; i < count; i++) {
		distances[i] = texture->pixels[4 * i + 3] ? 0 : UINT16_MAX;
		if (i % width > 0)
			take_if_nearer(texture->pixels, distances, i, i - 1);
		if (i >= width)
			take_if_nearer(texture->pixels, distances, i, i - width);
	}
	for (size_t i = count; i-- > 0;) {
		if (i % width < width - 1)
			take_if_nearer(texture->pixels, distances, i, i + 1);
		if (i + width < count)
			take_if_nearer(texture->pixels, distances, i, i + width);
	}
}

static struct texture *fit_texture(const struct picture *picture, struct orientation turn)
{
	const struct size from = picture->size;
	const int longest = MAX(MAX(from.width, from.height), LIMIT_TEXTURE_SIDE);
	const struct size to = {MAX(from.width * LIMIT_TEXTURE_SIDE / longest, 1),
	                        MAX(from.height * LIMIT_TEXTURE_SIDE / longest, 1)};
	struct texture *texture = texture_create(size_turned(to, turn.transpose));

	for (int y = 0; y < to.height; y++) {
		for (int x = 0; x < to.width; x++) {
			uint8_t *out = upright_texel(texture, turn, x, y);
			average(picture, x * from.width / to.width, (x + 1) * from.width / to.width,
			        y * from.height / to.height, (y + 1) * from.height / to.height, out);
			texture->has_alpha |= out[3] < UINT8_MAX;
		}
	}
	if (texture->has_alpha)
		bleed_colors(texture);
	texture->full_size = size_turned(from, turn.transpose);
	return texture;
}

static struct texture *take_picture(struct picture *picture, struct orientation turn)
{
	struct texture *texture = picture->pixels ? fit_texture(picture, turn) : NULL;
	g_bytes_unref(picture->pixels);
	return texture;
}

struct texture *texture_import(GBytes *bytes, const char *path, struct error *error)
{
	const bool jpeg = file_begins_with(bytes, "\xff\xd8");
	const struct orientation turn = jpeg ? exif_orientation(bytes) : (struct orientation){0};
	struct picture picture = {0};

	if (file_begins_with(bytes, "\x89PNG"))
		picture_decode(bytes, path, &picture, error);
	else if (jpeg || file_begins_with(bytes, "BM"))
		decode_photo(bytes, path, &picture, error);
	else
		error_set(error, ERROR_BAD_FILE, "%s is not a PNG, JPEG or BMP picture", path);

	return take_picture(&picture, turn);
}

struct texture *texture_import_targa(GBytes *bytes, const char *path, struct error *error)
{
	struct picture picture = {0};
	decode_photo(bytes, path, &picture, error);
	return take_picture(&picture, (struct orientation){0});
}
