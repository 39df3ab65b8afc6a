#include "image/compare_small_details.h"

#include "image/detect_antialiasing.h"

/* Changed pixels are connected if they are in neighbouring cells of this side. */
enum { CELL = 4 };

/* Larger digits are far enough apart for the test of single pixels. */
enum { MOST_THICKNESS = 48 };

/* A detail fits if its misfit is within either of these: in all, or for each changed pixel. The
 * unit is one pixel at the detail's full contrast. */
#define MOST_MISFIT 0.75f
#define MOST_MEAN_MISFIT 0.03f

#define MOST_BLENDED_SHARE 0.9f

struct cell {
	int x, y;
};

struct search {
	const struct pixmap *pair;
	const uint8_t *changed;
	const struct tolerance *tolerance;
	struct size cells;
	uint8_t *pending; /* Whether each cell has changed and is in no group yet. */
};

/* Flood-fills from a cell, and removes the connected cells from `pending`. Returns their box. */
static struct region take_group(const struct search *search, struct cell first)
{
	ARRAY(struct cell) stack = {0};
	struct cell low = first, high = first;

	array_append(&stack, first);
	while (stack.count > 0) {
		const struct cell cell = stack.items[--stack.count];
		low = (struct cell){MIN(low.x, cell.x), MIN(low.y, cell.y)};
		high = (struct cell){MAX(high.x, cell.x), MAX(high.y, cell.y)};
		for (int y = MAX(cell.y - 1, 0); y < MIN(cell.y + 2, search->cells.height); y++) {
			for (int x = MAX(cell.x - 1, 0); x < MIN(cell.x + 2, search->cells.width); x++) {
				if (search->pending[y * search->cells.width + x])
					array_append(&stack, (struct cell){x, y});
				search->pending[y * search->cells.width + x] = false;
			}
		}
	}
	g_free(stack.items);

	const struct size size = search->pair->size;
	return (struct region){low.x * CELL, low.y * CELL,
	                       MIN((high.x + 1) * CELL, size.width) - low.x * CELL,
	                       MIN((high.y + 1) * CELL, size.height) - low.y * CELL};
}

struct detail {
	struct region box;
	int changed; /* The number of changed pixels. */
	int contrast;
	struct blend_counts blends;
};

/* Returns the largest difference between two opposite neighbours of a pixel. */
static int contrast_at(const struct pixmap *pixmap, int x, int y)
{
	int contrast = 0;
	for (int row = y - 1; row <= y + 1; row++)
		for (int column = x - 1; column <= x + 1; column++)
			contrast =
				MAX(contrast, pixel_difference(pixmap_at(pixmap, column, row),
			                                   pixmap_at(pixmap, 2 * x - column, 2 * y - row)));
	return contrast;
}

static bool has_changed(const struct search *search, int x, int y)
{
	return search->changed[(size_t)y * search->pair->size.width + x];
}

static struct detail measure(const struct search *search, struct region box)
{
	struct detail detail = {box};

	for (int y = box.y; y < box.y + box.height; y++) {
		for (int x = box.x; x < box.x + box.width; x++) {
			if (!has_changed(search, x, y))
				continue;
			detail.changed++;
			blend_counts_add(&detail.blends, search->pair, x, y, search->tolerance->threshold);
			for (int i = 0; i < 2; i++)
				detail.contrast = MAX(detail.contrast, contrast_at(&search->pair[i], x, y));
		}
	}
	return detail;
}

/* Returns how far a pixel is from the other picture's colour at a place given in half pixels. */
static int misfit_at(const uint8_t *pixel, const struct pixmap *other, int half_x, int half_y)
{
	int largest = 0;

	for (int channel = 0; channel < PIXMAP_CHANNELS; channel++) {
		int sum = 0;
		for (int i = 0; i < 4; i++)
			sum += pixel_channel(pixmap_at(other, (half_x + i % 2) / 2, (half_y + i / 2) / 2),
			                     channel);
		largest = MAX(largest, abs(pixel_channel(pixel, channel) - sum / 4));
	}
	return largest;
}

/* One of a pixel's four MSAA samples may fall on the other side of an edge, so a quarter of the
 * contrast is not counted. `shift` is in half pixels. */
static bool fits_when_shifted(const struct search *search, const struct detail *detail,
                              struct cell shift)
{
	const struct region box = detail->box;
	const int slack = MAX(search->tolerance->threshold, detail->contrast / 4);
	float left =
		(float)detail->contrast * MAX(MOST_MISFIT, MOST_MEAN_MISFIT * (float)detail->changed);

	for (int y = box.y; y < box.y + box.height && left >= 0; y++) {
		for (int x = box.x; x < box.x + box.width; x++) {
			if (!has_changed(search, x, y))
				continue;
			const int misfit = misfit_at(pixmap_at(&search->pair[0], x, y), &search->pair[1],
			                             2 * x + shift.x, 2 * y + shift.y);
			const int back = misfit_at(pixmap_at(&search->pair[1], x, y), &search->pair[0],
			                           2 * x - shift.x, 2 * y - shift.y);
			left -= (float)(MAX(misfit - slack, 0) + MAX(back - slack, 0)) / 2;
		}
	}
	return left >= 0;
}

/* Where antialiasing is the only difference, nearly every changed pixel is a blend in the picture
 * that has it. A changed stroke also has unblended pixels, inside it and in the background. */
static bool is_only_smoothed(const struct detail *detail)
{
	return (float)MAX(detail->blends.pixels[0], detail->blends.pixels[1]) >
	       MOST_BLENDED_SHARE * (float)detail->changed;
}

static bool is_reshaped(const struct search *search, struct region box)
{
	const int reach = 2 * search->tolerance->shift;
	if (MIN(box.width, box.height) > MOST_THICKNESS)
		return false;

	const struct detail detail = measure(search, box);
	if (!blend_counts_match(detail.blends) || is_only_smoothed(&detail))
		return false;
	for (int y = -reach; y <= reach; y++)
		for (int x = -reach; x <= reach; x++)
			if (fits_when_shifted(search, &detail, (struct cell){x, y}))
				return false;
	return true;
}

GArray *details_find_reshaped(const struct pixmap pair[2], const uint8_t *changed,
                              const struct tolerance *tolerance)
{
	const struct size size = pair->size;
	const struct size cells = {(size.width + CELL - 1) / CELL, (size.height + CELL - 1) / CELL};
	g_autofree uint8_t *pending = g_malloc0((size_t)cells.width * cells.height);
	const struct search search = {pair, changed, tolerance, cells, pending};
	GArray *boxes = g_array_new(false, false, sizeof(struct region));

	for (int y = 0; y < size.height; y++)
		for (int x = 0; x < size.width; x++)
			pending[y / CELL * cells.width + x / CELL] |= has_changed(&search, x, y);
	for (int i = 0; i < cells.width * cells.height; i++) {
		if (!pending[i])
			continue;
		const struct region box =
			take_group(&search, (struct cell){i % cells.width, i / cells.width});
		if (is_reshaped(&search, box))
			g_array_append_val(boxes, box);
	}
	return boxes;
}
