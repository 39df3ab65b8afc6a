/* Reads what assimp leaves out of an MTL file: the scale and offset of each texture, and the maps
 * of metalness that Blender writes. It also removes anisotropy, at which assimp 5.2 fails. */
#include <string.h>

#include "base/text.h"
#include "importer/assimp/conversion.h"

/* A path may have blanks, and follows any number of options, so its last word stands for it. */
static char *transform_key(const char *material, const char *path)
{
	const char *word = path + strlen(path);

	while (word > path && !g_ascii_isspace(word[-1]))
		word--;
	return g_strconcat(material, "\n", word, NULL);
}

/* Reads and blanks out an option of one to three numbers, which assimp takes always to have three.
 * Returns whether the line has it. */
static bool take_option(char *line, const char *option, vec2s *value)
{
	char *start = strstr(line, option);
	if (!start)
		return false;

	char *cursor = start + strlen(option);
	int count = 0;
	for (char *end = NULL; count < 3; count++, cursor = end) {
		const double number = g_ascii_strtod(cursor, &end);
		if (end == cursor || !g_ascii_isspace(*end))
			break;
		if (count < 2 && fabs(number) <= LIMIT_MAGNITUDE)
			value->raw[count] = (float)number;
	}
	if (count)
		memset(start, ' ', (size_t)(cursor - start));
	return count;
}

static void take_transform(GHashTable *transforms, const char *material, char *line)
{
	vec2s scale = GLMS_VEC2_ONE, offset = GLMS_VEC2_ZERO;
	const bool scaled = take_option(line, " -s ", &scale);

	if (take_option(line, " -o ", &offset) || scaled) {
		const vec3s rows[] = {VEC3(scale.x, 0, offset.x), VEC3(0, scale.y, offset.y)};
		g_hash_table_insert(transforms, transform_key(material, line),
		                    g_memdup2(rows, sizeof(rows)));
	}
}

/* Returns what follows a statement's keyword, or NULL if the line has another keyword. */
static char *after_keyword(char *line, const char *keyword)
{
	const size_t length = strlen(keyword);
	return !strncmp(line, keyword, length) && g_ascii_isspace(line[length]) ? line + length : NULL;
}

GBytes *mtl_prepare(GBytes *mtl, bool from_blender, GHashTable *transforms)
{
	g_autofree char *text = g_strndup(g_bytes_get_data(mtl, NULL) ?: "", g_bytes_get_size(mtl));
	GString *prepared = g_string_sized_new(g_bytes_get_size(mtl));
	char material[LIMIT_NAME_BYTES + 1] = "", *cursor = text;

	for (char *line; (line = text_next_line(&cursor));) {
		char *name = after_keyword(line, "newmtl");
		const char *reflection = after_keyword(line, "map_refl") ?: after_keyword(line, "refl");

		if (name)
			g_strlcpy(material, name + strspn(name, " \t"), sizeof(material));
		else
			take_transform(transforms, material, line);
		if (reflection && from_blender)
			g_string_append_printf(prepared, "map_Pm%s\n", reflection);
		else if (!g_str_has_prefix(line, "aniso"))
			g_string_append_c(g_string_append(prepared, line), '\n');
	}
	return g_string_free_to_bytes(prepared);
}

void mtl_find_transform(GHashTable *transforms, const char *material, const char *path,
                        struct texture_mapping *mapping)
{
	g_autofree char *key = transform_key(material, path);
	const vec3s *rows = g_hash_table_lookup(transforms, key);

	if (rows)
		memcpy(mapping->transform, rows, sizeof(mapping->transform));
}
