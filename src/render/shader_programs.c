#include "render/shader_programs.h"

#include <string.h>

#include "frame/shadows.h"
#include "render/mesh_cache.h"
#include "render/shader_source.h"

enum { PROGRAMS_KEPT = 64 };

#define UNIFORM_NAME(index, name, ...) name,
static const char *const uniform_names[] = {SHADER_UNIFORMS(UNIFORM_NAME)};

static void release(struct program *program)
{
	glDeleteProgram(program->id);
	g_free(program->build_error);
	g_strfreev(program->keywords);
	g_free(program->user_uniforms.items);
}

void programs_finish(struct programs *programs)
{
	array_finish_each(&programs->all, release);
}

void programs_end_frame(struct programs *programs, uint64_t uses)
{
	programs->in_last_frame = 0;
	array_for_each(program, &programs->all)
		programs->in_last_frame += program->last_use > uses;
}

static int latest_first(const void *a, const void *b)
{
	const struct program *first = a, *second = b;
	return (first->last_use < second->last_use) - (first->last_use > second->last_use);
}

bool programs_overflow(const struct programs *programs)
{
	return programs->all.count > MAX(PROGRAMS_KEPT, 2 * programs->in_last_frame);
}

void programs_prune(struct programs *programs)
{
	programs->in_use = NULL;
	if (!programs_overflow(programs))
		return;
	array_sort(&programs->all, latest_first);
	while (programs_overflow(programs))
		release(&programs->all.items[--programs->all.count]);
}

/* Mesa's messages read "SOURCE:LINE(COLUMN): error: ...". */
static bool fail_with_log(char *log, const struct shader *shader, struct error *error)
{
	char *first = strstr(log, "error");
	while (first && first > log && first[-1] != '\n')
		first--;
	first = first ? first : log;
	first[strcspn(first, "\n")] = '\0';

	const char *colon = strchr(first, ':');
	const long line = colon ? strtol(colon + 1, NULL, 10) : 0;
	const char *message = strstr(first, "): ");
	if (!shader)
		return fail(error, ERROR_SYSTEM, "the built-in shaders do not build: %s", first);
	if (message && line > 0 && line < BUILT_IN_LINES)
		return fail(error, ERROR_BAD_FILE, "%s:%ld: %s", shader->path, line, message + 3);
	return fail(error, ERROR_BAD_FILE, "%s: %s", shader->path, message ? message + 3 : first);
}

static bool attach_stage(GLuint program, GLenum stage, struct variant variant,
                         const struct material *material, struct error *error)
{
	g_autofree char *source = shader_source(stage, &variant, material);
	const GLuint shader = glCreateShader(stage);
	GLint compiled = GL_FALSE;
	char log[4096] = "";

	glShaderSource(shader, 1, (const char *const *)&source, NULL);
	glCompileShader(shader);
	glGetShaderiv(shader, GL_COMPILE_STATUS, &compiled);
	glGetShaderInfoLog(shader, sizeof(log), NULL, log);
	glAttachShader(program, shader);
	glDeleteShader(shader);
	return compiled || fail_with_log(log, material->shader, error);
}

static bool link_program(GLuint id, struct variant variant, const struct material *material,
                         struct error *error)
{
	GLint linked = GL_FALSE;
	char log[4096] = "";

	if (!attach_stage(id, GL_VERTEX_SHADER, variant, material, error) ||
	    !attach_stage(id, GL_FRAGMENT_SHADER, variant, material, error))
		return false;
	mesh_cache_locate_attributes(id);
	glLinkProgram(id);
	glGetProgramiv(id, GL_LINK_STATUS, &linked);
	glGetProgramInfoLog(id, sizeof(log), NULL, log);
	return linked || fail_with_log(log, material->shader, error);
}

static void find_uniforms(struct program *program)
{
	GLint count = 0, size = 0;

	for (enum uniform uniform = 0; uniform < UNIFORM_COUNT; uniform++)
		program->uniforms[uniform] = glGetUniformLocation(program->id, uniform_names[uniform]);

	glGetProgramiv(program->id, GL_ACTIVE_UNIFORMS, &count);
	for (GLint i = 0; i < count; i++) {
		struct user_uniform uniform = {0};
		glGetActiveUniform(program->id, i, sizeof(uniform.name), NULL, &size, &uniform.type,
		                   uniform.name);
		uniform.location = glGetUniformLocation(program->id, uniform.name);
		if (uniform.location == program->uniforms[UNIFORM_TIME])
			program->uniforms[UNIFORM_TIME] = uniform.type == GL_FLOAT ? uniform.location : -1;
		else if (g_str_has_prefix(uniform.name, "u_"))
			array_append(&program->user_uniforms, uniform);
	}
}

/* Samplers of different types may not share a unit, even in a trial draw. */
static void assign_samplers(const struct program *program)
{
	GLint units[FIRST_SHADOW_UNIT + SHADOW_MAPS];

	for (int unit = 0; unit < COUNT_OF(units); unit++)
		units[unit] = unit;
	glUseProgram(program->id);
	glUniform1iv(program->uniforms[UNIFORM_TEXTURES], program->variant.texture_units, units);
	glUniform1i(program->uniforms[UNIFORM_ENVIRONMENT], ENVIRONMENT_UNIT);
	glUniform1iv(program->uniforms[UNIFORM_SHADOW_MAPS], SHADOW_MAPS, units + FIRST_SHADOW_UNIT);
}

static bool same_keywords(char **a, char **b)
{
	return a == b || (a && b && g_strv_equal((const char *const *)a, (const char *const *)b));
}

static bool same_program(const struct program *a, const struct program *b)
{
	return !memcmp(&a->variant, &b->variant, sizeof(a->variant)) && a->shader == b->shader &&
	       same_keywords(a->keywords, b->keywords);
}

static struct program *find_or_build(struct programs *programs, struct program wanted,
                                     const struct material *material)
{
	struct error error;

	array_for_each(program, &programs->all)
		if (same_program(program, &wanted))
			return program;

	wanted.id = glCreateProgram();
	if (link_program(wanted.id, wanted.variant, material, &error)) {
		find_uniforms(&wanted);
		assign_samplers(&wanted);
	} else {
		glDeleteProgram(wanted.id);
		wanted.id = 0;
		wanted.build_error = g_memdup2(&error, sizeof(error));
	}
	wanted.keywords = g_strdupv(wanted.keywords);
	array_append(&programs->all, wanted);
	return &programs->all.items[programs->all.count - 1];
}

struct program *programs_use(struct programs *programs, struct variant variant,
                             const struct material *material, struct error *error)
{
	const struct shader *shader = material->shader;

	variant.vertex_hook = shader && shader->has_vertex;
	variant.fragment_hook = shader && shader->has_fragment;

	const struct program wanted = {variant, shader ? shader->serial : 0,
	                               shader ? material->keywords : NULL};
	if (programs->in_use && same_program(programs->in_use, &wanted))
		return programs->in_use;

	struct program *program = find_or_build(programs, wanted, material);
	program->last_use = ++programs->uses;
	programs->in_use = program->build_error ? NULL : program;
	if (program->build_error)
		*error = *program->build_error;
	else
		glUseProgram(program->id);
	return programs->in_use;
}
