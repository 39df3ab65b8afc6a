/* Finds out with a one-pixel test draw whether the driver really draws with a program. VC4 skips a
 * draw whose shader runs out of registers, and its kernel driver drops a whole GPU job that fails
 * validation, both with no GL error. Mesa compiles a program again for each blend and stencil
 * state, so each state has its own trial. */
#include "render/renderer_private.h"

#include "base/limit.h"
#include "render/gl_check.h"

/* Returns the state's bit in a program's `tried` and `refused`. */
static uint32_t bit_for(const struct draw_state *state)
{
	return 1U << (state->blend << 2 | (state->stencil.func != TEST_OFF) << 1 | state->color_write);
}

static bool needs_trial(const struct renderer *renderer)
{
	const struct program *program = renderer->programs.in_use;

	return renderer->caps.trials >= (program->shader ? TRY_USERS_PROGRAMS : TRY_ALL_PROGRAMS) &&
	       !(program->tried & bit_for(&renderer->state));
}

/* Mesa has NV_read_depth on every GPU. */
static GLushort read_depth(void)
{
	GLushort depth = 0;
	glReadPixels(0, 0, 1, 1, GL_DEPTH_COMPONENT, GL_UNSIGNED_SHORT, &depth);
	return depth;
}

/* With these uniforms any variant fills the viewport with the quad, and discards nothing. */
static void place_quad(const GLint *at, float z)
{
	static const mat4s rows = GLMS_MAT4_IDENTITY_INIT;
	static const vec4s no_planes[LIMIT_CLIP_PLANES];
	const mat4s clip_from_world = glms_scale(glms_translate_make(VEC3(0, 0, z)), VEC3(2, 2, 0));

	glUniformMatrix4fv(at[UNIFORM_CLIP_FROM_WORLD], 1, GL_FALSE, clip_from_world.raw[0]);
	glUniform4fv(at[UNIFORM_BONE_PALETTE], 3, rows.raw[0]);
	glUniformMatrix3fv(at[UNIFORM_NORMAL_MATRIX], 1, GL_FALSE, GLMS_MAT3_IDENTITY.raw[0]);
	glUniform4f(at[UNIFORM_HULL_FROM_WORLD], 0, 0, 0, 0);
	glUniform4fv(at[UNIFORM_PLANES], LIMIT_CLIP_PLANES, no_planes->raw);
	glUniform4f(at[UNIFORM_PIXEL], 1, 1, 0, 0);
	glUniform1f(at[UNIFORM_WIDTH], 0);
	glUniform1f(at[UNIFORM_OPACITY], 1);
	glUniform1f(at[UNIFORM_CUTOUT], 0);
	glUniform4f(at[UNIFORM_FLAT_COLOR], 1, 1, 1, 1);
}

/* The depth is the evidence, because a shader's colour may leave no trace once it is blended. */
static bool changes_depth(struct renderer *renderer)
{
	struct program *program = renderer->programs.in_use;
	const GLushort before = read_depth();

	place_quad(program->uniforms, before > UINT16_MAX / 2 ? -0.5f : 0.5f);
	glUniform1i(program->uniforms[UNIFORM_ON_TRIAL], true);
	glDrawElements(GL_TRIANGLES, renderer->quad->indices.count, GL_UNSIGNED_SHORT, NULL);
	glUniform1i(program->uniforms[UNIFORM_ON_TRIAL], false);
	program->pass = 0;
	return read_depth() != before;
}

/* A program is blamed only if the simplest program does draw. Otherwise the trial has shown
 * nothing, as when the kernel has no memory for any GPU job. */
static bool is_refused(struct renderer *renderer, struct error *error)
{
	const struct material flat = material_flat(GLMS_VEC3_ONE, 1);

	return !changes_depth(renderer) &&
	       programs_use(&renderer->programs, (struct variant){.flat_color = true}, &flat, error) &&
	       changes_depth(renderer);
}

static void describe_refusal(const struct shader *shader, struct error *error)
{
	if (shader)
		error_set(error, ERROR_BAD_FILE,
		          "%s: the GPU's driver refuses this shader. It may keep more values at once than "
		          "there are registers, or sample a texture after it indexes a uniform array",
		          shader->path);
	else
		error_set(error, ERROR_SYSTEM,
		          "the GPU's driver refuses a built-in shader; try fewer lights or no shadows");
}

