#include "rig/twist_bones.h"

enum { MOST_ON_A_BONE = MAX_TWIST_BONES / (4 * SIDE_COUNT), FEWEST_SAMPLES = 12 };

/* A joint may lie this far off a bone, as a fraction of the bone's length. */
#define OFF_THE_BONE 0.12f

struct limb_bone {
	enum human_joint part;
	int top, end; /* The joints at its ends. */
	vec3s start, direction;
	float length;
};

/* The sums over the skin that one joint moves most, measured from the top of its limb's bone. */
struct sleeve {
	int count;
	vec3s offset;
	float radius;
};

/* A joint that moves a sleeve. Its place is the sleeve's middle, as a fraction of the bone. */
struct candidate {
	int joint;
	float place;
};

static void sum_sleeves(const struct limb_bone *bone, const skin_samples *samples,
                        struct sleeve *sleeves)
{
	array_for_each(sample, samples) {
		if (sample->part != bone->part)
			continue;
		struct sleeve *sleeve = &sleeves[sample->joint];
		const vec3s offset = glms_vec3_sub(sample->position, bone->start);
		sleeve->count++;
		sleeve->offset = glms_vec3_add(sleeve->offset, offset);
		sleeve->radius += glms_vec3_norm(vec3_reject(offset, bone->direction));
	}
}

/* The skin of a muscle, a pad or a hanging cuff lies to one side of the bone. Skin beyond its end
 * belongs to the next bone, whatever joint it hangs from. */
static bool is_twist_bone(const struct limb_bone *bone, vec3s origin, const struct sleeve *sleeve)
{
	const vec3s aside = vec3_reject(glms_vec3_sub(origin, bone->start), bone->direction);
	return glms_vec3_norm(aside) < OFF_THE_BONE * bone->length &&
	       glms_vec3_norm(vec3_reject(sleeve->offset, bone->direction)) < 0.6f * sleeve->radius &&
	       glms_vec3_dot(sleeve->offset, bone->direction) < bone->length * (float)sleeve->count;
}

/* Returns their number. Parents come first. */
static int find_candidates(const struct limb_bone *bone, const struct posed_model *posed,
                           const struct sleeve *sleeves, struct candidate *found)
{
	const struct model *model = posed->model;
	int count = 0;

	for (int joint = bone->top; joint < model->joints.count && count < MOST_ON_A_BONE; joint++) {
		const struct sleeve *sleeve = &sleeves[joint];
		if (sleeve->count < FEWEST_SAMPLES || owning_part(model, joint) != bone->part)
			continue;
		const float along = glms_vec3_dot(sleeve->offset, bone->direction) / (float)sleeve->count;
		if (joint == bone->top || is_twist_bone(bone, mat4_origin(posed->worlds[joint]), sleeve))
			found[count++] =
				(struct candidate){joint, glm_clamp(along / bone->length, 0.01f, 0.99f)};
	}
	return count;
}

/* An elbow or a knee is a hinge, so the sleeves next to it do not roll against it. From there the
 * roll grows evenly, to the trunk's at the upper bone's top and the hand's or foot's at the lower
 * bone's end. The result includes what the joint inherits. */
static struct twist_bone whole_roll(const struct limb_bone *bone, const struct candidate *all,
                                    int count, int index)
{
	const enum human_joint left = human_joint_left(bone->part);
	float first = 1, last = 0;

	for (int i = 0; i < count; i++) {
		first = fminf(first, all[i].place);
		last = fmaxf(last, all[i].place);
	}
	if (left == HUMAN_LEFT_SHOULDER || left == HUMAN_LEFT_HIP)
		return (struct twist_bone){.of_own = all[index].place / last - 1};

	const float share = (all[index].place - first) / (1 - first);
	return (struct twist_bone){.of_own = share - 1, .of_next = share};
}

/* A joint that carries the rest of the limb rolls about the line to the bone's end, which therefore
 * stays in place even if the joint is a little off the bone. */
static vec3s roll_axis(const struct limb_bone *bone, const struct posed_model *posed, int joint)
{
	const vec3s to_end =
		glms_vec3_sub(mat4_origin(posed->worlds[bone->end]), mat4_origin(posed->worlds[joint]));
	const bool carries = chain_descends(posed->model->parents.items, bone->end, joint) &&
	                     glms_vec3_dot(to_end, bone->direction) > 0.01f * bone->length;
	return rotation_apply(rotation_inverse(posed->rotations[joint]),
	                      carries ? glms_vec3_normalize(to_end) : bone->direction);
}

static void add_twist_bones(struct physique *physique, const struct limb_bone *bone,
                            const struct posed_model *posed, const struct sleeve *sleeves)
{
	struct candidate all[MOST_ON_A_BONE];
	const int count = find_candidates(bone, posed, sleeves, all);

	for (int i = 0; count > 1 && i < count; i++) {
		struct twist_bone inherited = {0};
		for (int above = 0; above < i; above++)
			if (chain_descends(posed->model->parents.items, all[i].joint, all[above].joint))
				inherited = whole_roll(bone, all, count, above);

		const struct twist_bone whole = whole_roll(bone, all, count, i);
		physique->twist_bones[physique->twist_bone_count++] =
			(struct twist_bone){all[i].joint, bone->part, roll_axis(bone, posed, all[i].joint),
		                        whole.of_own - inherited.of_own, whole.of_next - inherited.of_next};
	}
}

void twist_bones_find(struct physique *physique, const struct posed_model *posed,
                      const skin_samples *samples)
{
	static const enum human_joint parts[] = {HUMAN_LEFT_SHOULDER, HUMAN_LEFT_ELBOW, HUMAN_LEFT_HIP,
	                                         HUMAN_LEFT_KNEE};
	const int *joints = posed->model->humanoid.joints;
	g_autofree struct sleeve *sleeves = g_new0(struct sleeve, posed->model->joints.count);

	for (int i = 0; i < SIDE_COUNT * COUNT_OF(parts); i++) {
		const enum human_joint part = human_joint_on(i % SIDE_COUNT, parts[i / SIDE_COUNT]);
		const vec3s span = posed_model_bone(posed, part);
		if (joints[part + 1] == NO_JOINT || !isnormal(glms_vec3_norm2(span)))
			continue;

		const struct limb_bone bone = {
			.part = part,
			.top = joints[part],
			.end = joints[part + 1],
			.start = posed_model_point(posed, part),
			.direction = glms_vec3_normalize(span),
			.length = glms_vec3_norm(span),
		};
		sum_sleeves(&bone, samples, sleeves);
		add_twist_bones(physique, &bone, posed, sleeves);
	}
}
