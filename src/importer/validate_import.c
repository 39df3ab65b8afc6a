/* Normalizes and validates the import scene that a reader produced, so that no reader has to. */
#include <string.h>

#include "base/file.h"
#include "base/text.h"
#include "geometry/tangents.h"
#include "importer/reader.h"
#include "load/unique_names.h"
#include "load/validate_model.h"

#define rotate_last_to_front(array) \
	do { \
		const __typeof__(*(array)->items) last = (array)->items[(array)->count - 1]; \
		memmove((array)->items + 1, (array)->items, ((array)->count - 1) * sizeof(last)); \
		(array)->items[0] = last; \
	} while (0)

static bool has_one_root(const struct model *model)
{
	int roots = 0;
	array_for_each(parent, &model->parents)
		roots += *parent == NO_PARENT;
	return roots == 1;
}

/* Inserts a new root as joint 0, so every other joint's index goes up by one. */
static void insert_root(struct import_scene *imported)
{
	struct model *model = imported->model;

	array_for_each(parent, &model->parents)
		++*parent;
	array_for_each(joint, &model->joints)
		joint->mimic.leader += joint->mimic.leader != NO_JOINT;
	array_for_each(morph, &model->morphs)
		morph->owner++;
	model_add_joint(model, NULL, NO_PARENT, GLMS_VEC3_ZERO);
	rotate_last_to_front(&model->joints);
	rotate_last_to_front(&model->parents);
	rotate_last_to_front(&model->rest);

	array_for_each(clip, &model->clips) {
		g_free(clip->tracks);
		clip->tracks = g_new0(struct track, model->joints.count);
		array_for_each(curve, &clip->curves)
			curve->target += curve->part != CURVE_WEIGHT;
	}
	array_for_each(primitive, &imported->primitives) {
		primitive->joint++;
		array_for_each(bone, &primitive->skin)
			bone->joint++;
	}
}

static void clean_name(char **name, const char *otherwise)
{
	g_autofree char *given = g_strstrip(g_strndup(*name ?: "", LIMIT_NAME_BYTES));
	g_free(*name);
	*name = g_strdup(*given ? given : otherwise);
	if (*name)
		text_make_printable(*name);
}

/* The first holder of each name keeps it, even a name like "arm_2". Repeated and missing names are
 * assigned afterwards. */
static void make_unique(const GPtrArray *slots, const char *otherwise)
{
	g_autoptr(GHashTable) names = names_create();
	g_autoptr(GPtrArray) repeats = g_ptr_array_new();

	for (guint i = 0; i < slots->len; i++) {
		char **name = slots->pdata[i];
		clean_name(name, NULL);
		if (!*name || g_hash_table_contains(names, *name))
			g_ptr_array_add(repeats, name);
		else
			names_claim(names, *name);
	}
	for (guint i = 0; i < repeats->len; i++) {
		char **name = repeats->pdata[i];
		g_autofree char *wanted = *name;
		*name = g_strdup(names_claim(names, wanted ?: otherwise));
	}
}

/* Lists the names in order of priority for keeping a shared name. Bones come first, because
 * posing a skinned mesh's own node moves nothing. Morphs come last, because they can also be found
 * by their label. */
static void list_by_priority(const struct import_scene *imported, GPtrArray *names)
{
	struct model *model = imported->model;
	g_autofree bool *is_bone = g_new0(bool, model->joints.count);

	array_for_each(primitive, &imported->primitives)
		array_for_each(bone, &primitive->skin)
			if (is_index(bone->joint, model->joints.count))
				is_bone[bone->joint] = true;
	for (int pass = 0; pass < 2; pass++)
		for (int joint = 0; joint < model->joints.count; joint++)
			if (is_bone[joint] == (pass == 0))
				g_ptr_array_add(names, &model->joints.items[joint].name);
	array_for_each(morph, &model->morphs)
		g_ptr_array_add(names, &morph->name);
}

static void normalize_names(const struct import_scene *imported, const char *path)
{
	struct model *model = imported->model;
	g_autoptr(GPtrArray) joints = g_ptr_array_new(), clips = g_ptr_array_new();
	g_autofree char *stem = file_stem(path);

	list_by_priority(imported, joints);
	array_for_each(joint, &model->joints)
		clean_name(&joint->role, NULL);
	array_for_each(clip, &model->clips) {
		clean_name(&clip->name, NULL);
		model->named_after_file |= !clip->name;
		g_ptr_array_add(clips, &clip->name);
	}
	make_unique(joints, "root");
	make_unique(clips, stem);
	array_for_each(morph, &model->morphs)
		clean_name(&morph->label, morph->name);
}