static enum trial_result draw_trial(struct renderer *renderer, const struct material *material,
                                    struct error *error)
{
	struct draw_state state = renderer->state;

	/* The pixel must pass every test. Of these changes, the compiler sees only the depth test. */
	state.cull = CULL_NONE;
	state.depth_func = DEPTH_ALWAYS;
	state.depth_write = true;
	state.stencil.func = state.stencil.func ? DEPTH_ALWAYS : TEST_OFF;
	renderer_set_state(renderer, state);

	uniforms_set_users(renderer->programs.in_use, material);
	mesh_cache_unbind_mesh(&renderer->cache);
	mesh_cache_bind_mesh(&renderer->cache, renderer->quad, 0);
	if (!gl_check_framebuffer("8-bit colour with depth and stencil", error))
		return TRIAL_UNKNOWN;

	const enum trial_result result = is_refused(renderer, error) ? TRIAL_REFUSED : TRIAL_PASSED;
	return gl_check(error) ? result : TRIAL_UNKNOWN;
}

static GLuint create_renderbuffer(GLenum format)
{
	GLuint renderbuffer = 0;

	glGenRenderbuffers(1, &renderbuffer);
	glBindRenderbuffer(GL_RENDERBUFFER, renderbuffer);
	glRenderbufferStorage(GL_RENDERBUFFER, format, 1, 1);
	return renderbuffer;
}

/* Draws the trial into one pixel with a surface's formats, and then restores GL's target. */
static enum trial_result draw_offscreen(struct renderer *renderer, const struct material *material,
                                        struct error *error)
{
	const GLuint color = create_renderbuffer(GL_RGB8_OES);
	const GLuint depth = create_renderbuffer(GL_DEPTH24_STENCIL8_OES);
	const bool was_scissored = glIsEnabled(GL_SCISSOR_TEST);
	GLint old_framebuffer = 0, viewport[4];
	GLuint framebuffer = 0;

	glGetIntegerv(GL_FRAMEBUFFER_BINDING, &old_framebuffer);
	glGetIntegerv(GL_VIEWPORT, viewport);
	glGenFramebuffers(1, &framebuffer);
	glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
	glFramebufferRenderbuffer(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_RENDERBUFFER, color);
	glFramebufferRenderbuffer(GL_FRAMEBUFFER, GL_DEPTH_ATTACHMENT, GL_RENDERBUFFER, depth);
	glFramebufferRenderbuffer(GL_FRAMEBUFFER, GL_STENCIL_ATTACHMENT, GL_RENDERBUFFER, depth);
	glViewport(0, 0, 1, 1);
	glDisable(GL_SCISSOR_TEST);

	const enum trial_result result = draw_trial(renderer, material, error);

	glBindFramebuffer(GL_FRAMEBUFFER, old_framebuffer);
	glViewport(viewport[0], viewport[1], viewport[2], viewport[3]);
	if (was_scissored)
		glEnable(GL_SCISSOR_TEST);
	glDeleteFramebuffers(1, &framebuffer);
	glDeleteRenderbuffers(2, (GLuint[]){color, depth});
	return result;
}

/* Tries the current program and records the result. It may leave another program current. */
static bool run_trial(struct renderer *renderer, const struct material *material,
                      struct error *error)
{
	const ptrdiff_t index = renderer->programs.in_use - renderer->programs.all.items;
	const struct draw_state state = renderer->state;
	const enum trial_result result = draw_offscreen(renderer, material, error);

	renderer_set_state(renderer, state);
	if (result == TRIAL_UNKNOWN)
		return false;

	struct program *program = &renderer->programs.all.items[index];
	program->tried |= bit_for(&state);
	if (result == TRIAL_REFUSED)
		program->refused |= bit_for(&state);
	return true;
}

enum trial_result trial_use_program(struct renderer *renderer, struct variant variant,
                                    const struct material *material, struct error *error)
{
	struct programs *programs = &renderer->programs;

	if (!programs_use(programs, variant, material, error))
		return TRIAL_REFUSED;
	if (needs_trial(renderer) &&
	    !(run_trial(renderer, material, error) && programs_use(programs, variant, material, error)))
		return TRIAL_UNKNOWN;
	if (!(programs->in_use->refused & bit_for(&renderer->state)))
		return TRIAL_PASSED;
	describe_refusal(material->shader, error);
	return TRIAL_REFUSED;
}
