#include "geometry/trace.h"

#define INK_THRESHOLD 0.5f
#define THINNEST_SPAN 0.05f /* A thinner one, in texels, could round to no width at all. */

/* One side of a growing trapezoid. Any slope between the two bounds passes near all its rows. */
struct edge {
	float bottom, top;
	float least_slope, most_slope;
};

/* A trapezoid that has reached the last row, and may grow into the next. */
struct strip {
	struct edge sides[2];
	float bottom, top;
};

struct tracer {
	struct tracing *tracing;
	vec3s origin, texel_size;
	float tolerance;
	ARRAY(struct strip) below, reached; /* Both are ordered from left to right. */
	int next;                           /* The first strip below that is still unfinished. */
};

static float ink_at(const struct texture *texture, int x, int y)
{
	if (x < 0 || x >= texture->size.width)
		return 0;

	const uint8_t *texel = &texture->pixels[4 * ((size_t)y * texture->size.width + x)];
	return (float)(texel[3] * MAX(texel[0], MAX(texel[1], texel[2]))) / (UINT8_MAX * UINT8_MAX);
}

static struct strip strip_between(float left, float right, float y)
{
	return (struct strip){
		{{left, left, -INFINITY, INFINITY}, {right, right, -INFINITY, INFINITY}}, y, y};
}

static void finish_strip(struct tracer *tracer, const struct strip *strip)
{
	const struct edge *left = &strip->sides[0], *right = &strip->sides[1];
	struct trapezoid trapezoid = {{
		{{left->bottom, strip->bottom, 0}},
		{{right->bottom, strip->bottom, 0}},
		{{right->top, strip->top, 0}},
		{{left->top, strip->top, 0}},
	}};

	for (int i = 0; i < COUNT_OF(trapezoid.corners); i++)
		trapezoid.corners[i] =
			glms_vec3_add(tracer->origin, glms_vec3_mul(trapezoid.corners[i], tracer->texel_size));
	array_append(&tracer->tracing->trapezoids, trapezoid);
}

/* Raises the strip by a row, to end at `span`. Returns false, and leaves the strip alone, if an
 * edge would then stray from the rows below. */
static bool grow_strip(struct strip *strip, const float span[2], float tolerance)
{
	struct strip grown = *strip;
	const float height = ++grown.top - grown.bottom;

	for (int i = 0; i < 2; i++) {
		struct edge *edge = &grown.sides[i];
		const float slope = (span[i] - edge->bottom) / height;
		if (slope < edge->least_slope || slope > edge->most_slope)
			return false;
		edge->top = span[i];
		edge->least_slope = fmaxf(edge->least_slope, slope - tolerance / height);
		edge->most_slope = fminf(edge->most_slope, slope + tolerance / height);
	}
	*strip = grown;
	return true;
}

/* Finishes the strips below whose tops lie wholly to the left of `x`. */
static void finish_strips_before(struct tracer *tracer, float x)
{
	while (tracer->next < tracer->below.count && tracer->below.items[tracer->next].sides[1].top < x)
		finish_strip(tracer, &tracer->below.items[tracer->next++]);
}

/* A span continues the strip below it only if both its ends are near that strip's. Otherwise the
 * ink forks, joins or has a level edge there. */
static bool continues(const struct strip *strip, const float span[2], float tolerance)
{
	const float most_step = 4 + tolerance;
	return strip->sides[0].top <= span[1] && fabsf(strip->sides[0].top - span[0]) <= most_step &&
	       fabsf(strip->sides[1].top - span[1]) <= most_step;
}

static void add_span(struct tracer *tracer, const float span[2], int row)
{
	struct strip strip = strip_between(span[0], span[1], (float)row);

	finish_strips_before(tracer, span[0]);
	if (tracer->next < tracer->below.count &&
	    continues(&tracer->below.items[tracer->next], span, tracer->tolerance))
		strip = tracer->below.items[tracer->next++];
	if (!grow_strip(&strip, span, tracer->tolerance)) {
		finish_strip(tracer, &strip);
		strip = strip_between(strip.sides[0].top, strip.sides[1].top, strip.top);
		grow_strip(&strip, span, tracer->tolerance);
	}
	array_append(&tracer->reached, strip);
}

/* A span's ends are where the ink crosses the threshold, between two texels' centres. */
static void trace_row(struct tracer *tracer, const struct texture *texture, int row)
{
	float span[2] = {0}, before = 0;

	for (int x = 0; x <= texture->size.width; x++) {
		const float ink = ink_at(texture, x, row);
		const bool was_inked = before > INK_THRESHOLD;

		if ((ink > INK_THRESHOLD) != was_inked) {
			span[was_inked] = (float)x - 0.5f + (INK_THRESHOLD - before) / (ink - before);
			if (was_inked && span[1] - span[0] > THINNEST_SPAN)
				add_span(tracer, span, row);
		}
		before = ink;
	}
	finish_strips_before(tracer, INFINITY);
	array_assign(&tracer->below, tracer->reached.items, tracer->reached.count);
	tracer->reached.count = tracer->next = 0;
}

void trace_texture(struct tracing *tracing, const struct texture *texture, struct bounds place,
                   float tolerance)
{
	const vec3s texels = VEC3((float)texture->size.width, (float)texture->size.height, 1);
	struct tracer tracer = {tracing, place.min,
	                        glms_vec3_div(glms_vec3_sub(place.max, place.min), texels), tolerance};

	for (int row = 0; row < texture->size.height; row++)
		trace_row(&tracer, texture, row);
	finish_strips_before(&tracer, INFINITY);
	g_free(tracer.below.items);
	g_free(tracer.reached.items);
}

struct bounds tracing_bounds(const struct tracing *tracing)
{
	struct bounds bounds = BOUNDS_EMPTY;

	array_for_each(trapezoid, &tracing->trapezoids)
		for (int i = 0; i < COUNT_OF(trapezoid->corners); i++)
			bounds = bounds_with(bounds, trapezoid->corners[i]);
	return bounds;
}
