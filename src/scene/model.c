#include "scene/model.h"

#include <string.h>

#include "base/did_you_mean.h"
#include "scene/model_tree.h"

const char *const joint_type_names[JOINT_TYPE_NONE + 1] = {
	"revolute", "continuous", "prismatic", "fixed", "floating", "planar", "spherical", NULL};

/* Frees the data that an original model owns and a derived model only borrows. */
static void free_contents(struct model *model)
{
	array_for_each(clip, &model->clips) {
		for (int joint = 0; joint < model->joints.count; joint++) {
			g_free(clip->tracks[joint].rotations);
			g_free(clip->tracks[joint].positions);
		}
		array_for_each(curve, &clip->curves) {
			g_free(curve->times);
			g_free(curve->values);
		}
		g_free(clip->curves.items);
		g_free(clip->tracks);
		g_free(clip->name);
	}
	array_release_each(&model->meshes, resource_unref);
	array_finish_each(&model->materials, material_finish);
	array_for_each(variant, &model->variants) {
		g_free(variant->name);
		g_free(variant->swaps.items);
	}
	array_for_each(joint, &model->joints) {
		g_free(joint->name);
		g_free(joint->role);
	}
	array_for_each(joint, &model->in_file)
		g_free(joint->name);
	array_for_each(morph, &model->morphs) {
		g_free(morph->name);
		g_free(morph->label);
	}

	g_free(model->variants.items);
	g_free(model->morphs.items);
	g_free(model->rest.items);
	g_free(model->in_file.items);
	g_free(model->parents.items);
}

static void model_finish(void *data)
{
	struct model *model = data;

	if (model->original)
		resource_unref(model->original);
	else
		free_contents(model);
	array_for_each(clip, &model->clips) {
		g_free(clip->floor_levels.items);
		g_free(clip->contacts.items);
	}
	g_clear_pointer(&model->joint_by_name, g_hash_table_unref);
	g_clear_pointer(&model->morph_by_name, g_hash_table_unref);
	g_free(model->followers.items);
	g_free(model->clips.items);
	g_free(model->joints.items);
}

struct model *model_create(void)
{
	struct model *model = resource_create(RESOURCE_MODEL, sizeof(*model), model_finish);
	model->metres_per_unit = 1;
	model->alignment.upright = NO_ROTATION;
	return model;
}

struct model *model_derive(struct model *original)
{
	struct model *model = model_create();
	const struct resource own = model->resource;

	*model = *original;
	model->resource = own;
	model->original = resource_ref(original);
	model->followers = (__typeof__(model->followers)){0};
	model->joints.items =
		g_memdup2(original->joints.items, sizeof(struct joint) * original->joints.capacity);
	model->clips.items =
		g_memdup2(original->clips.items, sizeof(struct clip) * original->clips.capacity);
	array_for_each(clip, &model->clips) {
		clip->floor_levels = (__typeof__(clip->floor_levels)){0};
		clip->contacts = (__typeof__(clip->contacts)){0};
	}
	return model;
}

static int64_t clip_memory(const struct clip *clip, int joints)
{
	int64_t bytes = joints * (int64_t)sizeof(struct track) + array_bytes(&clip->curves);

	for (const struct track *track = clip->tracks; track < clip->tracks + joints; track++)
		bytes += clip->frame_count * (int64_t)((track->rotations ? sizeof(versors) : 0) +
		                                       (track->positions ? sizeof(vec3s) : 0));
	array_for_each(curve, &clip->curves)
		bytes += curve->key_count * (int64_t)sizeof(float) * (1 + curve_stride(curve));
	return bytes + array_bytes(&clip->contacts);
}

int64_t model_memory(const struct model *model)
{
	int64_t bytes = array_bytes(&model->joints) + array_bytes(&model->rest) +
	                array_bytes(&model->in_file) + array_bytes(&model->morphs);

	array_for_each(mesh, &model->meshes)
		bytes += mesh_memory(*mesh);
	array_for_each(clip, &model->clips)
		bytes += clip_memory(clip, model->joints.count);
	return bytes;
}

int model_add_joint(struct model *model, const char *name, int parent, vec3s offset)
{
	array_append(&model->joints, (struct joint){.name = g_strdup(name),
	                                            .type = JOINT_TYPE_NONE,
	                                            .mimic.leader = NO_JOINT,
	                                            .part = HUMAN_PART_COUNT,
	                                            .straight = NO_ROTATION});
	array_append(&model->parents, parent);
	array_append(&model->rest, transform_rigid(offset, NO_ROTATION));
	return model->joints.count - 1;
}

