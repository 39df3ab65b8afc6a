#include "load/validate_model.h"

#include "base/text.h"

bool numbers_are_valid(const float *numbers, size_t count)
{
	for (size_t i = 0; i < count; i++)
		if (!(fabsf(numbers[i]) <= (float)LIMIT_MAGNITUDE))
			return false;
	return true;
}

static bool is_printable(const char *name)
{
	g_autofree char *printable = g_strdup(name ?: "");
	text_make_printable(printable);
	return *printable && !g_strcmp0(printable, name);
}

static bool is_rotation(const float *xyzw)
{
	const versors rotation = {{xyzw[0], xyzw[1], xyzw[2], xyzw[3]}};
	return fabsf(glms_quat_dot(rotation, rotation) - 1) < 0.01f;
}

static bool mimic_chain_ends(const struct model *model, int joint)
{
	for (int steps = 0; steps <= model->joints.count && is_index(joint, model->joints.count);
	     steps++)
		joint = model->joints.items[joint].mimic.leader;
	return joint == NO_JOINT;
}

static bool check_joint(const struct model *model, int index, GHashTable *names,
                        struct error *error)
{
	const struct joint *joint = &model->joints.items[index];
	const struct transform *rest = &model->rest.items[index];
	const int parent = model->parents.items[index];

	if (!is_printable(joint->name) || !g_hash_table_add(names, joint->name) ||
	    (joint->role && !is_printable(joint->role)))
		return fail(error, ERROR_BAD_FILE, "joint %d has no name of its own", index);
	if (parent >= index || parent < (index ? 0 : NO_PARENT))
		return fail(error, ERROR_BAD_FILE, "'%s' comes before its parent", joint->name);
	if (!mimic_chain_ends(model, index))
		return fail(error, ERROR_BAD_FILE, "'%s' mimics itself, or nothing", joint->name);
	if (!FLOATS_VALID(*rest) || !is_rotation(rest->rotation.raw) || !FLOATS_VALID(joint->axis) ||
	    !FLOATS_VALID(joint->tip) || !FLOATS_VALID(joint->lower) || !FLOATS_VALID(joint->upper) ||
	    !FLOATS_VALID(joint->mimic.factor) || !FLOATS_VALID(joint->mimic.offset) ||
	    (joint->has_bind && !(FLOATS_VALID(joint->bind) && is_rotation(joint->bind.rotation.raw))))
		return fail(error, ERROR_BAD_FILE, "'%s' has a number that is not finite, or is beyond %g",
		            joint->name, LIMIT_MAGNITUDE);
	return true;
}

static bool check_channel(const struct model *model, const struct morph_channel *morph,
                          GHashTable *names, struct error *error)
{
	if (!is_printable(morph->name) || !g_hash_table_add(names, morph->name) ||
	    !is_printable(morph->label) || !is_index(morph->owner, model->joints.count))
		return fail(error, ERROR_BAD_FILE, "a morph has no name of its own, or no node");
	return FLOATS_VALID(morph->rest_weight) ||
	       fail(error, ERROR_BAD_FILE, "'%s' has a weight that is not finite, or is beyond %g",
	            morph->name, LIMIT_MAGNITUDE);
}

static bool check_tree(const struct model *model, struct error *error)
{
	const int count = model->joints.count;
	g_autofree int *depths = g_new0(int, count);
	g_autofree mat4s *worlds = g_new(mat4s, count);

	chain_resolve(model->rest.items, model->parents.items, count, worlds);
	for (int joint = 1; joint < count; joint++) {
		depths[joint] = depths[model->parents.items[joint]] + 1;
		if (depths[joint] >= LIMIT_TREE_DEPTH)
			return fail(error, ERROR_LIMIT, "its joints are past the limit of %d deep",
			            LIMIT_TREE_DEPTH);
		if (!FLOATS_VALID(worlds[joint]))
			return fail(error, ERROR_LIMIT, "'%s' is placed or scaled beyond %g",
			            model->joints.items[joint].name, LIMIT_MAGNITUDE);
	}
	return true;
}

static bool curve_is_valid(const struct model *model, const struct curve *curve)
{
	const size_t stride = (size_t)curve_stride(curve);
	const size_t middle = curve->interpolation == INTERPOLATE_CUBIC ? stride / 3 : 0;
	const int targets = curve->part == CURVE_WEIGHT ? model->morphs.count : model->joints.count;

	if (!is_index(curve->target, targets) || curve->key_count < 1 ||
	    !numbers_are_valid(curve->times, curve->key_count) ||
	    !numbers_are_valid(curve->values, curve->key_count * stride))
		return false;
	for (int key = 0; key < curve->key_count; key++)
		if ((key && curve->times[key] < curve->times[key - 1]) ||
		    (curve->part == CURVE_ROTATION && !is_rotation(&curve->values[key * stride + middle])))
			return false;
	return true;
}

static bool check_clip(const struct model *model, const struct clip *clip, struct error *error)
{
	if (!is_printable(clip->name) || clip->frame_count < 1 || clip->frame_count > 2000000 ||
	    !(clip->frame_time > 0 && clip_end(clip) <= 2 * LIMIT_MAGNITUDE &&
	      clip->frame_time <= LIMIT_MAGNITUDE))
		return fail(error, ERROR_BAD_FILE, "a clip has no name, or an impossible length");
	array_for_each(curve, &clip->curves)
		if (!curve_is_valid(model, curve))
			return fail(error, ERROR_BAD_FILE,
			            "the clip '%s' has keys that are out of order, not finite, or beyond %g",
			            clip->name, LIMIT_MAGNITUDE);
	return true;
}

