#include "geometry/boxing/ring_and_stands.h"

#include "math/bezier.h"

#define VENUE_FLOOR (-0.9f)

/* These are half widths, in metres. */
#define ROPES 2.9f
#define POSTS 3.25f
#define PLATFORM 3.45f

#define ROPE_SAG 0.022f
#define TIE_OFFSET (ROPES / 3)

/* The print is this far above the canvas, to avoid z-fighting when seen from across the hall. */
#define PRINT_HEIGHT 0.002f

#define VINYL_GLOSS 0.7f

static const float rope_heights[] = {0.41f, 0.71f, 1.02f, 1.32f};

static const struct vertex_style canvas = {0xffffff, .tint = 1};
static const struct vertex_style border = {0x8c93a6, .tint = 1};
static const struct vertex_style print = {.color = 0xe9e4d6};
static const struct vertex_style faded_print = {.color = 0x8fa6cc};
static const struct vertex_style gold = {.color = 0xe0b04a};
static const struct vertex_style apron = {0x141a2c, .glow = 0.25f};
static const struct vertex_style steel = {0xaab0ba, .gloss = 0.9f, .metalness = 1};
static const struct vertex_style white = {0xf0ede6, .gloss = 0.4f, .glow = 0.04f};
static const struct vertex_style red = {0xc8202a, .gloss = 0.5f, .glow = 0.04f};
static const struct vertex_style blue = {0x1f50c8, .gloss = 0.5f, .glow = 0.04f};

#define FIRST_ROW 7.0f
#define ROW_DEPTH 0.7f
#define ROW_RISE 0.42f
#define SEAT_WIDTH 0.6f
#define FASCIA_WIDTH 26.5f
#define BANNER_FILL 0.75f /* The share of the fascia's width that lettering may take. */
#define LEGIBLE_HEIGHT 0.36f

enum { ROWS = 9, CROWD_SEED = 7, MOST_BANNERS = 5 };

#define PEN_RADIUS 0.48f

/* Each letter is strokes on a 4 by 6 grid: "xy" is a point, and a space lifts the pen. */
static const struct letter {
	const char *strokes;
	float advance;
} letters[] = {
	{"00063645443303 2340", 6.3f},
	{"0006", 2.3f},
	{"00064046", 6.3f},
	{"45361605011030414323", 6.3f},
	{"453616050413334241301001", 6.3f},
	{"0006", 2.3f},
	{"00063645413000", 6.3f},
	{"40000646 0333", 4},
};

/* A stroke has pointed ends, which fill the corner where two strokes meet. */
static void build_stroke(struct mesh_builder builder, vec3s from, vec3s to)
{
	const vec3s along = glms_vec3_scale(vec3_towards(from, to), PEN_RADIUS);
	const vec3s left = VEC3(-along.y, along.x, 0);
	const vec3s outline[] = {
		glms_vec3_sub(from, along), glms_vec3_sub(from, left), glms_vec3_sub(to, left),
		glms_vec3_add(to, along),   glms_vec3_add(to, left),   glms_vec3_add(from, left),
	};
	build_polygon(builder, outline, COUNT_OF(outline));
}

static vec3s grid_point(const char *digits, float pen)
{
	return VEC3(pen + (float)(digits[0] - '0'), (float)(digits[1] - '3'), 0);
}

/* Builds the word RINGSIDE as flat polygons, centred in the XY plane. */
static void build_name(struct mesh_builder builder, float height)
{
	float pen = 0;
	for (int i = 0; i < COUNT_OF(letters); i++)
		pen -= letters[i].advance / 2;

	builder = builder_scaled(builder, glms_vec3_broadcast(height / 6));
	for (int i = 0; i < COUNT_OF(letters); i++) {
		for (const char *at = letters[i].strokes; at[2]; at += at[2] == ' ' ? 3 : 2)
			if (at[2] != ' ')
				build_stroke(builder, grid_point(at, pen), grid_point(at + 2, pen));
		pen += letters[i].advance;
	}
}

/* The room for lettering, in metres. */
struct sign {
	float width, height;
	float name_height; /* The height of RINGSIDE. */
};

/* Builds the lettering as large as the sign allows, centred in the XY plane. */
static void build_sign(struct mesh_builder builder, struct sign sign,
                       const struct tracing *lettering)
{
	if (!lettering) {
		build_name(builder, sign.name_height);
	} else if (lettering->trapezoids.count > 0) {
		const struct bounds ink = tracing_bounds(lettering);
		const vec3s size = glms_vec3_sub(ink.max, ink.min);
		const float scale = fminf(sign.width / size.x, sign.height / size.y);

		builder = builder_at(builder_scaled(builder, glms_vec3_broadcast(scale)),
		                     glms_vec3_negate(bounds_centre(ink)), NO_ROTATION);
		array_for_each(piece, &lettering->trapezoids)
			build_polygon(builder, piece->corners, COUNT_OF(piece->corners));
	}
}

