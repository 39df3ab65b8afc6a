#include "output/capture.h"

#include <string.h>

/* On a Pi, a capture's surface takes at most this much. That is 64 rows of 1080p with MSAA. */
#define STRIP_BYTES (9 * MIB / 2)

/* The GPU's tiles are this many rows high with MSAA. */
enum { FEWEST_ROWS = 32 };

static size_t row_bytes(struct viewport viewport)
{
	return 4 * (size_t)viewport_surface_size(viewport).width;
}

static size_t picture_bytes(struct viewport viewport)
{
	return row_bytes(viewport) * viewport_surface_size(viewport).height;
}

/* Takes ownership of `rgba`. */
static struct picture make_picture(struct viewport viewport, uint8_t *rgba)
{
	return (struct picture){g_bytes_new_take(rgba, picture_bytes(viewport)), viewport.size,
	                        viewport.quarter_turns};
}

bool capture_frame(struct surface *surface, const struct view *view, struct frame_cost *cost,
                   struct picture *picture, struct error *error)
{
	g_autofree uint8_t *rgba = g_malloc(picture_bytes(surface->viewport));

	if (!surface_draw(surface, view, cost, rgba, error))
		return false;
	*picture = make_picture(surface->viewport, g_steal_pointer(&rgba));
	return true;
}

/* A shader that reads gl_FragCoord would see each strip's own coordinates. */
static bool can_draw_in_strips(const struct scene *scene)
{
	array_for_each(drawable, &scene->drawables)
		if (drawable->material.shader && strstr(drawable->material.shader->text, "gl_FragCoord"))
			return false;
	return true;
}

static int rows_in_a_strip(const struct view *view, int width)
{
	struct demand least =
		surface_demand((struct size){width, FEWEST_ROWS}, view_wants_msaa(view), SURFACE_OFFSCREEN);

	/* The accumulation buffer needs two more colour buffers. */
	least.color.count += scene_is_accumulated(view->scene) ? 2 : 0;
	return FEWEST_ROWS * (int)MAX(STRIP_BYTES / demand_bytes(least), 1);
}

/* The last strip overlaps the one before it, so that all have the surface's height. */
static bool draw_strips(struct gpu *gpu, const struct view *view, struct viewport viewport,
                        struct frame_cost *cost, uint8_t *rgba, struct error *error)
{
	struct surface *surface =
		surface_create(gpu, viewport, view_wants_msaa(view), SURFACE_OFFSCREEN, error);
	const int height = viewport.size.height, rows = viewport.strip.count;
	bool drawn = surface;

	for (int row = 0; drawn && row < height; row += rows) {
		const int first = MIN(row, height - rows);
		surface->viewport.strip.first = first;
		drawn = surface_draw(surface, view, cost, rgba + first * row_bytes(viewport), error);
	}
	surface_unref(surface);
	return drawn;
}

/* Each strip draws the whole scene again, so only the Pi's GPUs use more than one. */
bool capture_view(struct gpu *gpu, const struct view *view, struct frame_cost *cost,
                  struct picture *picture, struct error *error)
{
	const struct size size = view->size;
	const bool in_strips = gpu->caps->captures_in_strips && can_draw_in_strips(view->scene);
	const int rows = in_strips ? rows_in_a_strip(view, size.width) : size.height;
	struct viewport viewport = {size, .strip.count = MIN(rows, size.height)};
	g_autofree uint8_t *rgba = g_malloc(picture_bytes(viewport));

	while (!draw_strips(gpu, view, viewport, cost, rgba, error)) {
		if (error->code != ERROR_GPU_MEMORY || !in_strips || viewport.strip.count <= FEWEST_ROWS)
			return false;
		viewport.strip.count = FEWEST_ROWS;
		*error = (struct error){0};
	}
	*picture = make_picture(viewport, g_steal_pointer(&rgba));
	return true;
}
