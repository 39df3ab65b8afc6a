#include "importer/uv_sets.h"

enum { NO_SET = -1 };

/* A matcap is looked up by the normal. */
static bool uses_uvs(const struct material *material, enum texture_slot slot)
{
	return material->textures[slot] && slot != SLOT_MATCAP;
}

/* Returns the vertex's set that holds the file's set `in_file`, or NO_SET if both are taken. */
static int claim_uv_set(struct uv_sources *sources, unsigned in_file)
{
	for (int set = 0; set < sources->count; set++)
		if (sources->sets[set].uv_set == in_file)
			return set;
	if (sources->count == VERTEX_UV_SETS)
		return NO_SET;
	sources->sets[sources->count].uv_set = in_file;
	return sources->count++;
}

static void bake_shared_transform(struct material *material, unsigned set, vec3s *baked)
{
	vec3s *users[TEXTURE_SLOTS];
	int count = 0;

	for (enum texture_slot slot = 0; slot < TEXTURE_SLOTS; slot++)
		if (uses_uvs(material, slot) && material->mappings[slot].uv_set == set)
			users[count++] = material->mappings[slot].transform;
	for (int i = 1; i < count; i++)
		if (!glms_vec3_eqv(users[i][0], users[0][0]) || !glms_vec3_eqv(users[i][1], users[0][1]))
			return;
	for (int i = 0; i < count; i++) {
		memcpy(baked, users[i], sizeof(default_mapping.transform));
		memcpy(users[i], default_mapping.transform, sizeof(default_mapping.transform));
	}
}

/* The colour's slot is the first, so it gets the first set, which picking reads. */
struct uv_sources material_assign_uv_sets(struct input *input, struct material *material,
                                          bool shared)
{
	struct uv_sources sources = {{default_mapping, default_mapping}};

	for (unsigned set = 0; shared && set < VERTEX_UV_SETS; set++)
		claim_uv_set(&sources, set);
	for (enum texture_slot slot = 0; slot < TEXTURE_SLOTS; slot++) {
		struct texture_mapping *mapping = &material->mappings[slot];
		const int set = uses_uvs(material, slot) ? claim_uv_set(&sources, mapping->uv_set) : 0;

		if (set == NO_SET) {
			input_warn(input, "a texture on UV set %u is left out: a mesh keeps %d sets",
			           mapping->uv_set, VERTEX_UV_SETS);
			g_clear_pointer(&material->textures[slot], resource_unref);
		}
		if (!material->textures[slot])
			*mapping = default_mapping;
		mapping->uv_set = MAX(set, 0);
	}
	for (int set = 0; set < sources.count && !shared && !material_animates_uvs(material); set++)
		bake_shared_transform(material, set, sources.sets[set].transform);

	/* A material with no texture may still be given one by the config. */
	sources.count = MAX(sources.count, 1);
	return sources;
}