static void build_canvas(struct mesh_builder builder, const struct tracing *lettering)
{
	const vec3s square[] = {
		{{-ROPES, 0, -ROPES}}, {{-ROPES, 0, ROPES}}, {{ROPES, 0, ROPES}}, {{ROPES, 0, -ROPES}}};
	build_polygon(builder_styled(builder, canvas), square, COUNT_OF(square));

	builder = builder_at(builder, VEC3(0, PRINT_HEIGHT, 0), NO_ROTATION);
	builder.sides = 96;
	build_disc(builder_styled(builder, print), 1.42f, 1.5f);
	build_disc(builder_styled(builder, gold), 1.33f, 1.355f);
	build_sign(builder_at(builder_styled(builder, faded_print), GLMS_VEC3_ZERO,
	                      rotation_from_degrees(-90, 0, 0)),
	           (struct sign){2.3f, 1.1f, 0.33f}, lettering);
}

static struct vertex_style covering(struct vertex_style style, bool pbr)
{
	if (pbr)
		style.gloss = VINYL_GLOSS;
	return style;
}

/* `t` runs from one corner to the next. */
static vec3s rope_point(int rope, float t)
{
	const float y = rope_heights[rope], slack = y - ROPE_SAG * 4 / 3;
	return bezier_point((vec3s[]){{{-ROPES, y, ROPES}},
	                              {{-ROPES / 3, slack, ROPES}},
	                              {{ROPES / 3, slack, ROPES}},
	                              {{ROPES, y, ROPES}}},
	                    1, t);
}

/* Builds the ropes at +Z, their ties, and the platform's rounded edge below them. Ropes are
 * never vinyl, because a tight highlight on something a few pixels thick shimmers. */
static void build_ropes(struct mesh_builder builder)
{
	const struct vertex_style colors[] = {white, blue, white, red};
	const int top = COUNT_OF(rope_heights) - 1;
	builder.sides = 8;

	for (int rope = 0; rope <= top; rope++) {
		vec3s path[7];
		for (int i = 0; i < COUNT_OF(path); i++)
			path[i] = rope_point(rope, (float)i / (COUNT_OF(path) - 1));
		build_tube(builder_styled(builder, colors[rope]), path, COUNT_OF(path), 0.021f);
	}

	const float low = rope_point(0, 1 / 3.0f).y, high = rope_point(top, 1 / 3.0f).y;
	for (int side = -1; side <= 1; side += 2)
		build_box(builder_styled(builder, white),
		          VEC3((float)side * TIE_OFFSET, (low + high) / 2, ROPES),
		          VEC3(0.035f, high - low, 0.008f));
	build_capsule(builder_styled(builder, border), VEC3(-PLATFORM, -0.04f, PLATFORM), 0.04f,
	              VEC3(PLATFORM, -0.04f, PLATFORM), 0.04f);
}

/* Builds the side at +Z: the canvas outside the ropes, and the apron that hangs from it. */
static void build_side(struct mesh_builder builder, const struct tracing *lettering)
{
	const vec3s ledge[] = {{{-ROPES, 0, ROPES}},
	                       {{-PLATFORM, 0, PLATFORM}},
	                       {{PLATFORM, 0, PLATFORM}},
	                       {{ROPES, 0, ROPES}}};
	const vec3s skirt[] = {{{-PLATFORM, VENUE_FLOOR, PLATFORM}},
	                       {{PLATFORM, VENUE_FLOOR, PLATFORM}},
	                       {{PLATFORM, 0, PLATFORM}},
	                       {{-PLATFORM, 0, PLATFORM}}};
	struct vertex_style lit_gold = gold;
	lit_gold.glow = 0.55f;

	build_polygon(builder_styled(builder, border), ledge, COUNT_OF(ledge));
	build_polygon(builder_styled(builder, apron), skirt, COUNT_OF(skirt));
	builder.sides = 8;
	build_sign(builder_at(builder_styled(builder, lit_gold), VEC3(0, -0.45f, PLATFORM + 0.004f),
	                      NO_ROTATION),
	           (struct sign){6, 0.5f, 0.34f}, lettering);
}

static void build_pad(struct mesh_builder builder, bool cushioned)
{
	static const struct loft_slice pad[] = {
		{0.27f, 0, 0},
		{0.275f, 0.11f, 0.055f, 0, 0, 0.7f},
		{0.31f, 0.14f, 0.08f, 0, 0, 0.7f},
		{1.42f, 0.14f, 0.08f, 0, 0, 0.7f},
		{1.455f, 0.11f, 0.055f, 0, 0, 0.7f},
		{1.46f, 0, 0},
	};
	/* The foam swells between the ropes, where nothing straps it in. */
	static const struct loft_slice cushions[] = {
		{0.27f, 0, 0},
		{0.30f, 0.134f, 0.076f, 0, 0, 0.5f},
		{0.41f, 0.139f, 0.077f, 0, 0, 0.5f},
		{0.56f, 0.140f, 0.086f, 0, 0, 0.5f},
		{0.71f, 0.139f, 0.077f, 0, 0, 0.5f},
		{0.865f, 0.140f, 0.086f, 0, 0, 0.5f},
		{1.02f, 0.139f, 0.077f, 0, 0, 0.5f},
		{1.17f, 0.140f, 0.086f, 0, 0, 0.5f},
		{1.32f, 0.139f, 0.077f, 0, 0, 0.5f},
		{1.43f, 0.134f, 0.076f, 0, 0, 0.5f},
		{1.46f, 0, 0},
	};
	if (cushioned)
		build_loft(builder, cushions, COUNT_OF(cushions), 2);
	else
		build_loft(builder, pad, COUNT_OF(pad), 1);
}

