/* Chooses the cheapest shader variant that draws an item correctly. */
#include "frame/pass_builder.h"

/* VC4 uploads a whole bone palette, so it should be small, but each size is another program. */
enum { PALETTE_STEP = 32 };

static void choose_vertex_features(struct variant *variant, const struct draw_list *list,
                                   const struct queue_item *item)
{
	const struct mesh *mesh = item->mesh;

	variant->stroke = mesh->strokes;
	if (mesh->bones.count > 1 && !skins_on_cpu(list->caps, mesh, item->material)) {
		variant->bones = MIN((mesh->bones.count + PALETTE_STEP - 1) / PALETTE_STEP * PALETTE_STEP,
		                     list->caps->max_bones);
		variant->influences = mesh->influences;
	}
}

static void choose_shading_features(struct variant *variant, const struct draw_list *list,
                                    const struct queue_item *item, enum cull cull)
{
	const struct material *material = item->material;
	const vec3s *ambient = list->lighting.ambient;

	variant->lit = material->shading != SHADING_UNLIT && !item->mesh->strokes;
	variant->two_sided = cull != CULL_BACK && (variant->lit || material->back_color.given);
	variant->uniform_color = item->mesh->uniform_color;
	variant->textured = material->textures[SLOT_COLOR] != NULL;
	variant->premultiplied = material->blend > BLEND_NORMAL;
	if (!variant->lit) {
		variant->vertex_shading =
			item->mesh->flat_colored && !variant->two_sided && !variant->textured;
		return;
	}
	variant->ambient = !glms_vec3_eq(glms_vec3_add(ambient[0], ambient[1]), 0);
	variant->glows = item->mesh->glows;
	variant->emits = !glms_vec3_eq(material->emission, 0);
	variant->directionals = list->lighting.directional_count;
	variant->punctuals = list->lighting.punctual_count;
	variant->shadow = list->lighting.shadow;
	variant->soft_shadow = variant->shadow && (!list->caps->slow_shadow_filter ||
	                                           list->view.render.shadows == TOGGLE_ON);
	variant->faded_shadows = variant->shadow ? list->shadow_layers.count - 1 : 0;
	variant->glossy = item->mesh->most_gloss > 0 || material->gloss > 0;
	variant->emission_texture = variant->emits && material->textures[SLOT_EMISSION];
}

struct variant variant_for(const struct draw_list *list, const struct queue_item *item,
                           enum cull cull, const struct flat_override *flat)
{
	const struct material *material = item->material;
	const bool texture_alpha = material_has_texture_alpha(material);
	struct variant variant = {
		.flat_color = flat != NULL,
		.dithered = flat && !flat->is_outline && flat->opacity < 1,
		.fog = material->fog && (!flat || flat->is_outline) ? list->scene.fog.mode : FOG_OFF,
		.cutout = (material->cutout > 0 || item->opaque_texels_only) &&
	              (texture_alpha || item->mesh->has_vertex_alpha),
		.fine_alpha = material->cutout > 0 && texture_alpha &&
	                  material_mapping(material, SLOT_COLOR).sampler.filter == FILTER_MIPMAP,
		.planes = material->clip ? list->view.render.planes.count : 0,
	};

	if (!flat || variant.cutout) {
		variant.textured = variant.texture_alpha = texture_alpha;
		variant.vertex_alpha =
			item->mesh->has_vertex_alpha && (variant.cutout || material->alpha != ALPHA_OPAQUE);
	}
	choose_vertex_features(&variant, list, item);
	if (!flat)
		choose_shading_features(&variant, list, item, cull);
	return variant;
}

int variant_for_facets(struct variant *variant, const struct queue_item *item)
{
	if (!variant->lit || variant->two_sided || item->material->gloss != 0 ||
	    material_moves_vertices(item->material))
		return item->mesh->indices.count;

	variant->glossy = false;
	variant->vertex_lighting = true;
	variant->vertex_shading =
		!variant->punctuals && !variant->shadow && !variant->textured && !variant->emission_texture;
	return item->mesh->first_facet;
}
