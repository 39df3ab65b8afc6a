#include "rig/same_skeleton.h"

#include <string.h>

/* Two offsets are the same within this share of their length. */
#define OFFSET_TOLERANCE 0.02f

bool skeletons_are_identical(const struct model *a, const struct model *b)
{
	if (a->rest.items == b->rest.items)
		return true;
	if (a->joints.count != b->joints.count || a->morphs.count != b->morphs.count)
		return false;
	for (int i = 0; i < a->morphs.count; i++)
		if (!g_str_equal(a->morphs.items[i].name, b->morphs.items[i].name))
			return false;

	/* The root is skipped, because its offset is only where a capture happened to begin. */
	for (int i = 1; i < a->joints.count; i++)
		if (a->parents.items[i] != b->parents.items[i] ||
		    transform_differences(&a->rest.items[i], &b->rest.items[i]) ||
		    !g_str_equal(a->joints.items[i].name, b->joints.items[i].name))
			return false;
	return true;
}

int skeleton_namesake(const struct model *source, int joint, const struct model *target)
{
	const char *name = source->joints.items[joint].name;
	const int found = model_find_joint(target, name);

	return found != NO_JOINT && g_str_equal(target->joints.items[found].name, name) ? found
	                                                                                : NO_JOINT;
}

/* A bone that is very short is judged as if it had `least_length`. */
static bool same_offset(const struct model *source, int joint, const struct model *target,
                        float factor, float least_length)
{
	const int twin = skeleton_namesake(source, joint, target);
	if (joint == 0 || twin <= 0 ||
	    skeleton_namesake(source, source->parents.items[joint], target) !=
	        target->parents.items[twin])
		return false;

	const vec3s offset = target->rest.items[twin].position;
	return glms_vec3_distance(glms_vec3_scale(source->rest.items[joint].position, factor),
	                          offset) <=
	       OFFSET_TOLERANCE * fmaxf(glms_vec3_norm(offset), least_length);
}

/* Offsets do not show how a bone is rolled about itself, but two bind poses do. */
static bool same_axes(const struct model *source, const struct model *target, enum human_joint part)
{
	return source->neutral_source != NEUTRAL_FROM_BIND ||
	       target->neutral_source != NEUTRAL_FROM_BIND ||
	       rotation_angle_between(source->humanoid.t_pose[part], target->humanoid.t_pose[part]) <
	           glm_rad(20);
}

static float match_humanoids(const struct model *source, const struct model *target)
{
	const int *own = source->humanoid.joints, *other = target->humanoid.joints;
	const float thigh = glms_vec3_norm(target->rest.items[other[HUMAN_LEFT_KNEE]].position);
	const float factor = thigh / glms_vec3_norm(source->rest.items[own[HUMAN_LEFT_KNEE]].position);

	for (enum human_joint part = 0; part < HUMAN_JOINT_COUNT; part++) {
		if (own[part] == NO_JOINT)
			continue;
		if (skeleton_namesake(source, own[part], target) != other[part] ||
		    other[part] == NO_JOINT || !same_axes(source, target, part))
			return 0;
		for (int joint = own[part]; joint > own[HUMAN_PELVIS]; joint = source->parents.items[joint])
			if (!same_offset(source, joint, target, factor, thigh / 2))
				return 0;
	}
	return isnormal(factor) ? factor : 0;
}

/* The offsets of a few joints may be the pose's, as the hips' are. */
static bool match_others(const struct model *source, const struct clip *clip,
                         const struct model *target)
{
	int balance = 0;

	array_for_each(curve, &clip->curves) {
		if (curve->part == CURVE_WEIGHT)
			continue;
		if (skeleton_namesake(source, curve->target, target) == NO_JOINT)
			return false;
		balance += same_offset(source, curve->target, target, 1, 0) ? 1 : -1;
	}
	return balance > 0;
}

float skeleton_match(const struct model *source, const struct clip *clip,
                     const struct model *target)
{
	if (source->is_humanoid && target->is_humanoid)
		return clip->captured ? 0 : match_humanoids(source, target);
	return match_others(source, clip, target);
}

static bool is_long_bone(enum human_joint part)
{
	const enum human_joint left = human_joint_left(part);
	return part < HUMAN_JOINT_COUNT && (left == HUMAN_LEFT_SHOULDER || left == HUMAN_LEFT_ELBOW ||
	                                    left == HUMAN_LEFT_HIP || left == HUMAN_LEFT_KNEE);
}

/* Mixamo's names begin with "mixamorig:" or "mixamorig1:" in some files, and not in others. */
static const char *without_namespace(const char *name)
{
	const char *colon = strrchr(name, ':');
	return colon ? colon + 1 : name;
}

/* A guess is sure of the limbs, so they must agree closely. The other parts only have to be near.
 */
bool skeleton_lends_neutral_pose(const struct model *source, const struct model *target)
{
	const struct humanoid *own = &source->humanoid, *other = &target->humanoid;

	if (source->neutral_source != NEUTRAL_GUESSED || target->neutral_source == NEUTRAL_GUESSED)
		return false;
	for (enum human_joint part = 0; part < HUMAN_PART_COUNT; part++) {
		if (own->joints[part] == NO_JOINT || other->joints[part] == NO_JOINT)
			continue;

		const float most = is_long_bone(part) ? 20 : part < HUMAN_JOINT_COUNT ? 50 : 80;
		if (!g_str_has_suffix(source->joints.items[own->joints[part]].name,
		                      without_namespace(target->joints.items[other->joints[part]].name)) ||
		    rotation_angle_between(own->t_pose[part], other->t_pose[part]) > glm_rad(most))
			return false;
	}
	return true;
}
