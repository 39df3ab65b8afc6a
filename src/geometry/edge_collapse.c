#include "geometry/edge_collapse.h"

#include <meshoptimizer.h>

/* A point with more triangles waits for its neighbours to remove some, which bounds a step's time.
 */
enum { MOST_TRIANGLES = 24 };

enum { NO_CORNER = -1 };

/* The limit on the error rises between these fractions of the mesh's size, by LIMIT_STEP after each
 * sweep that removes less than SLOW_SWEEP of the triangles. */
#define FIRST_LIMIT 1e-4f
#define LAST_LIMIT 0.05f
#define LIMIT_STEP 1.25f
#define SLOW_SWEEP 0.08f

/* Turning the normals of a square by one radian counts as an error of this share of its side. */
#define SHADING_WEIGHT 0.25f

/* A triangle's attributes miss by about twice as much beyond it as they would within it. */
#define MISS_WEIGHT 0.5f

/* A texture that slides a little is harder to see than an outline that moves as far. */
#define UV_WEIGHT 0.35f

/* Two normals at one point make a crease if their cosine is less. */
#define CREASE_COSINE 0.9f

/* Each bone is imagined to turn by about this many radians. */
#define BEND 0.3f

/* A collapse may turn a triangle by no more than the angle with this cosine. */
#define FLIP_COSINE 0.25f

/* Where a surface passes through another layer, a patch changes colour. That counts as an error of
 * this share of the side of a square as large as the collapse's triangles. */
#define PATCH_WEIGHT 0.5f

/* A corner leaves the plane of its old triangle by about twice as much as the surface moves. */
#define TRAVEL 0.5f

/* Layers hold some triangles back. Up to this share more than was asked for may remain, since
 * making up for them elsewhere would cost a whole step in the error. */
#define HELD_SHARE 0.03f

/* Rounding alone moves a flat surface by up to this fraction of the mesh's size. */
#define ROUNDING 1e-6f

/* Garland and Heckbert's weighted sum of squared distances from planes. */
struct quadric {
	double xx, yy, zz, xy, xz, yz, x, y, z, constant;
	double weight;
};

struct point_state {
	vec3s position;
	vec3s morph; /* The sum of its morph deltas, each turned its own arbitrary way. */
	vec3s spin;  /* The weighted mean of its bones' arbitrary rotation vectors. */
	int submesh;

	/* The members above tell points apart. */
	vec3s pivot;       /* The nearest origin among its bones. */
	int first_corner;  /* It starts a list through `next_corners`, which may hold collapsed ones. */
	int changed_sweep; /* The last sweep in which its triangles changed. */
	struct quadric quadric;
};

struct vertex_attributes {
	vec3s normal;
	vec4s uvs; /* Both sets, scaled so that they measure lengths on the surface. */
};

/* One triangle at a point. Its vertices and points start with that point's. */
struct blade {
	int corner;
	uint16_t vertices[3], points[3];
	vec3s edges[2], facing;
};

/* All the triangles at a point. */
struct fan {
	int point, count;
	struct blade blades[MOST_TRIANGLES];
};

/* Moves a fan's point to a neighbour. Each blade then has the vertex that is given here. */
struct collapse {
	int target;
	float cost; /* The squared error. */
	uint16_t vertices[MOST_TRIANGLES];
	struct clearance clearance; /* What it leaves of the point's clearance. */
};

static void quadric_add_plane(struct quadric *quadric, vec3s normal, vec3s through, double weight)
{
	const double x = normal.x, y = normal.y, z = normal.z;
	const double offset = -(x * through.x + y * through.y + z * through.z);

	quadric->xx += weight * x * x;
	quadric->yy += weight * y * y;
	quadric->zz += weight * z * z;
	quadric->xy += weight * x * y;
	quadric->xz += weight * x * z;
	quadric->yz += weight * y * z;
	quadric->x += weight * x * offset;
	quadric->y += weight * y * offset;
	quadric->z += weight * z * offset;
	quadric->constant += weight * offset * offset;
	quadric->weight += weight;
}

static struct quadric quadric_sum(const struct quadric *a, const struct quadric *b)
{
	return (struct quadric){a->xx + b->xx,        a->yy + b->yy,
	                        a->zz + b->zz,        a->xy + b->xy,
	                        a->xz + b->xz,        a->yz + b->yz,
	                        a->x + b->x,          a->y + b->y,
	                        a->z + b->z,          a->constant + b->constant,
	                        a->weight + b->weight};
}

