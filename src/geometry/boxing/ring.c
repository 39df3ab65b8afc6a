/* Builds the boxing ring's mesh: the canvas, apron, ropes and corner posts. */
#include "geometry/boxing/venue.h"

#include "math/bezier.h"

/* These are half widths, in metres. */
#define ROPES 2.9f
#define POSTS 3.25f
#define PLATFORM 3.45f

#define ROPE_SAG 0.022f
#define TIE_OFFSET (ROPES / 3)

/* The print is this far above the canvas, to avoid z-fighting when seen from across the hall. */
#define PRINT_HEIGHT 0.002f

static const float rope_heights[] = {0.41f, 0.71f, 1.02f, 1.32f};

static const struct vertex_style canvas = {0xffffff, .tint = 1};
static const struct vertex_style border = {0x8c93a6, .tint = 1};
static const struct vertex_style print = {.color = 0xe9e4d6};
static const struct vertex_style faded_print = {.color = 0x8fa6cc};
static const struct vertex_style gold = {.color = 0xe0b04a};
static const struct vertex_style apron = {0x141a2c, .glow = 0.25f};
static const struct vertex_style steel = {0xaab0ba, .gloss = 0.9f};
static const struct vertex_style white = {0xf0ede6, .gloss = 0.4f, .glow = 0.04f};
static const struct vertex_style red = {0xc8202a, .gloss = 0.5f, .glow = 0.04f};
static const struct vertex_style blue = {0x1f50c8, .gloss = 0.5f, .glow = 0.04f};

static void build_canvas(struct mesh_builder builder)
{
	const vec3s square[] = {
		{{-ROPES, 0, -ROPES}}, {{-ROPES, 0, ROPES}}, {{ROPES, 0, ROPES}}, {{ROPES, 0, -ROPES}}};
	build_polygon(builder_styled(builder, canvas), square, COUNT_OF(square));

	builder = builder_at(builder, VEC3(0, PRINT_HEIGHT, 0), NO_ROTATION);
	builder.sides = 96;
	build_disc(builder_styled(builder, print), 1.42f, 1.5f);
	build_disc(builder_styled(builder, gold), 1.33f, 1.355f);
	venue_build_name(builder_at(builder_styled(builder, faded_print), GLMS_VEC3_ZERO,
	                            rotation_from_degrees(-90, 0, 0)),
	                 0.33f);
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
}

/* Builds the side at +Z: the canvas outside the ropes, and the apron that hangs from it. */
static void build_side(struct mesh_builder builder)
{
	const vec3s ledge[] = {{{-ROPES, 0, ROPES}},
	                       {{-PLATFORM, 0, PLATFORM}},
	                       {{PLATFORM, 0, PLATFORM}},
	                       {{ROPES, 0, ROPES}}};
	const vec3s skirt[] = {{{-PLATFORM, VENUE_FLOOR, PLATFORM}},
	                       {{PLATFORM, VENUE_FLOOR, PLATFORM}},
	                       {{PLATFORM, 0, PLATFORM}},
	                       {{-PLATFORM, 0, PLATFORM}}};
	struct vertex_style lettering = gold;
	lettering.glow = 0.55f;

	build_polygon(builder_styled(builder, border), ledge, COUNT_OF(ledge));
	build_polygon(builder_styled(builder, apron), skirt, COUNT_OF(skirt));
	builder.sides = 8;
	venue_build_name(builder_at(builder_styled(builder, lettering),
	                            VEC3(0, -0.45f, PLATFORM + 0.004f), NO_ROTATION),
	                 0.34f);
}

static void build_edge(struct mesh_builder builder)
{
	builder.sides = 8;
	build_capsule(builder_styled(builder, border), VEC3(-PLATFORM, -0.04f, PLATFORM), 0.04f,
	              VEC3(PLATFORM, -0.04f, PLATFORM), 0.04f);
}

/* Builds the corner at +X, +Z, in a frame whose Z runs along the diagonal. */
static void build_corner(struct mesh_builder builder, struct vertex_style color)
{
	static const struct loft_slice pad[] = {
		{0.27f, 0, 0},
		{0.275f, 0.11f, 0.055f, 0, 0, 0.7f},
		{0.31f, 0.14f, 0.08f, 0, 0, 0.7f},
		{1.42f, 0.14f, 0.08f, 0, 0, 0.7f},
		{1.455f, 0.11f, 0.055f, 0, 0, 0.7f},
		{1.46f, 0, 0},
	};
	const float post = POSTS * GLM_SQRT2f, corner = ROPES * GLM_SQRT2f;

	builder =
		builder_at(builder_styled(builder, color), GLMS_VEC3_ZERO, rotation_from_degrees(0, 45, 0));
	builder.sides = 16;
	build_loft(builder_at(builder, VEC3(0, 0, corner - 0.06f), NO_ROTATION), pad, COUNT_OF(pad), 1);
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
void venue_build_ring(struct mesh_builder builder)
{
	const struct vertex_style corners[] = {blue, white, red, white};

	for (int side = 0; side < 4; side++) {
		build_corner(facing_side(builder, side), corners[side]);
		build_ropes(facing_side(builder, side));
		build_edge(facing_side(builder, side));
	}
	for (int side = 0; side < 4; side++)
		build_side(facing_side(builder, side));
	build_canvas(builder);
}
