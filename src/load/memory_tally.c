#include "load/memory_tally.h"

#include "scene/environment.h"
#include "scene/model.h"

void memory_tally_finish(struct memory_tally *tally)
{
	g_clear_pointer(&tally->counted, g_hash_table_unref);
}

/* A model's charge includes its meshes. */
void memory_tally_add(struct memory_tally *tally, void *resource)
{
	const struct resource *base = resource;

	tally->counted = tally->counted ?: g_hash_table_new(NULL, NULL);
	if (!resource || !g_hash_table_add(tally->counted, resource))
		return;

	tally->bytes += base->charge;
	memory_tally_add(tally, base->owner);
	if (base->kind == RESOURCE_ENVIRONMENT)
		memory_tally_add(tally, ((struct environment *)resource)->panorama);
	if (base->kind != RESOURCE_MODEL)
		return;
	array_for_each(material, &((struct model *)resource)->materials)
		for (enum texture_slot slot = 0; slot < TEXTURE_SLOTS; slot++)
			memory_tally_add(tally, material->textures[slot]);
}
