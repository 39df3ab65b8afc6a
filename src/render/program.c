#include "render/program.h"

#include <string.h>

#include "base/embedded.h"

extern const struct embedded_file embedded_shaders[];

static const char *const attribute_names[ATTRIBUTE_COUNT] = {
	[ATTRIBUTE_POSITION] = "a_position", [ATTRIBUTE_BONES] = "a_bones",
	[ATTRIBUTE_NORMAL] = "a_normal",     [ATTRIBUTE_COLOR] = "a_color",
	[ATTRIBUTE_FINISH] = "a_finish",
};

static const char *const uniform_names[UNIFORM_COUNT] = {
	[UNIFORM_CLIP_FROM_WORLD] = "u_clip_from_world",
	[UNIFORM_DEPTH_FROM_WORLD] = "u_depth_from_world",
	[UNIFORM_ROWS] = "u_rows",
	[UNIFORM_NORMAL_MATRIX] = "u_normal_matrix",
	[UNIFORM_COLORS] = "u_colors",
	[UNIFORM_MATERIAL] = "u_material",
	[UNIFORM_EYE] = "u_eye",
	[UNIFORM_AMBIENT] = "u_ambient",
	[UNIFORM_SUNS] = "u_suns",
	[UNIFORM_LAMPS] = "u_lamps",
	[UNIFORM_SHADOW_FROM_WORLD] = "u_shadow_from_world",
	[UNIFORM_SHADOW_LIGHT] = "u_shadow_light",
	[UNIFORM_SHADOW_LIFT] = "u_shadow_lift",
	[UNIFORM_FOG_COLOR] = "u_fog_color",
	[UNIFORM_FOG] = "u_fog",
};

void programs_finish(struct programs *programs)
{
	array_for_each(program, &programs->all)
		glDeleteProgram(program->id);
	g_free(programs->all.items);
}

static char *preamble(struct variant variant)
{
	return g_strdup_printf(
		"#version 100\nprecision highp float;\n"
		"#define BONES %d\n#define BLENDS_BONES %d\n#define LIT %d\n#define SUNS %d\n"
		"#define LAMPS %d\n#define SHADOW %d\n#define SHADOW_SIZE %d.0\n#define FOG %d\n",
		variant.bones, variant.blends_bones, variant.lit, variant.suns, variant.lamps,
		variant.shadow, SHADOW_SIZE, variant.fog);
}

static bool attach_shader(GLuint program, GLenum type, const char *defines, const char *file,
                          struct error *error)
{
	const char *sources[] = {
		defines,
		type == GL_VERTEX_SHADER ? embedded_find(embedded_shaders, "place.glsl") : "",
		embedded_find(embedded_shaders, file),
	};
	const GLuint shader = glCreateShader(type);
	GLint compiled = GL_FALSE;
	char log[512] = "";

	glShaderSource(shader, COUNT_OF(sources), sources, NULL);
	glCompileShader(shader);
	glGetShaderiv(shader, GL_COMPILE_STATUS, &compiled);
	glGetShaderInfoLog(shader, sizeof(log), NULL, log);
	glAttachShader(program, shader);
	glDeleteShader(shader);
	return compiled || fail(error, ERROR_SYSTEM, "%s does not compile: %s", file, log);
}

static bool link_program(GLuint id, struct variant variant, struct error *error)
{
	g_autofree char *defines = preamble(variant);
	GLint linked = GL_FALSE;
	char log[512] = "";

	if (!attach_shader(id, GL_VERTEX_SHADER, defines,
	                   variant.depth_only ? "depth.vert" : "surface.vert", error) ||
	    !attach_shader(id, GL_FRAGMENT_SHADER, defines,
	                   variant.depth_only ? "depth.frag" : "surface.frag", error))
		return false;
	for (enum attribute attribute = 0; attribute < ATTRIBUTE_COUNT; attribute++)
		glBindAttribLocation(id, attribute, attribute_names[attribute]);

	glLinkProgram(id);
	glGetProgramiv(id, GL_LINK_STATUS, &linked);
	glGetProgramInfoLog(id, sizeof(log), NULL, log);
	return linked || fail(error, ERROR_SYSTEM, "the shaders do not link: %s", log);
}

static struct program *find_or_build(struct programs *programs, struct variant variant,
                                     struct error *error)
{
	array_for_each(program, &programs->all)
		if (!memcmp(&program->variant, &variant, sizeof(variant)))
			return program;

	struct program program = {.variant = variant, .id = glCreateProgram()};
	if (!link_program(program.id, variant, error)) {
		glDeleteProgram(program.id);
		return NULL;
	}
	for (enum uniform uniform = 0; uniform < UNIFORM_COUNT; uniform++)
		program.uniforms[uniform] = glGetUniformLocation(program.id, uniform_names[uniform]);
	array_append(&programs->all, program);
	return &programs->all.items[programs->all.count - 1];
}

struct program *programs_use(struct programs *programs, struct variant variant, struct error *error)
{
	struct program *program = find_or_build(programs, variant, error);
	if (program && program->id != programs->in_use) {
		programs->in_use = program->id;
		glUseProgram(program->id);
	}
	return program;
}