static bool material_is_valid(const struct material *material)
{
	for (int i = 0; i < PROPERTY_COUNT; i++) {
		const struct material_property *property = &material_properties[i];
		if (!property->last_choice &&
		    !numbers_are_valid(material_value(material, i), property->size / sizeof(float)))
			return false;
	}
	for (enum texture_slot slot = 0; slot < TEXTURE_SLOTS; slot++)
		if (!FLOATS_VALID(material->mappings[slot].transform))
			return false;
	return !material->name || is_printable(material->name);
}

static bool variant_is_valid(const struct model *model, const struct material_variant *variant)
{
	array_for_each(swap, &variant->swaps)
		if (!is_index(swap->from, model->materials.count) ||
		    !is_index(swap->to, model->materials.count))
			return false;
	return is_printable(variant->name);
}

bool validate_model(const struct model *model, struct error *error)
{
	g_autoptr(GHashTable) names = g_hash_table_new(g_str_hash, g_str_equal);
	const int count = model->joints.count + model->morphs.count;

	if (model->joints.count < 1 || count > LIMIT_JOINTS)
		return fail(error, ERROR_LIMIT, "it has %d joints and morphs, and the limit is %d", count,
		            LIMIT_JOINTS);
	if (model->clips.count > LIMIT_CLIPS)
		return fail(error, ERROR_LIMIT, "it has %d clips, and the limit is %d", model->clips.count,
		            LIMIT_CLIPS);
	if (!FLOATS_VALID(model->metres_per_unit) || model->metres_per_unit < 1 / LIMIT_MAGNITUDE)
		return fail(error, ERROR_BAD_FILE, "its unit of length is impossible");

	for (int joint = 0; joint < model->joints.count; joint++)
		if (!check_joint(model, joint, names, error))
			return false;
	array_for_each(morph, &model->morphs)
		if (!check_channel(model, morph, names, error))
			return false;
	array_for_each(clip, &model->clips)
		if (!check_clip(model, clip, error))
			return false;
	array_for_each(material, &model->materials)
		if (!material_is_valid(material))
			return fail(error, ERROR_BAD_FILE, "a material has a number that is not finite");
	array_for_each(variant, &model->variants)
		if (!variant_is_valid(model, variant))
			return fail(error, ERROR_BAD_FILE, "a variant has no name, or names no material");
	return check_tree(model, error);
}

static bool vertex_is_valid(const struct mesh *mesh, const struct vertex *vertex)
{
	int weight_sum = 0;

	for (int i = 0; i < COUNT_OF(vertex->weights); i++)
		weight_sum += vertex->weights[i];
	for (int i = 0; i < COUNT_OF(vertex->bones); i++)
		if (vertex->bones[i] >= mesh->bones.count)
			return false;
	return weight_sum <= UINT8_MAX && FLOATS_VALID(vertex->position) &&
	       FLOATS_VALID(vertex->normal) && FLOATS_VALID(vertex->uv) &&
	       FLOATS_VALID(vertex->second_uv);
}

static bool submeshes_are_valid(const struct model *model, const struct mesh *mesh)
{
	int end = 0;

	array_for_each(submesh, &mesh->submeshes) {
		if (!is_index(submesh->joint, model->joints.count) ||
		    !is_index(submesh->material, model->materials.count) || submesh->end < end ||
		    submesh->end % 3 != 0)
			return false;
		end = submesh->end;
	}
	return end > 0 && end == mesh->indices.count;
}

static bool morph_is_valid(const struct model *model, const struct mesh *mesh,
                           const struct morph *morph)
{
	array_for_each(delta, &morph->deltas)
		if (!is_index(delta->vertex, mesh->vertices.count) || !FLOATS_VALID(delta->position) ||
		    !FLOATS_VALID(delta->normal))
			return false;
	return is_index(morph->channel, model->morphs.count);
}

/* `mesh` is either `owner` itself or one of its LOD levels. */
static bool triangles_are_valid(const struct model *model, const struct mesh *owner,
                                const struct mesh *mesh)
{
	array_for_each(index, &mesh->indices)
		if (*index >= mesh->vertices.count)
			return false;
	array_for_each(vertex, &mesh->vertices)
		if (!vertex_is_valid(owner, vertex))
			return false;
	array_for_each(morph, &mesh->morphs)
		if (!morph_is_valid(model, mesh, morph))
			return false;
	return mesh->vertices.count <= MESH_MAX_VERTICES &&
	       mesh->submeshes.count == owner->submeshes.count && submeshes_are_valid(model, mesh);
}

bool validate_mesh(const struct model *model, const struct mesh *mesh, struct error *error)
{
	bool valid = mesh->bones.count > 0 && mesh->bones.count <= MESH_MAX_BONES &&
	             mesh->levels.count <= MESH_MAX_LEVELS &&
	             is_index(mesh->material, model->materials.count) &&
	             triangles_are_valid(model, mesh, mesh);

	array_for_each(bone, &mesh->bones)
		valid =
			valid && is_index(bone->joint, model->joints.count) && FLOATS_VALID(bone->inverse_bind);
	array_for_each(level, &mesh->levels)
		valid = valid && triangles_are_valid(model, mesh, level->mesh) && level->error >= 0 &&
		        level->shadow_error >= 0;
	return valid || fail(error, ERROR_BAD_FILE, "a mesh has numbers that are out of range");
}
