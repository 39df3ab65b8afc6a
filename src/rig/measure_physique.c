#include "rig/measure_physique.h"

#include "rig/body_volume.h"
#include "rig/twist_bones.h"

/* Flesh and clothes give, so an arm's spheres have this fraction of its thickness. */
#define FIRMNESS 0.8f

enum { SHAFT_ROWS = 8, HAND_SLABS = 3 };

/* The skin in the T-pose, where the arms lie along X. */
struct skin {
	struct posed_model posed;
	skin_samples samples;
};

/* The mean of some points, and their standard deviation along each axis. */
struct spread {
	int count;
	vec3s mean, deviation;
};

#define PART_BIT(part) (UINT64_C(1) << (part))
#define EVERYWHERE ((struct bounds){BOUNDS_EMPTY.max, BOUNDS_EMPTY.min})

/* The samples of some parts that lie within a box. */
struct patch {
	uint64_t parts;
	struct bounds box;
};

static bool patch_has(const struct patch *patch, const struct skin_sample *sample)
{
	return (patch->parts & PART_BIT(sample->part)) &&
	       bounds_meet(patch->box, (struct bounds){sample->position, sample->position}, 0);
}

static struct patch patch_slab(struct patch patch, int axis, float middle, float half_width)
{
	patch.box.min.raw[axis] = middle - half_width;
	patch.box.max.raw[axis] = middle + half_width;
	return patch;
}

/* `near` is a point close to the patch, which is the mean if the patch is empty. */
static struct spread spread_of(const struct skin *skin, struct patch patch, vec3s near)
{
	vec3s sum = GLMS_VEC3_ZERO, squares = GLMS_VEC3_ZERO;
	int count = 0;

	array_for_each(sample, &skin->samples) {
		if (!patch_has(&patch, sample))
			continue;
		const vec3s offset = glms_vec3_sub(sample->position, near);
		sum = glms_vec3_add(sum, offset);
		squares = glms_vec3_add(squares, glms_vec3_mul(offset, offset));
		count++;
	}

	const vec3s mean = glms_vec3_divs(sum, (float)MAX(count, 1));
	const vec3s variance =
		glms_vec3_sub(glms_vec3_divs(squares, (float)MAX(count, 1)), glms_vec3_mul(mean, mean));
	return (struct spread){count, glms_vec3_add(near, mean),
	                       glms_vec3_sqrt(glms_vec3_abs(variance))};
}

static struct joint_point carried_by(const struct skin *skin, int joint, vec3s point)
{
	mat4s to_joint;
	affine_invert(skin->posed.worlds[joint], &to_joint);
	return (struct joint_point){joint, mat4_point(to_joint, point)};
}

static void fit_to_patch(struct body_volume *volume, const struct skin *skin, struct patch patch)
{
	g_autofree vec3s *points = g_new(vec3s, skin->samples.count);
	int count = 0;

	array_for_each(sample, &skin->samples)
		if (patch_has(&patch, sample))
			points[count++] = sample->position;
	volume_fit(volume, skin->posed.worlds, skin->posed.rotations, points, count);
}

static void measure_head(struct body_volume *head, const struct skin *skin, float arm_length)
{
	const int joint = skin->posed.model->humanoid.joints[HUMAN_HEAD];
	if (joint == NO_JOINT)
		return;

	/* Hair that hangs below the jaw would draw the centre out of the skull. */
	const vec3s base = posed_model_point(&skin->posed, HUMAN_HEAD);
	struct patch patch = {PART_BIT(HUMAN_HEAD), EVERYWHERE};
	patch.box.min.y = base.y - 0.2f * arm_length;

	head->core[0] = head->core[1] = head->core[2] =
		carried_by(skin, joint, spread_of(skin, patch, base).mean);
	fit_to_patch(head, skin, patch);
}

/* Returns the spine's highest joint that is not above `height`, or else the pelvis. */
static int spine_joint_under(const struct posed_model *posed, float height)
{
	static const enum human_joint parts[] = {HUMAN_UPPER_CHEST, HUMAN_CHEST, HUMAN_SPINE};
	const int *joints = posed->model->humanoid.joints;

	for (int i = 0; i < COUNT_OF(parts); i++)
		if (joints[parts[i]] != NO_JOINT && posed_model_point(posed, parts[i]).y <= height)
			return joints[parts[i]];
	return joints[HUMAN_PELVIS];
}

