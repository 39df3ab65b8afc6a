/* Adds the shadow casters to a draw list, with one depth pass for each shadow map. */
#include "frame/lod_selection.h"
#include "frame/pass_builder.h"

static void add_opacity(struct shadow_layers *layers, float opacity)
{
	for (int i = 1; i < layers->count; i++) {
		const float held = layers->opacities[i];
		if (opacity == held)
			return;
		layers->opacities[i] = fmaxf(held, opacity);
		opacity = fminf(held, opacity);
	}
	if (layers->count < SHADOW_MAPS)
		layers->opacities[layers->count++] = opacity;
}

struct shadow_layers shadow_layers_of(const struct scene *scene)
{
	struct shadow_layers layers = {1, {1}};

	array_for_each(drawable, &scene->drawables) {
		const struct material *material = &drawable->material;
		if (material->opacity < 1 && material->opacity > 0 && drawable->mesh &&
		    casts_shadow(drawable->mesh, material) && scene_node_visible(scene, drawable->node))
			add_opacity(&layers, material->opacity);
	}
	return layers;
}

static int find_layer(const struct shadow_layers *layers, float opacity)
{
	int layer = 0;
	while (layer + 1 < layers->count && opacity <= layers->opacities[layer + 1])
		layer++;
	return layer;
}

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

static float caster_opacity(const struct queue_item *item)
{
	return material_fades(item->material) ? item->material->opacity : 1;
}

static void add_caster(struct pass_builder *builder, const struct queue_item *item)
{
	const struct shadow_layers *layers = &builder->list->shadow_layers;
	const float opacity = caster_opacity(item);

	pass_add_flat(builder, item, caster_state(builder->list, item),
	              (struct flat_override){
					  .opacity = opacity / layers->opacities[find_layer(layers, opacity)]});
}

static void add_layer(struct draw_list *list, int layer)
{
	struct pass_builder builder =
		pass_begin(list, PASS_SHADOW + layer, list->shadow.clip_from_world);

	batches_begin(&list->batches, &list->view.render, true);
	array_for_each(caster, &list->queue.casters)
		if (find_layer(&list->shadow_layers, caster_opacity(*caster)) == layer &&
		    pass_sees(&builder, *caster))
			batches_add(&list->batches, *caster);
	pass_add_batches(&builder, add_caster);
}

void add_shadow_passes(struct draw_list *list, mat4s camera_clip_from_world)
{
	list->shadow_layers.count = 0;
	if (!list->queue.any_lit || list->queue.casters.count == 0)
		list->lighting.shadow = SHADOW_NONE;
	if (list->lighting.shadow == SHADOW_NONE)
		return;

	const struct frustum camera = frustum_from_matrix(camera_clip_from_world);
	list->shadow = shadow_view_fit(&list->lighting, &list->queue, &camera);
	list->shadow_layers = shadow_layers_of(&list->scene);
	lod_select_casters(list);
	for (int layer = 0; layer < list->shadow_layers.count; layer++)
		add_layer(list, layer);
}