struct clip *model_add_clip(struct model *model, const char *name, int frame_count,
                            double frame_time)
{
	const struct clip clip = {
		.name = g_strdup(name),
		.tracks = g_new0(struct track, model->joints.count),
		.frame_count = frame_count,
		.frame_time = frame_time,
		.alignment.upright = NO_ROTATION,
		.to_front = NO_ROTATION,
	};
	array_append(&model->clips, clip);
	return &model->clips.items[model->clips.count - 1];
}

struct clip *model_add_keyed_clip(struct model *model, const char *name, double seconds)
{
	const double usual_step = 1.0 / 60, most_steps = 1e6;
	const int steps = (int)fmin(ceil(seconds / usual_step), most_steps);
	return model_add_clip(model, name, steps + 1, steps ? seconds / steps : usual_step);
}

/* The first entry for a name wins. A negative index adds none. */
static void index_name(GHashTable *by_name, const char *name, int index)
{
	if (name && index >= 0 && !g_hash_table_contains(by_name, name))
		g_hash_table_insert(by_name, (char *)name, GINT_TO_POINTER(index + 1));
}

void model_index_names(struct model *model)
{
	GHashTable *joints = model->joint_by_name = g_hash_table_new(g_str_hash, g_str_equal);
	GHashTable *morphs = model->morph_by_name = g_hash_table_new(g_str_hash, g_str_equal);

	for (int joint = 0; joint < model->joints.count; joint++)
		index_name(joints, model->joints.items[joint].name, joint);
	for (enum human_joint part = 0; model->is_humanoid && part < HUMAN_PART_COUNT; part++) {
		index_name(joints, human_part_name(part), model->humanoid.joints[part]);
		index_name(joints, human_vrm_names[part], model->humanoid.joints[part]);
		if (part < HUMAN_JOINT_COUNT)
			index_name(joints, human_boxer_names[part], model->humanoid.joints[part]);
	}
	for (int morph = 0; morph < model->morphs.count; morph++)
		index_name(morphs, model->morphs.items[morph].name, morph);
	for (int morph = 0; morph < model->morphs.count; morph++)
		index_name(morphs, model->morphs.items[morph].label, morph);
}

int model_find_morph(const struct model *model, const char *name)
{
	return GPOINTER_TO_INT(g_hash_table_lookup(model->morph_by_name, name)) - 1;
}

int model_find_joint(const struct model *model, const char *name)
{
	return GPOINTER_TO_INT(g_hash_table_lookup(model->joint_by_name, name)) - 1;
}

int model_need_joint(const struct model *model, const char *name, struct error *error)
{
	const int joint = model_find_joint(model, name);
	if (joint != NO_JOINT)
		return joint;
	if (model_find_morph(model, name) != NO_MORPH) {
		error_set(error, ERROR_BAD_VALUE,
		          "'%.200s' is a morph, which has no place and takes only a weight", name);
		return NO_JOINT;
	}

	struct suggestion nearest = {.typed = name};
	array_for_each(candidate, &model->joints)
		suggestion_consider(&nearest, candidate->name);
	array_for_each(candidate, &model->morphs)
		suggestion_consider(&nearest, candidate->label);
	for (enum human_joint part = 0; model->is_humanoid && part < HUMAN_JOINT_COUNT; part++)
		if (model->humanoid.joints[part] != NO_JOINT)
			suggestion_consider(&nearest, human_joint_names[part]);
	error_set(error, ERROR_UNKNOWN_NODE, "no joint '%.200s'%s", name, suggestion_text(&nearest));
	return NO_JOINT;
}

int model_need_variant(const struct model *model, const char *name, struct error *error)
{
	g_autoptr(GString) names = g_string_new(NULL);

	array_for_each(variant, &model->variants) {
		if (!strcmp(variant->name, name))
			return (int)(variant - model->variants.items);
		g_string_append_printf(names, "%s'%s'", names->len ? ", " : "", variant->name);
	}
	error_set(error, ERROR_BAD_VALUE, "no variant '%.200s'; the model has %s", name,
	          names->len ? names->str : "none");
	return NO_VARIANT;
}

static int compare_swaps(const void *a, const void *b)
{
	return ((const struct material_swap *)a)->from - ((const struct material_swap *)b)->from;
}

