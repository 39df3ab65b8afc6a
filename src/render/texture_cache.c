#include "render/texture_cache.h"

#include <GLES2/gl2ext.h>
#include <GLES3/gl3.h>

#include "base/log.h"
#include "base/spool.h"
#include "image/downscale.h"
#include "image/srgb_mipmap.h"
#include "render/gpu_memory_use.h"

enum {
	/* Hidden textures may keep this much, so that what blinks is not uploaded each time. */
	HIDDEN_BYTES = 48 * MIB,
	/* A texture of one page gains nothing by halving. */
	SMALLEST_BYTES = 4096,
	/* Textures get a quarter of CMA. Surfaces, meshes, the driver and other users need the rest. */
	CMA_SHARE = 4,
};

/* A texture grows again only within this share of the room, so that it does not flicker. */
#define REGROWTH_SHARE 0.9

void textures_init(struct textures *textures, const struct gpu_caps *caps)
{
	const int64_t cma = caps->uses_cma ? memory_info("CmaTotal") : 0;

	*textures = (struct textures){.gpu_room = cma ? cma / CMA_SHARE : INT64_MAX,
	                              .proven_room = INT64_MAX,
	                              .has_srgb = caps->srgb_textures,
	                              .gpu_side = caps->max_texture_side};
}

static int64_t gpu_bytes(struct size size, bool mipmaps)
{
	return (int64_t)texture_bytes(size) * (mipmaps ? 4 : 3) / 3;
}

static int64_t uploaded_bytes(const struct resident_texture *resident)
{
	return resident->id ? gpu_bytes(resident->size, resident->has_mipmaps) : 0;
}

static void unload(struct resident_texture *resident)
{
	memory_charge(MEMORY_TEXTURES, -uploaded_bytes(resident));
	glDeleteTextures(1, &resident->id);
	resident->id = 0;
}

static void release(struct resident_texture *resident)
{
	unload(resident);
	resource_unref(resident->texture);
}

void textures_finish(struct textures *textures)
{
	array_finish_each(&textures->residents, release);
}

void textures_prune(struct textures *textures)
{
	int kept = 0;

	array_for_each(resident, &textures->residents) {
		if (resource_is_shared(resident->texture)) {
			resident->texture->resource.cache_slot = kept;
			textures->residents.items[kept++] = *resident;
		} else {
			release(resident);
		}
	}
	textures->residents.count = kept;
}

static struct resident_texture *resident_of(struct textures *textures, struct texture *texture)
{
	struct resource *owner = resource_owner(texture);

	if (owner->cache_slot >= textures->residents.count ||
	    &textures->residents.items[owner->cache_slot].texture->resource != owner) {
		owner->cache_slot = textures->residents.count;
		array_append(&textures->residents, (struct resident_texture){resource_ref(owner)});
	}
	return &textures->residents.items[owner->cache_slot];
}

/* `node` is NO_NODE for a transient draw. */
static void mark_material(struct textures *textures, const struct material *material,
                          const struct scene *scene, int node)
{
	const unsigned slots = material->shading == SHADING_UNLIT ? SLOT_COLOR + 1 : TEXTURE_SLOTS;
	if (!material_has_textures(material))
		return;

	for (enum texture_slot slot = 0; slot < slots; slot++) {
		if (!material->textures[slot] || !scene_node_visible(scene, node))
			continue;
		struct resident_texture *resident = resident_of(textures, material->textures[slot]);
		resident->frame = textures->frame;
		resident->wants_mipmaps |= material_mapping(material, slot).sampler.filter == FILTER_MIPMAP;
		resident->wants_srgb |= slot_is_srgb(slot) && material_filters_linearly(material);
	}
}

/* What lies outside the frustum counts too, so that a turning camera causes no uploads. */
static void mark_visible(struct textures *textures, const struct view *view)
{
	const struct material background =
		background_material(view_background(view), view->scene->surroundings.shows_environment);

	textures->frame++;
	mark_material(textures, &background, view->scene, NO_NODE);
	array_for_each(drawable, &view->scene->drawables)
		if (drawable->mesh && drawable->material.opacity > 0)
			mark_material(textures, &drawable->material, view->scene, drawable->node);
	array_for_each(transient, &view->transient_draws)
		mark_material(textures, &transient->material, view->scene, NO_NODE);
	array_for_each(sprite, &view->sprites)
		mark_material(textures, &sprite->material, view->scene, NO_NODE);
}