/* Returns the mean squared distance of a position from the planes. */
static float quadric_error(const struct quadric *q, vec3s position)
{
	const double x = position.x, y = position.y, z = position.z;
	const double sum = x * (q->xx * x + 2 * (q->xy * y + q->xz * z + q->x)) +
	                   y * (q->yy * y + 2 * (q->yz * z + q->y)) + z * (q->zz * z + 2 * q->z) +
	                   q->constant;
	return (float)(fabs(sum) / (q->weight + DBL_MIN));
}

/* Returns a vector of about unit length, which is unlike those of other numbers. */
static vec3s arbitrary_vector(int number)
{
	const float n = (float)number;
	return VEC3(sinf(2.4f * n), 0.8f * sinf(3.9f * n + 1), cosf(2.4f * n));
}

/* A sum of morphs in unrelated directions has about the error of all of them together. */
static void sum_morphs(struct simplifier *simplifier)
{
	const struct mesh *mesh = simplifier->mesh;

	for (int i = 0; i < mesh->morphs.count; i++) {
		const mat4s turn = glms_rotate_make((float)i, arbitrary_vector(i));
		array_for_each(delta, &mesh->morphs.items[i].deltas) {
			vec3s *sum = &simplifier->states[delta->vertex].morph;
			*sum = vec3_step(*sum, mat4_direction(turn, delta->position), 1 / simplifier->size);
		}
	}
}

static vec3s in_own_units(const struct simplifier *simplifier, vec3s position)
{
	return glms_vec3_divs(glms_vec3_sub(position, simplifier->mesh->bounds.min), simplifier->size);
}

static void blend_bones(struct simplifier *simplifier)
{
	const struct mesh *mesh = simplifier->mesh;
	vec3s spins[MESH_MAX_BONES] = {0}, origins[MESH_MAX_BONES] = {0};

	for (int i = 0; i < mesh->bones.count; i++) {
		spins[i] = glms_vec3_scale(arbitrary_vector(i), BEND);
		origins[i] =
			in_own_units(simplifier, mat4_origin(glms_mat4_inv(mesh->bones.items[i].inverse_bind)));
	}
	for (int i = 0; i < mesh->vertices.count; i++) {
		const struct vertex *vertex = &mesh->vertices.items[i];
		struct point_state *state = &simplifier->states[i];

		state->spin = spins[vertex->bones[0]];
		state->pivot = origins[vertex->bones[0]];
		for (int n = 1; n < VERTEX_BONES && vertex->weights[n - 1]; n++) {
			const int bone = vertex->bones[n];
			state->spin =
				vec3_step(state->spin, glms_vec3_sub(spins[bone], spins[vertex->bones[0]]),
			              (float)vertex->weights[n - 1] / UINT8_MAX);
			if (glms_vec3_distance2(origins[bone], state->position) <
			    glms_vec3_distance2(state->pivot, state->position))
				state->pivot = origins[bone];
		}

		/* An origin that is far off or not finite says nothing about where the joint bends. */
		if (!(glms_vec3_distance2(state->pivot, state->position) < 1))
			state->pivot = state->position;
	}
}

/* Returns, for each vertex, the first that has the same bytes in all the streams. The caller frees
 * the array. */
static unsigned *find_equals(int count, const struct meshopt_Stream *streams, int stream_count)
{
	const int padded = (count + 2) / 3 * 3; /* meshoptimizer takes only whole triangles. */
	unsigned *firsts = g_new0(unsigned, padded);

	for (int i = 0; i < count; i++)
		firsts[i] = i;
	meshopt_generateShadowIndexBufferMulti(firsts, firsts, padded, count, streams, stream_count);
	return firsts;
}

/* Submeshes share no point, since each may be drawn on its own, and at its own level. */
static void describe_vertices(struct simplifier *simplifier)
{
	const struct mesh *mesh = simplifier->mesh;
	struct point_state *states = simplifier->states;

	for (int i = 0; i < mesh->vertices.count; i++) {
		states[i].position = in_own_units(simplifier, mesh->vertices.items[i].position);
		states[i].first_corner = NO_CORNER;
	}
	for (int i = 0, submesh = 0; i < mesh->indices.count; i++) {
		while (i == mesh->submeshes.items[submesh].end)
			submesh++;
		states[mesh->indices.items[i]].submesh = submesh;
	}
	sum_morphs(simplifier);
	blend_bones(simplifier);
}

