#include "load/lettered_shape.h"

#include "geometry/boxing/ring_and_stands.h"

enum { FINEST_EM = 128, SHORT_TEXT = 10, EMS_A_RING_LINE = 12, UNLIMITED_HEIGHT = 1 << 20 };

/* The default font is too light for a sign, so an outline of this many ems makes it bold. */
#define EMBOLDENING 0.022f
#define TOLERANCE_TEXELS 0.6f

/* Text wraps to suit the ring's circle, but not on the stands' long banners. */
static void trace_text(struct tracing *tracing, struct typesetter *typesetter,
                       const struct geometry *geometry, const struct font *font, int em)
{
	const struct text_request request = {
		geometry->text,
		font,
		em,
		ALIGN_CENTER,
		.box = {geometry->shape == SHAPE_BOXING_RING ? EMS_A_RING_LINE * em : 0, UNLIMITED_HEIGHT},
		.outline = font ? 0 : EMBOLDENING * (float)em,
		.zoom = 1,
		.colors = {GLMS_VEC4_ONE_INIT, GLMS_VEC4_ONE_INIT},
	};
	const struct text_image *image = typesetter_set(typesetter, &request);

	array_for_each(tile, &image->tiles) {
		const struct rectangle at = tile->place;
		const struct bounds place = {{{at.x, -at.y - at.height, 0}}, {{at.x + at.width, -at.y, 0}}};
		trace_texture(tracing, tile->texture, place, TOLERANCE_TEXELS);
	}
}

/* Longer text starts at a lower resolution, so that all take about as long. Intricate text is
 * traced again at lower ones, until the mesh has room for it. */
static struct tracing trace_lettering(const struct geometry *geometry, const struct font *font)
{
	const long length = MAX(g_utf8_strlen(geometry->text, -1), SHORT_TEXT);
	const int first_em = (int)(FINEST_EM * sqrt((double)SHORT_TEXT / (double)length));
	struct error unreported;
	struct typesetter *typesetter = typesetter_create(&unreported);
	struct tracing tracing = {0};

	for (int em = first_em; typesetter && em > 0 && *geometry->text; em /= 2) {
		trace_text(&tracing, typesetter, geometry, font, em);
		if (tracing.trapezoids.count <= VENUE_MAX_TRAPEZOIDS)
			break;
		tracing.trapezoids.count = 0;
	}
	resource_unref(typesetter);
	return tracing;
}

void lettered_shape(const struct geometry *geometry, const struct font *font,
                    struct drawable *drawable)
{
	const uint64_t recipe = geometry_recipe(geometry, font);

	drawable->size = geometry->size;
	if (recipe == drawable->recipe)
		return;

	const struct tracing lettering = trace_lettering(geometry, font);

	resource_unref(drawable->mesh);
	drawable->mesh = shape_mesh_create(geometry, &lettering);
	drawable->recipe = recipe;
	resource_charge(drawable->mesh, mesh_memory(drawable->mesh));
	g_free(lettering.trapezoids.items);
}
