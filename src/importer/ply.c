/* Reads Stanford PLY files, text and binary. assimp is not used, because version 5.2 crashes on a
 * truncated file, and on a valid one whose first byte of data happens to be a newline. */
#include <string.h>

#include "base/text.h"
#include "importer/reader.h"
#include "load/validate_model.h"
#include "math/color.h"

enum ply_encoding { PLY_TEXT, PLY_LITTLE_ENDIAN, PLY_BIG_ENDIAN };
enum ply_type { PLY_I8, PLY_U8, PLY_I16, PLY_U16, PLY_I32, PLY_U32, PLY_F32, PLY_F64, PLY_NONE };
enum ply_subject { PLY_VERTICES, PLY_FACES, PLY_EDGES, PLY_OTHERS };

enum ply_role {
	PLY_X,
	PLY_Y,
	PLY_Z,
	PLY_NORMAL_X,
	PLY_NORMAL_Y,
	PLY_NORMAL_Z,
	PLY_RED,
	PLY_GREEN,
	PLY_BLUE,
	PLY_U,
	PLY_V,
	PLY_FROM,
	PLY_TO,
	PLY_RING,
	PLY_RING_UVS, /* This and PLY_RING, a face's vertex indices, are lists. */
	PLY_UNUSED,
};

struct ply_property {
	enum ply_role role;
	enum ply_type type;
	enum ply_type length_type; /* PLY_NONE unless the property is a list. */
};

struct ply_element {
	enum ply_subject subject;
	int count;
	bool has[PLY_UNUSED + 1];
	ARRAY(struct ply_property) properties;
};

struct ply_parser {
	const char *at, *end; /* The data is NUL-terminated. */

	/* What the header says. */
	enum ply_encoding encoding;
	ARRAY(struct ply_element) elements;
	char *texture; /* The texture's file name, or NULL. */

	/* The values of the row that was read last. */
	float values[PLY_UNUSED + 1];
	ARRAY(int) ring;
	ARRAY(float) ring_uvs;

	struct primitive *primitive;
	int vertex_count;
	bool is_textured;
};

/* Each entry lists its accepted spellings between bars. */
static const char *const encodings[] = {"|ascii|", "|binary_little_endian|", "|binary_big_endian|"};
static const char *const subjects[] = {"|vertex|", "|face|", "|edge|"};
static const char *const types[] = {
	"|char|int8|", "|uchar|uint8|", "|short|int16|",   "|ushort|uint16|",
	"|int|int32|", "|uint|uint32|", "|float|float32|", "|double|float64|",
};
static const char *const roles[] = {
	[PLY_X] = "|x|",
	[PLY_Y] = "|y|",
	[PLY_Z] = "|z|",
	[PLY_NORMAL_X] = "|nx|normal_x|",
	[PLY_NORMAL_Y] = "|ny|normal_y|",
	[PLY_NORMAL_Z] = "|nz|normal_z|",
	[PLY_RED] = "|red|r|diffuse_red|",
	[PLY_GREEN] = "|green|g|diffuse_green|",
	[PLY_BLUE] = "|blue|b|diffuse_blue|",
	[PLY_U] = "|s|u|texture_u|",
	[PLY_V] = "|t|v|texture_v|",
	[PLY_FROM] = "|vertex1|",
	[PLY_TO] = "|vertex2|",
	[PLY_RING] = "|vertex_indices|vertex_index|",
	[PLY_RING_UVS] = "|texcoord|",
};

/* Returns `count` for a word that is not there. */
static int look_up(const char *word, const char *const *spellings, int count)
{
	g_autofree char *barred = g_strconcat("|", word, "|", NULL);
	int index = 0;

	while (index < count && !strcasestr(spellings[index], barred))
		index++;
	return index;
}

#define LOOK_UP(word, spellings) look_up(word, spellings, COUNT_OF(spellings))

static const char *next_word(char **rest)
{
	return strtok_r(NULL, " \t", rest) ?: "";
}

static bool read_element(struct ply_parser *parser, char **rest)
{
	const enum ply_subject subject = LOOK_UP(next_word(rest), subjects);
	guint64 count = 0;

	if (!g_ascii_string_to_unsigned(next_word(rest), 10, 0, INT_MAX, &count, NULL))
		return false;
	array_append(&parser->elements, (struct ply_element){subject, (int)count});
	return true;
}

static bool read_property(struct ply_element *element, char **rest)
{
	const char *word = next_word(rest);
	const bool is_list = !g_ascii_strcasecmp(word, "list");
	struct ply_property property = {.length_type =
	                                    is_list ? LOOK_UP(next_word(rest), types) : PLY_NONE};

	property.type = LOOK_UP(is_list ? next_word(rest) : word, types);
	property.role = LOOK_UP(next_word(rest), roles);
	if (is_list != (property.role >= PLY_RING))
		property.role = PLY_UNUSED;
	element->has[property.role] = true;
	array_append(&element->properties, property);
	return property.type != PLY_NONE && is_list == (property.length_type != PLY_NONE);
}

