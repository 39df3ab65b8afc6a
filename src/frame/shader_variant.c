/* Chooses the cheapest shader variant that draws an item correctly. */
#include "frame/pass_builder.h"

/* VC4 uploads a whole bone palette, so it should be small, but each size is another program. */
enum { PALETTE_STEP = 32 };

/* Fewer instances do not repay an upload and another program. */
enum { FEWEST_INSTANCES = 16 };

/* A dielectric with no more gloss than this reflects too faintly and widely to show it. */
#define MATT_GLOSS 0.15f

#define SLOT(name) (1U << SLOT_##name)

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

/* An environment file lights shapes as it does models. */
static bool is_physical(const struct draw_list *list, const struct material *material)
{
	return material->shading == SHADING_PBR ||
	       (material->shading == SHADING_BLINN_PHONG && list->lighting.has_irradiance);
}

static enum tone_curve tone_curve_for(const struct draw_list *list, const struct material *material,
                                      bool is_matt)
{
	if (!material->lit || list->view.render.tone_mapping == TONE_MAPPING_NONE)
		return CURVE_CLIP;
	if (list->view.render.tone_mapping == TONE_MAPPING_NEUTRAL)
		return CURVE_NEUTRAL;
	if (list->lighting.has_irradiance)
		return material->shading == SHADING_MTOON ? CURVE_CLIP : CURVE_NEUTRAL;
	if (material->shading != SHADING_PBR)
		return CURVE_CLIP;
	return is_matt && glms_vec3_eq(material->emission, 0) ? CURVE_SHOULDER : CURVE_NEUTRAL;
}

static bool shows_plain_texture(const struct variant *variant, const struct queue_item *item)
{
	return item->material->textures[SLOT_COLOR] && variant->uniform_color && !variant->two_sided &&
	       !variant->tone_mapping &&
	       glms_vec3_eq(
			   material_tint(item->material, item->mesh->vertices.items, item->material->color), 1);
}

static void choose_unlit_features(struct variant *variant, const struct draw_list *list,
                                  const struct queue_item *item)
{
	variant->tone_mapping =
		variant->stroke ? CURVE_CLIP : tone_curve_for(list, item->material, false);
	variant->vertex_shading =
		item->mesh->flat_colored && !variant->two_sided && !item->material->textures[SLOT_COLOR];
	variant->plain_texture = shows_plain_texture(variant, item);
}

static void choose_lights(struct variant *variant, const struct draw_list *list)
{
	const struct lighting *lighting = &list->lighting;

	variant->ambient = !glms_vec3_eq(glms_vec3_add(lighting->ambient[0], lighting->ambient[1]), 0);
	variant->irradiance = lighting->has_irradiance;
	variant->directionals = lighting->directional_count;
	variant->punctuals = lighting->punctual_count;
	variant->shadow = lighting->shadow;
	variant->soft_shadow = variant->shadow && (!list->caps->slow_shadow_filter ||
	                                           list->view.render.shadows == TOGGLE_ON);
	variant->faded_shadows = variant->shadow ? list->shadow_layers.count - 1 : 0;
}

/* These choose a shading model's features, and return the mask of the slots that it reads. */
static unsigned choose_mtoon(struct variant *variant, const struct material *material)
{
	variant->mtoon = true;
	variant->rim = !variant->hull && !glms_vec3_eq(material->mtoon.rim_color, 0);
	return SLOT(SHADE) | SLOT(SHADING_SHIFT) | SLOT(NORMAL) |
	       (variant->hull ? 0 : SLOT(MATCAP) | SLOT(RIM));
}

static unsigned choose_sheen(struct variant *variant, const struct material *material,
                             enum sheen_model model)
{
	variant->sheen = glms_vec3_eq(material->pbr.sheen_color, 0) ? SHEEN_NONE : model;
	return variant->sheen ? SLOT(SHEEN_COLOR) | SLOT(SHEEN_ROUGHNESS) : 0;
}

