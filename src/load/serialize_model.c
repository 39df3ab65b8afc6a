/* Each pass_*() function both writes and reads, so the two directions cannot disagree. */
#include "load/serialize_model.h"

#include <string.h>

#include "base/spool.h"
#include "load/validate_model.h"

struct byte_sink {
	FILE *stream; /* It is NULL if the bytes are only counted. */
	size_t size;
};

struct serializer {
	struct byte_sink *out; /* The output, or NULL while reading. */
	GBytes *packed;        /* The input, or NULL while writing. */
	const uint8_t *in;
	size_t left;
	bool failed; /* After a failure, every read gives zeros. */

	GPtrArray *textures;
};

static bool require(struct serializer *serializer, bool condition)
{
	serializer->failed |= !condition;
	return !serializer->failed;
}

static void pass_bytes(struct serializer *serializer, void *data, size_t size)
{
	if (size == 0)
		return;
	if (serializer->out) {
		if (serializer->out->stream)
			fwrite(data, 1, size, serializer->out->stream);
		serializer->out->size += size;
	} else if (require(serializer, size <= serializer->left)) {
		memcpy(data, serializer->in, size);
		serializer->in += size;
		serializer->left -= size;
	} else {
		memset(data, 0, size);
	}
}

/* Passes a field for which every bit pattern is a valid value. */
#define PASS(serializer, field) pass_bytes(serializer, &(field), sizeof(field))

static int pass_number(struct serializer *serializer, int value, int most)
{
	PASS(serializer, value);
	return serializer->out || require(serializer, value >= 0 && value <= most) ? value : 0;
}

/* Passes a flag, an enum or a count, and checks on reading that it is from 0 to `most`. */
#define PASS_UP_TO(serializer, field, most) ((field) = pass_number(serializer, (int)(field), most))

/* Passes a count. Reading fails if the remaining bytes cannot hold that many items of `size`. */
static int pass_count(struct serializer *serializer, int count, size_t size)
{
	return pass_number(serializer, count, (int)MIN(serializer->left / size, INT_MAX));
}

/* Returns `items` when writing, and a newly allocated copy when reading. */
static void *pass_block(struct serializer *serializer, void *items, int count, size_t size)
{
	if (!serializer->out && !require(serializer, (size_t)count <= serializer->left / size))
		return NULL;
	items = serializer->out ? items : g_malloc_n(count, size);
	pass_bytes(serializer, items, count * size);
	return items;
}

/* Passes an array of items that PASS() would accept. */
#define PASS_ARRAY(serializer, array) \
	do { \
		const size_t size = sizeof(*(array)->items); \
		const int count = pass_count(serializer, (array)->count, size); \
		(array)->items = pass_block(serializer, (array)->items, count, size); \
		(array)->count = (array)->capacity = (array)->items ? count : 0; \
	} while (0)

/* Passes any other array, item by item. When reading, `pass_item` is given each item zeroed. */
#define PASS_EACH(serializer, array, pass_item) \
	do { \
		const int count = pass_count(serializer, (array)->count, 1); \
		for (int i = 0; i < count && !(serializer)->failed; i++) { \
			if (!(serializer)->out) \
				array_append(array, (__typeof__(*(array)->items)){0}); \
			pass_item(serializer, &(array)->items[i]); \
		} \
	} while (0)

/* An empty string is read back as NULL. */
static void pass_text(struct serializer *serializer, char **text)
{
	const int length = pass_count(serializer, *text ? (int)strlen(*text) : 0, 1);
	if (!serializer->out && length)
		*text = g_malloc0(length + 1);
	pass_bytes(serializer, *text, length);
}

