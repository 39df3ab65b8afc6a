#include "geometry/strokes.h"

enum { QUAD_VERTICES = 4 };

/* A cap's vertices form a half circle between an end's corners, as (across, along) the stroke. */
static const vec2s cap_corners[] = {
	{{0.9239f, -0.3827f}},  {{0.7071f, -0.7071f}},  {{0.3827f, -0.9239f}},  {{0, -1}},
	{{-0.3827f, -0.9239f}}, {{-0.7071f, -0.7071f}}, {{-0.9239f, -0.3827f}},
};

struct mesh *strokes_create(void)
{
	struct mesh *mesh = mesh_create();
	mesh->strokes = true;
	return mesh;
}

static void add_corner(struct mesh *mesh, struct stroke_end here, vec3s there, vec2s reach,
                       vec3s color)
{
	struct vertex vertex = {here.position, there, reach, .params.tint = UINT8_MAX};
	const vec4s rgba = glms_vec4(color, here.opacity);

	for (int i = 0; i < 4; i++)
		vertex.color[i] = (uint16_t)lroundf(rgba.raw[i] * UINT16_MAX);
	array_append(&mesh->vertices, vertex);
}

/* The cap is a fan between the end's two corners, of which `corner` is the first. */
static void add_cap(struct mesh *mesh, int corner)
{
	struct vertex vertex = mesh->vertices.items[corner];

	for (int i = 0; i < COUNT_OF(cap_corners); i++) {
		const int next = i + 1 < COUNT_OF(cap_corners) ? mesh->vertices.count + 1 : corner + 1;

		array_append(&mesh->indices, (uint16_t)corner);
		array_append(&mesh->indices, (uint16_t)mesh->vertices.count);
		array_append(&mesh->indices, (uint16_t)next);
		vertex.uv = cap_corners[i];
		array_append(&mesh->vertices, vertex);
	}
}

/* Seen from its far end a stroke runs the other way, which swaps its sides. */
void strokes_add(struct mesh *mesh, struct stroke_end from, struct stroke_end to, vec3s color)
{
	const int first = mesh->vertices.count;
	const int vertices = QUAD_VERTICES + (from.round + to.round) * COUNT_OF(cap_corners);
	if (first + vertices > MESH_MAX_VERTICES || glms_vec3_eqv(from.position, to.position))
		return;

	add_corner(mesh, from, to.position, (vec2s){{1, 0}}, color);
	add_corner(mesh, from, to.position, (vec2s){{-1, 0}}, color);
	add_corner(mesh, to, from.position, (vec2s){{1, 0}}, color);
	add_corner(mesh, to, from.position, (vec2s){{-1, 0}}, color);
	mesh_close_quad(mesh);
	if (from.round)
		add_cap(mesh, first);
	if (to.round)
		add_cap(mesh, first + 2);
}

void strokes_add_point(struct mesh *mesh, vec3s position)
{
	static const vec2s corners[] = {{{1, -1}}, {{-1, -1}}, {{-1, 1}}, {{1, 1}}};
	if (mesh->vertices.count + QUAD_VERTICES > MESH_MAX_VERTICES)
		return;

	for (int i = 0; i < COUNT_OF(corners); i++)
		add_corner(mesh, (struct stroke_end){position, 1}, position, corners[i], GLMS_VEC3_ONE);
	mesh_close_quad(mesh);
}

/* One cap fills a join, because the gap between two strokes lies behind the start of the second. */
void strokes_add_path(struct mesh *mesh, const vec3s *path, int count)
{
	const int first = mesh->vertices.count;

	mesh->is_path = count > 2;
	for (int i = 1; i < count; i++)
		strokes_add(mesh, (struct stroke_end){path[i - 1], 1, mesh->vertices.count > first},
		            (struct stroke_end){path[i], 1}, GLMS_VEC3_ONE);
}
