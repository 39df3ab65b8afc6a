#include "render/gpu_memory_use.h"

#include "render/renderer_private.h"

enum { PAGE_BYTES = 4096, TILE_SIDE = 32 };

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
	return 2 * round_up((int64_t)sizeof(struct skinned_vertex) * mesh->vertices.count, PAGE_BYTES);
}

int64_t renderer_resident_bytes(const struct renderer *renderer)
{
	int64_t bytes = memory_used(MEMORY_TEXTURES) + 2 * tiled_bytes(renderer->accumulator.size);

	for (int i = 0; i < SHADOW_MAPS; i++)
		bytes += (int64_t)SHADOW_SIZE * SHADOW_SIZE * renderer->shadow_maps[i].depth_bytes;
	if (renderer->environment_map.environment)
		bytes += environment_map_bytes(renderer->environment_map.environment);
	array_for_each(entry, &renderer->cache.entries)
		bytes += entry->vertices ? mesh_bytes((const struct mesh *)entry->resource) : 0;
	array_for_each(dynamic, &renderer->dynamic_vertices.buffers)
		bytes += dynamic->mesh ? dynamic_buffer_bytes(dynamic->mesh) : 0;
	return bytes;
}

/* Counts a mesh once in each estimate. A new one may need all of its LOD levels. One that has been
 * drawn changes level by level, so only the largest that is not uploaded counts. */
static int64_t missing_bytes(struct renderer *renderer, struct mesh *mesh)
{
	struct cache_entry *entry = mesh_cache_entry(&renderer->cache, mesh);
	if (entry->last_count == renderer->estimates)
		return 0;
	entry->last_count = renderer->estimates;

	int64_t all = 0, largest = 0;
	bool is_new = true;

	for (int i = 0; i <= mesh->levels.count; i++) {
		struct mesh *level = i == 0 ? mesh : mesh->levels.items[i - 1].mesh;
		const bool uploaded = mesh_cache_entry(&renderer->cache, level)->vertices;
		const int64_t bytes = uploaded ? 0 : mesh_bytes(level);

		all += bytes;
		largest = MAX(largest, bytes);
		is_new &= !uploaded;
	}
	return is_new ? all : largest;
}

static int64_t missing_mesh_bytes(struct renderer *renderer, const struct view *view)
{
	const struct dynamic_vertices *dynamic = &renderer->dynamic_vertices;
	int64_t bytes = 0;

	renderer->estimates++;
	for (int i = 0; i < view->scene->drawables.count; i++) {
		const struct drawable *drawable = &view->scene->drawables.items[i];
		const int buffer = dynamic_buffer_index(i, false);
		if (!drawable->mesh || !scene_node_visible(view->scene, drawable->node))
			continue;
		bytes += missing_bytes(renderer, drawable->mesh);
		if (deforms_on_cpu(&renderer->caps, drawable->mesh, &drawable->material) &&
		    !(buffer < dynamic->buffers.count && dynamic->buffers.items[buffer].mesh))
			bytes += dynamic_buffer_bytes(drawable->mesh);
	}
	array_for_each(transient, &view->transient_draws)
		bytes += missing_bytes(renderer, transient->mesh);
	array_for_each(sprite, &view->sprites)
		bytes += missing_bytes(renderer, sprite->mesh);
	return bytes;
}

struct textures *renderer_textures(struct renderer *renderer)
{
	return &renderer->textures;
}

struct footprint renderer_footprint(struct renderer *renderer, const struct view *view,
                                    struct viewport viewport)
{
	renderer_prune(renderer);

	const int64_t textures = textures_plan(&renderer->textures, view);
	const struct size target = viewport_strip_size(viewport);
	struct footprint footprint = {renderer_resident_bytes(renderer),
	                              textures + missing_mesh_bytes(renderer, view)};

	const struct environment *environment = view->scene->surroundings.environment;
	if (environment && environment != renderer->environment_map.environment)
		footprint.missing += environment_map_bytes(environment);

	const int shadow_maps =
		view->render.shadows == TOGGLE_OFF ? 0 : shadow_layers_of(view->scene).count;
	for (int i = 0; i < shadow_maps; i++)
		footprint.missing += renderer->shadow_maps[i].texture ? 0 : shadow_map_bytes();
	/* To copy an exposure, the driver first makes a tiled copy of the surface, with all samples. */
	if (scene_is_accumulated(view->scene) && !size_equal(renderer->accumulator.size, target))
		footprint.missing += (2 + (view_wants_msaa(view) ? 4 : 1)) * tiled_bytes(target);
	return footprint;
}

/* Mesa holds on to the buffers that it last drew into, even of a surface that has been destroyed,
 * until something is drawn elsewhere. */
static void draw_elsewhere(void)
{
	const GLuint texture = texture_allocate(GL_RGB, GL_UNSIGNED_BYTE, (struct size){1, 1});
	const GLuint framebuffer = framebuffer_create(GL_COLOR_ATTACHMENT0, texture);

	glClear(GL_COLOR_BUFFER_BIT);
	glDeleteFramebuffers(1, &framebuffer);
	glDeleteTextures(1, &texture);
}

void renderer_release_targets(struct renderer *renderer)
{
	renderer_release_shadow_maps(renderer, 0);
	accumulator_finish(&renderer->accumulator);
	textures_evict_hidden(&renderer->textures, 0);
	draw_elsewhere();
	glFinish();
}
