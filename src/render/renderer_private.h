/* The renderer's private header: its state, and the steps of a frame. */
#pragma once

#include <GLES2/gl2.h>
#include <GLES2/gl2ext.h>

#include "render/dynamic_vertices.h"
#include "render/environment_map.h"
#include "render/instance_buffer.h"
#include "render/mesh_cache.h"
#include "render/renderer.h"
#include "render/shader_programs.h"
#include "render/texture_cache.h"

/* The accumulation buffer: two surface-sized textures that average exposures. It starts zeroed. */
struct accumulator {
	struct size size;
	GLuint exposure, average, framebuffer;
};

/* A depth texture for PCF shadow mapping. It starts zeroed. */
struct shadow_map {
	GLuint texture, framebuffer;
	const struct damage_tracker *tracker; /* The map holds this tracker's last frame. */
	int depth_bytes;
	bool compares; /* The texture is set up for a shadow sampler. */
};

struct renderer {
	struct gpu_caps caps;
	struct programs programs;
	struct mesh_cache cache;
	struct textures textures;
	struct dynamic_vertices dynamic_vertices;
	struct instance_buffer instances;
	struct shadow_map shadow_maps[SHADOW_MAPS];
	struct environment_map environment_map;
	struct accumulator accumulator;
	struct draw_list list;
	struct draw_state state; /* It is GL's state, once `has_state` is set. */
	bool has_state;
	struct mesh *quad;
	uint64_t passes, estimates; /* They count the passes drawn, and the estimates of memory. */
	PFNGLDISCARDFRAMEBUFFEREXTPROC discard_framebuffer;
};

void renderer_set_state(struct renderer *renderer, struct draw_state wanted);

/* Frees all shadow maps but the first `kept`. */
void renderer_release_shadow_maps(struct renderer *renderer, int kept);

struct frame {
	struct renderer *renderer;
	const struct view *view;
	struct render_target target;
	struct frame_cost *cost;
	struct error *error;
	bool failed; /* Once it is set nothing is drawn, so it needs checking only at the end. */

	float shader_time;
	const struct draw_list *list; /* The list of the exposure that is being drawn. */

	/* These describe the pass that is being drawn. */
	mat4s clip_from_world;
	const struct redraw *redraw;
	struct area limit; /* No pixel outside it is drawn. */
};

/* Starts to draw a pass into the bound framebuffer, but only within `limit` and the redraw. */
void frame_begin_pass(struct frame *frame, mat4s clip_from_world, const struct redraw *redraw,
                      struct area limit);

/* Clears the bound framebuffer's buffers within the redraw, as a pass of its own. The viewport must
 * cover the framebuffer. */
void frame_clear(struct frame *frame, const struct redraw *redraw, GLbitfield buffers, vec3s color,
                 float depth);

/* Submits the draws of the pass that has begun. */
void frame_submit_pass(struct frame *frame, const struct pass *pass);

/* Submits a draw whose one item is in no list. */
void frame_submit_item(struct frame *frame, const struct draw *draw, const struct queue_item *item,
                       mat4s world);

/* Returns whether the renderer's first `count` shadow maps hold the tracker's last frame. */
bool shadow_maps_hold(const struct renderer *renderer, int count,
                      const struct damage_tracker *tracker);

/* Draws the list's shadow maps, as far as the tracker says or, with NULL, whole. It leaves them
 * bound for reading. */
void frame_draw_shadow_maps(struct frame *frame, const struct damage_tracker *tracker);

/* Sets up the shadow maps that a variant reads for its kind of sampler. */
void shadow_maps_set_samplers(struct renderer *renderer, const struct variant *variant);

/* Draws the scene and its overlays. The textures must have been prepared. */
void frame_draw(struct frame *frame);

/* Fills the target with a texture of the renderer's own. */
void frame_draw_texture(struct frame *frame, GLuint texture, float opacity);

/* Tells the driver that nothing needs the surface's depth and stencil any more, so that a tiled GPU
 * does not store them. A swap does so too, but only after it has flushed to resolve MSAA. */
static inline void frame_discard_depth(const struct frame *frame)
{
	frame->renderer->discard_framebuffer(GL_FRAMEBUFFER, 2,
	                                     (GLenum[]){GL_DEPTH_EXT, GL_STENCIL_EXT});
}

/* Builds an exposure's draw list, and draws its shadow maps. */
void frame_begin_exposure(struct frame *frame, int exposure);

/* Draws the scene without overlays, offset by `jitter` pixels, and leaves the surface bound. */
void frame_draw_scene(struct frame *frame, vec2s jitter);

/* Draws the mean of several pictures of the scene, each at its own time and jitter. */
void frame_accumulate(struct frame *frame);
void accumulator_finish(struct accumulator *accumulator);

enum trial_result {
	TRIAL_PASSED,
	TRIAL_REFUSED, /* The program does not build, or the driver does not draw with it. */
	TRIAL_UNKNOWN, /* The trial itself failed, as when GPU memory is short. */
};

/* Makes a program current as programs_use does. If the program is untried in the present draw
 * state, it first draws one pixel offscreen, which unbinds the mesh. A pass or a refusal is
 * remembered. The error is set unless the program passes, and a refusal names the material's
 * shader. */
enum trial_result trial_use_program(struct renderer *renderer, struct variant variant,
                                    const struct material *material, struct error *error);

/* These upload the current program's uniforms. */
void uniforms_set_pass(const struct program *program, const struct draw_list *list,
                       mat4s clip_from_world, float seconds);
void uniforms_set_material(const struct program *program, const struct draw_list *list,
                           const struct draw *draw, const struct queue_item *item);

/* Uploads only the part of a material that depends on its tint. */
void uniforms_set_colors(const struct program *program, const struct draw_list *list,
                         const struct queue_item *item);

/* `palette` has the top three rows of each bone's matrix, or of one if there are no bones. */
void uniforms_set_pose(const struct program *program, const vec4s *palette, int bones);

/* Sets the user's uniforms alone. Those that the material omits are zero. */
void uniforms_set_users(const struct program *program, const struct material *material);
