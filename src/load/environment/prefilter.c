/*
 * The convolution follows Barnes and Hut. The map is a quadtree, and a cell that is small beside
 * its distance from the lobe's axis counts as one light at its centre of flux. Nothing is sampled,
 * so there is no noise, and a small sun keeps its place and its energy at every level.
 */
#include "load/environment/prefilter.h"

#include "load/environment/irradiance.h"

enum { TILE_SIDE = 4, TILE_TEXELS = TILE_SIDE * TILE_SIDE, MOST_DEPTHS = 12, SPILL_PASSES = 16 };

struct cell {
	struct light_sample light;
	vec3s centre, flux_centre; /* The mean directions, by solid angle and by flux. */
};

/* Depth 0 has the map's own texels, and each further one has half the side. */
struct quadtree {
	int side;
	struct cell *cells[MOST_DEPTHS];

	/* A cell is opened if its width is more than this share of its distance from the lobe. A
	 * smaller map is meant to be quick, so it has a larger ratio. */
	float opening_ratio;
};

/* Neighbouring texels share one walk of the tree. Each member is an array, for SIMD. */
struct tile {
	const struct quadtree *tree;
	float alpha;
	vec3s centre;
	float radius;

	float axis[3][TILE_TEXELS];
	float flux[3][TILE_TEXELS], solid_angle[TILE_TEXELS]; /* Both are weighted by the lobe. */
};

static struct cell merge_cells(const struct cell *first, int row_length)
{
	struct cell merged = {0};

	for (int i = 0; i < 4; i++) {
		const struct cell *cell = first + i / 2 * row_length + i % 2;
		merged.light.flux = glms_vec3_add(merged.light.flux, cell->light.flux);
		merged.light.solid_angle += cell->light.solid_angle;
		merged.centre = vec3_step(merged.centre, cell->centre, cell->light.solid_angle);
		merged.flux_centre =
			vec3_step(merged.flux_centre, cell->flux_centre, glms_vec3_hadd(cell->light.flux));
	}
	merged.centre = glms_vec3_scale(merged.centre, 1 / glms_vec3_norm(merged.centre));

	const float length = glms_vec3_norm(merged.flux_centre);
	merged.flux_centre =
		length > 1e-18f ? glms_vec3_divs(merged.flux_centre, length) : merged.centre;
	return merged;
}

static struct quadtree quadtree_build(const struct light_sample *samples, int side)
{
	struct quadtree tree = {side, {g_new0(struct cell, (size_t)side * side)}, 64.0f / (float)side};

	for (int y = 0, i = 0; y < side; y++) {
		for (int x = 0; x < side; x++, i++) {
			const vec3s direction = glms_vec3(octahedral_texel(x, y, side));
			tree.cells[0][i] = (struct cell){samples[i], direction, direction};
		}
	}
	for (int depth = 1; (side /= 2) > 1; depth++) {
		struct cell *cell = tree.cells[depth] = g_new0(struct cell, (size_t)side * side);
		for (int y = 0; y < side; y++)
			for (int x = 0; x < side; x++)
				*cell++ = merge_cells(&tree.cells[depth - 1][4 * y * side + 2 * x], 2 * side);
	}
	return tree;
}

/* Returns D(h) * max(N.L, 0) but for a constant factor, where N = V is the axis of a texel. */
static inline float lobe(const struct tile *tile, int texel, vec3s light, float alpha2)
{
	const float cosine = tile->axis[0][texel] * light.x + tile->axis[1][texel] * light.y +
	                     tile->axis[2][texel] * light.z;
	const float root = 1 + alpha2 - (1 - alpha2) * cosine;

	return (cosine + fabsf(cosine)) / (root * root);
}

/* Dividing by the solid angle, summed over the same cells, cancels most of their error. */
static void add_cell(struct tile *tile, const struct cell cell)
{
	const float alpha2 = tile->alpha * tile->alpha;

	for (int i = 0; i < TILE_TEXELS; i++) {
		const float weight = lobe(tile, i, cell.flux_centre, alpha2);
		tile->flux[0][i] += weight * cell.light.flux.r;
		tile->flux[1][i] += weight * cell.light.flux.g;
		tile->flux[2][i] += weight * cell.light.flux.b;
		tile->solid_angle[i] += lobe(tile, i, cell.centre, alpha2) * cell.light.solid_angle;
	}
}

static void gather(struct tile *tile, int depth, int x, int y)
{
	const struct cell *cell = &tile->tree->cells[depth][y * (tile->tree->side >> depth) + x];
	const float distance = MAX(glms_vec3_distance(cell->centre, tile->centre) - tile->radius, 0);
	const float reach2 = distance * distance + 4 * tile->alpha * tile->alpha;

	if (depth > 0 && cell->light.solid_angle > glm_pow2(tile->tree->opening_ratio) * reach2) {
		for (int i = 0; i < 4; i++)
			gather(tile, depth - 1, 2 * x + i % 2, 2 * y + i / 2);
	} else if (distance < GLM_SQRT2f + 0.5f * cell->light.solid_angle) {
		add_cell(tile, *cell);
	}
}

