/* Draws the shadow casters into the shadow maps, with one depth pass for each map. */
#include "render/frame.h"

/* The culled faces of a one-sided material cast no shadow. Otherwise a toon's inverted hull, or the
 * near wall of a room that is seen from outside, would darken all within it. */
static struct draw_state caster_state(const struct frame *frame, const struct queue_item *item)
{
	struct draw_state state = PLAIN_STATE;

	if (item->material->sides == SIDES_ONE) {
		const struct draw_state seen =
			state_for(item->material, &frame->scene->render, item->mirrored);
		state.cull = seen.cull;
		state.front_face = seen.front_face;
	}
	return state;
}

static void draw_layer(struct frame *frame, int layer)
{
	struct renderer *renderer = frame->renderer;
	struct shadow_map *map = &renderer->shadow_maps[layer];

	frame_begin_pass(frame, frame->shadow.clip_from_world);
	frame->failed = frame->failed || !shadow_map_begin(map, frame->error);
	array_for_each(caster, &renderer->queue.casters) {
		struct queue_item *item = *caster;
		const float opacity = material_fades(item->material) ? item->material->opacity : 1;

		if (shadow_layers_find(&frame->shadow_layers, opacity) == layer &&
		    frame_sees(frame, item) && !frame_repeat(frame, item))
			frame_draw(frame, item, caster_state(frame, item),
			           &(struct flat_override){.opacity = opacity /
			                                              frame->shadow_layers.opacities[layer]});
	}
	shadow_map_end();
}

static struct shadow_view fit_view(const struct frame *frame, struct bounds casters,
                                   mat4s camera_clip_from_world)
{
	const struct scene *scene = frame->scene;
	const struct frustum view = frustum_from_matrix(camera_clip_from_world);
	const struct bounds focus =
		frame->lighting.shadow == SHADOW_FROM_DIRECTIONAL
			? casters_focus(&frame->renderer->queue, frame->lighting.shadow_direction,
	                        mat4_origin(scene->worlds.items[scene->camera]), &view)
			: casters;

	return shadow_view_fit(&frame->lighting, casters, focus);
}

void frame_draw_shadows(struct frame *frame, mat4s camera_clip_from_world)
{
	struct renderer *renderer = frame->renderer;
	if (!renderer->queue.any_lit || renderer->queue.casters.count == 0)
		frame->lighting.shadow = SHADOW_NONE;

	/* Exposures that differ only in their jitter share their maps. */
	if (frame->lighting.shadow == SHADOW_NONE || frame->shadow_worlds == frame->scene->worlds.items)
		return;
	frame->shadow_worlds = frame->scene->worlds.items;
	frame->shadow = fit_view(frame, casters_bounds(&renderer->queue), camera_clip_from_world);
	frame->shadow_layers = casters_layers(frame->scene);

	shadow_maps_bind(NULL, frame->shadow_layers.count);
	for (int layer = 0; layer < frame->shadow_layers.count; layer++)
		draw_layer(frame, layer);
	shadow_maps_bind(renderer->shadow_maps, frame->shadow_layers.count);
}