/* The trunk includes the tops of the thighs, which often carry the buttocks and the hips. */
static void measure_trunk(struct body_volume *trunk, const struct skin *skin)
{
	const struct posed_model *posed = &skin->posed;
	const vec3s hips = humanoid_hips(&posed->model->humanoid, posed->worlds);
	const vec3s shoulders = glms_vec3_center(posed_model_point(posed, HUMAN_LEFT_SHOULDER),
	                                         posed_model_point(posed, HUMAN_RIGHT_SHOULDER));
	const float height = shoulders.y - hips.y;
	struct patch patch = {PART_BIT(HUMAN_PELVIS) | PART_BIT(HUMAN_SPINE) | PART_BIT(HUMAN_CHEST) |
	                          PART_BIT(HUMAN_UPPER_CHEST) | PART_BIT(HUMAN_NECK) |
	                          PART_BIT(HUMAN_LEFT_COLLAR) | PART_BIT(HUMAN_RIGHT_COLLAR) |
	                          PART_BIT(HUMAN_LEFT_HIP) | PART_BIT(HUMAN_RIGHT_HIP),
	                      EVERYWHERE};

	patch.box.min.y = hips.y - 0.4f * height;
	for (int i = 0; i < COUNT_OF(trunk->core); i++) {
		vec3s point = glms_vec3_lerp(hips, shoulders, 0.475f * (float)i - 0.1f);
		point.z = spread_of(skin, patch_slab(patch, 1, point.y, 0.1f * height), point).mean.z;
		trunk->core[i] =
			carried_by(skin, spine_joint_under(posed, i == 2 ? INFINITY : point.y), point);
	}
	trunk->shaft_rows = SHAFT_ROWS;
	fit_to_patch(trunk, skin, patch);
}

static void measure_thigh(struct body_volume *thigh, const struct skin *skin, enum side side)
{
	const enum human_joint hip = human_joint_on(side, HUMAN_LEFT_HIP);
	const vec3s top = posed_model_point(&skin->posed, hip),
				bone = posed_model_bone(&skin->posed, hip);

	for (int i = 0; i < COUNT_OF(thigh->core); i++)
		thigh->core[i] = carried_by(skin, skin->posed.model->humanoid.joints[hip],
		                            vec3_step(top, bone, 0.9f - 0.4f * (float)i));
	thigh->shaft_rows = SHAFT_ROWS;
	fit_to_patch(thigh, skin, (struct patch){PART_BIT(hip), EVERYWHERE});
}

/* Returns the sphere at a fraction of one of an arm's bones. A ring of points has a standard
 * deviation of its radius over the root of 2 along each axis. */
static struct skin_sphere arm_sphere(const struct skin *skin, enum human_joint part, float place)
{
	const vec3s bone = posed_model_bone(&skin->posed, part);
	const vec3s centre = vec3_step(posed_model_point(&skin->posed, part), bone, place);
	const struct patch arm = {PART_BIT(part), EVERYWHERE};
	const vec3s deviation =
		spread_of(skin, patch_slab(arm, 0, centre.x, 0.15f * fabsf(bone.x)), centre).deviation;

	return (struct skin_sphere){carried_by(skin, skin->posed.model->humanoid.joints[part], centre),
	                            FIRMNESS * hypotf(deviation.y, deviation.z)};
}

static int joint_nearest(const struct skin *skin, struct patch patch, vec3s point, int otherwise)
{
	float least = INFINITY;
	int joint = otherwise;

	array_for_each(sample, &skin->samples) {
		if (patch_has(&patch, sample) && glms_vec3_distance2(sample->position, point) < least) {
			least = glms_vec3_distance2(sample->position, point);
			joint = sample->joint;
		}
	}
	return joint;
}

/* Returns how far a patch reaches from `start` in a direction. */
static float reach_of(const struct skin *skin, struct patch patch, vec3s start, vec3s direction)
{
	float reach = 0;
	array_for_each(sample, &skin->samples)
		if (patch_has(&patch, sample))
			reach = fmaxf(reach, glms_vec3_dot(glms_vec3_sub(sample->position, start), direction));
	return reach;
}

/* Writes two spheres side by side, as thick as a slab of the hand and together as wide, so that a
 * flat hand is flat and a glove is round. They end at the X of `end`, unless it is NAN. */
static void fill_slab(struct skin_sphere *pair, const struct skin *skin, struct patch hand,
                      struct spread slab, float end, int wrist)
{
	const float radius = 1.5f * fminf(slab.deviation.y, slab.deviation.z);
	const vec3s aside = VEC3(0, 1.5f * slab.deviation.y - radius, 1.5f * slab.deviation.z - radius);
	vec3s centre = slab.mean;

	if (isfinite(end))
		centre.x = end - copysignf(radius, end - centre.x);
	for (int edge = 0; edge < 2; edge++) {
		const vec3s point = vec3_step(centre, aside, edge ? 1 : -1);
		pair[edge] = (struct skin_sphere){
			carried_by(skin, joint_nearest(skin, hand, point, wrist), point), radius};
	}
}

/* Returns a sphere with no radius, on the sample that lies farthest outside some others. */
static struct skin_sphere farthest_outside(const struct skin *skin, struct patch patch,
                                           const struct skin_sphere *spheres, int count)
{
	struct skin_sphere farthest = spheres[0];
	float most = 0;

	array_for_each(sample, &skin->samples) {
		float gap = patch_has(&patch, sample) ? INFINITY : 0;
		for (int i = 0; i < count && gap > most; i++) {
			const vec3s centre = joint_point_position(spheres[i].centre, skin->posed.worlds);
			gap = fminf(gap, glms_vec3_distance(sample->position, centre) - spheres[i].radius);
		}
		if (gap > most) {
			most = gap;
			farthest = (struct skin_sphere){carried_by(skin, sample->joint, sample->position)};
		}
	}
	return farthest;
}