/* Inverts environment_level(). */
static float level_roughness(int level)
{
	return 1.5f - sqrtf(2.25f - 2.0f * (float)level / (ENVIRONMENT_LEVELS - 1));
}

/* A wide lobe opens few cells but ends sharply at its horizon, so it starts at smaller ones. */
static void convolve_tile(const struct quadtree *tree, int level, int left, int top, vec3s *map)
{
	const int side = tree->side >> level, roots = MIN(2 << level, side * 2);
	const float roughness = level_roughness(level);
	struct tile tile = {tree, roughness * roughness};
	vec3s axes[TILE_TEXELS];

	for (int i = 0; i < TILE_TEXELS; i++) {
		axes[i] = glms_vec3(octahedral_texel(left + i % TILE_SIDE, top + i / TILE_SIDE, side));
		tile.centre = glms_vec3_add(tile.centre, axes[i]);
	}
	tile.centre = glms_vec3_normalize(tile.centre);
	for (int i = 0; i < TILE_TEXELS; i++) {
		tile.radius = MAX(tile.radius, glms_vec3_distance(axes[i], tile.centre));
		for (int axis = 0; axis < 3; axis++)
			tile.axis[axis][i] = axes[i].raw[axis];
	}

	for (int i = 0; i < roots * roots; i++)
		gather(&tile, g_bit_nth_lsf(tree->side / roots, -1), i % roots, i / roots);
	for (int i = 0; i < TILE_TEXELS; i++)
		map[(top + i / TILE_SIDE) * side + left + i % TILE_SIDE] = glms_vec3_divs(
			VEC3(tile.flux[0][i], tile.flux[1][i], tile.flux[2][i]), tile.solid_angle[i]);
}

static void fill_level(const struct quadtree *tree, int level, vec3s *map)
{
	const int side = tree->side >> level;

	if (level == 0) {
		for (int i = 0; i < side * side; i++)
			map[i] =
				glms_vec3_divs(tree->cells[0][i].light.flux, tree->cells[0][i].light.solid_angle);
		return;
	}
	for (int top = 0; top < side; top += TILE_SIDE)
		for (int left = 0; left < side; left += TILE_SIDE)
			convolve_tile(tree, level, left, top, map);
}

/* Moves what a texel has above RGB9_E5's range to its neighbours. Returns whether there was any. */
static bool spill_once(vec3s *map, int side)
{
	static const int steps[4][2] = {{1, 0}, {0, 1}, {-1, 0}, {0, -1}};
	bool spilled = false;

	for (int i = 0; i < side * side; i++) {
		if (map[i].r <= RGB9E5_MAX && map[i].g <= RGB9E5_MAX && map[i].b <= RGB9E5_MAX)
			continue;

		const vec3s kept = glms_vec3_clamp(map[i], 0, RGB9E5_MAX);
		const vec3s excess = glms_vec3_sub(map[i], kept);
		map[i] = kept;
		for (int step = 0; step < 4; step++) {
			vec3s *next = &map[CLAMP(i / side + steps[step][1], 0, side - 1) * side +
			                   CLAMP(i % side + steps[step][0], 0, side - 1)];
			*next = vec3_step(*next, excess, 0.25f);
		}
		spilled = true;
	}
	return spilled;
}

static void encode_level(vec3s *map, int side, uint32_t *texels)
{
	for (int pass = 0; pass < SPILL_PASSES && spill_once(map, side); pass++)
		continue;
	for (int i = 0; i < side * side; i++)
		texels[i] = rgb9e5_encode(map[i]);
}

struct environment *environment_prefilter(const struct light_sample *samples, int side)
{
	enum { HARMONICS_DEPTH = 2 };
	uint32_t *texels = NULL;
	struct environment *environment = environment_create(side, &texels);
	struct quadtree tree = quadtree_build(samples, side);
	g_autofree vec3s *map = g_new0(vec3s, (size_t)side * side);
	struct light_moments moments = {0};

	for (int level = 0; level < ENVIRONMENT_LEVELS; level++) {
		fill_level(&tree, level, map);
		encode_level(map, side >> level, texels + environment_level_offset(side, level));
	}

	/* At a roughness of 1 the lobe is a cosine, so the last map is the exact irradiance over pi. */
	for (int i = 0; i < side * side >> 2 * HARMONICS_DEPTH; i++) {
		const struct cell *cell = &tree.cells[HARMONICS_DEPTH][i];
		light_moments_add(&moments, cell->flux_centre, cell->light.flux);
	}
	irradiance_fit(&moments, map, side >> (ENVIRONMENT_LEVELS - 1), environment->irradiance);

	for (int depth = 0; depth < MOST_DEPTHS; depth++)
		g_free(tree.cells[depth]);
	return environment;
}
