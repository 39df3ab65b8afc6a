#include "frame/region.h"

#include "base/array.h"

enum { SMALLEST_TILE = 16 };

/* A tile's side is a multiple of these. With MSAA, llvmpipe draws half a pixel past a scissor's
 * edge, unless one of its bins ends there. */
enum { TILE_UNIT = 4, MULTISAMPLED_TILE_UNIT = 64 };

#define NO_TILES ((struct area){0})

struct area area_intersection(struct area a, struct area b)
{
	return (struct area){MAX(a.left, b.left), MAX(a.bottom, b.bottom), MIN(a.right, b.right),
	                     MIN(a.top, b.top)};
}

static struct area area_union(struct area a, struct area b)
{
	if (area_size(a) == 0 || area_size(b) == 0)
		return area_size(a) ? a : b;
	return (struct area){MIN(a.left, b.left), MIN(a.bottom, b.bottom), MAX(a.right, b.right),
	                     MAX(a.top, b.top)};
}

static int divide_up(int dividend, int divisor)
{
	return (dividend + divisor - 1) / divisor;
}

struct tiling tiling_for(struct size pixels, bool multisampled)
{
	const int unit = multisampled ? MULTISAMPLED_TILE_UNIT : TILE_UNIT;
	const int side =
		MAX(unit * divide_up(MAX(pixels.width, pixels.height), unit * REGION_SIDE), SMALLEST_TILE);

	return (struct tiling){pixels, side, side * divide_up(pixels.height, side) - pixels.height};
}

struct area tiling_whole(struct tiling tiling)
{
	return (struct area){0, 0, divide_up(tiling.pixels.width, tiling.side),
	                     divide_up(tiling.pixels.height, tiling.side)};
}

struct area tiling_pixels(struct tiling tiling, struct area tiles)
{
	const int side = tiling.side;
	return area_intersection((struct area){side * tiles.left, side * tiles.bottom - tiling.below,
	                                       side * tiles.right, side * tiles.top - tiling.below},
	                         (struct area){0, 0, tiling.pixels.width, tiling.pixels.height});
}

/* Returns the target's tiles that a rectangle touches. Its edges are in the order of an area's, in
 * normalized device coordinates. */
static struct area clip_to_tiles(struct tiling tiling, vec4s edges, float margin)
{
	const float width = (float)tiling.pixels.width / 2, height = (float)tiling.pixels.height / 2;
	const struct area whole = tiling_whole(tiling);
	const float right = (float)whole.right, top = (float)whole.top, side = (float)tiling.side;
	const float middle = height + (float)tiling.below;
	const vec4s pixels = glms_vec4_muladd(
		edges, (vec4s){{width, height, width, height}},
		(vec4s){{width - margin, middle - margin, width + margin + side, middle + margin + side}});
	const vec4s tiles =
		glms_vec4_minv(glms_vec4_maxv(glms_vec4_scale(pixels, 1 / side), GLMS_VEC4_ZERO),
	                   (vec4s){{right, top, right, top}});

	return (struct area){(int)tiles.x, (int)tiles.y, (int)tiles.z, (int)tiles.w};
}

/* Returns one clip coordinate of the four corners of the box's face at `z`. */
static inline vec4s face_corners(const mat4s *clip_from_world, int coordinate,
                                 const struct bounds *box, float z)
{
	const vec4s xs = {{box->min.x, box->max.x, box->min.x, box->max.x}};
	const vec4s ys = {{box->min.y, box->min.y, box->max.y, box->max.y}};
	const float(*columns)[4] = clip_from_world->raw;

	return glms_vec4_adds(glms_vec4_add(glms_vec4_scale(xs, columns[0][coordinate]),
	                                    glms_vec4_scale(ys, columns[1][coordinate])),
	                      z * columns[2][coordinate] + columns[3][coordinate]);
}

/* A box that reaches behind the eye has no bounded picture. The extra pixel allows for rounding. */
struct area tiling_project(struct tiling tiling, const mat4s *clip_from_world, struct bounds box,
                           float margin)
{
	vec4s xs[2], ys[2], ws[2];

	for (int face = 0; face < 2; face++) {
		const float z = face ? box.max.z : box.min.z;
		ws[face] = face_corners(clip_from_world, 3, &box, z);
		xs[face] = glms_vec4_div(face_corners(clip_from_world, 0, &box, z), ws[face]);
		ys[face] = glms_vec4_div(face_corners(clip_from_world, 1, &box, z), ws[face]);
	}
	if (!isfinite(xs[0].x + ys[0].x + ws[0].x + xs[1].w + ys[1].w + ws[1].w + margin))
		return tiling_whole(tiling);
	if (glms_vec4_min(glms_vec4_minv(ws[0], ws[1])) <= 0)
		return glms_vec4_max(glms_vec4_maxv(ws[0], ws[1])) <= 0 ? NO_TILES : tiling_whole(tiling);

	const vec4s edges = {
		{glms_vec4_min(glms_vec4_minv(xs[0], xs[1])), glms_vec4_min(glms_vec4_minv(ys[0], ys[1])),
	     glms_vec4_max(glms_vec4_maxv(xs[0], xs[1])), glms_vec4_max(glms_vec4_maxv(ys[0], ys[1]))}};
	return clip_to_tiles(tiling, edges, margin + 1);
}

