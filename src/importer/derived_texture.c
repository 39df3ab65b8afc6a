#include "importer/derived_texture.h"

#include <math.h>

enum { TGA_TRUE_COLOR = 2, TGA_GREY = 3, TGA_HEADER_BYTES = 18 };

/* A derivation's bytes are its key among the import's textures, so it has no padding. */
struct derivation {
	const struct texture *source;
	void (*compute)(const struct derivation *how, int x, int y, uint8_t *out);
	int channel, out_channels; /* The result is either grey or BGR. */
	float factor, unused;
};

static float texel(const struct texture *texture, int x, int y, int channel)
{
	return texture->pixels[4 * ((size_t)y * texture->size.width + x) + channel];
}

static int wrap_index(int index, enum wrap wrap, int count)
{
	const int period = wrap == WRAP_MIRROR ? 2 * count : count;
	const int inside = (index % period + period) % period;

	if (wrap == WRAP_CLAMP)
		return CLAMP(index, 0, count - 1);
	return inside < count ? inside : period - 1 - inside;
}

float texture_sample(const struct texture *texture, const struct sampler *sampler, vec2s uv,
                     int channel)
{
	const int counts[] = {texture->size.width, texture->size.height};
	int near[2][2];
	float blend[2], rows[2];

	for (int axis = 0; axis < 2; axis++) {
		/* The bounds keep any UV, even NaN, within an int. */
		const float at = fminf(fmaxf(uv.raw[axis] * (float)counts[axis] - 0.5f, -1e9f), 1e9f);
		blend[axis] = sampler->filter == FILTER_NEAREST ? roundf(at - floorf(at)) : at - floorf(at);
		for (int i = 0; i < 2; i++)
			near[axis][i] = wrap_index((int)floorf(at) + i, sampler->wraps[axis], counts[axis]);
	}
	for (int i = 0; i < 2; i++)
		rows[i] = glm_lerp(texel(texture, near[0][0], near[1][i], channel),
		                   texel(texture, near[0][1], near[1][i], channel), blend[0]);
	return glm_lerp(rows[0], rows[1], blend[1]) / UINT8_MAX;
}

/* A TGA file is a header and then bare pixels, bottom row first. */
static GBytes *compute_targa(const struct derivation *how)
{
	const struct size size = how->source->size;
	const size_t length = TGA_HEADER_BYTES + (size_t)size.width * size.height * how->out_channels;
	const uint16_t sides[] = {GUINT16_TO_LE(size.width), GUINT16_TO_LE(size.height)};
	uint8_t *file = g_malloc0(length), *out = file + TGA_HEADER_BYTES;

	file[2] = how->out_channels == 1 ? TGA_GREY : TGA_TRUE_COLOR;
	memcpy(file + 12, sides, sizeof(sides));
	file[16] = (uint8_t)(8 * how->out_channels);
	for (int y = 0; y < size.height; y++)
		for (int x = 0; x < size.width; x++, out += how->out_channels)
			how->compute(how, x, y, out);
	return g_bytes_new_take(file, length);
}

/* The result enters the import as a picture file, so that the one memory budget covers it. */
static struct texture *derive(struct input *input, const struct derivation *how)
{
	g_autoptr(GBytes) key = g_bytes_new(how, sizeof(*how));
	struct texture *texture = g_hash_table_lookup(input->context->textures, key);

	if (!texture) {
		g_autoptr(GBytes) file = compute_targa(how);
		texture = input_embedded_texture(input, file, "derived.tga");
		g_hash_table_insert(input->context->textures, g_steal_pointer(&key), texture);
	}
	return resource_ref(texture);
}

static void roughness_from_gloss(const struct derivation *how, int x, int y, uint8_t *out)
{
	*out = (uint8_t)(UINT8_MAX - lroundf(how->factor * texel(how->source, x, y, how->channel)));
}

struct texture *derive_roughness_from_gloss(struct input *input, const struct texture *source,
                                            int channel, float factor)
{
	return derive(input, &(struct derivation){source, roughness_from_gloss, channel, 1, factor});
}

/* Returns the rise in height, from -1 to 1, for each texel along (dx, dy). The map repeats. */
static float height_step(const struct derivation *how, int x, int y, int dx, int dy)
{
	const struct size size = how->source->size;
	float heights[2];

	for (int i = 0, sign = -1; i < 2; i++, sign = 1)
		heights[i] = texel(how->source, wrap_index(x + sign * dx, WRAP_REPEAT, size.width),
		                   wrap_index(y + sign * dy, WRAP_REPEAT, size.height), how->channel);
	return (heights[1] - heights[0]) / (2 * UINT8_MAX);
}

static void normal_from_heights(const struct derivation *how, int x, int y, uint8_t *out)
{
	const float depth = how->factor * (float)how->source->size.width;
	const vec3s normal = glms_vec3_normalize(
		VEC3(-depth * height_step(how, x, y, 1, 0), -depth * height_step(how, x, y, 0, 1), 1));

	for (int i = 0; i < 3; i++)
		out[2 - i] = (uint8_t)lroundf((normal.raw[i] + 1) / 2 * UINT8_MAX);
}

/* No format says how high white is above black. This fraction of the map's width suits the grain of
 * wood, cloth and stone. */
struct texture *derive_normals_from_heights(struct input *input, const struct texture *source)
{
	const float depth = 1.0f / 256;
	return derive(input,
	              &(struct derivation){source, normal_from_heights, CHANNEL_GREEN, 3, depth});
}
