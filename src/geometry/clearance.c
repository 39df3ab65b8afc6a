/* Casts a short ray both ways from the middle of a triangle at each vertex. A hit limits both
 * triangles, so a small label is noticed by the large triangle beneath it too. */
#include "geometry/clearance.h"

#include "geometry/bvh.h"
#include "scene/bone_palette.h"

/* Layers that are further apart than this share of the model's size are not looked for. No level
 * that is drawn has much more error. */
#define WIDEST_GAP 0.01f

/* Surfaces are layers if the cosine between them is greater. Where they meet more steeply, an error
 * only shifts the line along which they cross. */
#define PARALLEL_COSINE 0.95f

/* A ray that passes along an edge must not slip between its two triangles. */
#define EDGE_MARGIN 1e-3f

/* A triangle in the model's frame. */
struct face {
	vec3s normal;
	int vertices[3]; /* They are numbered through all the meshes. */
	float to_mesh;   /* It turns a height into the mesh's units, and is negative if mirrored. */
	uint32_t paint;  /* A hash of its colour and, if that is not all, its material. */
	bool two_sided;
};

struct survey {
	vec3s *positions;             /* By vertex, in the model's frame. */
	struct clearance *clearances; /* By vertex. */
	int vertex_count;
	ARRAY(struct face) faces;
	ARRAY(struct bvh_item) boxes; /* Each has the index of a face for its id. */
	struct bounds bounds;
};

static uint32_t hash_with(uint32_t hash, int number)
{
	const uint32_t product = (hash + (uint32_t)number) * UINT32_C(0x9e3779b1);
	return product ^ product >> 15;
}

/* An untextured material's colour is in its vertices, unless variants replace the material. */
static uint32_t paint_of(const struct submesh *submesh, const struct vertex *vertex, bool is_plain)
{
	uint32_t hash = hash_with(1, is_plain ? NO_MATERIAL : submesh->material);

	for (int i = 0; i < 3; i++)
		hash = hash_with(hash, vertex->color[i]);
	return hash;
}

/* Plain triangles share a group if nobody could tell which of them is on top. A `[part]` section
 * may paint any node or material, so those count as well as the colour. */
static uint32_t group_of(const struct submesh *submesh, uint32_t paint)
{
	return hash_with(hash_with(paint, submesh->joint), submesh->material);
}

/* Adds a face that has its vertices, unless it has no area or is not finite. `volume` is the
 * determinant of the matrix that placed it. */
static void add_face(struct survey *survey, struct face face, float area_in_mesh, float volume,
                     uint32_t group)
{
	const vec3s a = survey->positions[face.vertices[0]], b = survey->positions[face.vertices[1]],
				c = survey->positions[face.vertices[2]];
	const vec3s facing = triangle_facing(a, b, c);
	const float area = glms_vec3_norm(facing);
	const struct bounds bounds = bounds_with(bounds_with((struct bounds){a, a}, b), c);

	face.to_mesh = area / (area_in_mesh * volume);
	if (!isnormal(area) || !isnormal(face.to_mesh))
		return;
	face.normal = glms_vec3_divs(facing, area);
	survey->bounds = bounds_merge(survey->bounds, bounds);
	array_append(&survey->boxes, (struct bvh_item){bounds, group, survey->faces.count});
	array_append(&survey->faces, face);
}

static void add_faces(struct survey *survey, const struct mesh *mesh,
                      const struct material *material, const float *volumes)
{
	const bool is_plain =
		mesh->flat_colored && !mesh->has_variants && !material_has_textures(material);
	const int base = survey->vertex_count;
	int first = 0;

	array_for_each(submesh, &mesh->submeshes)
		for (; first < submesh->end; first += 3) {
			const uint16_t *own = &mesh->indices.items[first];
			const struct vertex *a = &mesh->vertices.items[own[0]];
			const vec3s facing = triangle_facing(a->position, mesh->vertices.items[own[1]].position,
			                                     mesh->vertices.items[own[2]].position);
			const struct face face = {.vertices = {base + own[0], base + own[1], base + own[2]},
			                          .paint = paint_of(submesh, a, is_plain),
			                          .two_sided = material->sides == SIDES_TWO};

			add_face(survey, face, glms_vec3_norm(facing), volumes[a->bones[0]],
			         is_plain ? group_of(submesh, face.paint) : BVH_NO_GROUP);
		}
}