/* Finds the vertices' points, and welds those that are alike in every way. */
static void find_points(struct simplifier *simplifier)
{
	const struct mesh *mesh = simplifier->mesh;
	const struct meshopt_Stream streams[] = {
		{simplifier->states, offsetof(struct point_state, pivot), sizeof(struct point_state)},
		{mesh->vertices.items, sizeof(struct vertex), sizeof(struct vertex)},
	};
	g_autofree unsigned *points = find_equals(mesh->vertices.count, streams, 1);
	g_autofree unsigned *welded = find_equals(mesh->vertices.count, streams, 2);

	for (int i = 0; i < mesh->vertices.count; i++)
		simplifier->points[i] = (uint16_t)points[i];
	for (int i = 0; i < mesh->indices.count; i++)
		simplifier->corners[i] = (uint16_t)welded[mesh->indices.items[i]];
}

static inline struct blade blade_at(const struct simplifier *simplifier, int corner)
{
	const int place = corner % 3;
	struct blade blade = {corner};

	for (int i = 0; i < 3; i++) {
		blade.vertices[i] = simplifier->corners[corner + i - (place + i < 3 ? 0 : 3)];
		blade.points[i] = simplifier->points[blade.vertices[i]];
	}
	for (int i = 0; i < 2; i++)
		blade.edges[i] = glms_vec3_sub(simplifier->states[blade.points[i + 1]].position,
		                               simplifier->states[blade.points[0]].position);
	blade.facing = glms_vec3_cross(blade.edges[0], blade.edges[1]);
	return blade;
}

static void remove_triangle(struct simplifier *simplifier, int corner)
{
	for (int i = 0; i < 3; i++)
		simplifier->corners[corner - corner % 3 + i] = COLLAPSED;
	simplifier->triangles--;
}

static void link_corner(struct simplifier *simplifier, int corner, int point)
{
	simplifier->next_corners[corner] = simplifier->states[point].first_corner;
	simplifier->states[point].first_corner = corner;
}

static uint64_t scramble(uint64_t point)
{
	const uint64_t product = (point + 1) * UINT64_C(0x9e3779b97f4a7c15);
	return product ^ product >> 29;
}

/* Gives each point its triangles and their planes. A point is on a border if the edges that leave
 * it are not those that reach it, which a sum of hashes tells. */
static void link_triangles(struct simplifier *simplifier)
{
	const struct mesh *mesh = simplifier->mesh;
	g_autofree uint64_t *open_edges = g_new0(uint64_t, mesh->vertices.count);

	for (int first = 0; first < mesh->indices.count; first += 3) {
		const struct blade blade = blade_at(simplifier, first);
		const uint16_t *points = blade.points;
		const float area = glms_vec3_norm(blade.facing);
		struct quadric plane = {0};

		if (points[0] == points[1] || points[1] == points[2] || points[2] == points[0]) {
			remove_triangle(simplifier, first);
			continue;
		}
		/* By its area, a plate's thin rim would count for nothing beside its face. */
		if (area > 0)
			quadric_add_plane(&plane, glms_vec3_divs(blade.facing, area),
			                  simplifier->states[points[0]].position, sqrtf(area));
		for (int i = 0; i < 3; i++) {
			struct quadric *quadric = &simplifier->states[points[i]].quadric;
			*quadric = quadric_sum(quadric, &plane);
			link_corner(simplifier, first + i, points[i]);
			open_edges[points[i]] += scramble(points[(i + 1) % 3]) - scramble(points[(i + 2) % 3]);
		}
	}
	for (int i = 0; i < mesh->vertices.count; i++)
		simplifier->on_border[i] = open_edges[i] != 0;
}

static float uv_area(vec2s a, vec2s b, vec2s c)
{
	return fabsf(glms_vec2_cross(glms_vec2_sub(b, a), glms_vec2_sub(c, a)));
}

/* A UV set has one scale for the whole mesh. Where it is stretched further, the texture is blurred
 * and may slide further too. The UVs of a palette have no area, and so the scale has a limit. */
