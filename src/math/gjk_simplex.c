#include "math/gjk_simplex.h"

enum { EDGES = SIMPLEX_CORNERS - 1 };

/* This is a point of the simplex. It uses doubles, because the direction of a millimetre's gap must
 * stay accurate across metres. */
struct barycentric {
	double weights[EDGES]; /* The older corners' weights; the newest has the remainder. */
	double gap[3];
};

static double dot(const double a[3], const double b[3])
{
	return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

static double determinant(const double a[3], const double b[3], const double c[3])
{
	return a[0] * (b[1] * c[2] - b[2] * c[1]) + a[1] * (b[2] * c[0] - b[0] * c[2]) +
	       a[2] * (b[0] * c[1] - b[1] * c[0]);
}

/* The apex is the newest corner's gap, and the edges lead from it to the older corners' gaps. */
struct fan {
	double apex[3], edges[EDGES][3];
};

/* Projects the origin onto the face that has the edges in the mask, by Cramer's rule. Returns
 * whether it falls within that face. */
static bool project(const struct fan *fan, unsigned mask, struct barycentric *point)
{
	double gram[EDGES][EDGES], wanted[EDGES];

	for (int i = 0; i < EDGES; i++) {
		wanted[i] = mask >> i & 1 ? -dot(fan->edges[i], fan->apex) : 0;
		for (int j = 0; j < EDGES; j++)
			gram[i][j] = mask >> i & mask >> j & 1 ? dot(fan->edges[i], fan->edges[j]) : i == j;
	}

	const double volume = determinant(gram[0], gram[1], gram[2]);
	double *weights = point->weights;
	for (int i = 0; i < EDGES; i++)
		weights[i] = determinant(wanted, gram[(i + 1) % EDGES], gram[(i + 2) % EDGES]) / volume;
	for (int axis = 0; axis < 3; axis++)
		point->gap[axis] = fan->apex[axis] + weights[0] * fan->edges[0][axis] +
		                   weights[1] * fan->edges[1][axis] + weights[2] * fan->edges[2][axis];
	return weights[0] >= 0 && weights[1] >= 0 && weights[2] >= 0 &&
	       weights[0] + weights[1] + weights[2] <= 1;
}

/* The newest corner was chosen for being nearer, so only the faces that contain it are tried. */
static struct barycentric nearest_point(const struct simplex *simplex, struct point_pair newest)
{
	struct fan fan = {0};
	struct barycentric best = {0}, point;

	for (int axis = 0; axis < 3; axis++) {
		best.gap[axis] = fan.apex[axis] = newest.b.raw[axis] - newest.a.raw[axis];
		for (int i = 0; i < simplex->count; i++)
			fan.edges[i][axis] = (double)simplex->corners[i].b.raw[axis] -
			                     simplex->corners[i].a.raw[axis] - fan.apex[axis];
	}
	for (unsigned mask = 1; mask < 1U << simplex->count; mask++)
		if (project(&fan, mask, &point) && dot(point.gap, point.gap) < dot(best.gap, best.gap))
			best = point;
	return best;
}

void simplex_add(struct simplex *simplex, struct point_pair corner)
{
	const struct barycentric point = nearest_point(simplex, corner);
	struct point_pair nearest = corner;
	int kept = 0;

	for (int i = 0; i < simplex->count; i++) {
		const struct point_pair older = simplex->corners[i];
		const float weight = (float)point.weights[i];

		nearest.a = vec3_step(nearest.a, glms_vec3_sub(older.a, corner.a), weight);
		nearest.b = vec3_step(nearest.b, glms_vec3_sub(older.b, corner.b), weight);
		if (weight > 0)
			simplex->corners[kept++] = older;
	}
	simplex->corners[kept] = corner;
	simplex->count = kept + 1;
	simplex->nearest = nearest;
	simplex->gap = VEC3((float)point.gap[0], (float)point.gap[1], (float)point.gap[2]);
}
