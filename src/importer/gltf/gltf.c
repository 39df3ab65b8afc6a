#include "importer/gltf/gltf.h"

#include "importer/gltf/animation.h"
#include "importer/gltf/geometry.h"
#include "importer/gltf/vrm.h"

static const char *advice_for(const char *extension)
{
	if (g_str_equal(extension, "KHR_draco_mesh_compression"))
		return "export it without Draco compression";
	if (g_str_equal(extension, "KHR_texture_basisu") || g_str_has_prefix(extension, "EXT_texture_"))
		return "export it with PNG or JPEG textures";
	return "export it without";
}

static void check_extensions(struct gltf *gltf)
{
	static const char *const supported[] = {
		"EXT_meshopt_compression",
		"KHR_lights_punctual", /* Blender requires it; the config's lights are used instead. */
		"KHR_materials_emissive_strength",
		"KHR_materials_pbrSpecularGlossiness",
		"KHR_materials_unlit",
		"KHR_mesh_quantization",
		"KHR_texture_transform",
		"VRM",
		"VRMC_materials_mtoon",
		"VRMC_vrm",
		"VRMC_vrm_animation",
		NULL,
	};
	json_object *required = json_member(gltf->root, "extensionsRequired");

	for (int i = 0; i < gltf_count(gltf, required); i++) {
		const char *name = json_object_get_string(gltf_at(required, i));
		if (name && !g_strv_contains(supported, name))
			gltf_fail(gltf, NULL, "it requires the extension %.80s, which is not supported; %s",
			          name, advice_for(name));
	}
}

static bool read_document(struct gltf *gltf, struct import_scene *imported)
{
	struct tree tree = {0};

	check_extensions(gltf);
	tree_read(&tree, gltf, imported);
	if (!gltf->failed) {
		geometry_read(gltf, &tree, imported);
		vrm_read(gltf, &tree, imported);
		animations_read(gltf, &tree, imported->model);
	}
	g_free(tree.nodes.items);
	return !gltf->failed;
}

bool gltf_read(struct input *input, struct import_scene *imported, struct error *error)
{
	struct gltf gltf;
	const bool ok = gltf_init(&gltf, input, error) && read_document(&gltf, imported);

	gltf_finish(&gltf);
	imported->model->has_units = true;
	imported->model->up = UP_Y;
	return ok;
}
