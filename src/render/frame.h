/* The renderer's private header: the state that its passes share, and the functions that draw. */
#pragma once

#include <GLES2/gl2.h>
#include <GLES2/gl2ext.h>

#include "render/dynamic_vertices.h"
#include "render/gl_state.h"
#include "render/mesh_cache.h"
#include "render/renderer.h"
#include "render/shadow_casters.h"
#include "render/shadow_map.h"
#include "render/textures.h"

/* The accumulation buffer: two surface-sized textures that average exposures. It starts zeroed. */
struct accumulator {
	struct size size;
	GLuint exposure, average, framebuffer;
};

enum gpu_family { GPU_VC4, GPU_V3D, GPU_OTHER };

struct renderer {
	struct programs programs;
	struct mesh_cache cache;
	struct textures textures;
	struct dynamic_vertices dynamic_vertices;
	struct shadow_map shadow_maps[SHADOW_MAPS];
	struct accumulator accumulator;
	struct queue queue;
	struct draw_state state;
	struct mesh *quad;
	uint64_t passes;
	enum gpu_family gpu;
	PFNGLDISCARDFRAMEBUFFEREXTPROC discard_framebuffer;
};

static inline void renderer_set_state(struct renderer *renderer, struct draw_state wanted)
{
	state_apply(&renderer->state, &wanted);
	renderer->state = wanted;
}

/* Frees all shadow maps but the first `kept`. */
void renderer_release_shadow_maps(struct renderer *renderer, int kept);

struct frame {
	struct renderer *renderer;
	const struct scene *scene;
	struct viewport viewport;
	struct frame_cost *cost;
	struct error *error;
	bool failed; /* Once it is set nothing is drawn, so it needs checking only at the end. */

	float shader_time;
	mat4s view;
	bool view_mirrors;
	struct lighting lighting;
	struct shadow_view shadow;
	struct shadow_layers shadow_layers; /* None are counted until the maps have been drawn. */
	const mat4s *shadow_worlds;         /* The world matrices of the shadow maps, or NULL. */

	/* These belong to the pass that is being drawn. */
	mat4s clip_from_world;
	struct frustum frustum;
	int marks; /* The number of marks that have been made in the stencil buffer. */
	const struct queue_item *repeatable; /* The last item drawn, if one simple call drew it. */
};

/* A flat colour that replaces the material's, with an offset (`nudge`) in surface pixels. */
struct flat_override {
	vec3s color;
	float opacity; /* It blends an outline. Other draws are dithered to this share of pixels. */
	vec2s nudge;
	bool is_outline; /* Fog dims an outline. Of any other draw, only the depth counts. */
};

void frame_begin_pass(struct frame *frame, mat4s clip_from_world);
bool frame_sees(const struct frame *frame, const struct queue_item *item);

/* VC4 fetches each float of a bone palette as it would a texel, which is too slow for several bones
 * a vertex. But a user's vertex() needs the unskinned mesh, so then the shader must skin it. */
static inline bool frame_skins_on_cpu(const struct frame *frame, const struct queue_item *item)
{
	return frame->renderer->gpu == GPU_VC4 && item->mesh->influences > 1 &&
	       !item_moves_vertices(item);
}

/* Draws an item with its material, or with the flat override if that is not NULL. */
void frame_draw(struct frame *frame, struct queue_item *item, struct draw_state state,
                const struct flat_override *flat);

/* If the item differs from the last one drawn only in its pose, draws it with the same state and
 * returns true. This is the fast path for crowds. */
bool frame_repeat(struct frame *frame, const struct queue_item *item);

/* Fills the target with a texture of the renderer's own. */
void frame_draw_texture(struct frame *frame, GLuint texture, float opacity);

/* Makes the driver let go of the textures that were last sampled. Until then their memory stays
 * allocated, and VC4 starts a GPU job for each draw to one of them, such as each shadow caster. */
void frame_release_textures(struct frame *frame);

/* Tells the driver that nothing needs the surface's depth and stencil any more, so that a tiled GPU
 * does not store them. A swap does so too, but only after it has flushed to resolve MSAA. */
static inline void frame_discard_depth(const struct frame *frame)
{
	frame->renderer->discard_framebuffer(GL_FRAMEBUFFER, 2,
	                                     (GLenum[]){GL_DEPTH_EXT, GL_STENCIL_EXT});
}

static inline struct size frame_surface_size(const struct frame *frame)
{
	return viewport_surface_size(frame->viewport);
}

/* Draws the queue's casters, and leaves the maps bound for reading. */
void frame_draw_shadows(struct frame *frame, mat4s camera_clip_from_world);

/* Draws the scene without overlays, offset by `jitter` pixels, and leaves the surface bound. */
void frame_draw_scene(struct frame *frame, vec2s jitter);
void frame_draw_sprites(struct frame *frame);

/* Draws the mean of several pictures of the scene, each at its own moment and jitter. */
void frame_accumulate(struct frame *frame);
void accumulator_finish(struct accumulator *accumulator);
