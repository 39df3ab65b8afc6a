#include "fuzz.h"
#include "importer/assimp/conversion.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	g_autoptr(GHashTable) transforms =
		g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
	g_autoptr(GBytes) bytes = g_bytes_new(data, size);
	struct texture_mapping mapping = default_mapping;

	g_bytes_unref(mtl_prepare(bytes, size % 2, transforms));
	mtl_find_transform(transforms, "paint", "a.png", &mapping);
	g_assert(glms_vec3_isvalid(mapping.transform[0]) && glms_vec3_isvalid(mapping.transform[1]));
	return 0;
}