static unsigned choose_pbr(struct variant *variant, const struct draw_list *list,
                           const struct material *material, bool metallic)
{
	const struct pbr *pbr = &material->pbr;

	variant->pbr = true;
	variant->metallic = metallic;
	variant->reflects = list->lighting.environment != NULL;
	variant->turned = variant->reflects && list->view.render.environment_deg != 0;
	variant->transmissive = material_transmits(material);
	variant->specular = pbr->specular != 1 || !glms_vec3_eq_eps(pbr->reflectance, 0.04f) ||
	                    material->textures[SLOT_SPECULAR] || material->textures[SLOT_REFLECTANCE];
	variant->clearcoat = !list->caps->few_registers && pbr->clearcoat > 0;

	return SLOT(NORMAL) | SLOT(OCCLUSION) | SLOT(ROUGHNESS) | SLOT(SPECULAR) | SLOT(REFLECTANCE) |
	       (metallic ? SLOT(METALNESS) : 0) | (variant->transmissive ? SLOT(TRANSMISSION) : 0) |
	       choose_sheen(variant, material,
	                    list->caps->few_registers ? SHEEN_DIFFUSE : SHEEN_FIBRES) |
	       (variant->clearcoat
	            ? SLOT(CLEARCOAT) | SLOT(CLEARCOAT_ROUGHNESS) | SLOT(CLEARCOAT_NORMAL)
	            : 0);
}

/* Returns whether the material needs more than Lambert's law, even where it is rough. */
static bool has_layers(const struct material *material)
{
	const struct pbr *pbr = &material->pbr;
	return material->textures[SLOT_ROUGHNESS] || pbr->clearcoat > 0 ||
	       !glms_vec3_eq(pbr->sheen_color, 0) || glms_vec3_max(pbr->reflectance) > 0.1f;
}

/* `most` is the most gloss and metalness of the triangles that are drawn. */
static unsigned choose_model(struct variant *variant, const struct draw_list *list,
                             const struct material *material, struct finish most)
{
	const bool physical = is_physical(list, material);
	const bool simple = list->view.render.shading == SHADING_SIMPLE;
	const bool matt = most.gloss <= MATT_GLOSS && most.metalness == 0 && !has_layers(material);
	const bool needs_pbr = material_transmits(material) || (physical && !matt && !simple);

	variant->tone_mapping = tone_curve_for(list, material, !needs_pbr);
	if (material->shading == SHADING_MTOON)
		return choose_mtoon(variant, material);
	if (needs_pbr)
		return choose_pbr(variant, list, material, most.metalness > 0);

	variant->matt = physical && variant->tone_mapping != CURVE_SHOULDER;
	variant->glossy = most.gloss > (physical ? MATT_GLOSS : 0);
	return SLOT(OCCLUSION) | SLOT(NORMAL) | choose_sheen(variant, material, SHEEN_DIFFUSE);
}

/* A user's shader is promised two varyings, which on VC4 leaves too few for all of the rest. */
static bool has_tangent_frame(const struct draw_list *list, const struct queue_item *item)
{
	return item->mesh->has_tangents && list->view.render.shading != SHADING_SIMPLE &&
	       !(item->material->shader && list->caps->few_varyings && !item->mesh->uniform_color);
}

static unsigned choose_lit_features(struct variant *variant, const struct draw_list *list,
                                    const struct queue_item *item, struct finish most)
{
	const struct material *material = item->material;

	choose_lights(variant, list);
	variant->shadow_only = material->shadow_only;
	if (variant->shadow_only)
		return 0;
	variant->glows = item->mesh->glows;
	variant->emits = !glms_vec3_eq(material->emission, 0);

	const unsigned slots =
		choose_model(variant, list, material, material_finish_of(material, most));
	return (slots | (variant->emits ? SLOT(EMISSION) : 0)) &
	       (has_tangent_frame(list, item) ? ~0U : ~(SLOT(NORMAL) | SLOT(CLEARCOAT_NORMAL)));
}

/* Returns the mask of the slots that the variant reads. */
static unsigned choose_color_features(struct variant *variant, const struct draw_list *list,
                                      const struct queue_item *item, const struct draw *draw,
                                      bool facets)
{
	const struct material *material = item->material;
	const struct mesh *mesh = item->mesh;

	variant->lit = material_is_lit(material) && !mesh->strokes && !variant->filters;
	variant->two_sided = draw->state.cull != CULL_BACK && !variant->hull &&
	                     (variant->lit || material->back_color.given);
	variant->uniform_color = mesh->uniform_color;
	variant->replaces_color = !mesh->uniform_color && material->overrides & OVERRIDE(COLOR);
	variant->premultiplied = draw->state.blend > BLEND_NORMAL;
	if (variant->filters) {
		variant->transmissive = true;
		return SLOT(COLOR) | SLOT(ROUGHNESS) | SLOT(METALNESS) | SLOT(TRANSMISSION);
	}
	if (!variant->lit) {
		choose_unlit_features(variant, list, item);
		return SLOT(COLOR);
	}
	const struct finish most = {mesh->most_gloss, mesh->metallic};
	return SLOT(COLOR) |
	       choose_lit_features(variant, list, item, facets ? (struct finish){0} : most);
}

