#include "asset/boxing/venue.h"

#define FIRST_ROW 7.5f
#define ROW_DEPTH 1.0f
#define ROW_RISE 0.5f
#define SEAT_WIDTH 0.72f

enum { ROWS = 6, CROWD_SEED = 7 };

static const struct paint concrete = {.color = 0x30343f};

static uint32_t pick(GRand *dice, const uint32_t *colors, int count)
{
	return colors[g_rand_int_range(dice, 0, count)];
}

/* Far off and in the haze, a few dozen triangles make a person. */
static void sculpt_spectator(struct sculptor sculptor, GRand *dice)
{
	static const uint32_t shirts[] = {0x8a3038, 0x34508c, 0xb0aca4, 0x30343c,
	                                  0x4c5868, 0x806848, 0x3c5c50};
	static const uint32_t faces[] = {0xd0a080, 0xa87850, 0x70482c, 0xc09070};
	static const struct slice body[] = {{0, 0.21f, 0.14f}, {0.47f, 0.25f, 0.13f}, {0.6f, 0, 0}};
	const vec3s shuffle = VEC3((float)g_rand_double_range(dice, -0.1, 0.1), 0, 0);
	const versors lean = rotation_about(2, (float)g_rand_double_range(dice, -0.1, 0.1));
	const float size = (float)g_rand_double_range(dice, 0.9, 1.1);

	sculptor = sculptor_scaled(sculptor_at(sculptor, shuffle, lean), glms_vec3_broadcast(size));
	sculptor.sides = 6;
	sculptor.paint = (struct paint){.color = pick(dice, shirts, COUNT_OF(shirts))};
	sculpt_loft(sculptor, body, COUNT_OF(body), 1);
	sculptor.paint.color = pick(dice, faces, COUNT_OF(faces));
	sculpt_ellipsoid(sculptor, VEC3(0, 0.69f, -0.02f), VEC3(0.105f, 0.125f, 0.11f));
}

static void sculpt_row(struct sculptor sculptor, int row, GRand *dice)
{
	const float z = FIRST_ROW + ROW_DEPTH * (float)row;
	const float height = 0.45f + ROW_RISE * (float)row;
	const int seats = (int)(z / SEAT_WIDTH) - 1;

	sculpt_box(sculptor, VEC3(0, VENUE_FLOOR + height / 2, z),
	           VEC3(2 * z + ROW_DEPTH, height, ROW_DEPTH));
	for (int seat = -seats; seat <= seats; seat++) {
		const vec3s place =
			VEC3(SEAT_WIDTH * ((float)seat + (row % 2 ? 0.25f : -0.25f)), VENUE_FLOOR + height, z);
		if (g_rand_double(dice) < 0.85)
			sculpt_spectator(sculptor_at(sculptor, place, NO_ROTATION), dice);
	}
}

void venue_sculpt_stands(struct sculptor sculptor)
{
	g_autoptr(GRand) dice = g_rand_new_with_seed(CROWD_SEED);
	sculptor.paint = concrete;

	for (int row = 0; row < ROWS; row++)
		for (int side = 0; side < 4; side++)
			sculpt_row(
				sculptor_at(sculptor, GLMS_VEC3_ZERO, rotation_about(1, (float)side * GLM_PI_2f)),
				row, dice);
	sculpt_box(sculptor, VEC3(0, VENUE_FLOOR - 0.05f, 0), VEC3(2 * FIRST_ROW, 0.1f, 2 * FIRST_ROW));
}
