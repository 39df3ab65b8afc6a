#include "frame/signature.h"

#include "scene/skinning.h"

void signature_finish(struct signature *signature)
{
	g_free(signature->instances.items);
	g_free(signature->bytes.items);
	g_free(signature->rows.items);
	g_free(signature->weights.items);
}

/* Padding and stale pointers are copied too. They can only make equal draws seem to differ. */
static void add_bytes(struct signature *signature, const void *data, size_t size)
{
	array_reserve(&signature->bytes, signature->bytes.count + (int)size);
	memcpy(signature->bytes.items + signature->bytes.count, data, size);
	signature->bytes.count += (int)size;
}

#define add_value(signature, value) add_bytes(signature, &(value), sizeof(value))

/* An address does not identify a resource, because a new one may take that of a freed one. */
static void add_resource(struct signature *signature, const void *resource)
{
	if (resource)
		add_value(signature, ((const struct resource *)resource)->serial);
}

static struct span bytes_since(const struct signature *signature, int first)
{
	return (struct span){first, signature->bytes.count - first};
}

static void add_material(struct signature *signature, const struct material *material,
                         const struct scene *scene)
{
	struct material untinted = *material;

	untinted.color = GLMS_VEC3_ZERO;
	add_value(signature, untinted);
	for (enum texture_slot slot = 0; slot < TEXTURE_SLOTS; slot++)
		add_resource(signature, material->textures[slot]);
	add_resource(signature, material->shader);
	for (char **keyword = material->keywords; keyword && *keyword; keyword++)
		add_bytes(signature, *keyword, strlen(*keyword) + 1);
	for (int i = 0; material->uniforms && i < material->uniforms->count; i++)
		add_value(signature, material->uniforms->items[i]);
	if (material_animates_uvs(material) || (material->shader && material->shader->uses_time))
		add_value(signature, scene->seconds);
}

/* A shadow does not change with its caster's colour. */
static bool reads_material(const struct draw *draw, const struct material *material)
{
	return !draw->variant.flat_color || draw->flat.is_outline || draw->variant.cutout ||
	       material->shader;
}

static struct span add_look(struct signature *signature, const struct draw_list *list,
                            const struct draw *draw, const struct queue_item *item)
{
	const int first = signature->bytes.count;

	add_resource(signature, item->mesh);
	add_value(signature, item->mesh->revision);
	add_bytes(signature, draw, offsetof(struct draw, first_instance));
	if (reads_material(draw, item->material))
		add_material(signature, item->material, &list->scene);
	return bytes_since(signature, first);
}

/* An LOD's morphs have no bounds, so this goes by those of the drawable's full mesh. */
static float morph_reach(const struct scene *scene, const struct drawable *drawable)
{
	float reach = 0;

	array_for_each(morph, &drawable->mesh->morphs)
		reach += fabsf(drawable_morph_weight(scene, drawable, morph)) *
		         fmaxf(glms_vec3_max(morph->bounds.max), -glms_vec3_min(morph->bounds.min));
	return reach;
}

static void add_draw(struct signature *signature, const struct draw_list *list,
                     const struct draw *draw)
{
	const struct queue_item *const *items = &list->instances.items[draw->first_instance];
	const struct span look = add_look(signature, list, draw, items[0]);
	const bool morphs = items[0]->mesh->morphs.count > 0, tints = !draw->variant.flat_color;

	for (int i = 0; i < draw->instance_count; i++)
		signature->instances.items[draw->first_instance + i] = (struct instance_signature){
			.look = look,
			.tint = tints ? items[i]->material->color : GLMS_VEC3_ZERO,
			.first_row = items[i]->first_row,
			.first_weight =
				morphs ? list->scene.nodes.items[items[i]->drawable->node].first_weight : 0,
			.morph_reach = morphs ? morph_reach(&list->scene, items[i]->drawable) : 0,
			.bounds = items[i]->bounds,
			.overhang = draw_overhang(list, draw, items[i]),
		};
}

/* The surface's setup includes the shadows', since every pixel may look into their maps. */
static void add_setups(struct signature *signature, const struct draw_list *list,
                       unsigned texture_epoch)
{
	add_value(signature, texture_epoch);
	add_value(signature, list->view.render.planes);
	add_value(signature, list->shadow.clip_from_world);
	add_value(signature, list->shadow_layers);
	signature->shadow_setup = bytes_since(signature, 0);

	add_value(signature, list->viewport);
	add_value(signature, list->view.render);
	add_value(signature, list->view.projection);
	add_value(signature, list->queue.view_from_world);
	add_value(signature, list->passes[PASS_BACKGROUND].clip_from_world);
	add_value(signature, list->scene.fog);
	add_value(signature, list->lighting);
	add_resource(signature, list->lighting.environment);
	signature->surface_setup = bytes_since(signature, 0);
}

void signature_take(struct signature *signature, const struct draw_list *list,
                    unsigned texture_epoch)
{
	signature->bytes.count = 0;
	add_setups(signature, list, texture_epoch);

	array_reserve(&signature->instances, list->instances.count);
	signature->instances.count = list->instances.count;
	for (enum pass_id id = 0; id < PASS_COUNT; id++)
		signature->passes[id] =
			(struct span){list->passes[id].first_instance, list->passes[id].instance_count};
	array_for_each(draw, &list->draws)
		add_draw(signature, list, draw);
	array_assign(&signature->rows, list->queue.rows.items, list->queue.rows.count);
	array_assign(&signature->weights, list->scene.weights.items, list->scene.weights.count);
}

bool signature_bytes_equal(const struct signature *a, struct span in_a, const struct signature *b,
                           struct span in_b)
{
	return in_a.count == in_b.count &&
	       !memcmp(a->bytes.items + in_a.first, b->bytes.items + in_b.first, in_a.count);
}