static struct variant choose(const struct draw_list *list, const struct queue_item *item,
                             const struct draw *draw, enum draw_role role, bool facets)
{
	const struct material *material = item->material;
	const bool texture_alpha = material_has_texture_alpha(material), flat = role == ROLE_FLAT;
	struct variant variant = {
		.gles3 = list->caps->gles3 && !material->shader,
		.flat_color = flat,
		.hull = role == ROLE_HULL,
		.filters = role == ROLE_FILTER,
		.dithered = flat && !draw->flat.is_outline && draw->flat.opacity < 1,
		.fog = material->fog && (!flat || draw->flat.is_outline) ? list->scene.fog.mode : FOG_OFF,
		.cutout = (material->cutout > 0 || item->opaque_texels_only) &&
	              (texture_alpha || item->mesh->has_vertex_alpha),
		.fine_alpha = material->cutout > 0 && texture_alpha &&
	                  material_mapping(material, SLOT_COLOR).sampler.filter == FILTER_MIPMAP,
		.planes = material->clip ? list->view.render.planes.count : 0,
	};

	if (!flat || variant.cutout) {
		variant.texture_alpha = texture_alpha;
		variant.uv_animation = material_animates_uvs(material);
		variant.vertex_alpha =
			item->mesh->has_vertex_alpha && (variant.cutout || material->alpha != ALPHA_OPAQUE);
	}
	choose_vertex_features(&variant, list, item);

	const unsigned slots = flat ? (variant.texture_alpha ? SLOT(COLOR) : 0)
	                            : choose_color_features(&variant, list, item, draw, facets);
	variant_assign_units(&variant, material, list->caps,
	                     slots | (variant.uv_animation ? SLOT(UV_ANIMATION_MASK) : 0));
	return variant;
}

struct variant variant_for(const struct draw_list *list, const struct queue_item *item,
                           const struct draw *draw, enum draw_role role)
{
	return choose(list, item, draw, role, false);
}

int variant_for_facets(const struct draw_list *list, const struct queue_item *item,
                       struct draw *draw)
{
	const struct mesh *mesh = item->mesh;
	struct variant *variant = &draw->variant;

	if (mesh->first_facet == mesh->indices.count || !variant->lit || variant->two_sided ||
	    variant->mtoon || variant->shadow_only || material_moves_vertices(item->material))
		return mesh->indices.count;

	*variant = choose(list, item, draw, ROLE_SURFACE, true);
	if (variant->pbr || variant->glossy || variant->sheen || variant->maps[SLOT_NORMAL].unit ||
	    variant->maps[SLOT_OCCLUSION].unit)
		return mesh->indices.count;

	variant->vertex_lighting = true;
	variant->vertex_shading = !variant->punctuals && !variant->shadow && !variant->texture_units;
	return mesh->first_facet;
}

void variant_for_instances(struct variant *variant, const struct queue_item *item, int count)
{
	if (count < FEWEST_INSTANCES || !variant->gles3 || variant->bones ||
	    item->material->back_color.given)
		return;
	variant->instanced = true;
	variant->uniform_color = false;
	variant->replaces_color = !variant->flat_color && item->material->overrides & OVERRIDE(COLOR);
}

struct variant variant_with_simple_shading(struct variant variant)
{
	variant.maps[SLOT_NORMAL] = variant.maps[SLOT_CLEARCOAT_NORMAL] = (struct map_lookup){0};
	if (variant.pbr && !variant.transmissive) {
		variant.pbr = variant.reflects = false;
		variant.matt = variant.glossy = true;
		variant.sheen = MIN(variant.sheen, SHEEN_DIFFUSE);
	}
	return variant;
}

struct variant variant_without_shadows(struct variant variant)
{
	variant.shadow = variant.soft_shadow = variant.faded_shadows = 0;
	return variant;
}
