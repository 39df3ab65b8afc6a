/* Gives each texture that a shader variant reads a texture unit, and says how it is looked up. */
#include <string.h>

#include "frame/pass_builder.h"

/* The choice between sRGB and linear is the GL texture's, so it must hold for all of the slots. */
static bool gpu_decodes(const struct material *material, const struct gpu_caps *caps,
                        const struct texture *texture)
{
	bool decodes = caps->srgb_textures && material_filters_linearly(material);

	for (enum texture_slot slot = 0; slot < TEXTURE_SLOTS; slot++)
		decodes &= material->textures[slot] != texture || slot_is_srgb(slot);
	return decodes;
}

static struct map_lookup lookup_for(const struct material *material, const struct gpu_caps *caps,
                                    enum texture_slot slot)
{
	const struct texture_mapping mapping = material_mapping(material, slot);
	struct map_lookup lookup = {
		.uv_set = slot == SLOT_MATCAP ? UV_SET_MATCAP : mapping.uv_set,
		.transformed = !glms_vec3_eqv(mapping.transform[0], AXIS_X) ||
	                   !glms_vec3_eqv(mapping.transform[1], AXIS_Y),
	};

	if (slot_is_srgb(slot))
		lookup.decoder = gpu_decodes(material, caps, material->textures[slot]) ? DECODE_IN_GPU
		                                                                       : DECODE_IN_SHADER;
	return lookup;
}

static bool share_a_lookup(const struct material *material, enum texture_slot a,
                           enum texture_slot b)
{
	return material->textures[a] == material->textures[b] &&
	       (!material->mappings ||
	        !memcmp((const char *)&material->mappings[a], (const char *)&material->mappings[b],
	                sizeof(*material->mappings)));
}

/* Returns the unit of an earlier slot with the same lookup, or else a new one, or 0 for none. */
static int find_unit(struct variant *variant, const struct material *material,
                     enum texture_slot slot)
{
	for (enum texture_slot earlier = 0; earlier < slot; earlier++)
		if (variant->maps[earlier].unit && share_a_lookup(material, earlier, slot))
			return variant->maps[earlier].unit;
	return variant->texture_units < MATERIAL_UNITS ? ++variant->texture_units : 0;
}

void variant_assign_units(struct variant *variant, const struct material *material,
                          const struct gpu_caps *caps, unsigned slots)
{
	for (enum texture_slot slot = 0; slots >> slot; slot++) {
		const int unit =
			slots >> slot & 1 && material->textures[slot] ? find_unit(variant, material, slot) : 0;
		if (unit) {
			variant->maps[slot] = lookup_for(material, caps, slot);
			variant->maps[slot].unit = unit;
			if (variant->plain_texture)
				variant->maps[slot].decoder = DECODE_NEVER;
		}
	}
}