/* Builds the corner at +X, +Z, in a frame whose Z runs along the diagonal. */
static void build_corner(struct mesh_builder builder, struct vertex_style color, bool pbr)
{
	const float post = POSTS * GLM_SQRT2f, corner = ROPES * GLM_SQRT2f;

	builder = builder_at(builder_styled(builder, covering(color, pbr)), GLMS_VEC3_ZERO,
	                     rotation_from_degrees(0, 45, 0));
	builder.sides = 16;
	build_pad(builder_at(builder, VEC3(0, 0, corner - 0.06f), NO_ROTATION), pbr);
	build_capsule(builder_styled(builder, steel), VEC3(0, -0.1f, post), 0.055f,
	              VEC3(0, 1.45f, post), 0.055f);

	builder.sides = 8;
	for (int rope = 0; rope < COUNT_OF(rope_heights); rope++) {
		const float y = rope_heights[rope];
		build_tube(builder_styled(builder, steel), (vec3s[]){{{0, y, corner}}, {{0, y, post}}}, 2,
		           0.011f);
		build_capsule(builder, VEC3(0, y, corner + 0.1f), 0.034f, VEC3(0, y, post - 0.17f), 0.034f);
	}
}

static struct mesh_builder facing_side(struct mesh_builder builder, int side)
{
	return builder_at(builder, GLMS_VEC3_ZERO, rotation_about(1, (float)side * GLM_PI_2f));
}

/* Flat matt triangles come last, where the renderer gives them a cheaper shader. */
void venue_build_ring(struct mesh_builder builder, const struct tracing *lettering, bool pbr)
{
	const struct vertex_style corners[] = {blue, white, red, white};

	for (int side = 0; side < 4; side++) {
		build_corner(facing_side(builder, side), corners[side], pbr);
		build_ropes(facing_side(builder, side));
	}
	for (int side = 0; side < 4; side++)
		build_side(facing_side(builder, side), lettering);
	build_canvas(builder, lettering);
}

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

/* Long lettering is repeated less often, to stay legible, and so is intricate lettering, for the
 * mesh to have room. */
static int count_banners(const struct tracing *lettering)
{
	if (!lettering || lettering->trapezoids.count == 0)
		return MOST_BANNERS;

	const vec3s half_size = bounds_half_size(tracing_bounds(lettering));
	const int legible =
		(int)(FASCIA_WIDTH / LEGIBLE_HEIGHT * BANNER_FILL * half_size.y / half_size.x);
	return CLAMP(MIN(legible, VENUE_MAX_TRAPEZOIDS / lettering->trapezoids.count), 1, MOST_BANNERS);
}

static void build_banners(struct mesh_builder builder, const struct tracing *lettering)
{
	const int count = count_banners(lettering);
	const float pitch = FASCIA_WIDTH / (float)count;

	builder.style = (struct vertex_style){.color = 0xffd070};
	for (int i = 0; i < count; i++)
		build_sign(builder_at(builder, VEC3(pitch * (float)(2 * i + 1 - count) / 2, 0.45f, 0.03f),
		                      NO_ROTATION),
		           (struct sign){BANNER_FILL * pitch, 0.56f, 0.38f}, lettering);
}

/* Builds the back wall, with a lit fascia and a row of lamps. */
static void build_gallery(struct mesh_builder builder, const struct tracing *lettering)
{
	const float distance = FIRST_ROW + ROW_DEPTH * ROWS;
	const float height = VENUE_FLOOR + 1.0f + ROW_RISE * ROWS;

	builder = builder_at(builder, VEC3(0, height, -distance), NO_ROTATION);
	cut_out_band(builder, 0x10131e, distance, VENUE_FLOOR - height, 0);
	cut_out_band(builder, 0xc02830, distance, 0, 0.06f);
	cut_out_band(builder, 0x1c2c60, distance, 0.06f, 0.84f);
	cut_out_band(builder, 0x3068e0, distance, 0.84f, 0.9f);

	build_banners(builder, lettering);
	for (int lamp = -9; lamp <= 9; lamp++)
		cut_out_oval(builder, 0xffffff, VEC3(1.325f * (float)lamp, 1.45f, 0), 0.08f, 0.08f);
}

void venue_build_stands(struct mesh_builder builder, const struct tracing *lettering)
{
	g_autoptr(GRand) rng = g_rand_new_with_seed(CROWD_SEED);

	/* Near rows come first, so that the depth test rejects what they hide. */
	for (int side = 0; side < 4; side++) {
		for (int row = 0; row < ROWS; row++)
			build_row(facing_side(builder, side), row, rng);
		build_gallery(facing_side(builder, side), lettering);
	}
}
