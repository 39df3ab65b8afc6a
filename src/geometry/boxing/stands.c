/* Builds the stands around the ring, with a crowd that is generated from a fixed random seed. */
#include "geometry/boxing/venue.h"

#define FIRST_ROW 7.0f
#define ROW_DEPTH 0.7f
#define ROW_RISE 0.42f
#define SEAT_WIDTH 0.6f

enum { ROWS = 9, CROWD_SEED = 7 };

/* Every part is a flat cut-out that faces the ring: far off and in the haze, that is enough. */
static void cut_out(struct mesh_builder builder, uint32_t color, const vec3s *outline, int count)
{
	build_polygon(builder_styled(builder, (struct vertex_style){.color = color}), outline, count);
}

static void cut_out_band(struct mesh_builder builder, uint32_t color, float half_width,
                         float bottom, float top)
{
	const vec3s outline[] = {{{-half_width, bottom, 0}},
	                         {{half_width, bottom, 0}},
	                         {{half_width, top, 0}},
	                         {{-half_width, top, 0}}};
	cut_out(builder, color, outline, COUNT_OF(outline));
}

static void cut_out_oval(struct mesh_builder builder, uint32_t color, vec3s centre,
                         float half_width, float half_height)
{
	vec3s outline[8];
	for (int i = 0; i < COUNT_OF(outline); i++) {
		const float angle = GLM_PI_4f * ((float)i + 0.5f);
		outline[i] =
			glms_vec3_add(centre, VEC3(half_width * cosf(angle), half_height * sinf(angle), 0));
	}
	cut_out(builder, color, outline, COUNT_OF(outline));
}

static float random_between(GRand *rng, float low, float high)
{
	return (float)g_rand_double_range(rng, low, high);
}

static void build_spectator(struct mesh_builder builder, GRand *rng)
{
	static const uint32_t shirts[] = {0x4c222c, 0x202e52, 0x4a4c58, 0x1a1c26,
	                                  0x2a3242, 0x3c3430, 0x20343a, 0x262838};
	static const uint32_t faces[] = {0x6e5650, 0x5a4238, 0x3e2c28, 0x645048};
	static const vec3s body[] = {{{-0.23f, 0, 0}},    {{0.23f, 0, 0}}, {{0.24f, 0.42f, 0}},
	                             {{0.18f, 0.53f, 0}}, {{0, 0.59f, 0}}, {{-0.18f, 0.53f, 0}},
	                             {{-0.24f, 0.42f, 0}}};
	const float sideways = random_between(rng, -0.08f, 0.08f);
	const float forwards = random_between(rng, -0.25f, -0.05f);
	const float lean = random_between(rng, -0.09f, 0.09f);
	const float size = random_between(rng, 0.88f, 1.08f);

	builder = builder_at(builder, VEC3(sideways, 0, forwards), rotation_about(2, lean));
	builder = builder_scaled(builder, glms_vec3_broadcast(size));
	cut_out(builder, shirts[g_rand_int_range(rng, 0, COUNT_OF(shirts))], body, COUNT_OF(body));
	cut_out_oval(builder, faces[g_rand_int_range(rng, 0, COUNT_OF(faces))], VEC3(0, 0.68f, 0.02f),
	             0.1f, 0.13f);
}

static void build_row(struct mesh_builder builder, int row, GRand *rng)
{
	const float distance = FIRST_ROW + ROW_DEPTH * (float)row;
	const float height = 0.5f + ROW_RISE * (float)row;
	const int seats = (int)(distance / SEAT_WIDTH) - 1;

	builder = builder_at(builder, VEC3(0, VENUE_FLOOR, -distance), NO_ROTATION);
	cut_out_band(builder, 0x10131e, distance, 0, height);
	for (int seat = -seats; seat <= seats; seat++) {
		const float x = SEAT_WIDTH * ((float)seat + (row % 2 ? 0.25f : -0.25f));
		if (random_between(rng, 0, 1) < 0.88f)
			build_spectator(builder_at(builder, VEC3(x, height - 0.05f, 0), NO_ROTATION), rng);
	}
}

/* Builds the back wall, with a lit fascia and a row of lamps. */
static void build_gallery(struct mesh_builder builder)
{
	const float distance = FIRST_ROW + ROW_DEPTH * ROWS;
	const float height = VENUE_FLOOR + 1.0f + ROW_RISE * ROWS;

	builder = builder_at(builder, VEC3(0, height, -distance), NO_ROTATION);
	cut_out_band(builder, 0x10131e, distance, VENUE_FLOOR - height, 0);
	cut_out_band(builder, 0xc02830, distance, 0, 0.06f);
	cut_out_band(builder, 0x1c2c60, distance, 0.06f, 0.84f);
	cut_out_band(builder, 0x3068e0, distance, 0.84f, 0.9f);

	for (int sign = -2; sign <= 2; sign++)
		venue_build_name(
			builder_at(builder_styled(builder, (struct vertex_style){.color = 0xffd070}),
		               VEC3(5.3f * (float)sign, 0.45f, 0.03f), NO_ROTATION),
			0.38f);
	for (int lamp = -9; lamp <= 9; lamp++)
		cut_out_oval(builder, 0xffffff, VEC3(1.325f * (float)lamp, 1.45f, 0), 0.08f, 0.08f);
}

void venue_build_stands(struct mesh_builder builder)
{
	g_autoptr(GRand) rng = g_rand_new_with_seed(CROWD_SEED);

	/* Near rows come first, so that the depth test rejects what they hide. */
	for (int side = 0; side < 4; side++) {
		const struct mesh_builder turned =
			builder_at(builder, GLMS_VEC3_ZERO, rotation_about(1, (float)side * GLM_PI_2f));
		for (int row = 0; row < ROWS; row++)
			build_row(turned, row, rng);
		build_gallery(turned);
	}
}
