#include "load/environment/studio.h"

#include "base/array.h"
#include "load/environment/panorama.h"
#include "load/environment/prefilter.h"

enum { STUDIO_SIDE = 128, BACKGROUND_WIDTH = 256 };

/* A softbox is a rectangle that faces the origin from a distance of 1. */
static const struct softbox {
	float azimuth, elevation; /* They are degrees, from the front (+Z) towards +X and upwards. */
	vec2s half_size;
	float edge;     /* The width over which its light fades. */
	float radiance; /* It is relative to the walls', as the whole is scaled afterwards. */
} softboxes[] = {
	{-42, 36, {{0.38f, 0.30f}}, 0.07f, 12}, /* key */
	{62, 12, {{0.22f, 0.42f}}, 0.07f, 4},   /* fill */
	{152, 24, {{0.15f, 0.50f}}, 0.06f, 10}, /* rim */
	{-122, 10, {{0.18f, 0.45f}}, 0.06f, 5}, /* second rim */
	{0, 88, {{0.42f, 0.24f}}, 0.07f, 6},    /* overhead */
	{4, -4, {{0.50f, 0.40f}}, 0.50f, 1.2f}, /* a reflector, for flat faces that the camera sees */
};

struct studio {
	struct axes {
		vec3s right, up, out;
		float least_cosine; /* The softbox lies within this cone about `out`. */
	} axes[COUNT_OF(softboxes)];
	float scale;
};

static struct axes axes_of(const struct softbox *box)
{
	const float azimuth = glm_rad(box->azimuth), elevation = glm_rad(box->elevation);
	const vec3s right = VEC3(cosf(azimuth), 0, -sinf(azimuth));
	const vec3s out =
		VEC3(sinf(azimuth) * cosf(elevation), sinf(elevation), cosf(azimuth) * cosf(elevation));
	const vec2s corner = glms_vec2_adds(box->half_size, box->edge / 2);

	return (struct axes){right, glms_vec3_cross(out, right), out,
	                     1 / sqrtf(1 + glms_vec2_norm2(corner))};
}

/* Like a real diffuser, a softbox is brightest in the middle. */
static float softbox_radiance(const struct softbox *box, const struct axes *axes, vec3s direction)
{
	const float cosine = glms_vec3_dot(direction, axes->out);
	if (cosine <= axes->least_cosine)
		return 0;

	const float x = fabsf(glms_vec3_dot(direction, axes->right)) / cosine;
	const float y = fabsf(glms_vec3_dot(direction, axes->up)) / cosine;
	return box->radiance * cosine * cosine *
	       ease_in_out(0.5f + (box->half_size.x - x) / box->edge) *
	       ease_in_out(0.5f + (box->half_size.y - y) / box->edge);
}

/* The floor is darkest just below the horizon, which gives polished metal a line to reflect. */
static float room_radiance(float y)
{
	const float floor = 0.42f - 0.2f * y, walls = 0.8f + 0.5f * y;
	return glm_lerp(floor, walls, ease_in_out(0.7f + y / 0.3f));
}

static vec3s studio_radiance(const struct studio *studio, vec3s direction)
{
	float radiance = room_radiance(direction.y);

	for (int i = 0; i < COUNT_OF(softboxes); i++)
		radiance += softbox_radiance(&softboxes[i], &studio->axes[i], direction);
	return glms_vec3_broadcast(radiance * studio->scale);
}

/* Also sets the studio's scale, so that its mean radiance is 1. */
static struct environment *prefilter_studio(struct studio *studio)
{
	enum { TEXELS = STUDIO_SIDE * STUDIO_SIDE };
	g_autofree struct light_sample *map = g_new(struct light_sample, TEXELS);
	double flux = 0;

	for (int i = 0; i < TEXELS; i++) {
		const vec4s texel = octahedral_texel(i % STUDIO_SIDE, i / STUDIO_SIDE, STUDIO_SIDE);
		map[i] = (struct light_sample){
			glms_vec3_scale(studio_radiance(studio, glms_vec3(texel)), texel.w), texel.w};
		flux += map[i].flux.r;
	}
	studio->scale = (float)(4 * G_PI / flux);
	for (int i = 0; i < TEXELS; i++)
		map[i].flux = glms_vec3_scale(map[i].flux, studio->scale);
	return environment_prefilter(map, STUDIO_SIDE);
}

/* It is never freed, so it is not among the textures that `status` counts. */
static struct texture *draw_background(const struct studio *studio)
{
	static struct texture texture = {{1, RESOURCE_TEXTURE, sizeof(texture)}};
	const struct size size = {BACKGROUND_WIDTH, BACKGROUND_WIDTH / 2};
	struct panorama panorama = panorama_create(size, size.width);
	g_autofree vec2s *azimuths = panorama_azimuths(size.width);

	for (int y = 0; y < size.height; y++) {
		const vec2s elevation = panorama_elevation(y, size.height);
		for (int x = 0; x < size.width; x++)
			panorama.pixels[y * size.width + x] =
				studio_radiance(studio, panorama_direction(azimuths[x], elevation));
	}
	texture.full_size = size;
	texture_set_pixels(&texture, size, panorama_tone_map(&panorama));
	panorama_finish(&panorama);
	return &texture;
}

static void *make_studio(void *unused)
{
	struct studio studio = {.scale = 1};

	for (int i = 0; i < COUNT_OF(softboxes); i++)
		studio.axes[i] = axes_of(&softboxes[i]);
	struct environment *environment = prefilter_studio(&studio);
	environment->panorama = draw_background(&studio);
	return environment;
}

struct environment *environment_studio(void)
{
	static GOnce once = G_ONCE_INIT;
	return g_once(&once, make_studio, NULL);
}
