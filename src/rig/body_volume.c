#include "rig/body_volume.h"

#include "base/array.h"

/* A point within this fraction of its cell's outermost one is on the surface, and not under it. */
#define OUTER_LAYER 0.85f

/* Skin that is this many times farther out than the median is a tail, a wing or a pigtail. */
#define FARTHEST_SKIN 1.6f

struct posed_volume volume_pose(const struct body_volume *volume, const mat4s *worlds,
                                const versors *rotations)
{
	const vec3s bottom = joint_point_position(volume->core[0], worlds);
	const vec3s top = joint_point_position(volume->core[2], worlds);
	struct posed_volume posed = {
		.volume = volume,
		.bottom = bottom,
		.chord = glms_vec3_sub(top, bottom),
		.sag = glms_vec3_sub(joint_point_position(volume->core[1], worlds),
	                         glms_vec3_center(bottom, top)),
	};

	posed.gradient = glms_vec3_divs(posed.chord, fmaxf(glms_vec3_norm2(posed.chord), FLT_MIN));
	posed.turns[0] =
		rotation_mul(rotations[volume->core[0].joint], rotation_inverse(volume->t_pose[0]));
	posed.turns[1] =
		rotation_mul(rotations[volume->core[2].joint], rotation_inverse(volume->t_pose[1]));
	return posed;
}

struct table_place {
	float row, column;
};

/* Returns a value from -1 to 1 that rises with the angle of (run, rise), and needs no arc tangent.
 */
static float pseudo_angle(float rise, float run)
{
	const float ratio = rise / (fabsf(rise) + fabsf(run));
	return fabsf(ratio) <= 1 ? ratio : 0;
}

static struct table_place place_of(const struct posed_volume *posed, struct volume_ray ray)
{
	const vec3s local =
		glms_vec3_lerp(rotation_apply(rotation_inverse(posed->turns[0]), ray.offset),
	                   rotation_apply(rotation_inverse(posed->turns[1]), ray.offset), ray.along);
	const float shaft = (float)posed->volume->shaft_rows, cap = (VOLUME_ROWS - 1 - shaft) / 2;
	const float latitude = pseudo_angle(local.y, sqrtf(local.x * local.x + local.z * local.z));
	const float sideways = pseudo_angle(local.x, local.z);

	return (struct table_place){cap * (1 + latitude) + shaft * (ray.along > 0 ? ray.along : 0),
	                            (local.z > 0 ? 1 - sideways : 3 + sideways) * VOLUME_COLUMNS / 4};
}

float volume_radius(const struct posed_volume *posed, struct volume_ray ray)
{
	const struct table_place place = place_of(posed, ray);
	const int row = MIN((int)place.row, VOLUME_ROWS - 2), column = (int)place.column;
	const int before = column % VOLUME_COLUMNS, after = (column + 1) % VOLUME_COLUMNS;
	const float *below = posed->volume->radii[row], *above = posed->volume->radii[row + 1];
	const float across = place.column - (float)column;

	return glm_lerp(glm_lerp(below[before], below[after], across),
	                glm_lerp(above[before], above[after], across), place.row - (float)row);
}

enum { CELLS = VOLUME_ROWS * VOLUME_COLUMNS };

static int nearest_cell(struct table_place place)
{
	return (int)(place.row + 0.5f) * VOLUME_COLUMNS + (int)(place.column + 0.5f) % VOLUME_COLUMNS;
}

/* Writes the mean distance of each cell's outer layer, or 0 for a cell that has no points. */
static void measure_cells(const struct posed_volume *posed, const vec3s *points, int count,
                          float *radii)
{
	g_autofree int *cells = g_new(int, count);
	g_autofree float *distances = g_new(float, count);
	float outermost[CELLS] = {0}, sums[CELLS] = {0}, counts[CELLS] = {0};

	for (int i = 0; i < count; i++) {
		const struct volume_ray ray = volume_ray_to(posed, points[i]);
		cells[i] = nearest_cell(place_of(posed, ray));
		distances[i] = glms_vec3_norm(ray.offset);
		outermost[cells[i]] = fmaxf(outermost[cells[i]], distances[i]);
	}
	for (int i = 0; i < count; i++) {
		if (distances[i] >= OUTER_LAYER * outermost[cells[i]]) {
			sums[cells[i]] += distances[i];
			counts[cells[i]]++;
		}
	}
	for (int cell = 0; cell < CELLS; cell++)
		radii[cell] = sums[cell] / fmaxf(counts[cell], 1);
}

static float median_radius(const float *radii)
{
	float measured[CELLS];
	int count = 0;

	for (int cell = 0; cell < CELLS; cell++)
		if (radii[cell] > 0)
			measured[count++] = radii[cell];
	qsort(measured, count, sizeof(*measured), floats_ascending);
	return count ? measured[count / 2] : 0;
}

/* Returns the mean of the cells around one that have a radius, or 0. A pole is one point, so all
 * of its row is around it. */
static float mean_around(const float *radii, int cell)
{
	const int row = cell / VOLUME_COLUMNS;
	const bool is_pole = row == 0 || row == VOLUME_ROWS - 1;
	const int first = is_pole ? 0 : cell + VOLUME_COLUMNS - 1, width = is_pole ? VOLUME_COLUMNS : 3;
	float sum = 0, count = 0;

	for (int near = MAX(row - 1, 0); near <= MIN(row + 1, VOLUME_ROWS - 1); near++) {
		for (int column = first; column < first + width; column++) {
			const float radius = radii[near * VOLUME_COLUMNS + column % VOLUME_COLUMNS];
			sum += radius;
			count += (float)(radius > 0);
		}
	}
	return sum / fmaxf(count, 1);
}

/* The skin has holes where the neck and the limbs join it. Each round closes them by one cell. */
static void fill_holes(float *radii)
{
	for (int round = 0; round < VOLUME_ROWS; round++) {
		float before[CELLS];
		memcpy(before, radii, sizeof(before));
		for (int cell = 0; cell < CELLS; cell++)
			if (before[cell] == 0)
				radii[cell] = mean_around(before, cell);
	}
}

/* A step in the table would jolt an arm that slides over it. Pits are filled, but peaks are only
 * halved, so that most of a nose stays. */
static void smooth(float *radii)
{
	float before[CELLS];

	memcpy(before, radii, sizeof(before));
	for (int cell = 0; cell < CELLS; cell++) {
		const bool is_pole = cell < VOLUME_COLUMNS || cell >= CELLS - VOLUME_COLUMNS;
		const float mean = mean_around(before, cell);
		radii[cell] = is_pole ? mean : fmaxf(mean, (before[cell] + mean) / 2);
	}
}

void volume_fit(struct body_volume *volume, const mat4s *worlds, const versors *rotations,
                const vec3s *points, int count)
{
	volume->t_pose[0] = rotations[volume->core[0].joint];
	volume->t_pose[1] = rotations[volume->core[2].joint];

	const struct posed_volume posed = volume_pose(volume, worlds, rotations);
	float radii[CELLS];
	measure_cells(&posed, points, count, radii);

	const float farthest = FARTHEST_SKIN * median_radius(radii);
	for (int cell = 0; cell < CELLS; cell++)
		radii[cell] = fminf(radii[cell], farthest);
	fill_holes(radii);

	smooth(radii);
	memcpy(volume->radii, radii, sizeof(radii));
	for (int cell = 0; cell < CELLS; cell++)
		volume->largest_radius = fmaxf(volume->largest_radius, radii[cell]);
}