static void pass_joint(struct serializer *serializer, struct joint *joint)
{
	pass_text(serializer, &joint->name);
	pass_text(serializer, &joint->role);
	PASS_UP_TO(serializer, joint->kind, JOINT_KIND_COUNT - 1);
	PASS(serializer, joint->axis);
	PASS_UP_TO(serializer, joint->type, JOINT_TYPE_NONE);
	PASS_UP_TO(serializer, joint->has_limits, true);
	PASS(serializer, joint->lower);
	PASS(serializer, joint->upper);
	PASS(serializer, joint->mimic);
	PASS(serializer, joint->tip);
	PASS_UP_TO(serializer, joint->has_bind, true);
	PASS(serializer, joint->bind);
	joint->straight = NO_ROTATION;
}

static void pass_channel(struct serializer *serializer, struct morph_channel *morph)
{
	pass_text(serializer, &morph->name);
	pass_text(serializer, &morph->label);
	PASS(serializer, morph->owner);
	PASS(serializer, morph->rest_weight);
}

static void pass_curve(struct serializer *serializer, struct curve *curve)
{
	PASS(serializer, curve->target);
	PASS_UP_TO(serializer, curve->part, CURVE_PART_COUNT - 1);
	PASS_UP_TO(serializer, curve->interpolation, INTERPOLATE_CUBIC);
	PASS_UP_TO(serializer, curve->key_count, INT_MAX);
	curve->times = pass_block(serializer, curve->times, curve->key_count, sizeof(float));
	curve->values = pass_block(serializer, curve->values, curve->key_count,
	                           curve_stride(curve) * sizeof(float));
}

static void pass_clips(struct serializer *serializer, struct model *model)
{
	const int clips = pass_number(serializer, model->clips.count, LIMIT_CLIPS);

	for (int index = 0; index < clips; index++) {
		struct clip *clip =
			serializer->out ? &model->clips.items[index] : model_add_clip(model, NULL, 0, 0);
		pass_text(serializer, &clip->name);
		PASS(serializer, clip->frame_count);
		PASS(serializer, clip->frame_time);
		PASS_EACH(serializer, &clip->curves, pass_curve);
	}
}

static size_t position(const struct serializer *serializer)
{
	return serializer->out ? serializer->out->size
	                       : g_bytes_get_size(serializer->packed) - serializer->left;
}

/* Returns a view of the next bytes without copying or reading them, or NULL if too few remain. */
static GBytes *take_view(struct serializer *serializer, size_t size)
{
	if (!require(serializer, size <= serializer->left))
		return NULL;

	GBytes *view = g_bytes_new_from_bytes(serializer->packed, position(serializer), size);
	serializer->in += size;
	serializer->left -= size;
	return view;
}

/* Pixels on the heap are copied, so that they do not keep the serialized meshes alive too. */
static struct texture *adopt_pixels(struct size size, GBytes *pixels)
{
	if (spool_memory(pixels) == 0)
		return texture_wrap(size, g_bytes_ref(pixels));

	struct texture *texture = texture_create(size);
	memcpy(texture->pixels, g_bytes_get_data(pixels, NULL), texture_bytes(size));
	return texture;
}

/* Returns a reference, or NULL. */
static struct texture *pass_pixels(struct serializer *serializer, struct texture *texture)
{
	struct size size = texture ? texture->size : (struct size){0};
	uint8_t padding[SERIALIZED_ALIGNMENT] = {0};

	PASS_UP_TO(serializer, size.width, LIMIT_TEXTURE_SIDE);
	PASS_UP_TO(serializer, size.height, LIMIT_TEXTURE_SIDE);
	pass_bytes(serializer, padding, -position(serializer) % SERIALIZED_ALIGNMENT);
	if (!require(serializer, size.width && size.height))
		return NULL;

	if (texture) {
		pass_bytes(serializer, texture->pixels, texture_bytes(size));
		resource_ref(texture);
	} else {
		g_autoptr(GBytes) pixels = take_view(serializer, texture_bytes(size));
		if (!pixels)
			return NULL;
		texture = adopt_pixels(size, pixels);
	}
	PASS_UP_TO(serializer, texture->full_size.width, LIMIT_IMAGE_SIDE);
	PASS_UP_TO(serializer, texture->full_size.height, LIMIT_IMAGE_SIDE);
	PASS_UP_TO(serializer, texture->has_alpha, true);
	return texture;
}