static void add_mesh(struct survey *survey, const struct mesh *mesh,
                     const struct material *material, const mat4s *worlds)
{
	g_autofree mat4s *palette = bone_palette_create(mesh, worlds);
	g_autofree float *volumes = g_new(float, mesh->bones.count);

	for (int i = 0; i < mesh->bones.count; i++)
		volumes[i] = glms_mat4_det(palette[i]);
	for (int i = 0; i < mesh->vertices.count; i++) {
		survey->positions[survey->vertex_count + i] =
			skinned_position(&mesh->vertices.items[i], palette);
		survey->clearances[survey->vertex_count + i] = UNLIMITED_CLEARANCE;
	}
	if (!mesh->strokes)
		add_faces(survey, mesh, material, volumes);
	survey->vertex_count += mesh->vertices.count;
}

/* Returns how far along a direction the face lies, or NaN if the line misses it. This is Möller and
 * Trumbore's test. */
static float distance_to(const struct survey *survey, const struct face *face, vec3s origin,
                         vec3s direction)
{
	const vec3s corner = survey->positions[face->vertices[0]];
	const vec3s first = glms_vec3_sub(survey->positions[face->vertices[1]], corner),
				second = glms_vec3_sub(survey->positions[face->vertices[2]], corner),
				offset = glms_vec3_sub(origin, corner);
	const vec3s p = glms_vec3_cross(direction, second), q = glms_vec3_cross(offset, first);
	const float scale = 1 / glms_vec3_dot(first, p);
	const float u = scale * glms_vec3_dot(offset, p), v = scale * glms_vec3_dot(direction, q);

	return u >= -EDGE_MARGIN && v >= -EDGE_MARGIN && u + v <= 1 + EDGE_MARGIN
	           ? scale * glms_vec3_dot(second, q)
	           : NAN;
}

/* Records another layer at a signed height above the face. */
static void limit_face(struct survey *survey, const struct face *face, float height)
{
	const float half = height * face->to_mesh / 2;
	const struct clearance limit = {half >= 0 ? half : INFINITY, half <= 0 ? -half : INFINITY};

	for (int i = 0; i < 3; i++) {
		struct clearance *clearance = &survey->clearances[face->vertices[i]];
		*clearance = clearance_least(*clearance, limit);
	}
}

/* Faces that look opposite ways are never seen from the same side, unless one is two-sided. Even
 * then, those of one paint are only the two walls of a thin part, or two parts that touch. */
static bool are_layers(const struct face *a, const struct face *b, float cosine)
{
	if (cosine < -PARALLEL_COSINE)
		return (a->two_sided || b->two_sided) && a->paint != b->paint;
	return cosine > PARALLEL_COSINE && a != b;
}

static void probe(struct survey *survey, const struct bvh *bvh, const struct bvh_item *box,
                  float reach)
{
	const struct face *face = &survey->faces.items[box->id];
	struct bvh_search search = {.reach = glms_vec3_scale(face->normal, reach), box->group};
	int ids[BVH_MOST_FOUND];

	for (int i = 0; i < 3; i++)
		search.middle = vec3_step(search.middle, survey->positions[face->vertices[i]], 1 / 3.0f);

	const int count = bvh_find(bvh, &search, ids);
	for (int i = 0; i < count; i++) {
		const struct face *other = &survey->faces.items[ids[i]];
		const float cosine = glms_vec3_dot(face->normal, other->normal);
		if (!are_layers(face, other, cosine))
			continue;

		const float height = distance_to(survey, other, search.middle, face->normal);
		if (fabsf(height) <= reach) {
			limit_face(survey, face, height);
			limit_face(survey, other, -height * cosine);
		}
	}
}

/* One ray beside each vertex is enough, which saves over half of them on a smooth mesh. */
static void probe_faces(struct survey *survey)
{
	const float reach = WIDEST_GAP * 2 * glms_vec3_max(bounds_half_size(survey->bounds));
	g_autofree bool *probed = g_new0(bool, survey->vertex_count);
	struct bvh bvh;

	bvh_init(&bvh, survey->boxes.items, survey->boxes.count);
	array_for_each(box, &survey->boxes) {
		const int *vertices = survey->faces.items[box->id].vertices;

		if (probed[vertices[0]] && probed[vertices[1]] && probed[vertices[2]])
			continue;
		probed[vertices[0]] = probed[vertices[1]] = probed[vertices[2]] = true;
		probe(survey, &bvh, box, reach);
	}
	bvh_finish(&bvh);
}

struct clearance *model_find_clearances(const struct model *model, const mat4s *worlds)
{
	size_t vertices = 1;
	array_for_each(mesh, &model->meshes)
		vertices += (*mesh)->vertices.count;

	struct survey survey = {g_new(vec3s, vertices), g_new(struct clearance, vertices),
	                        .bounds = BOUNDS_EMPTY};
	array_for_each(mesh, &model->meshes)
		add_mesh(&survey, *mesh, &model->materials.items[(*mesh)->material], worlds);

	probe_faces(&survey);
	g_free(survey.positions);
	g_free(survey.faces.items);
	g_free(survey.boxes.items);
	return survey.clearances;
}
