/* Reads still WebP files with libwebp. */
#include <webp/decode.h>

#include "image/downscale.h"
#include "importer/pictures/texture.h"

enum { FORMAT_LOSSLESS = 2 };

static bool fail_status(VP8StatusCode status, struct error *error)
{
	if (status == VP8_STATUS_OUT_OF_MEMORY)
		return fail(error, ERROR_LIMIT, "there is too little memory to decode the WebP");
	return fail(error, ERROR_BAD_FILE, "the WebP is damaged or cut short");
}

/* libwebp keeps every pixel of lossless data, however small the output is. A lossy picture's alpha
 * is lossless too. */
static bool check_features(const WebPBitstreamFeatures *features, struct error *error)
{
	const bool kept_whole = features->format == FORMAT_LOSSLESS || features->has_alpha;

	if (features->has_animation)
		return fail(error, ERROR_BAD_FILE, "the WebP is an animation; save one frame of it");
	if (!picture_size_check((struct size){features->width, features->height}, error))
		return false;
	return !kept_whole || features->width * features->height <= LIMIT_LOSSLESS_WEBP_PIXELS ||
	       fail(error, ERROR_LIMIT,
	            "%dx%d is past the limit of %d pixels for a WebP that is lossless or has alpha",
	            features->width, features->height, LIMIT_LOSSLESS_WEBP_PIXELS);
}

/* Returns RGBA pixels of that size, bottom row first, or NULL. The caller frees them. */
static uint8_t *decode_at(GBytes *bytes, WebPDecoderConfig *config, struct size size,
                          struct error *error)
{
	g_autofree uint8_t *pixels = g_malloc(texture_bytes(size));

	config->options = (WebPDecoderOptions){
		.use_scaling = size.width != config->input.width || size.height != config->input.height,
		.scaled_width = size.width,
		.scaled_height = size.height,
		.flip = true,
	};
	config->output = (WebPDecBuffer){
		.colorspace = MODE_RGBA,
		.is_external_memory = true,
		.u.RGBA = {pixels, 4 * size.width, texture_bytes(size)},
	};
	const VP8StatusCode status =
		WebPDecode(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes), config);
	return status == VP8_STATUS_OK || fail_status(status, error) ? g_steal_pointer(&pixels) : NULL;
}

static bool read_webp(GBytes *bytes, struct scaling scaling, struct scaled_picture *scaled,
                      struct error *error)
{
	WebPDecoderConfig config = {0};
	const VP8StatusCode status =
		WebPGetFeatures(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes), &config.input);
	if (status != VP8_STATUS_OK)
		return fail_status(status, error);
	if (!check_features(&config.input, error))
		return false;

	/* libwebp's scaler weights lossless colours by their alpha, and lossy ones not, so it gets only
	 * opaque pictures. */
	const struct size full = {config.input.width, config.input.height};
	const struct size size = size_within(full, scaling.side);
	const struct size decoded = config.input.has_alpha ? full : size;
	g_autofree uint8_t *pixels = decode_at(bytes, &config, decoded, error);
	if (!pixels)
		return false;

	*scaled = (struct scaled_picture){size_equal(decoded, size)
	                                      ? g_steal_pointer(&pixels)
	                                      : shrunk_copy(pixels, decoded, size, scaling.alpha),
	                                  size, full};
	return true;
}

bool webp_decode_within(GBytes *bytes, const char *name, struct scaling scaling,
                        struct scaled_picture *scaled, struct error *error)
{
	return read_webp(bytes, scaling, scaled, error) || fail_within(error, "%s", name);
}