/* Passes a texture as its number, counted from 1. The pixels follow its first occurrence. */
static void pass_texture(struct serializer *serializer, struct texture **texture)
{
	GPtrArray *known = serializer->textures;
	guint index = 0;

	if (*texture && !g_ptr_array_find(known, *texture, &index))
		index = known->len;
	const guint number =
		pass_number(serializer, *texture ? (int)index + 1 : 0, (int)known->len + 1);
	if (number > known->len)
		g_ptr_array_add(known, pass_pixels(serializer, *texture));
	if (number && !serializer->out)
		*texture = resource_ref(known->pdata[number - 1]);
}

static void pass_mapping(struct serializer *serializer, struct texture_mapping *mapping)
{
	PASS_UP_TO(serializer, mapping->sampler.filter, FILTER_NEAREST);
	for (int axis = 0; axis < 2; axis++) {
		PASS_UP_TO(serializer, mapping->sampler.wraps[axis], WRAP_MIRROR);
		require(serializer, mapping->sampler.wraps[axis] != WRAP_AUTO);
	}
	PASS_UP_TO(serializer, mapping->uv_set, 1);
	PASS(serializer, mapping->transform);
}

static void pass_material(struct serializer *serializer, struct material *material)
{
	pass_text(serializer, &material->name);
	for (int i = 0; i < PROPERTY_COUNT; i++) {
		const struct material_property *property = &material_properties[i];
		void *value = material_value(material, i);

		if (property->last_choice)
			PASS_UP_TO(serializer, *(unsigned *)value, property->last_choice);
		else
			pass_bytes(serializer, value, property->size);
	}
	material->mappings = material->mappings ?: g_new0(struct texture_mapping, TEXTURE_SLOTS);
	for (enum texture_slot slot = 0; slot < TEXTURE_SLOTS; slot++) {
		pass_texture(serializer, &material->textures[slot]);
		pass_mapping(serializer, &material->mappings[slot]);
	}
}

static void pass_variant(struct serializer *serializer, struct material_variant *variant)
{
	pass_text(serializer, &variant->name);
	PASS_ARRAY(serializer, &variant->swaps);
}

static void pass_bone(struct serializer *serializer, struct bone *bone)
{
	PASS(serializer, bone->joint);
	PASS(serializer, bone->inverse_bind);
}

static void pass_morph(struct serializer *serializer, struct morph *morph)
{
	PASS(serializer, morph->channel);
	PASS_ARRAY(serializer, &morph->deltas);
}

static struct mesh *pass_triangles(struct serializer *serializer, struct mesh **slot)
{
	struct mesh *mesh = *slot = *slot ?: mesh_create();

	PASS_ARRAY(serializer, &mesh->vertices);
	PASS_ARRAY(serializer, &mesh->indices);
	PASS_ARRAY(serializer, &mesh->submeshes);
	PASS_EACH(serializer, &mesh->morphs, pass_morph);
	return mesh;
}

static void pass_level(struct serializer *serializer, struct lod_level *level)
{
	pass_triangles(serializer, &level->mesh);
	PASS(serializer, level->error);
	PASS(serializer, level->shadow_error);
}

/* What mesh_seal() computes is left out. Each field here needs a check in validate.c. */
static void pass_mesh(struct serializer *serializer, struct mesh **slot)
{
	struct mesh *mesh = pass_triangles(serializer, slot);

	PASS_EACH(serializer, &mesh->bones, pass_bone);
	PASS_EACH(serializer, &mesh->levels, pass_level);
	PASS(serializer, mesh->material);
	PASS_UP_TO(serializer, mesh->strokes, true);
	PASS_UP_TO(serializer, mesh->has_variants, true);
}