/* Any unknown line is treated as a comment, whether or not it starts with "comment". */
static bool read_line(struct ply_parser *parser, char *line)
{
	char *rest = NULL;
	const char *keyword = strtok_r(line, " \t", &rest) ?: "";
	const int elements = parser->elements.count;

	if (!g_ascii_strcasecmp(keyword, "format")) {
		parser->encoding = LOOK_UP(next_word(&rest), encodings);
		return parser->encoding <= PLY_BIG_ENDIAN;
	}
	if (!g_ascii_strcasecmp(keyword, "element"))
		return read_element(parser, &rest);
	if (!g_ascii_strcasecmp(keyword, "property"))
		return elements && read_property(&parser->elements.items[elements - 1], &rest);
	if (*keyword && !parser->texture && !g_ascii_strcasecmp(next_word(&rest), "TextureFile"))
		parser->texture = g_strstrip(g_strdup(rest ?: ""));
	return true;
}

static bool read_header(struct ply_parser *parser, struct error *error)
{
	static const char last_word[] = "end_header";
	const char *end = memmem(parser->at, parser->end - parser->at, last_word, strlen(last_word));
	const char *newline = end ? memchr(end, '\n', parser->end - end) : NULL;
	if (!newline)
		return fail(error, ERROR_BAD_FILE, "cannot be read as PLY: its header has no end");

	g_autofree char *header = g_strndup(parser->at, end - parser->at);
	char *cursor = header, *line = NULL;
	parser->at = newline + 1;
	while ((line = text_next_line(&cursor))) {
		g_autofree char *words = g_strdup(line);
		if (!read_line(parser, words))
			return fail(error, ERROR_BAD_FILE, "cannot be read as PLY: its header says '%.80s'",
			            line);
	}
	return true;
}

static bool scan_text(struct ply_parser *parser, double *number)
{
	const char *start = parser->at + strspn(parser->at, " \t\n");
	*number = g_ascii_strtod(start, (char **)&parser->at);
	return parser->at != start;
}

static bool scan(struct ply_parser *parser, enum ply_type type, double *number)
{
	const int size = (const int[]){1, 1, 2, 2, 4, 4, 4, 8}[type];
	union {
		uint64_t bits;
		double real;
	} wide = {0};

	if (parser->encoding == PLY_TEXT)
		return scan_text(parser, number);
	if (parser->end - parser->at < size) {
		parser->at = parser->end;
		return false;
	}
	for (int i = 0; i < size; i++)
		wide.bits = wide.bits << 8 |
		            (uint8_t)parser->at[parser->encoding == PLY_BIG_ENDIAN ? i : size - 1 - i];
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
	primitive_add_face(primitive, parser->ring.items, parser->ring.count);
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
		primitive_add_face(primitive, parser->ring.items, 2);
	return true;
}

static bool read_rows(struct ply_parser *parser, struct input *input, struct error *error)
{
	array_for_each(element, &parser->elements) {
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

static enum primitive_mode mode_of(const struct ply_parser *parser)
{
	enum primitive_mode mode = PRIMITIVE_POINTS;

	array_for_each(element, &parser->elements) {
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
	const char *name = parser->texture;
	struct material *material = import_scene_add_material(imported, NULL);

	material->textures[SLOT_COLOR] = name ? input_texture(input, name) : NULL;
	material->sides = SIDES_TWO;
	model_add_joint(imported->model, NULL, NO_PARENT, GLMS_VEC3_ZERO);
	array_append(&imported->primitives, (struct primitive){mode_of(parser)});
	struct primitive *primitive = parser->primitive = imported->primitives.items;
	parser->is_textured = material->textures[SLOT_COLOR];
	if (!read_rows(parser, input, error))
		return false;

	/* A scanner writes NaN where it saw nothing. */
	for (int i = 0; primitive->mode == PRIMITIVE_POINTS && i < parser->vertex_count; i++)
		if (FLOATS_VALID(primitive->vertices.items[i].position))
			array_append(&primitive->indices, i);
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
	struct ply_parser parser = {data->str, data->str + data->len};
	const bool read = read_header(&parser, error) && read_body(&parser, input, imported, error);

	array_for_each(element, &parser.elements)
		g_free(element->properties.items);
	g_free(parser.elements.items);
	g_free(parser.texture);
	g_free(parser.ring.items);
	g_free(parser.ring_uvs.items);
	return read;
}