static uint64_t columns_of(struct area tiles)
{
	const int width = tiles.right - tiles.left;
	return width > 0 ? UINT64_MAX >> (REGION_SIDE - width) << tiles.left : 0;
}

void region_add(struct tile_region *region, struct area tiles)
{
	const uint64_t columns = columns_of(tiles);
	for (int row = tiles.bottom; row < tiles.top; row++)
		region->rows[row] |= columns;
}

void region_merge(struct tile_region *region, const struct tile_region *other)
{
	for (int row = 0; row < REGION_SIDE; row++)
		region->rows[row] |= other->rows[row];
}

bool region_contains(const struct tile_region *region, struct area tiles)
{
	uint64_t common = UINT64_MAX;

	for (int row = tiles.bottom; row < tiles.top; row++)
		common &= region->rows[row];
	return !(columns_of(tiles) & ~common);
}

int region_count_outside(const struct tile_region *region, struct area tiles)
{
	const uint64_t columns = columns_of(tiles);
	int count = 0;

	for (int row = tiles.bottom; row < tiles.top; row++)
		count += __builtin_popcountll(columns & ~region->rows[row]);
	return count;
}

bool region_touches(const struct tile_region *region, struct area tiles)
{
	uint64_t any = 0;

	for (int row = tiles.bottom; row < tiles.top; row++)
		any |= region->rows[row];
	return columns_of(tiles) & any;
}

/* Returns the smallest rectangle around the region's tiles that lie within another. */
static struct area shrink_to_fit(const struct tile_region *region, struct area within)
{
	const uint64_t columns = columns_of(within);
	int bottom = within.bottom, top = within.top;
	uint64_t any = 0;

	while (bottom < top && !(region->rows[bottom] & columns))
		bottom++;
	while (bottom < top && !(region->rows[top - 1] & columns))
		top--;
	for (int row = bottom; row < top; row++)
		any |= region->rows[row] & columns;
	return any ? (struct area){__builtin_ctzll(any), bottom, REGION_SIDE - __builtin_clzll(any),
	                           top}
	           : NO_TILES;
}

/* A straight cut through a rectangle, with each part shrunk to fit the region. */
struct cut {
	struct area parts[2];
	int gain; /* The number of tiles that the parts leave out. */
};

/* Tries a cut between each two of the rectangle's rows, or each two of its columns. */
static struct cut better_cut(const struct tile_region *region, struct area whole, bool between_rows,
                             struct cut best)
{
	const int count = between_rows ? whole.top - whole.bottom : whole.right - whole.left;
	struct area lines[REGION_SIDE], before[REGION_SIDE + 1] = {NO_TILES}, after = NO_TILES;

	for (int i = 0; i < count; i++) {
		const struct area row = {whole.left, whole.bottom + i, whole.right, whole.bottom + i + 1};
		const struct area column = {whole.left + i, whole.bottom, whole.left + i + 1, whole.top};

		lines[i] = shrink_to_fit(region, between_rows ? row : column);
		before[i + 1] = area_union(before[i], lines[i]);
	}
	for (int i = count - 1; i > 0; i--) {
		after = area_union(after, lines[i]);

		const int gain = area_size(whole) - area_size(before[i]) - area_size(after);
		if (gain > best.gain)
			best = (struct cut){{before[i], after}, gain};
	}
	return best;
}

static struct cut best_cut(const struct tile_region *region, struct area whole)
{
	return better_cut(region, whole, false, better_cut(region, whole, true, (struct cut){0}));
}

/* This starts from the bounding rectangle, and greedily makes the cut that gains most. */
struct cover region_cover(const struct tile_region *region, int least_gain)
{
	const struct area all = shrink_to_fit(region, (struct area){0, 0, REGION_SIDE, REGION_SIDE});
	struct cover cover = {{all}, area_size(all) > 0, all};
	struct cut cuts[MOST_SCISSORS] = {best_cut(region, all)};

	while (cover.count < MOST_SCISSORS) {
		int best = 0;
		for (int i = 1; i < cover.count; i++)
			best = cuts[i].gain > cuts[best].gain ? i : best;
		if (cuts[best].gain < MAX(least_gain, 1))
			break;

		cover.areas[cover.count] = cuts[best].parts[1];
		cover.areas[best] = cuts[best].parts[0];
		cuts[cover.count] = best_cut(region, cover.areas[cover.count]);
		cuts[best] = best_cut(region, cover.areas[best]);
		cover.count++;
	}
	return cover;
}

int cover_size(const struct cover *cover)
{
	int size = 0;

	for (int i = 0; i < cover->count; i++)
		size += area_size(cover->areas[i]);
	return size;
}