static bool is_visible(const struct textures *textures, const struct resident_texture *resident)
{
	return resident->frame == textures->frame;
}

static struct size size_after(const struct textures *textures,
                              const struct resident_texture *resident, int halvings)
{
	struct size size = size_within(resident->texture->size, textures->largest_side);
	for (int i = 0; i < halvings; i++)
		size = size_halved(size);
	return size;
}

static int64_t bytes_after(const struct textures *textures, const struct resident_texture *resident,
                           int halvings)
{
	return is_visible(textures, resident)
	           ? gpu_bytes(size_after(textures, resident, halvings), resident->wants_mipmaps)
	           : 0;
}

static int64_t planned_bytes(const struct textures *textures,
                             const struct resident_texture *resident)
{
	return bytes_after(textures, resident, resident->halvings);
}

/* Returns how many bytes more the texture is then planned to take. */
static int64_t add_halvings(const struct textures *textures, struct resident_texture *resident,
                            int count)
{
	const int64_t before = planned_bytes(textures, resident);
	resident->halvings += count;
	return planned_bytes(textures, resident) - before;
}

/* Returns the largest visible texture, or NULL if none is worth halving. Of equals it is the last,
 * since a material's colour comes first and matters most. */
static struct resident_texture *largest_planned(const struct textures *textures)
{
	struct resident_texture *largest = NULL;
	int64_t most = SMALLEST_BYTES + 1;

	array_for_each(resident, &textures->residents) {
		const int64_t bytes = planned_bytes(textures, resident);
		largest = bytes >= most ? resident : largest;
		most = MAX(most, bytes);
	}
	return largest;
}

/* Chooses the resolutions of the visible textures. Returns the bytes that they will take. */
static int64_t fit_visible(const struct textures *textures, int64_t room)
{
	int64_t total = 0;

	array_for_each(resident, &textures->residents)
		total += planned_bytes(textures, resident);
	for (struct resident_texture *largest; total > room && (largest = largest_planned(textures));)
		total += add_halvings(textures, largest, 1);

	array_for_each(resident, &textures->residents)
		while (resident->halvings > 0 && is_visible(textures, resident) &&
		       (double)(total + 3 * planned_bytes(textures, resident)) <
		           REGROWTH_SHARE * (double)room)
			total += add_halvings(textures, resident, -1);
	return total;
}

void textures_evict_hidden(struct textures *textures, int64_t room)
{
	for (;;) {
		struct resident_texture *oldest = NULL;
		int64_t total = 0;

		array_for_each(resident, &textures->residents) {
			if (!resident->id || is_visible(textures, resident))
				continue;
			total += uploaded_bytes(resident);
			oldest = oldest && oldest->frame <= resident->frame ? oldest : resident;
		}
		if (!oldest || total <= room)
			return;
		unload(oldest);
		oldest->halvings = 0;
	}
}

static void set_sampler(struct sampler sampler, bool nearest_mipmap)
{
	const GLint filters[] = {[FILTER_MIPMAP] = nearest_mipmap ? GL_LINEAR_MIPMAP_NEAREST
	                                                          : GL_LINEAR_MIPMAP_LINEAR,
	                         [FILTER_LINEAR] = GL_LINEAR,
	                         [FILTER_NEAREST] = GL_NEAREST};
	static const GLint wraps[] = {[WRAP_REPEAT] = GL_REPEAT,
	                              [WRAP_CLAMP] = GL_CLAMP_TO_EDGE,
	                              [WRAP_MIRROR] = GL_MIRRORED_REPEAT};

	glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, filters[sampler.filter]);
	glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAG_FILTER,
	                sampler.filter == FILTER_NEAREST ? GL_NEAREST : GL_LINEAR);
	glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_S, wraps[sampler.wraps[0]]);
	glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_T, wraps[sampler.wraps[1]]);
}

/* The filter is set before the image, because Mesa decides by it whether to allocate mipmaps. If it
 * guesses wrongly, it allocates the texture a second time. */
GLuint texture_object_create(enum filter filter)
{
	GLuint id = 0;

	glGenTextures(1, &id);
	glBindTexture(GL_TEXTURE_2D, id);
	set_sampler((struct sampler){filter, {WRAP_CLAMP, WRAP_CLAMP}}, false);
	return id;
}

