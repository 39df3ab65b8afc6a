#include "importer/gltf/material.h"

/* No larger texture is checked for being a placeholder. */
enum { PLACEHOLDER_SIDE = 64 };

static void read_color(struct gltf *gltf, json_object *json, struct material *material)
{
	json_object *spec_gloss = gltf_extension(json, "KHR_materials_pbrSpecularGlossiness");
	json_object *model = spec_gloss ?: json_member(json, "pbrMetallicRoughness");
	vec4s color = GLMS_VEC4_ONE;

	gltf_numbers(gltf, json_member(model, spec_gloss ? "diffuseFactor" : "baseColorFactor"),
	             color.raw, 4);
	material->color = color_to_srgb(glms_vec3(color));
	material->opacity = color.w;
	gltf_read_slot(gltf, json_member(model, spec_gloss ? "diffuseTexture" : "baseColorTexture"),
	               material, SLOT_COLOR);
}

/* Returns whether the vertices keep their alpha. A mask with no cutoff does, for a later one. */
static bool read_alpha(struct gltf *gltf, json_object *json, struct material *material)
{
	enum { OPAQUE, MASK, BLEND };
	static const char *const modes[] = {"OPAQUE", "MASK", "BLEND", NULL};
	const int mode = gltf_choice(gltf, json_member(json, "alphaMode"), modes);
	const float cutoff =
		mode == MASK ? gltf_number(gltf, json_member(json, "alphaCutoff"), 0.5f) : 0;

	if (mode == OPAQUE) {
		material->opacity = 1;
	} else if (mode == BLEND) {
		material->alpha = ALPHA_BLEND;
	} else if (cutoff > 0) {
		material->alpha = ALPHA_AUTO;
		material->cutout = cutoff;
	}
	return mode != OPAQUE;
}

static void read_emission(struct gltf *gltf, json_object *json, struct material *material)
{
	json_object *extension = gltf_extension(json, "KHR_materials_emissive_strength");
	json_object *of_vrm = gltf_extension(json, "VRMC_materials_hdr_emissiveMultiplier");
	const float strength = gltf_number(
		gltf,
		json_member(extension, "emissiveStrength") ?: json_member(of_vrm, "emissiveMultiplier"), 1);
	const vec3s emission = glms_vec3_scale(gltf_color(gltf, json, "emissiveFactor", 0), strength);

	/* Without its texture, the whole surface would glow. */
	if (!is_black(emission) &&
	    gltf_read_slot(gltf, json_member(json, "emissiveTexture"), material, SLOT_EMISSION))
		material->emission = color_to_srgb(emission);
}

static void read_normal_map(struct gltf *gltf, json_object *json, struct material *material)
{
	json_object *info = json_member(json, "normalTexture");
	const float scale = gltf_number(gltf, json_member(info, "scale"), 1);

	if (scale != 0 && gltf_read_slot(gltf, info, material, SLOT_NORMAL))
		material->normal_scale = scale;
}

/* An MToon material is also marked as unlit, for readers that do not know MToon. */
static void read_shading(struct gltf *gltf, json_object *json, struct material *material,
                         struct outline_map *outline_map)
{
	json_object *mtoon = gltf_extension(json, "VRMC_materials_mtoon");

	if (!mtoon && gltf_extension(json, "KHR_materials_unlit")) {
		material->shading = SHADING_UNLIT;
		return;
	}
	read_emission(gltf, json, material);
	read_normal_map(gltf, json, material);
	if (mtoon)
		gltf_read_mtoon(gltf, mtoon, material, outline_map);
	else
		gltf_read_pbr(gltf, json, material);
}

/* Drops a slot's texture if it is small and all of one colour, give or take rounding. */
static bool drop_placeholder(struct material *material, enum texture_slot slot, const uint8_t *rgb)
{
	const struct texture *texture = material->textures[slot];
	if (!texture || MAX(texture->full_size.width, texture->full_size.height) > PLACEHOLDER_SIDE)
		return false;

	for (size_t i = 0; i < texture_bytes(texture->size); i++)
		if (i % 4 < 3 && abs(texture->pixels[i] - rgb[i % 4]) > 1)
			return false;
	g_clear_pointer(&material->textures[slot], resource_unref);
	return true;
}

/* VRoid Studio fills the slots that it does not use with textures that change nothing. */
static void drop_placeholders(struct material *material)
{
	static const uint8_t black[] = {0, 0, 0}, flat[] = {128, 128, 255};

	drop_placeholder(material, SLOT_NORMAL, flat);
	drop_placeholder(material, SLOT_MATCAP, black);
	if (drop_placeholder(material, SLOT_EMISSION, black))
		material->emission = GLMS_VEC3_ZERO;
}

/* VRM 0 keeps each material's Unity properties in a list parallel to glTF's materials. */
static json_object *unity_material(struct gltf *gltf, json_object *index)
{
	json_object *list = json_member(gltf_extension(gltf->root, "VRM"), "materialProperties");
	return gltf_at(list, gltf_integer(gltf, index, NO_INDEX));
}

static struct gltf_material read_material(struct gltf *gltf, json_object *index)
{
	json_object *json = gltf_follow(gltf, index, "materials");
	struct material *material =
		import_scene_add_material(gltf->imported, json_string(json, "name"));
	struct gltf_material out = {gltf->imported->model->materials.count - 1};
	const bool has_variants = gltf_extension(gltf->root, "KHR_materials_variants");

	material->roughness = 1;
	material->sides = json_flag(json, "doubleSided") ? SIDES_TWO : SIDES_ONE;
	if (gltf_read_unity_material(gltf, unity_material(gltf, index), material, &out.outline_map)) {
		out.uses_vertex_alpha = material->alpha != ALPHA_OPAQUE;
	} else {
		read_color(gltf, json, material);
		out.uses_vertex_alpha = read_alpha(gltf, json, material);
		read_shading(gltf, json, material, &out.outline_map);
	}
	drop_placeholders(material);
	out.uvs = material_assign_uv_sets(gltf->input, material, has_variants);
	out.uses_vertex_colors = material->shading != SHADING_MTOON;
	out.uses_tangents = has_variants || material_has_normal_map(material);
	return out;
}

const struct gltf_material *gltf_get_material(struct gltf *gltf, json_object *index)
{
	json_object *json = gltf_follow(gltf, index, "materials");
	GBytes *kept = g_hash_table_lookup(gltf->decoded, json);

	if (!kept) {
		const struct gltf_material converted = read_material(gltf, index);
		kept = g_bytes_new(&converted, sizeof(converted));
		g_hash_table_insert(gltf->decoded, json, kept);
	}
	return g_bytes_get_data(kept, NULL);
}
