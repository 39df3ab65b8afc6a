/* Reads KHR_materials_variants. The file says for each primitive what a variant shows on it, and a
 * model says so for each material. So a primitive with variants gets its own copy of its material.
 */
#include "importer/gltf/material.h"

static json_object *extension_of(json_object *object)
{
	return gltf_extension(object, "KHR_materials_variants");
}

/* Appends a copy of the primitive's material to the file's list, and returns its index there. */
static int copy_material(struct gltf *gltf, json_object *primitive)
{
	json_object *index = json_member(primitive, "material");
	json_object *original = gltf_follow(gltf, index, "materials"), *copy = json_object_new_object();
	json_object *materials = json_member(gltf->root, "materials");

	if (json_object_is_type(original, json_type_object)) {
		json_object_object_foreach(original, key, value)
			json_put(copy, key, json_object_get(value));
	}
	json_object_array_add(materials, copy);
	return gltf_count(gltf, materials) - 1;
}

static void add_swaps(struct gltf *gltf, json_object *mapping, int from)
{
	struct model *model = gltf->imported->model;
	json_object *variants = gltf_require(gltf, mapping, "variants");
	const int to = gltf_get_material(gltf, json_member(mapping, "material"))->index;

	for (int i = 0; i < gltf_count(gltf, variants) && !gltf->failed; i++) {
		const int variant = gltf_integer(gltf, gltf_at(variants, i), 0);
		if (variant < model->variants.count)
			array_append(&model->variants.items[variant].swaps, (struct material_swap){from, to});
		else
			gltf_fail(gltf, variants, "there is no variant %d among %d", variant,
			          model->variants.count);
	}
}

/* Primitives with the same material and mappings share a copy, and so can share a draw call.
 * `copies` leads from those two, as text, to the copy's index. */
static void read_mappings(struct gltf *gltf, json_object *primitive, GHashTable *copies)
{
	json_object *mappings = json_member(extension_of(primitive), "mappings");
	if (gltf_count(gltf, mappings) == 0)
		return;

	for (int i = 0; i < gltf_count(gltf, mappings); i++)
		gltf_follow(gltf, gltf_require(gltf, gltf_at(mappings, i), "material"), "materials");
	if (gltf->failed)
		return;

	char *key = g_strconcat(json_object_to_json_string(json_member(primitive, "material")),
	                        json_object_to_json_string(mappings), NULL);
	const int known = GPOINTER_TO_INT(g_hash_table_lookup(copies, key));
	const int copy = known ?: copy_material(gltf, primitive);

	g_hash_table_insert(copies, key, GINT_TO_POINTER(copy));
	json_put_integer(primitive, "material", copy);
	if (known)
		return;

	const int from = gltf_get_material(gltf, json_member(primitive, "material"))->index;
	for (int i = 0; i < gltf_count(gltf, mappings); i++)
		add_swaps(gltf, gltf_at(mappings, i), from);
}

void gltf_read_variants(struct gltf *gltf)
{
	json_object *variants = json_member(extension_of(gltf->root), "variants");
	g_autoptr(GHashTable) copies = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	g_autoptr(GHashTable) meshes = g_hash_table_new(NULL, NULL);
	if (!variants)
		return;

	for (int i = 0; i < gltf_count(gltf, variants); i++)
		import_scene_add_variant(gltf->imported,
		                         gltf_name(json_member(gltf_at(variants, i), "name")));
	array_for_each(node, &gltf->nodes) {
		json_object *primitives =
			g_hash_table_add(meshes, node->mesh) ? json_member(node->mesh, "primitives") : NULL;
		for (int i = 0; i < gltf_count(gltf, primitives) && !gltf->failed; i++)
			read_mappings(gltf, gltf_at(primitives, i), copies);
	}
}
