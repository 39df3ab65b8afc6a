#include "importer/derived_texture.h"

#include <math.h>
#include <string.h>

/* A derivation's bytes are its key among the import's textures, so it has no padding. */
struct derivation {
	const struct texture *source;
	void (*compute)(const struct derivation *how, int x, int y, uint8_t *rgb);
	int channel;
	float factor;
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

static struct texture *compute_texture(const struct derivation *how)
{
	struct texture *texture = texture_create(how->source->size);
	uint8_t *out = texture->pixels;

	texture->full_size = how->source->full_size;
	for (int y = 0; y < texture->size.height; y++) {
		for (int x = 0; x < texture->size.width; x++, out += 4) {
			how->compute(how, x, y, out);
			out[CHANNEL_ALPHA] = UINT8_MAX;
		}
	}
	return texture;
}

static struct texture *derive(struct input *input, const struct derivation *how)
{
	g_autoptr(GBytes) key = g_bytes_new(how, sizeof(*how));
	struct texture *texture = g_hash_table_lookup(input->context->textures, key);

	if (!texture) {
		input_use_as_data(input, how->source);
		texture = compute_texture(how);
		input_add_texture(input, key, texture);
	}
	return resource_ref(texture);
}

static void roughness_from_gloss(const struct derivation *how, int x, int y, uint8_t *rgb)
{
	memset(rgb, UINT8_MAX - (int)lroundf(how->factor * texel(how->source, x, y, how->channel)), 3);
}

struct texture *derive_roughness_from_gloss(struct input *input, const struct texture *source,
                                            int channel, float factor)
{
	return derive(input, &(struct derivation){source, roughness_from_gloss, channel, factor});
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

static void normal_from_heights(const struct derivation *how, int x, int y, uint8_t *rgb)
{
	const float depth = how->factor * (float)how->source->size.width;
	const vec3s normal = glms_vec3_normalize(
		VEC3(-depth * height_step(how, x, y, 1, 0), -depth * height_step(how, x, y, 0, 1), 1));

	for (int i = 0; i < 3; i++)
		rgb[i] = (uint8_t)lroundf((normal.raw[i] + 1) / 2 * UINT8_MAX);
}

/* No format says how high white is above black. This fraction of the map's width suits the grain of
 * wood, cloth and stone. */
struct texture *derive_normals_from_heights(struct input *input, const struct texture *source)
{
	const float depth = 1.0f / 256;
	return derive(input, &(struct derivation){source, normal_from_heights, CHANNEL_GREEN, depth});
}
