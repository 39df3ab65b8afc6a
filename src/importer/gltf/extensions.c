/* Decides whether a glTF file can be shown, given the extensions that it requires. */
#include <string.h>

#include "importer/gltf/document.h"

static const char *const supported[] = {
	"EXT_mesh_gpu_instancing",
	"EXT_meshopt_compression",
	"EXT_texture_webp",
	"KHR_draco_mesh_compression",
	"KHR_lights_punctual", /* Blender requires it; the config's lights are used instead. */
	"KHR_materials_clearcoat",
	"KHR_materials_emissive_strength",
	"KHR_materials_ior",
	"KHR_materials_pbrSpecularGlossiness",
	"KHR_materials_sheen",
	"KHR_materials_specular",
	"KHR_materials_unlit",
	"KHR_materials_variants",
	"KHR_mesh_quantization",
	"KHR_texture_transform",
	"KHR_xmp_json_ld",
	"VRM",
	"VRMC_materials_hdr_emissiveMultiplier",
	"VRMC_materials_mtoon",
	"VRMC_node_constraint",
	"VRMC_springBone",
	"VRMC_vrm",
	"VRMC_vrm_animation",
	NULL,
};

static const char *advice_for(const char *extension)
{
	if (g_str_equal(extension, "KHR_texture_basisu"))
		return "convert it with 'gltf-transform ktxdecompress IN.glb OUT.glb'";
	if (g_str_equal(extension, "EXT_texture_avif"))
		return "convert it with 'gltf-transform png --formats avif IN.glb OUT.glb'";
	return "export it without";
}

void gltf_check_extensions(struct gltf *gltf)
{
	json_object *required = json_member(gltf->root, "extensionsRequired");

	for (int i = 0; i < gltf_count(gltf, required); i++) {
		const char *name = json_object_get_string(gltf_at(required, i));
		if (!name || g_strv_contains(supported, name))
			continue;

		/* A material's extension only refines a core material, which can still be drawn. */
		if (strstr(name, "_materials_"))
			input_warn(gltf->input, "it requires %.80s, which is approximated or left out", name);
		else
			gltf_fail(gltf, NULL, "it requires the extension %.80s, which is not supported; %s",
			          name, advice_for(name));
	}
}
