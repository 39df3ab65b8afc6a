#include "rig/reparent.h"

#include <stdlib.h>
#include <string.h>

#include "base/limit.h"
#include "rig/joint_name.h"
#include "scene/model_tree.h"

/* A loose bone further from the body than this share of a leg is a prop, and stays where it is. */
#define BODY_REACH 0.4f

enum { SPINE_NAMES = 1 };

static const char *const trunk_names[][4] = {
	{"hips", "pelvis"}, [SPINE_NAMES] = {"spine", "abdomen"}, {"chest"}, {"neck"}, {"head"}};

typedef ARRAY(int) joint_list;

struct loose_rig {
	const struct model *model;
	struct joint_name *names;
	const mat4s *worlds;
	int *parents; /* The new tree, in which a parent may come after its child. */
	int armature; /* The joint that holds this character's bones, and no other character's. */

	/* Each is in order, from the pelvis outwards. An arm begins with its collar bone. */
	joint_list trunk, limbs[SIDE_COUNT][LIMB_KINDS];
};

static vec3s place_of(const struct loose_rig *rig, int joint)
{
	return mat4_origin(rig->worlds[joint]);
}

static int last_of(const joint_list *list)
{
	return list->items[list->count - 1];
}

static bool descends(const struct loose_rig *rig, int joint, int ancestor)
{
	while (joint != NO_PARENT && joint != ancestor)
		joint = rig->parents[joint];
	return joint == ancestor;
}

/* Joints of which one already hangs from the other are left so. */
static void hang(struct loose_rig *rig, int loose, int holder)
{
	if (!descends(rig, loose, holder) && !descends(rig, holder, loose))
		rig->parents[loose] = holder;
}

static void hang_in_turn(struct loose_rig *rig, const joint_list *chain)
{
	for (int i = 1; i < chain->count; i++)
		hang(rig, chain->items[i], chain->items[i - 1]);
}

static int compare_names(const void *a, const void *b, void *data)
{
	const struct joint *joints = data;
	return strverscmp(joints[*(const int *)a].name, joints[*(const int *)b].name);
}

/* Returns the first joint of the highest rank that has one of the names, or NO_JOINT. A name that
 * has one of the meanings `unless` does not count. */
static int best_named(const struct loose_rig *rig, enum side side, const char *const *parts,
                      const char *const *unless)
{
	const struct joint_name *names = rig->names;
	int best = NO_JOINT;

	for (int joint = 1; joint < rig->model->joints.count; joint++)
		if ((best == NO_JOINT || names[joint].rank > names[best].rank) &&
		    joint_name_is(&names[joint], side, parts) &&
		    !(unless && joint_name_is(&names[joint], side, unless)))
			best = joint;
	return best;
}

/* A second character in the file has the same names, and may even stand in the same place. But it
 * lies outside the branch that holds the first spine and the first limbs. */
static int find_armature(const struct loose_rig *rig)
{
	int armature = best_named(rig, ANY_SIDE, trunk_names[SPINE_NAMES], NULL);

	for (int i = 0; i < SIDE_COUNT * LIMB_KINDS; i++) {
		const struct limb_names *names = &limb_names[i % LIMB_KINDS];
		const int top = best_named(rig, i / LIMB_KINDS, names->top, names->middle);

		if (top == NO_JOINT || armature == NO_JOINT)
			return 0;
		armature = chain_common_ancestor(rig->model->parents.items, armature, top);
	}
	return armature;
}

static bool in_armature(const struct loose_rig *rig, int joint)
{
	return chain_descends(rig->model->parents.items, joint, rig->armature);
}

/* Appends best_named() and its numbered namesakes, and returns the first of them. */
static int add_named(const struct loose_rig *rig, joint_list *chain, enum side side,
                     const char *const *parts, const char *const *unless)
{
	const struct joint_name *names = rig->names;
	const int first = chain->count, best = best_named(rig, side, parts, unless);
	if (best == NO_JOINT)
		return NO_JOINT;

	array_append(chain, best);
	for (int joint = best + 1; joint < rig->model->joints.count; joint++)
		if (names[joint].rank == names[best].rank && in_armature(rig, joint) &&
		    joint_names_match(&names[joint], &names[best]) &&
		    rig->model->joints.items[joint].has_bind == rig->model->joints.items[best].has_bind)
			array_append(chain, joint);
	qsort_r(chain->items + first, chain->count - first, sizeof(int), compare_names,
	        rig->model->joints.items);
	return chain->items[first];
}

/* Bones of the same names that lie elsewhere are another limb's. */
static bool is_one_limb(const struct loose_rig *rig, const joint_list *chain, int top, int middle)
{
	const float upper = glms_vec3_distance(place_of(rig, top), place_of(rig, middle));

	for (int i = 1; i < chain->count; i++)
		if (!(glms_vec3_distance(place_of(rig, chain->items[i]),
		                         place_of(rig, chain->items[i - 1])) < 3 * upper))
			return false;
	return true;
}

