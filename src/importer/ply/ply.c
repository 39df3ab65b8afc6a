#include "importer/ply/ply.h"

#include <string.h>

#include "base/text.h"
#include "importer/normals.h"
#include "importer/ply/header.h"
#include "importer/polygon.h"
#include "load/validate.h"
#include "math/color.h"

struct ply_parser {
	struct ply_layout layout;
	const char *at, *end; /* The data is NUL-terminated. */

	/* The values of the row that was read last. */
	float values[PLY_UNUSED + 1];
	ARRAY(int) ring;
	ARRAY(float) ring_uvs;

	struct primitive *primitive;
	int vertex_count;
	bool is_textured;
};

static bool scan_text(struct ply_parser *parser, double *number)
{
	char *end = NULL;
	parser->at += strspn(parser->at, " \t\n");
	*number = g_ascii_strtod(parser->at, &end);

	const bool scanned = end != parser->at;
	parser->at = end;
	return scanned;
}

static bool scan(struct ply_parser *parser, enum ply_type type, double *number)
{
	const int size = (const int[]){1, 1, 2, 2, 4, 4, 4, 8}[type];
	union {
		uint64_t bits;
		double real;
	} wide = {0};

	if (parser->layout.encoding == PLY_TEXT)
		return scan_text(parser, number);
	if (parser->end - parser->at < size) {
		parser->at = parser->end;
		return false;
	}
	for (int i = 0; i < size; i++)
		wide.bits =
			wide.bits << 8 |
			(uint8_t)parser->at[parser->layout.encoding == PLY_BIG_ENDIAN ? i : size - 1 - i];
	parser->at += size;

	const union {
		uint32_t bits;
		float real;
	} narrow = {(uint32_t)wide.bits};
	const double as[] = {(int8_t)narrow.bits,  narrow.bits, (int16_t)narrow.bits, narrow.bits,
	                     (int32_t)narrow.bits, narrow.bits, narrow.real,          wide.real};
	*number = as[type];
	return true;
}

static float narrowed(double number)
{
	return fabs(number) <= FLT_MAX ? (float)number : NAN;
}

/* Returns -1 if the number is not the index of a vertex. */
static int as_vertex(const struct ply_parser *parser, double number)
{
	return number >= 0 && number < parser->vertex_count ? (int)number : -1;
}

static void store_value(struct ply_parser *parser, const struct ply_property *property,
                        double number)
{
	const bool is_color = property->role >= PLY_RED && property->role <= PLY_BLUE;

	if (is_color && property->type < PLY_F32)
		number /= property->type == PLY_U16 ? UINT16_MAX : UINT8_MAX;
	if (property->role == PLY_RING || property->role == PLY_FROM || property->role == PLY_TO)
		array_append(&parser->ring, as_vertex(parser, number));
	else if (property->role == PLY_RING_UVS)
		array_append(&parser->ring_uvs, narrowed(number));
	else
		parser->values[property->role] = narrowed(number);
}

static bool read_row(struct ply_parser *parser, const struct ply_element *element)
{
	parser->ring.count = parser->ring_uvs.count = 0;
	array_for_each(property, &element->properties) {
		double length = 1, number = 0;
		if (property->length_type != PLY_NONE && !scan(parser, property->length_type, &length))
			return false;
		for (int i = 0; i < length; i++) {
			if (!scan(parser, property->type, &number))
				return false;
			store_value(parser, property, number);
		}
	}
	return true;
}

static vec3s three_values(const struct ply_parser *parser, enum ply_role first)
{
	return VEC3(parser->values[first], parser->values[first + 1], parser->values[first + 2]);
}

static vec4s color_of_row(const struct ply_parser *parser, const struct ply_element *element)
{
	const vec3s color = element->has[PLY_RED] ? three_values(parser, PLY_RED) : DEFAULT_COLOR;
	return parser->is_textured ? GLMS_VEC4_ONE
	                           : glms_vec4(color_to_linear(glms_vec3_clamp(color, 0, 1)), 1);
}

static void add_vertex(struct ply_parser *parser, const struct ply_element *element)
{
	const vec3s normal = glms_vec3_normalize(three_values(parser, PLY_NORMAL_X));

	parser->primitive->has_normals |= glms_vec3_norm2(normal) > 0;
	array_append(&parser->primitive->vertices,
	             (struct import_vertex){three_values(parser, PLY_X),
	                                    normal,
	                                    {{parser->values[PLY_U], parser->values[PLY_V]}},
	                                    color_of_row(parser, element)});
	parser->vertex_count++;
}