static void find_attributes(struct simplifier *simplifier)
{
	const struct mesh *mesh = simplifier->mesh;
	const struct vertex *vertices = mesh->vertices.items;
	float area = 0, first = 0, second = 0;

	for (int i = 0; i < mesh->indices.count; i += 3) {
		const uint16_t *triangle = &mesh->indices.items[i];
		const struct vertex *a = &vertices[triangle[0]], *b = &vertices[triangle[1]],
							*c = &vertices[triangle[2]];
		area += glms_vec3_norm(blade_at(simplifier, i).facing);
		first += uv_area(a->uv, b->uv, c->uv);
		second += uv_area(a->second_uv, b->second_uv, c->second_uv);
	}
	first = UV_WEIGHT * fminf(sqrtf(area / first), 2);
	second = UV_WEIGHT * fminf(sqrtf(area / second), 2);
	for (int i = 0; i < mesh->vertices.count; i++)
		simplifier->attributes[i] = (struct vertex_attributes){
			glms_vec3_normalize(vertices[i].normal),
			{{first * vertices[i].uv.x, first * vertices[i].uv.y, second * vertices[i].second_uv.x,
		      second * vertices[i].second_uv.y}}};
}

/* Returns false if the point has too many triangles. It drops collapsed ones from the list. */
static bool gather_fan(struct simplifier *simplifier, int point, struct fan *fan)
{
	fan->point = point;
	fan->count = 0;
	for (int *link = &simplifier->states[point].first_corner; *link != NO_CORNER;) {
		if (simplifier->corners[*link] == COLLAPSED) {
			*link = simplifier->next_corners[*link];
			continue;
		}
		if (fan->count == MOST_TRIANGLES)
			return false;
		fan->blades[fan->count++] = blade_at(simplifier, *link);
		link = &simplifier->next_corners[*link];
	}
	return true;
}

/* A mere crease is no seam, since its planes hold it in place, unless it folds right back. */
static bool is_seam(const struct mesh *mesh, int one, int other)
{
	const struct vertex *a = &mesh->vertices.items[one], *b = &mesh->vertices.items[other];

	return !glms_vec2_eqv(a->uv, b->uv) || !glms_vec2_eqv(a->second_uv, b->second_uv) ||
	       !vertex_same_color(a, b) || a->params.gloss != b->params.gloss ||
	       a->tangent[3] != b->tangent[3] || glms_vec3_dot(a->normal, b->normal) < -0.5f;
}

static bool is_crease(const struct simplifier *simplifier, int one, int other)
{
	return glms_vec3_dot(simplifier->attributes[one].normal, simplifier->attributes[other].normal) <
	       CREASE_COSINE;
}

/* Each edge of a seam adds an upright plane to both its ends, so that the seam keeps its course. */
static void hold_seams(struct simplifier *simplifier, const struct fan *fan)
{
	const vec3s position = simplifier->states[fan->point].position;

	for (const struct blade *a = fan->blades; a < fan->blades + fan->count; a++)
		for (const struct blade *b = fan->blades; b < fan->blades + fan->count; b++) {
			if (a->points[1] != b->points[2] ||
			    !is_seam(simplifier->mesh, a->vertices[0], b->vertices[0]))
				continue;

			const vec3s across =
				glms_vec3_normalize(glms_vec3_cross(a->edges[0], glms_vec3_normalize(a->facing)));
			for (int end = 0; end < 2; end++)
				quadric_add_plane(&simplifier->states[a->points[end]].quadric, across, position,
				                  glms_vec3_norm(a->edges[0]));
		}
}

static void find_seams(struct simplifier *simplifier)
{
	const int count = simplifier->mesh->vertices.count;
	g_autofree bool *shared = g_new0(bool, count);
	struct fan fan;

	for (int i = 0; i < count; i++)
		shared[simplifier->points[i]] |=
			simplifier->points[i] != i && is_seam(simplifier->mesh, i, simplifier->points[i]);
	for (int i = 0; i < count; i++)
		if (shared[i] && gather_fan(simplifier, i, &fan))
			hold_seams(simplifier, &fan);
}

static float find_crease_share(const struct simplifier *simplifier)
{
	const int count = simplifier->mesh->vertices.count;
	int points = 0, creases = 0;

	for (int i = 0; i < count; i++) {
		points += simplifier->points[i] == i;
		creases += is_crease(simplifier, i, simplifier->points[i]);
	}
	return fminf((float)creases / (float)points, 1);
}