/* A limb whose end already hangs from its top, with a joint between them, needs no repair. */
static bool is_whole(const struct loose_rig *rig, int top, int end)
{
	return end != NO_JOINT && descends(rig, rig->parents[end], top) && rig->parents[end] != top;
}

/* Leaves out a kneecap, a pole or a corrective bone that is named after the joint beside it. */
static void drop_side_branches(const struct loose_rig *rig, joint_list *chain, int top, int end)
{
	int kept = 0;

	array_for_each(joint, chain)
		if (descends(rig, end, *joint) || !descends(rig, *joint, top))
			chain->items[kept++] = *joint;
	chain->count = kept;
}

/* An end that moves no skin, on a limb that does, is a mesh's node or a mere handle. */
static bool find_limb(struct loose_rig *rig, enum side side, int kind)
{
	static word_list collar = {"shoulder", "clavicle", "collar", NULL}, leg = {"leg", NULL};
	const struct limb_names *names = &limb_names[kind];
	joint_list *chain = &rig->limbs[side][kind];

	if (kind == ARM)
		add_named(rig, chain, side, collar, NULL);

	const int top = add_named(rig, chain, side, names->top, names->middle);
	int middle = add_named(rig, chain, side, names->middle, NULL);
	if (middle == NO_JOINT && kind == LEG)
		middle = add_named(rig, chain, side, leg, names->top);
	if (top == NO_JOINT || middle == NO_JOINT)
		return false;

	const int count = chain->count, end = add_named(rig, chain, side, names->end, NULL);
	if (end != NO_JOINT)
		chain->count = count + (rig->names[end].rank >= rig->names[middle].rank - 1);
	if (is_whole(rig, top, end))
		drop_side_branches(rig, chain, top, end);
	return is_one_limb(rig, chain, top, middle);
}

static bool find_limbs(struct loose_rig *rig)
{
	return find_limb(rig, LEFT, ARM) && find_limb(rig, LEFT, LEG) && find_limb(rig, RIGHT, ARM) &&
	       find_limb(rig, RIGHT, LEG);
}

/* Returns the spine's first joint, or NO_JOINT. Rigify's controls `hips`, `chest` and `head` rank
 * below its spine, which is the whole trunk. */
static int find_trunk(struct loose_rig *rig)
{
	int spine = NO_JOINT, kept = 0;

	for (int i = 0; i < COUNT_OF(trunk_names); i++) {
		const char *const *parts = trunk_names[i];
		const int count = rig->trunk.count;
		const int first = add_named(rig, &rig->trunk, ANY_SIDE, parts, NULL);

		spine = i == SPINE_NAMES ? first : spine;
		if (first != NO_JOINT && (joint_name_is(&rig->names[first], LEFT, parts) ||
		                          joint_name_is(&rig->names[first], RIGHT, parts)))
			rig->trunk.count = count;
	}
	array_for_each(joint, &rig->trunk)
		if (spine != NO_JOINT && rig->names[*joint].rank >= rig->names[spine].rank)
			rig->trunk.items[kept++] = *joint;
	rig->trunk.count = kept;
	return kept ? spine : NO_JOINT;
}

static vec3s between_limbs(const struct loose_rig *rig, int kind)
{
	return glms_vec3_center(place_of(rig, rig->limbs[LEFT][kind].items[0]),
	                        place_of(rig, rig->limbs[RIGHT][kind].items[0]));
}

/* Returns the place in the trunk of its last joint that is well below the arms. */
static int find_chest(const struct loose_rig *rig)
{
	const vec3s hips = between_limbs(rig, LEG);
	const float arms = glms_vec3_distance(hips, between_limbs(rig, ARM));
	int chest = 0;

	while (chest + 1 < rig->trunk.count &&
	       glms_vec3_distance(hips, place_of(rig, rig->trunk.items[chest + 1])) < 0.92f * arms)
		chest++;
	return chest;
}

struct nearest_bone {
	int joint;
	float distance;
};

/* A chain's last bone is taken to go on as the one before it does. */
static void approach(const struct loose_rig *rig, const joint_list *chain, vec3s point,
                     struct nearest_bone *nearest)
{
	vec3s along = GLMS_VEC3_ZERO;

	for (int i = 0; i < chain->count; i++) {
		const vec3s start = place_of(rig, chain->items[i]), offset = glms_vec3_sub(point, start);
		if (i + 1 < chain->count)
			along = glms_vec3_sub(place_of(rig, chain->items[i + 1]), start);

		const float distance = segment_distance(along, offset);
		if (distance <= nearest->distance)
			*nearest = (struct nearest_bone){chain->items[i], distance};
	}
}

