#include "render/shader_source.h"

#include "base/embedded.h"
#include "frame/shadows.h"
#include "render/environment_map.h"

extern const struct embedded_file embedded_shaders[];

struct macro {
	const char *name;
	int value;
};

/* Defines a macro that calls another with each index below `count`. */
static void define_unrolled_loop(GString *source, const char *name, int count)
{
	g_string_append_printf(source, "#define %s(step)", name);
	for (int i = 0; i < count; i++)
		g_string_append_printf(source, " step(%d)", i);
	g_string_append_c(source, '\n');
}

/* Defines rs_color_map and its like, which shaders/maps.glsl explains. */
static void define_lookup(GString *source, const char *slot_macro, struct map_lookup map)
{
	g_autofree char *name = g_ascii_strdown(slot_macro, -1);

	if (map.unit)
		g_string_append_printf(source, "#define rs_%s rs_lookup(%d, %d, %d, %d)\n", name,
		                       map.unit - 1, map.uv_set, map.transformed,
		                       map.decoder == DECODE_IN_SHADER);
	else
		g_string_append_printf(source, "#define rs_%s vec4(1.0)\n", name);
}

static void define_constants(GString *source, const struct variant *variant)
{
	const struct map_lookup *color = &variant->maps[SLOT_COLOR];

	define_unrolled_loop(source, "rs_for_each_directional", variant->directionals);
	define_unrolled_loop(source, "rs_for_each_punctual", variant->punctuals);
	g_string_append_printf(source,
	                       "#define rs_color_uv rs_coordinates(0, %d, %d)\n"
	                       "#define rs_shadow_size %d.0\n"
	                       "#define rs_last_level %d.0\n"
	                       "#define rs_atlas_knee " G_STRINGIFY(
							   ATLAS_KNEE) "\n"
	                                       "#define rs_atlas_limit " G_STRINGIFY(ATLAS_LIMIT) "\n",
	                       color->uv_set, color->transformed, SHADOW_SIZE, ENVIRONMENT_LEVELS - 1);
}

static void append_files(GString *source, const char *const *names)
{
	for (; *names; names++)
		g_string_append(source, embedded_find(embedded_shaders, *names));
}

#define APPEND_FILES(source, ...) append_files(source, (const char *const[]){__VA_ARGS__, NULL})

static void append_fragment_files(GString *source, const struct variant *variant)
{
	APPEND_FILES(source, "maps.glsl", "transmission.glsl");
	if (variant->lit)
		APPEND_FILES(source, "shadow.glsl", "light.glsl", "sheen.glsl");
	if (variant->pbr)
		APPEND_FILES(source, "environment.glsl", "pbr.glsl");
	else if (variant->lit)
		APPEND_FILES(source, variant->mtoon ? "mtoon.glsl" : "blinn_phong.glsl");
	APPEND_FILES(source, "surface.frag");
}

#define FEATURE_MACRO(member, macro) {#macro, variant->member},
#define SLOT_MACRO(name, ...) {#name "_MAP", variant->maps[SLOT_##name].unit},

/* Appends the built-in code and then undefines its macros, so that a user's shader may reuse
 * them. */
static void append_built_in(GString *source, GLenum stage, const struct variant *variant)
{
	const struct macro macros[] = {TEXTURE_SLOT_TABLE(SLOT_MACRO) SHADER_FEATURES(FEATURE_MACRO)};

	for (int i = 0; i < COUNT_OF(macros); i++)
		g_string_append_printf(source, "#define %s %d\n", macros[i].name, macros[i].value);
	for (enum texture_slot slot = 0; slot < TEXTURE_SLOTS; slot++)
		define_lookup(source, macros[slot].name, variant->maps[slot]);
	define_constants(source, variant);
	if (stage == GL_VERTEX_SHADER)
		g_string_append(source, "#define rs_vertex_stage\n");

	g_string_append_printf(source, "#line %d\n", BUILT_IN_LINES);
	APPEND_FILES(source, "dialect.glsl", "varyings.glsl", "color.glsl");
	if (stage == GL_VERTEX_SHADER)
		APPEND_FILES(source, "skinning.glsl", "surface.vert");
	else
		append_fragment_files(source, variant);
	for (int i = 0; i < COUNT_OF(macros); i++)
		g_string_append_printf(source, "#undef %s\n", macros[i].name);
}

/* The user's text comes last, out of the way of the built-in code. */
static void append_user_shader(GString *source, GLenum stage, const struct material *material)
{
	g_string_append(source,
	                stage == GL_VERTEX_SHADER ? "#define VERTEX 1\n" : "#define FRAGMENT 1\n");
	g_string_append(source, "#define discard if (rs_on_trial) {} else discard\n");
	for (char **keyword = material->keywords; keyword && *keyword; keyword++)
		g_string_append_printf(source, "#define %s 1\n", *keyword);
	g_string_append_printf(source, "#line 1\n%s", material->shader->text);
}

char *shader_source(GLenum stage, const struct variant *variant, const struct material *material)
{
	GString *source = g_string_new(variant->gles3 ? "#version 300 es\n" : "#version 100\n");

	append_built_in(source, stage, variant);
	if (material->shader)
		append_user_shader(source, stage, material);
	return g_string_free(source, false);
}