static void gather_clearances(struct simplifier *simplifier, const struct clearance *by_vertex)
{
	const int count = simplifier->mesh->vertices.count;

	for (int i = 0; i < count; i++)
		simplifier->clearances[i] = UNLIMITED_CLEARANCE;
	for (int i = 0; by_vertex && i < count; i++) {
		struct clearance *own = &simplifier->clearances[simplifier->points[i]];
		*own = clearance_least(*own, by_vertex[i]);
		simplifier->has_layers |= clearance_is_limited(*own);
	}
}

void simplifier_init(struct simplifier *simplifier, const struct mesh *mesh,
                     const struct clearance *clearances)
{
	*simplifier = (struct simplifier){
		.mesh = mesh,
		.corners = g_new(uint16_t, mesh->indices.count),
		.points = g_new(uint16_t, mesh->vertices.count),
		.on_border = g_new(bool, mesh->vertices.count),
		.triangles = mesh->indices.count / 3,
		.clearances = g_new(struct clearance, mesh->vertices.count),
		.states = g_new0(struct point_state, mesh->vertices.count),
		.attributes = g_new(struct vertex_attributes, mesh->vertices.count),
		.next_corners = g_new(int, mesh->indices.count),
		.costs = g_new0(float, mesh->vertices.count),
		.size = 2 * glms_vec3_max(bounds_half_size(mesh->bounds)),
		.limit = FIRST_LIMIT * FIRST_LIMIT,
	};
	describe_vertices(simplifier);
	find_points(simplifier);
	gather_clearances(simplifier, clearances);
	find_attributes(simplifier);
	link_triangles(simplifier);
	find_seams(simplifier);
	simplifier->crease_share = find_crease_share(simplifier);
}

void simplifier_finish(struct simplifier *simplifier)
{
	g_free(simplifier->corners);
	g_free(simplifier->points);
	g_free(simplifier->on_border);
	g_free(simplifier->clearances);
	g_free(simplifier->states);
	g_free(simplifier->attributes);
	g_free(simplifier->next_corners);
	g_free(simplifier->costs);
}

/* Returns which of the blade's outer corners lies at the point, or 0 if neither does. */
static int corner_at(const struct blade *blade, int point)
{
	return blade->points[1] == point ? 1 : blade->points[2] == point ? 2 : 0;
}

static bool flips_triangle(const struct fan *fan, int target, vec3s step)
{
	for (const struct blade *blade = fan->blades; blade < fan->blades + fan->count; blade++) {
		if (corner_at(blade, target))
			continue;

		const vec3s facing = glms_vec3_cross(glms_vec3_sub(blade->edges[0], step),
		                                     glms_vec3_sub(blade->edges[1], step));
		if (glms_vec3_dot(facing, blade->facing) <
		    FLIP_COSINE * glms_vec3_norm(facing) * glms_vec3_norm(blade->facing))
			return true;
	}
	return false;
}

/* A vertex merges with the one at the far end of its edge to the target, or failing that with one
 * there that looks like it. If there is none, or if a seam starts there, it moves to the target as
 * it is. So no triangle comes to span a seam. */
static uint16_t match_vertex(const struct simplifier *simplifier, const struct fan *fan, int target,
                             uint16_t vertex)
{
	uint16_t along_edge = COLLAPSED, alike = vertex;

	for (const struct blade *blade = fan->blades; blade < fan->blades + fan->count; blade++) {
		const int corner = corner_at(blade, target);
		const uint16_t far = blade->vertices[corner];

		if (!corner)
			continue;
		if (blade->vertices[0] == vertex)
			along_edge = along_edge == COLLAPSED || along_edge == far ? far : vertex;
		else if (!is_crease(simplifier, vertex, far) &&
		         !is_seam(simplifier->mesh, vertex, blade->vertices[0]))
			alike = far;
	}
	return along_edge == COLLAPSED ? alike : along_edge;
}

static void match_vertices(const struct simplifier *simplifier, const struct fan *fan,
                           struct collapse *collapse)
{
	for (int i = 0; i < fan->count; i++) {
		const uint16_t vertex = fan->blades[i].vertices[0];

		collapse->vertices[i] = i > 0 && vertex == fan->blades[i - 1].vertices[0]
		                            ? collapse->vertices[i - 1]
		                            : match_vertex(simplifier, fan, collapse->target, vertex);
	}
}

