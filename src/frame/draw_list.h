/* Turns a view into a draw list: every pass and draw call of one picture, in order, each with its
 * state and its shader variant. Nothing here uses GL, and the renderer only reads the list. */
#pragma once

#include "frame/batching.h"
#include "frame/draw_state.h"
#include "frame/gpu_caps.h"
#include "frame/shader_interface.h"
#include "frame/shadows.h"
#include "frame/viewport.h"

/* A flat colour that replaces the material's, with an offset (`nudge`) in surface pixels. */
struct flat_override {
	vec3s color;
	float opacity; /* It blends an outline. Other draws are dithered to this share of pixels. */
	vec2s nudge;
	int is_outline; /* Fog dims an outline. Of any other draw, only the depth counts. */
};

/* A range of a mesh's indices, drawn once for each of some items that differ only in their pose and
 * tint. Frames are compared by its bytes up to `first_instance`, so it should have no padding. */
struct draw {
	struct draw_state state;
	struct variant variant;
	struct flat_override flat; /* It counts only if the variant has a flat colour. */
	int nearest_mipmap; /* Its data maps are filtered within one mipmap, and not between two. */
	int first_index, index_count;
	int first_instance, instance_count;
};

/* The passes are drawn in this order. There is a shadow pass for each shadow map. */
enum pass_id { PASS_SHADOW, PASS_BACKGROUND = SHADOW_MAPS, PASS_COLOR, PASS_SPRITES, PASS_COUNT };

struct pass {
	mat4s clip_from_world;
	int first_draw, draw_count;
	int first_instance, instance_count;
};

/* How far beyond its item's bounds a draw reaches. It is infinite under a user's vertex(). */
struct overhang {
	float metres, pixels;
};

struct background {
	struct material material;
	struct queue_item item;
	struct mesh *quad, *sphere; /* Each is a reference, once it has been needed. */
};

/* Returns the texture that is drawn behind the scene, or NULL. */
struct texture *view_background(const struct view *view);

/* A zeroed list is ready for use. Reuse it, so that a steady frame allocates nothing. It points
 * into its view and that view's scene, and is valid while they are. */
struct draw_list {
	struct view view;   /* It is a shallow copy, and its scene is the next member. */
	struct scene scene; /* It is a shallow copy, with the world matrices of one exposure. */
	struct viewport viewport;
	const struct gpu_caps *caps;

	struct lighting lighting;
	struct shadow_view shadow;
	struct shadow_layers shadow_layers;
	struct pass passes[PASS_COUNT];
	struct background background;

	struct queue queue;
	struct batches batches; /* Each pass uses them in turn. */
	ARRAY(struct draw) draws;
	ARRAY(const struct queue_item *) instances;
};

void draw_list_finish(struct draw_list *list);

/* Exposure 0 is the present, and the later ones are the earlier times that motion blur samples. */
void draw_list_build(struct draw_list *list, const struct view *view, int exposure,
                     struct viewport viewport, const struct gpu_caps *caps);

/* Returns the camera's matrix, with the picture offset by `jitter` pixels. */
mat4s draw_list_clip_from_world(const struct draw_list *list, vec2s jitter);

/* Returns the plane whose dot product with a point is the width of MToon's outline there. */
vec4s draw_list_hull_width(const struct draw_list *list, const struct mtoon *mtoon);

struct overhang draw_overhang(const struct draw_list *list, const struct draw *draw,
                              const struct queue_item *item);

/* These return a variant that is cheaper, and reads its textures from the same units. */
struct variant variant_with_simple_shading(struct variant variant);
struct variant variant_without_shadows(struct variant variant);

/* A user's vertex() needs the unskinned mesh, so then the shader skins it if it can. */
static inline bool skins_on_cpu(const struct gpu_caps *caps, const struct mesh *mesh,
                                const struct material *material)
{
	return mesh->bones.count > caps->max_bones ||
	       (caps->slow_bone_palette && mesh->influences > 1 && !material_moves_vertices(material));
}

/* Returns whether the CPU writes the mesh's vertices for each pose. */
static inline bool deforms_on_cpu(const struct gpu_caps *caps, const struct mesh *mesh,
                                  const struct material *material)
{
	return mesh->morphs.count > 0 || skins_on_cpu(caps, mesh, material);
}