GLuint texture_allocate(GLenum format, GLenum type, struct size size)
{
	const GLuint id = texture_object_create(FILTER_NEAREST);
	glTexImage2D(GL_TEXTURE_2D, 0, (GLint)format, size.width, size.height, 0, format, type, NULL);
	return id;
}

GLuint framebuffer_create(GLenum attachment, GLuint texture)
{
	GLuint id = 0;

	glGenFramebuffers(1, &id);
	glBindFramebuffer(GL_FRAMEBUFFER, id);
	glFramebufferTexture2D(GL_FRAMEBUFFER, attachment, GL_TEXTURE_2D, texture, 0);
	return id;
}

static void upload_srgb_mipmaps(const uint8_t *pixels, struct size size)
{
	g_autofree uint8_t *mipmap = g_malloc(texture_bytes(mipmap_size_after(size)));

	for (int level = 1; size.width > 1 || size.height > 1; level++, pixels = mipmap) {
		srgb_mipmap_next(pixels, size, mipmap);
		size = mipmap_size_after(size);
		glTexImage2D(GL_TEXTURE_2D, level, GL_RGBA, size.width, size.height, 0, GL_RGBA,
		             GL_UNSIGNED_BYTE, mipmap);
	}
}

/* Returns false if the GPU has no memory for the texture. */
static bool upload(struct resident_texture *resident, bool has_srgb)
{
	const struct texture *texture = resident->texture;
	const struct size size = resident->size;
	g_autofree uint8_t *shrunk =
		size_equal(size, texture->size) ? NULL : g_malloc(texture_bytes(size));

	if (shrunk)
		shrink_pixels(texture->pixels, texture->size, size, shrunk);
	resident->id = texture_object_create(resident->has_mipmaps ? FILTER_MIPMAP : FILTER_NEAREST);
	memory_charge(MEMORY_TEXTURES, uploaded_bytes(resident));
	glTexImage2D(GL_TEXTURE_2D, 0, resident->is_srgb && has_srgb ? GL_SRGB8_ALPHA8 : GL_RGBA,
	             size.width, size.height, 0, GL_RGBA, GL_UNSIGNED_BYTE, shrunk ?: texture->pixels);

	bool fits = glGetError() != GL_OUT_OF_MEMORY;
	if (fits && resident->has_mipmaps) {
		if (resident->is_srgb && !has_srgb)
			upload_srgb_mipmaps(shrunk ?: texture->pixels, size);
		else
			glGenerateMipmap(GL_TEXTURE_2D);
		fits = glGetError() != GL_OUT_OF_MEMORY;
	}
	spool_release_bytes(texture->storage);
	if (!fits)
		unload(resident);
	return fits;
}

static void unload_changed(struct textures *textures)
{
	array_for_each(resident, &textures->residents) {
		const struct size size = size_after(textures, resident, resident->halvings);
		if (size_equal(size, resident->size) && resident->has_mipmaps == resident->wants_mipmaps &&
		    resident->is_srgb == resident->wants_srgb)
			continue;
		textures->epoch += resident->size.width != 0;
		unload(resident);
		resident->size = size;
		resident->has_mipmaps = resident->wants_mipmaps;
		resident->is_srgb = resident->wants_srgb;
	}
}

static bool upload_visible(struct textures *textures)
{
	array_for_each(resident, &textures->residents)
		if (is_visible(textures, resident) && !resident->id &&
		    !upload(resident, textures->has_srgb))
			return false;
	return true;
}

static void report(struct textures *textures, int64_t room)
{
	int64_t wanted = 0;
	int halved = 0;

	array_for_each(resident, &textures->residents) {
		wanted += bytes_after(textures, resident, 0);
		halved += is_visible(textures, resident) && resident->halvings > 0;
	}
	if (halved > textures->reported)
		log_warning("the visible textures need %.1f MiB of memory and have %.1f, so %d of them %s "
		            "scaled down to fit",
		            (double)wanted / MIB, (double)room / MIB, halved, halved == 1 ? "is" : "are");
	textures->reported = halved;

	/* GPU memory may have been freed since the shortage. If not, the next failure will tell. */
	if (halved == 0)
		textures->proven_room = INT64_MAX;
}