/* Returns how far bending and morphing move a point, relative to the fan's centre. */
static inline vec3s motion_of(const struct point_state *state, const struct point_state *centre)
{
	return glms_vec3_add(glms_vec3_sub(state->morph, centre->morph),
	                     glms_vec3_cross(glms_vec3_sub(state->spin, centre->spin),
	                                     glms_vec3_sub(state->position, centre->pivot)));
}

/* This is Hoppe's memoryless metric. Each triangle extends its attributes linearly to the target,
 * and they are compared with those that it would get there. It sets `drift` to the root mean square
 * of the part that is due to bones and morphs. */
static float attribute_cost(const struct simplifier *simplifier, const struct fan *fan,
                            const struct collapse *collapse, vec3s step, float *drift)
{
	const struct point_state *states = simplifier->states, *centre = &states[fan->point];
	const vec3s target_motion = motion_of(&states[collapse->target], centre);
	float area = FLT_MIN, sliding = 0, moving = 0, shading = 0;

	for (int i = 0; i < fan->count; i++) {
		const struct blade *blade = &fan->blades[i];
		const float square = glms_vec3_norm2(blade->facing), own_area = sqrtf(square) / 2;
		if (square < FLT_MIN)
			continue;

		const vec3s across = glms_vec3_divs(glms_vec3_cross(blade->facing, step), square);
		const float u = glms_vec3_dot(blade->edges[1], across),
					v = -glms_vec3_dot(blade->edges[0], across);
		const float shares[] = {u + v - 1, -u, -v};
		struct vertex_attributes miss = simplifier->attributes[collapse->vertices[i]];
		vec3s motion = target_motion;

		for (int n = 0; n < 3; n++) {
			const struct vertex_attributes *own = &simplifier->attributes[blade->vertices[n]];
			miss.normal = vec3_step(miss.normal, own->normal, shares[n]);
			miss.uvs = glms_vec4_muladds(own->uvs, shares[n], miss.uvs);
			if (n > 0)
				motion = vec3_step(motion, motion_of(&states[blade->points[n]], centre), shares[n]);
		}
		area += own_area;
		sliding += own_area * glms_vec4_norm2(miss.uvs);
		moving += own_area * glms_vec3_norm2(motion);
		shading += own_area * glms_vec3_norm2(miss.normal);
	}
	*drift = fmaxf(MISS_WEIGHT * sqrtf(moving / area) - ROUNDING, 0);
	return MISS_WEIGHT * MISS_WEIGHT * (sliding + moving) / area +
	       SHADING_WEIGHT * SHADING_WEIGHT * shading;
}

/* Returns how far the fan's triangles rise and sink, at most, when their shared corner takes a
 * step. A convex surface only sinks, so the layer beneath a label simplifies freely. */
static struct clearance travel_of(const struct fan *fan, vec3s step)
{
	struct clearance travel = {0};

	for (const struct blade *blade = fan->blades; blade < fan->blades + fan->count; blade++) {
		const float height =
			TRAVEL * glms_vec3_dot(blade->facing, step) / (glms_vec3_norm(blade->facing) + FLT_MIN);

		travel.above = MAX(travel.above, height - ROUNDING);
		travel.below = MAX(travel.below, -height - ROUNDING);
	}
	return travel;
}

static float area_of(const struct fan *fan)
{
	float area = 0;

	for (int i = 0; i < fan->count; i++)
		area += glms_vec3_norm(fan->blades[i].facing) / 2;
	return area;
}

/* Spends the point's clearance on a collapse, and charges for the patch that shows if it runs out.
 * `drift` is the error under bending and morphing, which may go either way. */
static void spend_clearance(const struct simplifier *simplifier, const struct fan *fan,
                            struct collapse *collapse, vec3s step, float drift)
{
	struct clearance *left = &collapse->clearance;

	*left = simplifier->clearances[fan->point];
	if (!clearance_is_limited(*left))
		return;

	const struct clearance travel = travel_of(fan, step);
	left->above -= (travel.above + drift) * simplifier->size;
	left->below -= (travel.below + drift) * simplifier->size;
	if (left->above < 0 || left->below < 0)
		collapse->cost = fmaxf(collapse->cost, PATCH_WEIGHT * PATCH_WEIGHT * area_of(fan));
}