/* The hand is cut into slabs from wrist to fingertips. The spheres that are left over go to what
 * sticks out of those, such as a thumb. */
static void measure_hand(struct skin_sphere *spheres, const struct skin *skin, enum side side,
                         float arm_length)
{
	const enum human_joint part = human_joint_on(side, HUMAN_LEFT_WRIST);
	const vec3s wrist = posed_model_point(&skin->posed, part);
	const vec3s outwards = VEC3(side == LEFT ? 1 : -1, 0, 0);

	/* The box cuts off a sword or a staff that is part of the hand. */
	const struct patch hand = {PART_BIT(part),
	                           bounds_grown((struct bounds){wrist, wrist}, 0.7f * arm_length)};
	const float length = reach_of(skin, hand, wrist, outwards), half = length / HAND_SLABS / 2;

	for (int first = 0; first < 2 * HAND_SLABS; first += 2) {
		const vec3s middle = vec3_step(wrist, outwards, (float)(first + 1) * half);
		const bool is_last = first == 2 * HAND_SLABS - 2;
		fill_slab(&spheres[first], skin, hand,
		          spread_of(skin, patch_slab(hand, 0, middle.x, half), middle),
		          is_last ? wrist.x + outwards.x * length : NAN,
		          skin->posed.model->humanoid.joints[part]);
	}
	for (int i = 2 * HAND_SLABS; i < HAND_SPHERES; i++)
		spheres[i] = farthest_outside(skin, hand, spheres, i);
}

static vec3s between_spheres(const struct skin_sphere *pair, const mat4s *worlds)
{
	return glms_vec3_center(joint_point_position(pair[0].centre, worlds),
	                        joint_point_position(pair[1].centre, worlds));
}

/* A motion capture's hand is often a stub, but its performer's was not. */
static struct hand_capsule hand_capsule_of(const struct arm_shape *arm, const struct skin *skin,
                                           enum side side, float arm_length)
{
	const struct skin_sphere *spheres = arm->hand_spheres;
	const vec3s wrist = posed_model_point(&skin->posed, human_joint_on(side, HUMAN_LEFT_WRIST));
	const struct hand_capsule hand = {
		glms_vec3_sub(between_spheres(spheres, skin->posed.worlds), wrist),
		glms_vec3_sub(between_spheres(&spheres[2 * HAND_SLABS - 2], skin->posed.worlds), wrist),
		spheres[HAND_SLABS].radius};

	return fabsf(hand.tip.x) + hand.radius > 0.22f * arm_length ? hand
	                                                            : usual_hand(side, arm_length);
}

static void measure_arm(struct arm_shape *arm, const struct skin *skin, enum side side,
                        float arm_length)
{
	const enum human_joint shoulder = human_joint_on(side, HUMAN_LEFT_SHOULDER);

	/* A hanging upper arm presses into the armpit, so only its inner half is kept clear. */
	arm->spheres[0] = arm_sphere(skin, shoulder, 0.65f);
	arm->spheres[0].radius /= 2;
	for (int i = 1; i < ARM_SPHERES; i++)
		arm->spheres[i] = arm_sphere(skin, shoulder + 1, (float)(i - 1) / (ARM_SPHERES - 2));
	measure_hand(arm->hand_spheres, skin, side, arm_length);
	arm->hand = hand_capsule_of(arm, skin, side, arm_length);
}

/* Returns 0 unless both arms have wrists. */
static float measure_arm_length(const struct posed_model *posed)
{
	const int *joints = posed->model->humanoid.joints;
	if (joints[HUMAN_LEFT_WRIST] == NO_JOINT || joints[HUMAN_RIGHT_WRIST] == NO_JOINT)
		return 0;

	const float length = glms_vec3_norm(posed_model_bone(posed, HUMAN_LEFT_SHOULDER)) +
	                     glms_vec3_norm(posed_model_bone(posed, HUMAN_LEFT_ELBOW));
	return isnormal(length) ? length : 0;
}

void rig_measure_physique(struct model *model)
{
	struct physique *physique = &model->physique;
	struct skin skin;

	*physique = (struct physique){0};
	if (!model->is_humanoid)
		return;

	posed_model_init(&skin.posed, model);
	posed_model_set_t_pose(&skin.posed);
	skin.samples = skin_sample(&skin.posed);
	twist_bones_find(physique, &skin.posed, &skin.samples);

	physique->arm_length = measure_arm_length(&skin.posed);
	if (physique->arm_length > 0) {
		measure_trunk(&physique->volumes[VOLUME_TRUNK], &skin);
		measure_head(&physique->volumes[VOLUME_HEAD], &skin, physique->arm_length);
		for (enum side side = LEFT; side < SIDE_COUNT; side++) {
			measure_thigh(&physique->volumes[VOLUME_LEFT_THIGH + side], &skin, side);
			measure_arm(&physique->arms[side], &skin, side, physique->arm_length);
		}
	}
	g_free(skin.samples.items);
	posed_model_finish(&skin.posed);
}