static int64_t room_for(const struct textures *textures)
{
	return MIN(textures->budget, textures->proven_room);
}

/* Chooses each texture's size, and unloads all that changes, to make room. */
static void plan_sizes(struct textures *textures)
{
	const int64_t room = room_for(textures);

	textures->planned = fit_visible(textures, room);
	textures_evict_hidden(textures, textures->proven_room < INT64_MAX
	                                    ? 0
	                                    : MIN(HIDDEN_BYTES, room - textures->planned));
	unload_changed(textures);
}

/* The Pi's drivers pad the mipmaps to powers of two. */
static int64_t padded_bytes(struct size size, bool mipmaps)
{
	const struct size padded = {1 << g_bit_storage(size.width - 1),
	                            1 << g_bit_storage(size.height - 1)};
	return tiled_bytes(size) + (mipmaps ? tiled_bytes(padded) / 3 : 0);
}

int64_t textures_plan(struct textures *textures, const struct view *view)
{
	int64_t pending = 0;

	textures->largest_side = MIN(textures->gpu_side, view->scene->limits.max_texture);
	textures->budget = MIN(memory_for_textures(&view->scene->limits), textures->gpu_room);
	mark_visible(textures, view);
	plan_sizes(textures);
	array_for_each(resident, &textures->residents)
		if (is_visible(textures, resident) && !resident->id)
			pending += padded_bytes(resident->size, resident->has_mipmaps);
	return pending;
}

bool textures_prepare(struct textures *textures, const struct view *view, struct error *error)
{
	textures_plan(textures, view);
	while (!upload_visible(textures)) {
		if (!textures_shrink(textures))
			return fail(error, ERROR_GPU_MEMORY, "out of GPU memory for textures");
	}
	report(textures, room_for(textures));
	return true;
}

bool textures_shrink(struct textures *textures)
{
	const int64_t before = textures->planned;

	textures->proven_room = before * 2 / 3;
	plan_sizes(textures);
	return textures->planned < before;
}

int64_t textures_shortfall(const struct textures *textures)
{
	int64_t wanted = 0;

	if (textures->proven_room >= textures->budget)
		return 0;
	array_for_each(resident, &textures->residents)
		if (is_visible(textures, resident))
			wanted += padded_bytes(size_after(textures, resident, 0), resident->wants_mipmaps);
	return MAX(MIN(wanted, textures->budget) - textures->planned, 1);
}

void textures_regrow(struct textures *textures)
{
	textures->proven_room = INT64_MAX;
	array_for_each(resident, &textures->residents)
		resident->halvings = 0;
}

/* A step between mipmaps shows in colours. The filter belongs to the GL texture, so one that also
 * fills a colour slot counts as a colour in all of its slots. */
static bool is_data_map(const struct material *material, const struct texture *texture)
{
	for (enum texture_slot slot = 0; slot < TEXTURE_SLOTS; slot++)
		if (material->textures[slot] == texture && slot_is_srgb(slot))
			return false;
	return true;
}

static void bind_slot(struct textures *textures, const struct material *material,
                      const struct draw *draw, enum texture_slot slot)
{
	const struct map_lookup map = draw->variant.maps[slot];
	const struct resident_texture *resident = resident_of(textures, material->textures[slot]);

	glActiveTexture(GL_TEXTURE0 + map.unit - 1);
	glBindTexture(GL_TEXTURE_2D, resident->id);
	set_sampler(material_mapping(material, slot).sampler,
	            draw->nearest_mipmap && is_data_map(material, material->textures[slot]));
	if (resident->is_srgb && textures->has_srgb)
		glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_SRGB_DECODE_EXT,
		                map.decoder == DECODE_IN_GPU ? GL_DECODE_EXT : GL_SKIP_DECODE_EXT);
}

/* Units are given out in the order of the slots, so a lower one has been bound already. */
void textures_bind(struct textures *textures, const struct material *material,
                   const struct draw *draw)
{
	const struct variant *variant = &draw->variant;
	int bound = 0;

	for (enum texture_slot slot = 0; bound < variant->texture_units; slot++) {
		if (variant->maps[slot].unit <= bound)
			continue;
		bound++;
		if (material->textures[slot])
			bind_slot(textures, material, draw, slot);
	}
	if (bound > 1)
		glActiveTexture(GL_TEXTURE0);
}
