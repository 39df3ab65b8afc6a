#include "scene/resource.h"

void *resource_create(size_t size, void (*finish)(void *resource))
{
	struct resource *resource = g_malloc0(size);
	g_atomic_ref_count_init(&resource->references);
	resource->finish = finish;
	return resource;
}

void *resource_ref(void *resource)
{
	if (resource)
		g_atomic_ref_count_inc(&((struct resource *)resource)->references);
	return resource;
}

void resource_unref(void *resource)
{
	struct resource *base = resource;
	if (!base || !g_atomic_ref_count_dec(&base->references))
		return;

	base->finish(resource);
	g_bytes_unref(base->source);
	g_free(base->source_name);
	g_free(resource);
}

bool resource_is_shared(const void *resource)
{
	return !g_atomic_ref_count_compare(&((struct resource *)resource)->references, 1);
}
