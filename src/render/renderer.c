#include "render/renderer.h"

#include <EGL/egl.h>

#include "render/frame.h"
#include "render/gl_check.h"
#include "render/program_trial.h"

static enum gpu_family family_of(const char *name)
{
	if (g_str_has_prefix(name, "VC4"))
		return GPU_VC4;
	return g_str_has_prefix(name, "V3D") ? GPU_V3D : GPU_OTHER;
}

struct renderer *renderer_create(void)
{
	struct renderer *renderer = g_new0(struct renderer, 1);

	renderer->quad = mesh_create_quad();
	renderer->gpu = family_of(renderer_name());
	renderer->discard_framebuffer =
		(PFNGLDISCARDFRAMEBUFFEREXTPROC)eglGetProcAddress("glDiscardFramebufferEXT");
	textures_init(&renderer->textures, renderer->gpu == GPU_VC4);
	renderer->state = PLAIN_STATE;
	state_apply(NULL, &renderer->state);
	glDisable(GL_DITHER);
	glActiveTexture(GL_TEXTURE0 + TEXTURE_UNIT);
	return renderer;
}

void renderer_release_shadow_maps(struct renderer *renderer, int kept)
{
	for (int i = kept; i < SHADOW_MAPS; i++)
		if (renderer->shadow_maps[i].texture)
			shadow_map_finish(&renderer->shadow_maps[i]);
}

void renderer_destroy(struct renderer *renderer)
{
	if (!renderer)
		return;
	programs_finish(&renderer->programs);
	mesh_cache_finish(&renderer->cache);
	textures_finish(&renderer->textures);
	renderer_release_shadow_maps(renderer, 0);
	accumulator_finish(&renderer->accumulator);
	dynamic_vertices_finish(&renderer->dynamic_vertices);
	queue_finish(&renderer->queue);
	resource_unref(renderer->quad);
	g_free(renderer);
}

const char *renderer_name(void)
{
	return (const char *)glGetString(GL_RENDERER);
}

int renderer_largest_side(void)
{
	GLint side = 0;
	glGetIntegerv(GL_MAX_RENDERBUFFER_SIZE, &side);
	return side;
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
	                                .textured = true,
	                                .has_vertex_alpha = true};

	renderer_prune(renderer);
	renderer_set_state(renderer, PLAIN_STATE);
	return trial_use_program(renderer, fullest, material, error) == TRIAL_PASSED;
}

static void draw_frame(struct frame *frame)
{
	*frame->cost = (struct frame_cost){0};
	frame->shader_time = shader_time(frame->scene);
	if (scene_is_accumulated(frame->scene))
		frame_accumulate(frame);
	else
		frame_draw_scene(frame, GLMS_VEC2_ZERO);
	frame_draw_sprites(frame);
	if (frame->renderer->gpu != GPU_OTHER)
		frame_release_textures(frame);
	frame_discard_depth(frame);
}

/* Nothing tells which buffer could not be allocated, so all are uploaded again. */
static void drop_uploads(struct renderer *renderer)
{
	dynamic_vertices_finish(&renderer->dynamic_vertices);
	mesh_cache_finish(&renderer->cache);
	renderer->cache = (struct mesh_cache){0};
}

bool renderer_draw(struct renderer *renderer, const struct scene *scene, struct viewport viewport,
                   struct frame_cost *cost, struct error *error)
{
	struct frame frame = {renderer, scene, viewport, cost, error};
	const uint64_t uses = renderer->programs.uses;

	renderer_prune(renderer);
	if (!scene_is_accumulated(scene))
		accumulator_finish(&renderer->accumulator);
	if (!textures_prepare(&renderer->textures, scene, error))
		return false;
	draw_frame(&frame);

	const bool drawn = gl_check(error) && !frame.failed;
	if (!drawn && error->code == ERROR_GPU_MEMORY)
		drop_uploads(renderer);
	renderer_release_shadow_maps(renderer, frame.shadow_layers.count);
	programs_end_frame(&renderer->programs, uses);
	renderer_prune(renderer);
	return drawn;
}
