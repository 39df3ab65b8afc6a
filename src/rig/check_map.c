#include "rig/check_map.h"

#include "rig/posed_model.h"
#include "scene/bone_palette.h"

enum { MOST_VERTICES = 8192 };

/* Clothes and hair lie near bones that do not move them, so a little of the right skin is enough.
 */
#define LEAST_MOVED 0.25f

struct skin_point {
	const struct mesh *mesh;
	const struct vertex *vertex;
	vec3s place;
	enum human_joint nearest; /* The part whose bone it lies on. */
};

typedef ARRAY(struct skin_point) skin_points;

G_GNUC_PRINTF(2, 3) static void add_fault(GStrvBuilder *faults, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	g_autofree char *text = g_strdup_vprintf(format, arguments);
	va_end(arguments);
	g_strv_builder_add(faults, text);
}

/* Returns where each point is in the present pose. The caller frees the array. */
static vec3s *place_points(const struct posed_model *posed, const skin_points *points)
{
	vec3s *places = g_new(vec3s, points->count);

	for (int i = 0; i < points->count;) {
		const struct mesh *mesh = points->items[i].mesh;
		g_autofree mat4s *palette = bone_palette_create(mesh, posed->worlds);

		for (; i < points->count && points->items[i].mesh == mesh; i++)
			places[i] = skinned_position(points->items[i].vertex, palette);
	}
	return places;
}

/* Returns the vector along a part's bone in the T-pose. An end is given its usual length. */
static vec3s bone_of(const struct posed_model *posed, enum human_joint part)
{
	const float leg = posed->model->humanoid.leg_length;

	switch (human_joint_left(part)) {
	case HUMAN_PELVIS:
		return glms_vec3_sub(glms_vec3_center(posed_model_point(posed, HUMAN_LEFT_SHOULDER),
		                                      posed_model_point(posed, HUMAN_RIGHT_SHOULDER)),
		                     posed_model_point(posed, part));
	case HUMAN_HEAD:
		return VEC3(0, leg / 4, 0);
	case HUMAN_LEFT_WRIST:
		return VEC3(part == HUMAN_LEFT_WRIST ? leg / 5 : -leg / 5, 0, 0);
	case HUMAN_LEFT_ANKLE:
		return VEC3(0, -leg / 12, leg / 5);
	default:
		return posed_model_bone(posed, part);
	}
}

/* The pelvis stands for the whole trunk, since rigs divide the spine as they like. */
static bool is_checked(const struct model *model, enum human_joint part)
{
	return model->humanoid.joints[part] != NO_JOINT && human_joint_left(part) != HUMAN_LEFT_TOE &&
	       (part == HUMAN_PELVIS || part >= HUMAN_HEAD);
}

static enum human_joint nearest_part(const struct posed_model *posed, vec3s place)
{
	enum human_joint nearest = HUMAN_PELVIS;
	float least = INFINITY;

	for (enum human_joint part = 0; part < HUMAN_JOINT_COUNT; part++) {
		if (!is_checked(posed->model, part))
			continue;

		const float distance = segment_distance(
			bone_of(posed, part), glms_vec3_sub(place, posed_model_point(posed, part)));

		nearest = distance < least ? part : nearest;
		least = fminf(least, distance);
	}
	return nearest;
}

static skin_points sample_skin(const struct posed_model *posed)
{
	skin_points points = {0};
	int total = 0;

	array_for_each(mesh, &posed->model->meshes)
		total += (*mesh)->vertices.count;
	array_for_each(mesh, &posed->model->meshes)
		for (int i = 0; i < (*mesh)->vertices.count; i += total / MOST_VERTICES + 1)
			array_append(&points, (struct skin_point){*mesh, &(*mesh)->vertices.items[i]});

	g_autofree vec3s *places = place_points(posed, &points);
	for (int i = 0; i < points.count; i++) {
		points.items[i].place = places[i];
		points.items[i].nearest = nearest_part(posed, places[i]);
	}
	return points;
}

/* Turns the part, and compares the skin that moves with the skin that lies on or beyond its bone.
 */
static void check_part(struct posed_model *posed, const skin_points *points, enum human_joint part,
                       GStrvBuilder *faults)
{
	const struct model *model = posed->model;
	const int joint = model->humanoid.joints[part];
	float own = 0, own_moved = 0, moved = 0;

	posed_model_set_t_pose(posed);
	posed_model_set_rotation(
		posed, joint, rotation_mul(rotation_from_degrees(25, 25, 25), posed->rotations[joint]));

	g_autofree vec3s *places = place_points(posed, points);
	array_for_each(point, points) {
		const bool is_own =
			chain_descends(model->parents.items, model->humanoid.joints[point->nearest], joint);
		const bool moves = glms_vec3_distance(places[point - points->items], point->place) >
		                   1e-3f * model->humanoid.leg_length;

		own += is_own;
		moved += moves;
		own_moved += is_own && moves;
	}

	const char *name = human_part_name(part), *bone = model->joints.items[joint].name;
	if (own_moved < LEAST_MOVED * own)
		add_fault(faults, "%s is %s, which moves little of the skin around it", name, bone);
	else if (part != HUMAN_HEAD && own_moved < LEAST_MOVED * moved)
		add_fault(faults, "%s is %s, which mostly moves skin that lies elsewhere", name, bone);
}

/* A map that is one joint out along a limb still moves its skin. */
static void check_proportions(const struct posed_model *posed, enum human_joint top,
                              GStrvBuilder *faults)
{
	const float upper = glms_vec3_norm(posed_model_bone(posed, top));
	const float share = upper / (upper + glms_vec3_norm(posed_model_bone(posed, top + 1)));

	if (posed->model->humanoid.joints[top + 2] != NO_JOINT && fabsf(share - 0.5f) > 0.21f)
		add_fault(faults, "%s is far from the middle of its limb, at %.0f%% of its length",
		          human_part_name(top + 1), 100 * share);
}

static void check_arm(const struct posed_model *posed, enum human_joint shoulder,
                      GStrvBuilder *faults)
{
	const float outwards =
		fabsf(posed_model_point(posed, shoulder).x - posed_model_point(posed, HUMAN_PELVIS).x);

	if (outwards > 2 * glms_vec3_norm(posed_model_bone(posed, shoulder)))
		add_fault(faults, "%s is far from the trunk for so short an arm",
		          human_part_name(shoulder));
}

char **rig_check_map(const struct model *model)
{
	g_autoptr(GStrvBuilder) faults = g_strv_builder_new();
	struct posed_model posed;

	posed_model_init(&posed, model);
	posed_model_set_t_pose(&posed);
	if (glms_vec3_normalize(posed_model_bone(&posed, HUMAN_LEFT_ANKLE)).z < -0.5f)
		add_fault(faults, "the feet point backwards, so left and right may be swapped");
	for (enum side side = LEFT; side < SIDE_COUNT; side++) {
		check_arm(&posed, human_joint_on(side, HUMAN_LEFT_SHOULDER), faults);
		check_proportions(&posed, human_joint_on(side, HUMAN_LEFT_SHOULDER), faults);
		check_proportions(&posed, human_joint_on(side, HUMAN_LEFT_HIP), faults);
	}

	const skin_points points = sample_skin(&posed);
	for (enum human_joint part = 0; part < HUMAN_JOINT_COUNT; part++)
		if (is_checked(model, part) && model_has_own_meshes(model))
			check_part(&posed, &points, part, faults);
	g_free(points.items);
	posed_model_finish(&posed);
	return g_strv_builder_end(faults);
}
