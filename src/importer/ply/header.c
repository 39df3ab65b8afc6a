#include "importer/ply/header.h"

#include <string.h>

#include "base/text.h"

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

static bool read_element(struct ply_layout *layout, char **rest)
{
	const enum ply_subject subject = LOOK_UP(next_word(rest), subjects);
	guint64 count = 0;

	if (!g_ascii_string_to_unsigned(next_word(rest), 10, 0, INT_MAX, &count, NULL))
		return false;
	array_append(&layout->elements, (struct ply_element){subject, (int)count});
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
static bool read_line(struct ply_layout *layout, char *line)
{
	char *rest = NULL;
	const char *keyword = strtok_r(line, " \t", &rest) ?: "";
	const int elements = layout->elements.count;

	if (!g_ascii_strcasecmp(keyword, "format")) {
		layout->encoding = LOOK_UP(next_word(&rest), encodings);
		return layout->encoding <= PLY_BIG_ENDIAN;
	}
	if (!g_ascii_strcasecmp(keyword, "element"))
		return read_element(layout, &rest);
	if (!g_ascii_strcasecmp(keyword, "property"))
		return elements && read_property(&layout->elements.items[elements - 1], &rest);
	if (*keyword && !layout->texture && !g_ascii_strcasecmp(next_word(&rest), "TextureFile"))
		layout->texture = g_strstrip(g_strdup(rest ?: ""));
	return true;
}

bool ply_layout_read(struct ply_layout *layout, GBytes *bytes, struct error *error)
{
	static const char last_word[] = "end_header";
	size_t size = 0;
	const char *data = g_bytes_get_data(bytes, &size);
	const char *end = size ? memmem(data, size, last_word, strlen(last_word)) : NULL;
	const char *newline = end ? memchr(end, '\n', size - (size_t)(end - data)) : NULL;
	if (!newline)
		return fail(error, ERROR_BAD_FILE, "cannot be read as PLY: its header has no end");

	g_autofree char *header = g_strndup(data, end - data);
	char *cursor = header, *line = NULL;
	layout->size = (size_t)(newline + 1 - data);
	while ((line = text_next_line(&cursor))) {
		g_autofree char *words = g_strdup(line);
		if (!read_line(layout, words))
			return fail(error, ERROR_BAD_FILE, "cannot be read as PLY: its header says '%.80s'",
			            line);
	}
	return true;
}

void ply_layout_finish(struct ply_layout *layout)
{
	array_for_each(element, &layout->elements)
		g_free(element->properties.items);
	g_free(layout->elements.items);
	g_free(layout->texture);
}
