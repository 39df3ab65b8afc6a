#include "scene/strokes.h"

struct mesh *strokes_create(void)
{
	struct mesh *mesh = mesh_create();
	mesh->strokes = true;
	return mesh;
}

static void add_corner(struct mesh *mesh, struct stroke_end here, vec3s there, vec2s reach,
                       vec3s color)
{
	struct vertex vertex = {here.position, there, reach, .finish.tint = UINT8_MAX};
	const vec4s rgba = glms_vec4(color, here.opacity);

	for (int i = 0; i < 4; i++)
		vertex.color[i] = (uint16_t)lroundf(rgba.raw[i] * UINT16_MAX);
	array_append(&mesh->vertices, vertex);
}

/* Seen from its far end a stroke runs the other way, which swaps its sides. */
void strokes_add(struct mesh *mesh, struct stroke_end from, struct stroke_end to, vec3s color)
{
	if (mesh->vertices.count / 4 == MESH_MAX_STROKES || glms_vec3_eqv(from.position, to.position))
		return;

	add_corner(mesh, from, to.position, (vec2s){{1, from.joined ? -0.5f : 0}}, color);
	add_corner(mesh, from, to.position, (vec2s){{-1, from.joined ? -0.5f : 0}}, color);
	add_corner(mesh, to, from.position, (vec2s){{1, to.joined ? -0.5f : 0}}, color);
	add_corner(mesh, to, from.position, (vec2s){{-1, to.joined ? -0.5f : 0}}, color);
	mesh_close_quad(mesh);
}

void strokes_add_point(struct mesh *mesh, vec3s position)
{
	static const vec2s corners[] = {{{1, -1}}, {{-1, -1}}, {{-1, 1}}, {{1, 1}}};
	if (mesh->vertices.count / 4 == MESH_MAX_STROKES)
		return;

	for (int i = 0; i < COUNT_OF(corners); i++)
		add_corner(mesh, (struct stroke_end){position, 1}, position, corners[i], GLMS_VEC3_ONE);
	mesh_close_quad(mesh);
}

void strokes_add_path(struct mesh *mesh, const vec3s *path, int count)
{
	for (int i = 1; i < count; i++)
		strokes_add(mesh, (struct stroke_end){path[i - 1], 1, i > 1},
		            (struct stroke_end){path[i], 1, i < count - 1}, GLMS_VEC3_ONE);
}
