#include "load/user_shader.h"

#include "base/text.h"

static void shader_finish(void *data)
{
	struct shader *shader = data;
	g_free(shader->path);
	g_free(shader->text);
}

static bool mentions(const char *code, const char *pattern)
{
	return g_regex_match_simple(pattern, code, G_REGEX_RAW, 0);
}

struct shader *shader_import(GBytes *bytes, const char *path, struct error *error)
{
	static int shaders_made;
	g_autofree char *text = text_decode(bytes, error);
	if (!text) {
		error_prefix(error, "%s", path);
		return NULL;
	}

	g_autoptr(GRegex) comment =
		g_regex_new("//[^\\n\\r]*|/\\*.*?(\\*/|$)", G_REGEX_RAW | G_REGEX_DOTALL, 0, NULL);
	g_autofree char *code = g_regex_replace_literal(comment, text, -1, 0, " ", 0, NULL);
	struct shader *shader = resource_create(RESOURCE_OTHER, sizeof(*shader), shader_finish);

	shader->serial = g_atomic_int_add(&shaders_made, 1) + 1;
	shader->path = g_strdup(path);
	shader->has_vertex = code && mentions(code, "\\bvoid\\s+vertex\\s*\\(");
	shader->has_fragment = code && mentions(code, "\\bvoid\\s+fragment\\s*\\(");
	shader->uses_time = code && mentions(code, "\\bu_time\\b");
	shader->text = g_steal_pointer(&text);
	if (!shader->has_vertex && !shader->has_fragment) {
		error_set(error, ERROR_BAD_FILE,
		          "%s defines neither void vertex(...) nor void fragment(...)", path);
		g_clear_pointer(&shader, resource_unref);
	}
	return shader;
}
