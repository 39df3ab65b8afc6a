#include "render/gpu_memory_use.h"

#include "render/frame.h"

enum { PAGE_BYTES = 4096, TILE_SIDE = 32 };

/* The total size of the meshes that are not yet in the cache, each counted once. */
struct missing_meshes {
	const struct mesh_cache *cache;
	GHashTable *seen;
	int64_t bytes;
};

static int64_t round_up(int64_t value, int unit)
{
	return (value + unit - 1) / unit * unit;
}

int64_t tiled_bytes(struct size size)
{
	return 4 * round_up(size.width, TILE_SIDE) * round_up(size.height, TILE_SIDE);
}

int64_t shadow_map_bytes(void)
{
	return tiled_bytes((struct size){SHADOW_SIZE, SHADOW_SIZE});
}

static int64_t mesh_bytes(const struct mesh *mesh)
{
	return round_up((int64_t)sizeof(struct vertex) * mesh->vertices.count, PAGE_BYTES) +
	       round_up((int64_t)sizeof(uint16_t) * mesh->indices.count, PAGE_BYTES);
}

/* The CPU writes one copy while the GPU reads the other. */
static int64_t dynamic_buffer_bytes(const struct mesh *mesh)
{
	return 2 * round_up((int64_t)sizeof(struct placed_vertex) * mesh->vertices.count, PAGE_BYTES);
}

int64_t renderer_resident_bytes(const struct renderer *renderer)
{
	int64_t bytes = memory_used(MEMORY_TEXTURES) + 2 * tiled_bytes(renderer->accumulator.size);

	for (int i = 0; i < SHADOW_MAPS; i++)
		bytes += renderer->shadow_maps[i].texture ? shadow_map_bytes() : 0;
	array_for_each(entry, &renderer->cache.entries)
		bytes += mesh_bytes((const struct mesh *)entry->resource);
	array_for_each(dynamic, &renderer->dynamic_vertices.by_drawable)
		bytes += dynamic->mesh ? dynamic_buffer_bytes(dynamic->mesh) : 0;
	return bytes;
}

static void add_level(struct missing_meshes *missing, struct mesh *mesh)
{
	const struct mesh_cache *cache = missing->cache;
	const int slot = mesh->resource.cache_slot;
	const bool cached =
		slot < cache->entries.count && cache->entries.items[slot].resource == &mesh->resource;

	if (!cached && g_hash_table_add(missing->seen, mesh))
		missing->bytes += mesh_bytes(mesh);
}

static void add_mesh(struct missing_meshes *missing, struct mesh *mesh)
{
	add_level(missing, mesh);
	array_for_each(level, &mesh->levels)
		add_level(missing, level->mesh);
}

static bool lacks_dynamic_buffer(const struct renderer *renderer, int index,
                                 const struct mesh *mesh)
{
	const struct dynamic_vertices *dynamic_vertices = &renderer->dynamic_vertices;
	const bool deformed =
		mesh->morphs.count > 0 || (renderer->gpu == GPU_VC4 && mesh->influences > 1);

	return deformed && !(index < dynamic_vertices->by_drawable.count &&
	                     dynamic_vertices->by_drawable.items[index].mesh);
}

static int64_t missing_mesh_bytes(const struct renderer *renderer, const struct scene *scene)
{
	g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
	struct missing_meshes missing = {&renderer->cache, seen};

	for (int i = 0; i < scene->drawables.count; i++) {
		const struct drawable *drawable = &scene->drawables.items[i];
		if (!drawable->mesh || !scene_node_visible(scene, drawable->node))
			continue;
		add_mesh(&missing, drawable->mesh);
		if (lacks_dynamic_buffer(renderer, i, drawable->mesh))
			missing.bytes += dynamic_buffer_bytes(drawable->mesh);
	}
	array_for_each(transient, &scene->transient_draws)
		add_mesh(&missing, transient->mesh);
	array_for_each(sprite, &scene->sprites)
		add_mesh(&missing, sprite->mesh);
	return missing.bytes;
}

struct textures *renderer_textures(struct renderer *renderer)
{
	return &renderer->textures;
}

struct footprint renderer_footprint(struct renderer *renderer, const struct scene *scene,
                                    struct viewport viewport)
{
	renderer_prune(renderer);

	const int64_t textures = textures_plan(&renderer->textures, scene);
	const struct size target = viewport_strip_size(viewport);
	struct footprint footprint = {renderer_resident_bytes(renderer),
	                              textures + missing_mesh_bytes(renderer, scene)};

	const int shadow_maps = scene->render.shadows == TOGGLE_OFF ? 0 : casters_layers(scene).count;
	for (int i = 0; i < shadow_maps; i++)
		footprint.missing += renderer->shadow_maps[i].texture ? 0 : shadow_map_bytes();
	/* To copy an exposure, the driver first makes a tiled copy of the surface, with all samples. */
	if (scene_is_accumulated(scene) && !size_equal(renderer->accumulator.size, target))
		footprint.missing += (2 + (scene_wants_msaa(scene) ? 4 : 1)) * tiled_bytes(target);
	return footprint;
}

/* Mesa holds on to the buffers that it last drew into, even of a surface that has been destroyed,
 * until something is drawn elsewhere. */
static void draw_elsewhere(void)
{
	const GLuint texture = texture_allocate(GL_RGB, GL_UNSIGNED_BYTE, (struct size){1, 1});
	GLuint framebuffer = 0;

	glGenFramebuffers(1, &framebuffer);
	glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
	glFramebufferTexture2D(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_TEXTURE_2D, texture, 0);
	glClear(GL_COLOR_BUFFER_BIT);
	glDeleteFramebuffers(1, &framebuffer);
	glDeleteTextures(1, &texture);
}

void renderer_release_targets(struct renderer *renderer)
{
	renderer_release_shadow_maps(renderer, 0);
	accumulator_finish(&renderer->accumulator);
	textures_evict_hidden(&renderer->textures);
	draw_elsewhere();
	glFinish();
}