/* Hangs breasts, the face, fingers and the like from the nearest bone. A chin is nearer to the
 * neck than to the head, so all above the chest goes to the head. */
static void hang_the_rest(struct loose_rig *rig, int chest)
{
	const int pelvis = rig->trunk.items[0];
	const joint_list *leg = &rig->limbs[LEFT][LEG];
	const float reach =
		BODY_REACH * glms_vec3_distance(place_of(rig, leg->items[0]), place_of(rig, last_of(leg)));

	for (int joint = 1; joint < rig->model->joints.count; joint++) {
		struct nearest_bone nearest = {NO_JOINT, reach};
		if (!rig->names[joint].deforms || !in_armature(rig, joint) || descends(rig, joint, pelvis))
			continue;

		approach(rig, &rig->trunk, place_of(rig, joint), &nearest);
		if (nearest.joint != NO_JOINT && !descends(rig, rig->trunk.items[chest], nearest.joint))
			nearest.joint = last_of(&rig->trunk);
		for (int i = 0; i < SIDE_COUNT * LIMB_KINDS; i++)
			approach(rig, &rig->limbs[i / LIMB_KINDS][i % LIMB_KINDS], place_of(rig, joint),
			         &nearest);
		if (nearest.joint != NO_JOINT)
			hang(rig, joint, nearest.joint);
	}
}

/* Legs seldom hang from the spine, so only the arms show whether the trunk is loose. */
static void join_chains(struct loose_rig *rig)
{
	for (int i = 0; i < SIDE_COUNT * LIMB_KINDS; i++)
		hang_in_turn(rig, &rig->limbs[i / LIMB_KINDS][i % LIMB_KINDS]);

	const int spine = find_trunk(rig);
	if (spine == NO_JOINT || descends(rig, last_of(&rig->limbs[LEFT][ARM]), rig->trunk.items[0]) ||
	    descends(rig, last_of(&rig->limbs[LEFT][ARM]), spine))
		return;

	const int chest = find_chest(rig);
	hang_in_turn(rig, &rig->trunk);
	for (enum side side = LEFT; side < SIDE_COUNT; side++) {
		hang(rig, rig->limbs[side][ARM].items[0], rig->trunk.items[chest]);
		hang(rig, rig->limbs[side][LEG].items[0], rig->trunk.items[0]);
	}
	hang_the_rest(rig, chest);
}

/* Returns whether the new tree is another, and no deeper than a tree may be. */
static bool is_worth_using(const struct loose_rig *rig)
{
	const struct model *model = rig->model;

	for (int joint = 0; joint < model->joints.count; joint++) {
		int depth = 0;
		for (int above = joint; above != NO_PARENT; above = rig->parents[above])
			depth++;
		if (depth >= LIMIT_TREE_DEPTH)
			return false;
	}
	return memcmp(rig->parents, model->parents.items, array_bytes(&model->parents)) != 0;
}

/* A file that states its humanoid's joints has them in one tree. */
static bool may_be_loose(const struct model *model)
{
	array_for_each(joint, &model->joints)
		if (joint->role)
			return false;
	return !model->is_robot;
}

/* The rest pose may have a hand on the face, so the bind pose is used where there is one. It is
 * placed so that its first joint is where that rests. */
static void resolve_as_bound(const struct model *model, mat4s *worlds)
{
	mat4s from_mesh = GLMS_MAT4_IDENTITY_INIT;
	bool placed = false;

	for (int joint = 0; joint < model->joints.count; joint++) {
		const mat4s local = transform_matrix(&model->rest.items[joint]);
		mat4s to_bone;

		worlds[joint] = joint ? affine_mul(&worlds[model->parents.items[joint]], &local) : local;
		if (!model->joints.items[joint].has_bind)
			continue;

		const mat4s bind = transform_matrix(&model->joints.items[joint].bind);
		if (!placed && (placed = affine_invert(bind, &to_bone)))
			from_mesh = affine_mul(&worlds[joint], &to_bone);
		worlds[joint] = affine_mul(&from_mesh, &bind);
	}
}

void rig_reparent(struct model *model)
{
	if (!may_be_loose(model))
		return;

	g_autofree struct joint_name *names = joint_names_of(model);
	g_autofree mat4s *worlds = g_new(mat4s, model->joints.count);
	g_autofree int *parents = g_memdup2(model->parents.items, array_bytes(&model->parents));
	struct loose_rig rig = {model, names, worlds, parents};

	rig.armature = find_armature(&rig);
	resolve_as_bound(model, worlds);
	if (find_limbs(&rig)) {
		join_chains(&rig);
		if (is_worth_using(&rig))
			model_set_parents(model, parents);
	}
	g_free(rig.trunk.items);
	for (int i = 0; i < SIDE_COUNT * LIMB_KINDS; i++)
		g_free(rig.limbs[i / LIMB_KINDS][i % LIMB_KINDS].items);
}
