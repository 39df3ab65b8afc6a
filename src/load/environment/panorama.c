#include "load/environment/panorama.h"

#include "load/environment/prefilter.h"
#include "math/color.h"

/* A smaller panorama's pixels are subdivided, so that several fall in every octahedral texel. */
enum { LEAST_COLUMNS = 6 * ENVIRONMENT_SIDE, SRGB_STEPS = 4096 };

/* The width of a sample in octahedral texels. With none, their count in a texel would alias. */
#define SAMPLE_WIDTH 0.6f

struct panorama panorama_create(struct size from, int most_width)
{
	const struct size size = {MIN(from.width, most_width), MIN(from.height, (most_width + 1) / 2)};
	return (struct panorama){size, g_new0(vec3s, (size_t)size.width * size.height)};
}

void panorama_finish(struct panorama *panorama)
{
	g_clear_pointer(&panorama->pixels, g_free);
}

/* Lengths are in units of which a source pixel has `to` and a reduced one has `from`. */
static void add_reduced_row(const vec3s *row, int from, vec3s *out, int to, float weight)
{
	const float whole = weight * (float)to / (float)from;
	int room = from;

	for (int x = 0; x < from; x++) {
		if (room >= to) {
			*out = vec3_step(*out, row[x], whole);
			room -= to;
			continue;
		}
		const float share = weight * (float)room / (float)from;
		out[0] = vec3_step(out[0], row[x], share);
		out[1] = vec3_step(out[1], row[x], whole - share);
		out++;
		room += from - to;
	}
}

void panorama_add_row(struct panorama *panorama, struct size from, int y, const vec3s *row)
{
	const struct size to = panorama->size;
	const int start = y * to.height, end = start + to.height;

	for (int line = start / from.height; line * from.height < end; line++) {
		const int overlap = MIN(end, (line + 1) * from.height) - MAX(start, line * from.height);
		add_reduced_row(row, from.width, &panorama->pixels[(size_t)line * to.width], to.width,
		                (float)overlap / (float)from.height);
	}
}

vec2s *panorama_azimuths(int count)
{
	vec2s *azimuths = g_new(vec2s, count);

	for (int i = 0; i < count; i++) {
		const float angle = 2 * GLM_PIf * (((float)i + 0.5f) / (float)count - 0.5f);
		azimuths[i] = (vec2s){{cosf(angle), sinf(angle)}};
	}
	return azimuths;
}

vec2s panorama_elevation(int row, int count)
{
	const float angle = GLM_PIf * (0.5f - ((float)row + 0.5f) / (float)count);
	return (vec2s){{cosf(angle), sinf(angle)}};
}

static vec3s tone_map_neutral(vec3s color)
{
	const float knee = 0.76f, headroom = 1 - knee, desaturation = 0.15f;
	const float least = MIN(color.r, MIN(color.g, color.b));

	color = glms_vec3_subs(color, least < 0.08f ? least - 6.25f * least * least : 0.04f);
	const float peak = MAX(color.r, MAX(color.g, color.b));
	if (peak < knee)
		return color;

	const float new_peak = 1 - headroom * headroom / (peak + headroom - knee);
	const float saturation = 1 / (desaturation * (peak - new_peak) + 1);
	return glms_vec3_adds(glms_vec3_scale(color, saturation * new_peak / peak),
	                      (1 - saturation) * new_peak);
}

GBytes *panorama_tone_map(const struct panorama *panorama)
{
	const struct size size = panorama->size;
	uint8_t *pixels = g_malloc(texture_bytes(size)), *out = pixels;
	uint8_t srgb[SRGB_STEPS + 1];

	for (int i = 0; i <= SRGB_STEPS; i++)
		srgb[i] = (uint8_t)(255 * color_to_srgb(VEC3((float)i / SRGB_STEPS, 0, 0)).r + 0.5f);
	for (int y = size.height - 1; y >= 0; y--) {
		for (int x = 0; x < size.width; x++) {
			const vec3s color = tone_map_neutral(panorama->pixels[y * size.width + x]);
			for (int i = 0; i < 3; i++)
				*out++ = srgb[(int)(color.raw[i] * SRGB_STEPS + 0.5f)];
			*out++ = UINT8_MAX;
		}
	}
	return g_bytes_new_take(pixels, texture_bytes(size));
}

/* A sample lies in at most two texels along an axis. */
struct coverage {
	int texels[2];
	float shares[2];
};

static inline struct coverage cover(float coordinate)
{
	const float end = coordinate * ENVIRONMENT_SIDE + SAMPLE_WIDTH / 2;
	const int last = (int)end;
	const float share = MIN((end - (float)last) * (1 / SAMPLE_WIDTH), 1);

	return (struct coverage){{MAX(last - 1, 0), MIN(last, ENVIRONMENT_SIDE - 1)},
	                         {1 - share, share}};
}

static inline void splat(struct light_sample *map, vec3s direction, vec3s radiance,
                         float solid_angle)
{
	const vec2s uv = octahedral_uv(direction);
	const struct coverage across = cover(uv.x), down = cover(uv.y);

	for (int y = down.shares[0] == 0; y < 2; y++) {
		for (int x = across.shares[0] == 0; x < 2; x++) {
			struct light_sample *texel = &map[down.texels[y] * ENVIRONMENT_SIDE + across.texels[x]];
			const float part = solid_angle * across.shares[x] * down.shares[y];
			texel->flux = vec3_step(texel->flux, radiance, part);
			texel->solid_angle += part;
		}
	}
}

/* Every pixel is scattered into the map, so none is missed, however small and bright it is. */
static struct light_sample *to_octahedral(const struct panorama *panorama)
{
	const struct size size = panorama->size;
	const int across = (LEAST_COLUMNS - 1) / size.width + 1, columns = across * size.width;
	const int down = (LEAST_COLUMNS / 2 - 1) / size.height + 1, rows = down * size.height;
	const float equator_solid_angle = 2 * GLM_PIf * GLM_PIf / (float)(columns * rows);
	g_autofree vec2s *azimuths = panorama_azimuths(columns);
	struct light_sample *map =
		g_new0(struct light_sample, (size_t)ENVIRONMENT_SIDE * ENVIRONMENT_SIDE);

	for (int y = 0; y < rows; y++) {
		const vec2s elevation = panorama_elevation(y, rows);
		const vec3s *row = &panorama->pixels[(size_t)(y / down) * size.width];

		for (int x = 0; x < size.width; x++)
			for (int i = x * across; i < (x + 1) * across; i++)
				splat(map, panorama_direction(azimuths[i], elevation), row[x],
				      equator_solid_angle * elevation.x);
	}
	return map;
}

static struct texture *to_texture(const struct panorama *panorama, int max_texture)
{
	const struct size size = panorama->size;
	if (MAX(size.width, size.height) <= max_texture)
		return texture_wrap(size, panorama_tone_map(panorama));

	struct panorama reduced = panorama_create(size, max_texture);
	for (int y = 0; y < size.height; y++)
		panorama_add_row(&reduced, size, y, &panorama->pixels[(size_t)y * size.width]);
	struct texture *texture = to_texture(&reduced, max_texture);
	panorama_finish(&reduced);
	return texture;
}

struct environment *panorama_to_environment(const struct panorama *panorama, int max_texture)
{
	g_autofree struct light_sample *map = to_octahedral(panorama);
	struct environment *environment = environment_prefilter(map, ENVIRONMENT_SIDE);

	environment->panorama = to_texture(panorama, max_texture);
	return environment;
}
