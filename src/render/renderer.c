#include "render/renderer.h"

#include <EGL/egl.h>

#include "render/gl_check.h"
#include "render/renderer_private.h"

/* The uniforms other than the bone palette, a user's among them, fit in this many vectors. */
enum { OTHER_VERTEX_UNIFORMS = 64 };

/* V3D spills registers and has no validator, so its driver refuses no built-in shader. */
#define V3D_CAPS \
	TRY_USERS_PROGRAMS, .slow_shadow_filter = true, .holds_textures = true, .is_tiler = true

static const struct {
	const char *name; /* The start of GL_RENDERER. */
	struct gpu_caps caps;
} known_gpus[] = {
	{"VC4",
     {MODEL_VC4, TRY_ALL_PROGRAMS, .few_registers = true, .uses_cma = true,
      .slow_bone_palette = true, .slow_shadow_filter = true, .holds_textures = true,
      .is_tiler = true}},
	{"V3D 4.", {MODEL_V3D_4_2, V3D_CAPS}},
	{"V3D 7.", {MODEL_V3D_7_1, V3D_CAPS}},
};

static int gl_limit(GLenum name)
{
	GLint limit = 0;
	glGetIntegerv(name, &limit);
	return limit;
}

static struct gpu_caps read_caps(void)
{
	const char *name = (const char *)glGetString(GL_RENDERER);
	const char *version = (const char *)glGetString(GL_VERSION), *mesa = strstr(version, "Mesa ");
	struct gpu_caps caps = {0};

	for (int i = 0; i < COUNT_OF(known_gpus); i++)
		if (g_str_has_prefix(name, known_gpus[i].name))
			caps = known_gpus[i].caps;

	/* Before Mesa 23.2, V3D's driver misplaces a viewport whose centre lies below zero. */
	caps.captures_in_strips = caps.model == MODEL_VC4 || (caps.model != MODEL_UNKNOWN && mesa &&
	                                                      strverscmp(mesa, "Mesa 23.2") >= 0);
	caps.gles3 = strverscmp(version, "OpenGL ES 3") >= 0;
	caps.srgb_textures = caps.gles3 && strstr((const char *)glGetString(GL_EXTENSIONS),
	                                          "GL_EXT_texture_sRGB_decode");
	caps.few_varyings = gl_limit(GL_MAX_VARYING_VECTORS) <= 8;
	caps.max_texture_side = gl_limit(GL_MAX_TEXTURE_SIZE);
	caps.max_target_side = gl_limit(GL_MAX_RENDERBUFFER_SIZE);
	caps.max_bones =
		MIN((gl_limit(GL_MAX_VERTEX_UNIFORM_VECTORS) - OTHER_VERTEX_UNIFORMS) / 3, MESH_MAX_BONES);
	return caps;
}

struct renderer *renderer_create(void)
{
	struct renderer *renderer = g_new0(struct renderer, 1);

	renderer->quad = mesh_create_quad();
	renderer->caps = read_caps();
	renderer->discard_framebuffer =
		(PFNGLDISCARDFRAMEBUFFEREXTPROC)eglGetProcAddress("glDiscardFramebufferEXT");
	textures_init(&renderer->textures, &renderer->caps);
	renderer_set_state(renderer, PLAIN_STATE);
	glDisable(GL_DITHER);
	return renderer;
}

void renderer_destroy(struct renderer *renderer)
{
	if (!renderer)
		return;
	programs_finish(&renderer->programs);
	mesh_cache_finish(&renderer->cache);
	textures_finish(&renderer->textures);
	renderer_release_shadow_maps(renderer, 0);
	environment_map_finish(&renderer->environment_map);
	accumulator_finish(&renderer->accumulator);
	dynamic_vertices_finish(&renderer->dynamic_vertices);
	instance_buffer_finish(&renderer->instances);
	draw_list_finish(&renderer->list);
	resource_unref(renderer->quad);
	g_free(renderer);
}

const struct gpu_caps *renderer_caps(const struct renderer *renderer)
{
	return &renderer->caps;
}

int renderer_program_count(const struct renderer *renderer)
{
	return renderer->programs.all.count;
}

void renderer_prune(struct renderer *renderer)
{
	programs_prune(&renderer->programs);
	mesh_cache_prune(&renderer->cache);
	textures_prune(&renderer->textures);
	if (renderer->environment_map.environment &&
	    !resource_is_shared(renderer->environment_map.environment))
		environment_map_finish(&renderer->environment_map);
}

/* The check uses a variant with many features, so that a shortage of varyings shows too. */
bool renderer_check_shader(struct renderer *renderer, const struct material *material,
                           struct error *error)
{
	const struct variant fullest = {.lit = true,
	                                .glows = true,
	                                .directionals = 1,
	                                .shadow = SHADOW_FROM_DIRECTIONAL,
	                                .glossy = true,
	                                .two_sided = true,
	                                .fog = FOG_EXP,
	                                .texture_units = 1,
	                                .maps[SLOT_COLOR] = {1, .decoder = DECODE_IN_SHADER},
	                                .vertex_alpha = true};

	renderer_prune(renderer);
	renderer_set_state(renderer, PLAIN_STATE);
	return trial_use_program(renderer, fullest, material, error) == TRIAL_PASSED;
}

/* Nothing tells which buffer could not be allocated, so all are uploaded again. */
static void drop_uploads(struct renderer *renderer)
{
	environment_map_finish(&renderer->environment_map);
	dynamic_vertices_finish(&renderer->dynamic_vertices);
	mesh_cache_finish(&renderer->cache);
	renderer->cache = (struct mesh_cache){0};
}

bool renderer_draw(struct renderer *renderer, const struct view *view, struct render_target target,
                   struct frame_cost *cost, struct error *error)
{
	struct frame frame = {renderer, view, target, cost, error};
	const uint64_t uses = renderer->programs.uses;

	renderer_prune(renderer);
	if (!scene_is_accumulated(view->scene))
		accumulator_finish(&renderer->accumulator);
	if (!textures_prepare(&renderer->textures, view, error))
		return false;
	frame_draw(&frame);

	const bool drawn = gl_check(error) && !frame.failed;
	if (!drawn && error->code == ERROR_GPU_MEMORY)
		drop_uploads(renderer);
	renderer_release_shadow_maps(renderer, frame.list ? frame.list->shadow_layers.count : 0);
	/* A refusal is reported only while its draw is tried. */
	if (cost->refusal.code)
		damage_tracker_reset(target.damage);
	/* Only a whole frame shows how many programs the scene needs. If too few were kept, each
	 * partial frame would compile some again. */
	if (cost->redrawn == 1)
		programs_end_frame(&renderer->programs, uses);
	else if (programs_overflow(&renderer->programs))
		damage_tracker_reset(target.damage);
	renderer_prune(renderer);
	return drawn;
}
