/* Adds the shadow casters to a draw list, with one depth pass for each shadow map. */
#include "frame/pass_builder.h"

/* The culled faces of a one-sided material cast no shadow. Otherwise a toon's inverted hull, or the
 * near wall of a room that is seen from outside, would darken all within it. */
static struct draw_state caster_state(const struct draw_list *list, const struct queue_item *item)
{
	struct draw_state state = PLAIN_STATE;

	if (item->material->sides == SIDES_ONE) {
		const struct draw_state seen =
			draw_state_for(item->material, &list->view.render, item->mirrored);
		state.cull = seen.cull;
		state.clockwise = seen.clockwise;
	}
	return state;
}

static void add_layer(struct draw_list *list, int layer)
{
	const struct shadow_layers *layers = &list->shadow_layers;
	struct pass_builder builder =
		pass_begin(list, &list->shadow_passes[layer], list->shadow.clip_from_world);

	array_for_each(caster, &list->queue.casters) {
		const struct queue_item *item = *caster;
		const float opacity = material_fades(item->material) ? item->material->opacity : 1;

		if (shadow_layers_find(layers, opacity) == layer && pass_sees(&builder, item) &&
		    !pass_repeat(&builder, item))
			pass_add(&builder, item, caster_state(list, item),
			         &(struct flat_override){.opacity = opacity / layers->opacities[layer]});
	}
}

static struct shadow_view fit_view(const struct draw_list *list, mat4s camera_clip_from_world)
{
	const struct frustum frustum = frustum_from_matrix(camera_clip_from_world);
	const struct bounds casters = casters_bounds(&list->queue);
	const struct bounds focus =
		list->lighting.shadow == SHADOW_FROM_DIRECTIONAL
			? casters_focus(&list->queue, list->lighting.shadow_direction,
	                        mat4_origin(view_camera_matrix(&list->view)), &frustum)
			: casters;

	return shadow_view_fit(&list->lighting, casters, focus);
}

void add_shadow_passes(struct draw_list *list, mat4s camera_clip_from_world)
{
	list->shadow_layers.count = 0;
	if (!list->queue.any_lit || list->queue.casters.count == 0)
		list->lighting.shadow = SHADOW_NONE;
	if (list->lighting.shadow == SHADOW_NONE)
		return;

	list->shadow = fit_view(list, camera_clip_from_world);
	list->shadow_layers = casters_layers(&list->scene);
	for (int layer = 0; layer < list->shadow_layers.count; layer++)
		add_layer(list, layer);
}