static bool pass_version(struct serializer *serializer)
{
	char own[64] = "", given[sizeof(own)];

	g_snprintf(own, sizeof(own), "ringside %s model 6 %zu", RINGSIDE_VERSION,
	           sizeof(struct vertex));
	memcpy(given, own, sizeof(own));
	PASS(serializer, given);
	return require(serializer, !memcmp(given, own, sizeof(own)));
}

static void pass_model(struct serializer *serializer, struct model *model)
{
	g_autoptr(GPtrArray) textures = g_ptr_array_new_with_free_func(resource_unref);
	serializer->textures = textures;

	PASS_UP_TO(serializer, model->has_units, true);
	PASS_UP_TO(serializer, model->up, UP_Z);
	PASS_UP_TO(serializer, model->is_robot, true);
	PASS_UP_TO(serializer, model->named_after_file, true);
	PASS(serializer, model->metres_per_unit);
	PASS_EACH(serializer, &model->joints, pass_joint);
	PASS_ARRAY(serializer, &model->parents);
	PASS_ARRAY(serializer, &model->rest);
	require(serializer, model->joints.count <= LIMIT_JOINTS &&
	                        model->parents.count == model->joints.count &&
	                        model->rest.count == model->joints.count);
	PASS_EACH(serializer, &model->morphs, pass_channel);
	pass_clips(serializer, model);
	PASS_EACH(serializer, &model->materials, pass_material);
	PASS_EACH(serializer, &model->variants, pass_variant);
	PASS_EACH(serializer, &model->meshes, pass_mesh);
	serializer->textures = NULL;
}

size_t serialize_model(struct model *model, FILE *stream)
{
	struct serializer serializer = {.out = &(struct byte_sink){stream}};
	int64_t memory = model_memory(model);

	pass_version(&serializer);
	PASS(&serializer, memory);
	pass_model(&serializer, model);
	return position(&serializer);
}

size_t serialize_picture(struct texture *texture, FILE *stream)
{
	struct serializer serializer = {.out = &(struct byte_sink){stream}};

	pass_version(&serializer);
	resource_unref(pass_pixels(&serializer, texture));
	return position(&serializer);
}

static bool begin_reading(struct serializer *serializer, GBytes *packed, struct error *error)
{
	*serializer = (struct serializer){
		.packed = packed, .in = g_bytes_get_data(packed, NULL), .left = g_bytes_get_size(packed)};
	return pass_version(serializer) ||
	       fail(error, ERROR_SYSTEM,
	            "ringside-import is of another version; after an upgrade, restart Ringside");
}

static bool end_reading(const struct serializer *serializer, struct error *error)
{
	spool_release_bytes(serializer->packed);
	return (!serializer->failed && !serializer->left) ||
	       fail(error, ERROR_BAD_FILE, "what the importer made of it is damaged");
}

static bool read_model(GBytes *packed, struct model *model, const struct memory_limits *limits,
                       struct error *error)
{
	struct serializer serializer;
	int64_t memory = 0;

	if (!begin_reading(&serializer, packed, error))
		return false;
	PASS(&serializer, memory);
	if (!memory_fits(limits, CLAMP(memory, 0, 2 * (int64_t)serializer.left), error))
		return false;

	pass_model(&serializer, model);
	if (!end_reading(&serializer, error) || !validate_model(model, error))
		return false;
	array_for_each(mesh, &model->meshes) {
		if (!validate_mesh(model, *mesh, error))
			return false;
		mesh_seal(*mesh);
	}
	return true;
}

struct model *deserialize_model(GBytes *packed, const struct memory_limits *limits,
                                struct error *error)
{
	struct model *model = model_create();
	if (!read_model(packed, model, limits, error))
		g_clear_pointer(&model, resource_unref);
	return model;
}

struct texture *deserialize_picture(GBytes *packed, struct error *error)
{
	struct serializer serializer;
	if (!begin_reading(&serializer, packed, error))
		return NULL;

	struct texture *texture = pass_pixels(&serializer, NULL);
	if (!end_reading(&serializer, error))
		g_clear_pointer(&texture, resource_unref);
	return texture;
}