static int index_of_least(const float *numbers, int count)
{
	int least = 0;
	for (int i = 1; i < count; i++)
		least = numbers[i] < numbers[least] ? i : least;
	return least;
}

/* Tries the neighbours in the order of the harm to the shape, which is quick to find, and returns
 * the first collapse within the limit. If there is none, its cost is a lower bound for them all. */
static struct collapse find_collapse(const struct simplifier *simplifier, const struct fan *fan)
{
	const struct point_state *states = simplifier->states;
	float shape_costs[MOST_TRIANGLES] = {0}, least = INFINITY;

	for (int i = 0; i < fan->count; i++)
		shape_costs[i] =
			quadric_error(&states[fan->point].quadric, states[fan->blades[i].points[1]].position);
	for (;;) {
		const int next = index_of_least(shape_costs, fan->count);
		const struct blade *blade = &fan->blades[next];
		struct collapse collapse = {blade->points[1], shape_costs[next]};
		float drift;

		if (!(collapse.cost <= simplifier->limit))
			return (struct collapse){.cost = fminf(least, collapse.cost)};
		shape_costs[next] = INFINITY;
		if (flips_triangle(fan, collapse.target, blade->edges[0]))
			continue;
		match_vertices(simplifier, fan, &collapse);
		collapse.cost += attribute_cost(simplifier, fan, &collapse, blade->edges[0], &drift);
		spend_clearance(simplifier, fan, &collapse, blade->edges[0], drift);
		if (collapse.cost <= simplifier->limit)
			return collapse;
		least = fminf(least, collapse.cost);
	}
}

static void apply_collapse(struct simplifier *simplifier, const struct fan *fan,
                           const struct collapse *collapse)
{
	struct point_state *states = simplifier->states, *target = &states[collapse->target];

	for (int i = 0; i < fan->count; i++) {
		const struct blade *blade = &fan->blades[i];

		states[blade->points[1]].changed_sweep = simplifier->sweep;
		if (isinf(simplifier->costs[blade->points[1]]))
			simplifier->costs[blade->points[1]] = 0;
		if (corner_at(blade, collapse->target)) {
			remove_triangle(simplifier, blade->corner);
			continue;
		}
		simplifier->corners[blade->corner] = collapse->vertices[i];
		simplifier->points[collapse->vertices[i]] = (uint16_t)collapse->target;
		link_corner(simplifier, blade->corner, collapse->target);
	}
	target->quadric = quadric_sum(&target->quadric, &states[fan->point].quadric);
	simplifier->clearances[collapse->target] =
		clearance_least(simplifier->clearances[collapse->target], collapse->clearance);
	states[fan->point].first_corner = NO_CORNER;
	simplifier->error = fmaxf(simplifier->error, sqrtf(collapse->cost) * simplifier->size);
}

/* The neighbours of a collapse wait for the next sweep, so that the mesh thins evenly. Their costs
 * seldom fall, so only those that could not move at all are tried again early. */
static void sweep(struct simplifier *simplifier, int fewest)
{
	struct fan fan;

	simplifier->sweep++;
	for (int point = 0; point < simplifier->mesh->vertices.count && simplifier->triangles > fewest;
	     point++) {
		float *cost = &simplifier->costs[point];
		if (*cost > simplifier->limit ||
		    simplifier->states[point].changed_sweep == simplifier->sweep)
			continue;

		*cost = INFINITY;
		if (simplifier->on_border[point] || !gather_fan(simplifier, point, &fan) || fan.count == 0)
			continue;

		const struct collapse collapse = find_collapse(simplifier, &fan);
		if (collapse.cost <= simplifier->limit)
			apply_collapse(simplifier, &fan, &collapse);
		else
			*cost = collapse.cost;
	}
}

bool simplifier_reduce(struct simplifier *simplifier, int triangles)
{
	const float enough = (float)triangles * (simplifier->has_layers ? 1 + HELD_SHARE : 1);

	while (simplifier->triangles > triangles && simplifier->limit <= LAST_LIMIT * LAST_LIMIT) {
		const float before = (float)simplifier->triangles;

		sweep(simplifier, triangles);
		if ((float)simplifier->triangles < (1 - SLOW_SWEEP) * before)
			continue;
		if ((float)simplifier->triangles <= enough)
			return true;
		simplifier->limit *= LIMIT_STEP * LIMIT_STEP;
	}
	return simplifier->triangles <= triangles;
}