/* A face with its own colour or texture coordinates gets its own copies of its vertices. */
static void add_face(struct ply_parser *parser, const struct ply_element *element)
{
	struct primitive *primitive = parser->primitive;
	const bool has_uvs = parser->ring_uvs.count == 2 * parser->ring.count;

	for (int i = 0; (has_uvs || element->has[PLY_RED]) && i < parser->ring.count; i++) {
		struct import_vertex vertex = primitive->vertices.items[parser->ring.items[i]];
		if (has_uvs)
			memcpy(&vertex.uv, &parser->ring_uvs.items[2 * (size_t)i], sizeof(vertex.uv));
		if (element->has[PLY_RED])
			vertex.color = color_of_row(parser, element);
		parser->ring.items[i] = primitive->vertices.count;
		array_append(&primitive->vertices, vertex);
	}
	polygon_add(primitive, parser->ring.items, parser->ring.count);
}

/* Returns false if the row names a vertex that the file lacks. */
static bool add_row(struct ply_parser *parser, const struct ply_element *element)
{
	struct primitive *primitive = parser->primitive;

	array_for_each(vertex, &parser->ring)
		if (*vertex < 0 && element->subject != PLY_OTHERS)
			return false;
	if (element->subject == PLY_VERTICES && parser->vertex_count == primitive->vertices.count)
		add_vertex(parser, element);
	if (element->subject == PLY_FACES)
		add_face(parser, element);
	if (element->subject == PLY_EDGES && primitive->mode == PRIMITIVE_LINES &&
	    parser->ring.count == 2)
		array_for_each(vertex, &parser->ring)
			array_append(&primitive->indices, *vertex);
	return true;
}

static bool read_rows(struct ply_parser *parser, struct input *input, struct error *error)
{
	array_for_each(element, &parser->layout.elements) {
		for (int row = 0; element->properties.count && row < element->count; row++) {
			const bool whole = read_row(parser, element);
			if (!whole && parser->at < parser->end)
				return fail(error, ERROR_BAD_FILE, "cannot be read as PLY: '%.*s' is not a number",
				            (int)MIN(strcspn(parser->at, " \t\n"), 40), parser->at);
			if (!whole && parser->primitive->mode != PRIMITIVE_POINTS &&
			    !parser->primitive->indices.count)
				return fail(error, ERROR_BAD_FILE, "it is cut short before its first face");
			if (!whole) {
				input_warn(input, "it is cut short, after %d of %d rows", row, element->count);
				return true;
			}
			if (!add_row(parser, element))
				return fail(error, ERROR_BAD_FILE, "a face has a vertex that the file lacks");
		}
	}
	return true;
}

static enum primitive_mode mode_of(const struct ply_layout *layout)
{
	enum primitive_mode mode = PRIMITIVE_POINTS;

	array_for_each(element, &layout->elements) {
		if (element->count && element->subject == PLY_FACES)
			return PRIMITIVE_TRIANGLES;
		if (element->count && element->subject == PLY_EDGES)
			mode = PRIMITIVE_LINES;
	}
	return mode;
}

static bool read_body(struct ply_parser *parser, struct input *input, struct import_scene *imported,
                      struct error *error)
{
	const char *name = parser->layout.texture;
	struct material *material = import_scene_add_material(imported, NULL);

	material->textures[SLOT_COLOR] = name ? input_texture(input, name) : NULL;
	material->sides = SIDES_TWO;
	model_add_joint(imported->model, NULL, NO_PARENT, GLMS_VEC3_ZERO);
	array_append(&imported->primitives, (struct primitive){mode_of(&parser->layout)});
	struct primitive *primitive = parser->primitive = imported->primitives.items;
	parser->is_textured = material->textures[SLOT_COLOR];
	if (!read_rows(parser, input, error))
		return false;

	/* A scanner writes NaN where it saw nothing. */
	for (int i = 0; primitive->mode == PRIMITIVE_POINTS && i < parser->vertex_count; i++)
		if (FLOATS_VALID(primitive->vertices.items[i].position))
			array_append(&primitive->indices, i);
	if (primitive->mode == PRIMITIVE_TRIANGLES && !primitive->has_normals)
		normals_generate(primitive);
	return true;
}

bool ply_read(struct input *input, struct import_scene *imported, struct error *error)
{
	g_autofree char *opening = text_opening(input->bytes);
	g_autoptr(GBytes) bytes = strcasestr(opening, "format binary") ? g_bytes_ref(input->bytes)
	                                                               : input_plain_text(input->bytes);
	g_autoptr(GString) data =
		g_string_new_len(g_bytes_get_data(bytes, NULL), (gssize)g_bytes_get_size(bytes));
	struct ply_parser parser = {.end = data->str + data->len};

	bool read = ply_layout_read(&parser.layout, bytes, error);
	parser.at = data->str + parser.layout.size;
	read = read && read_body(&parser, input, imported, error);

	ply_layout_finish(&parser.layout);
	g_free(parser.ring.items);
	g_free(parser.ring_uvs.items);
	return read;
}