/* A quaternion that is not finite stays so, and validation refuses it. */
static void normalize_rotation(float *xyzw)
{
	const float length = hypotf(hypotf(xyzw[0], xyzw[1]), hypotf(xyzw[2], xyzw[3]));
	for (int i = 0; i < 4 && !(fabsf(length - 1) < 1e-5f); i++)
		xyzw[i] = length == 0 ? NO_ROTATION.raw[i] : xyzw[i] / length;
}

static void normalize_rotations(struct model *model)
{
	array_for_each(rest, &model->rest)
		normalize_rotation(rest->rotation.raw);
	array_for_each(clip, &model->clips) {
		array_for_each(curve, &clip->curves) {
			const size_t stride = (size_t)curve_stride(curve);
			const size_t middle = curve->interpolation == INTERPOLATE_CUBIC ? stride / 3 : 0;
			for (int key = 0; curve->part == CURVE_ROTATION && key < curve->key_count; key++)
				normalize_rotation(&curve->values[key * stride + middle]);
		}
	}
}

static void drop_empty_primitives(struct import_scene *imported)
{
	int kept = 0;
	array_for_each(primitive, &imported->primitives) {
		primitive->indices.count -= primitive->indices.count % ((int)primitive->mode + 1);
		if (primitive->indices.count)
			imported->primitives.items[kept++] = *primitive;
		else
			primitive_finish(primitive);
	}
	imported->primitives.count = kept;
}

/* Exporters do write NaN for the normal, the tangent or the UVs of a face with no area. */
static bool normalize_vertex(struct primitive *primitive, struct import_vertex *vertex)
{
	if (!FLOATS_VALID(vertex->normal))
		vertex->normal = AXIS_Y;
	if (!FLOATS_VALID(vertex->uv))
		vertex->uv = GLMS_VEC2_ZERO;
	if (!FLOATS_VALID(vertex->second_uv))
		vertex->second_uv = GLMS_VEC2_ZERO;
	if (!FLOATS_VALID(vertex->tangent) || glms_vec3_eq(glms_vec3(vertex->tangent), 0))
		vertex->tangent = GLMS_VEC4_ZERO;
	else
		vertex->tangent = tangent_from_sum(vertex->tangent, vertex->normal);
	for (int i = 0; i < SKIN_WEIGHTS; i++) {
		if (!primitive->skin.count || vertex->weights[i] <= 0) {
			vertex->bones[i] = 0;
			vertex->weights[i] = 0;
		} else if (!is_index(vertex->bones[i], primitive->skin.count)) {
			return false;
		}
	}
	return FLOATS_VALID(vertex->position) && FLOATS_VALID(vertex->color) &&
	       FLOATS_VALID(vertex->weights);
}

/* A vertex that no index uses is never drawn, so it may hold anything. */
static bool normalize_vertices(struct primitive *primitive)
{
	g_autofree bool *is_used = g_new0(bool, primitive->vertices.count);

	array_for_each(index, &primitive->indices) {
		if (!is_index(*index, primitive->vertices.count))
			return false;
		is_used[*index] = true;
	}
	for (int i = 0; i < primitive->vertices.count; i++)
		if (is_used[i] && !normalize_vertex(primitive, &primitive->vertices.items[i]))
			return false;
	return true;
}

static bool normalize_primitive(const struct model *model, struct primitive *primitive)
{
	const size_t floats = 3 * (size_t)primitive->vertices.count;
	bool valid =
		is_index(primitive->material, model->materials.count) && normalize_vertices(primitive);

	array_for_each(bone, &primitive->skin)
		valid =
			valid && is_index(bone->joint, model->joints.count) && FLOATS_VALID(bone->inverse_bind);
	array_for_each(target, &primitive->targets)
		valid = valid && is_index(target->channel, model->morphs.count) &&
		        numbers_are_valid((const float *)target->positions, floats) &&
		        numbers_are_valid((const float *)target->normals, target->normals ? floats : 0);
	return valid;
}

bool import_scene_normalize(struct import_scene *imported, const struct input *input,
                            struct error *error)
{
	struct model *model = imported->model;

	if (!has_one_root(model))
		insert_root(imported);
	normalize_names(imported, input->path);
	normalize_rotations(model);
	drop_empty_primitives(imported);
	if (!imported->primitives.count && model->joints.count == 1 && !model->clips.count &&
	    !input->context->only_gathers)
		return fail(error, ERROR_BAD_FILE, "it holds nothing to show");
	if (!validate_model(model, error))
		return false;

	array_for_each(primitive, &imported->primitives) {
		if (!is_index(primitive->joint, model->joints.count))
			return fail(error, ERROR_BAD_FILE, "a mesh belongs to no node");
		if (!normalize_primitive(model, primitive))
			return fail(error, ERROR_BAD_FILE,
			            "the mesh of '%s' has a number that is out of range, or not finite",
			            model->joints.items[primitive->joint].name);
	}
	return true;
}
