/* Builds the word RINGSIDE as flat polygons, from a small stroke font. */
#include "geometry/boxing/venue.h"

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

void venue_build_name(struct mesh_builder builder, float height)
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