const struct material *model_material(const struct model *model, int index, int variant)
{
	const struct material_swap *swap = NULL;
	if (!model_has_own_meshes(model))
		return NULL;

	if (variant != NO_VARIANT && model->variants.items[variant].swaps.count > 0)
		swap = bsearch(&(struct material_swap){index}, model->variants.items[variant].swaps.items,
		               model->variants.items[variant].swaps.count, sizeof(*swap), compare_swaps);
	return &model->materials.items[swap ? swap->to : index];
}

const struct clip *model_find_clip(const struct model *model, const char *name)
{
	array_for_each(clip, &model->clips)
		if (!strcmp(clip->name, name))
			return clip;
	return NULL;
}

struct bounds model_bounds(const struct model *model, const mat4s *worlds)
{
	struct bounds all = BOUNDS_EMPTY;
	array_for_each(mesh, &model->meshes) {
		array_for_each(bone, &(*mesh)->bones)
			for (int i = 0; i < bone->extreme_count; i++)
				all = bounds_with(all, mat4_point(worlds[bone->joint], bone->extremes[i]));
	}
	return all;
}

/* The mesh is used if possible: a tilted boot reaches well below its toe and ankle joints. */
float model_sole_height(const struct model *model, const mat4s *worlds)
{
	float lowest = INFINITY;
	array_for_each(mesh, &model->meshes) {
		array_for_each(bone, &(*mesh)->bones) {
			const int count = model->joints.items[bone->joint].in_foot ? bone->extreme_count : 0;
			for (int i = 0; i < count; i++)
				lowest = fminf(lowest, mat4_point(worlds[bone->joint], bone->extremes[i]).y);
		}
	}
	return isfinite(lowest)
	           ? lowest
	           : foot_clearance(humanoid_feet(&model->humanoid, worlds), model->humanoid.sole);
}

float clip_floor_level(const struct clip *clip, double seconds)
{
	const int last = clip->floor_levels.count - 1;
	if (last < 0)
		return 0;

	const double steps = (seconds - clip_start(clip)) / (clip->floor_stride * clip->frame_time);
	const double step = CLAMP(steps, 0, last);
	const int before = (int)step;
	return glm_lerp(clip->floor_levels.items[before],
	                clip->floor_levels.items[MIN(before + 1, last)], (float)(step - before));
}

void clip_sample(const struct model *model, const struct clip *clip, double seconds,
                 struct transform *pose)
{
	const int last = clip->frame_count - 1;
	const double frame = CLAMP(seconds / clip->frame_time, 0, last);
	const int before = (int)frame, after = MIN(before + 1, last);
	const float t = (float)(frame - before);

	model_file_rest(model, pose);
	for (int joint = 0; joint < model->joints.count; joint++) {
		const versors *rotations = clip->tracks[joint].rotations;
		const vec3s *positions = clip->tracks[joint].positions;

		if (rotations)
			pose[joint].rotation = rotation_blend(rotations[before], rotations[after], t);
		if (positions)
			pose[joint].position = glms_vec3_lerp(positions[before], positions[after], t);
	}
	array_for_each(curve, &clip->curves)
		if (curve->part != CURVE_WEIGHT)
			curve_sample(curve, (float)seconds, &pose[curve->target]);
	model_pose_from_file(model, pose);
}

void clip_sample_weights(const struct model *model, const struct clip *clip, double seconds,
                         float *weights)
{
	for (int morph = 0; morph < model->morphs.count; morph++)
		weights[morph] = model->morphs.items[morph].rest_weight;
	if (!clip || model->morphs.count == 0)
		return;
	array_for_each(curve, &clip->curves)
		if (curve->part == CURVE_WEIGHT)
			weights[curve->target] = curve_value(curve, (float)seconds).x;
}

void pose_align_root(struct transform *pose, struct root_alignment alignment)
{
	pose->position =
		rotation_apply(alignment.upright, glms_vec3_sub(pose->position, alignment.origin));
	pose->rotation = rotation_mul(alignment.upright, pose->rotation);
}

void pose_rotations(const struct model *model, const struct transform *pose, versors *rotations)
{
	rotations[0] = pose[0].rotation;
	for (int joint = 1; joint < model->joints.count; joint++)
		rotations[joint] =
			rotation_mul(rotations[model->parents.items[joint]], pose[joint].rotation);
}
