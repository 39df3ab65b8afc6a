#include "geometry/boxing/boxer.h"

#include "geometry/lod.h"
#include "geometry/mesh_builder.h"
#include "rig/calibrate.h"
#include "rig/measure_physique.h"

#define LOFT(builder, slices, steps) build_loft(builder, slices, COUNT_OF(slices), steps)
#define BLEND(builder, list) ((builder).blends = (list), (builder).blend_count = COUNT_OF(list))
#define BUMP(builder, list) ((builder).bumps = (list), (builder).bump_count = COUNT_OF(list))

/* The T-pose joints of the trunk and the left side. The right side mirrors the left. */
static const struct {
	int parent;
	vec3s position;
} skeleton[HUMAN_RIGHT_SHOULDER] = {
	[HUMAN_PELVIS] = {NO_PARENT, {{0, 0.98f, 0}}},
	[HUMAN_SPINE] = {HUMAN_PELVIS, {{0, 1.10f, 0}}},
	[HUMAN_CHEST] = {HUMAN_SPINE, {{0, 1.26f, 0}}},
	[HUMAN_NECK] = {HUMAN_CHEST, {{0, 1.50f, -0.01f}}},
	[HUMAN_HEAD] = {HUMAN_NECK, {{0, 1.60f, 0}}},
	[HUMAN_LEFT_SHOULDER] = {HUMAN_CHEST, {{0.195f, 1.44f, 0}}},
	[HUMAN_LEFT_ELBOW] = {HUMAN_LEFT_SHOULDER, {{0.485f, 1.44f, 0}}},
	[HUMAN_LEFT_WRIST] = {HUMAN_LEFT_ELBOW, {{0.745f, 1.44f, 0}}},
	[HUMAN_LEFT_HIP] = {HUMAN_PELVIS, {{0.09f, 0.93f, 0}}},
	[HUMAN_LEFT_KNEE] = {HUMAN_LEFT_HIP, {{0.09f, 0.51f, 0}}},
	[HUMAN_LEFT_ANKLE] = {HUMAN_LEFT_KNEE, {{0.09f, 0.085f, 0}}},
	[HUMAN_LEFT_TOE] = {HUMAN_LEFT_ANKLE, {{0.09f, 0.02f, 0.135f}}},
};

vec3s boxer_joint(enum human_joint joint)
{
	const vec3s left = skeleton[human_joint_left(joint)].position;
	return VEC3(joint == human_joint_left(joint) ? left.x : -left.x, left.y, left.z);
}

static int parent_of(enum human_joint joint)
{
	const int parent = skeleton[human_joint_left(joint)].parent;
	return parent < HUMAN_LEFT_SHOULDER ? parent : (int)joint - 1;
}

/* The boxer is physically based, so gloss is 1 minus roughness. Satin's threads reflect in their
 * own colour, which some metalness imitates. */
static const struct vertex_style skin = {0xffffff, .skin = 1, .gloss = 0.58f};
static const struct vertex_style lips = {0xd8aaa6, .skin = 1, .gloss = 0.55f};
static const struct vertex_style hair = {0x18120f, .gloss = 0.3f};
static const struct vertex_style sclera = {0xd8d2c8, .gloss = 0.7f};
static const struct vertex_style leather = {0xffffff, .tint = 1, .gloss = 0.74f};
static const struct vertex_style satin = {0xffffff, .tint = 1, .gloss = 0.6f, .metalness = 0.5f};
static const struct vertex_style braid = {0xeae6de, .gloss = 0.5f, .metalness = 0.2f};
static const struct vertex_style cotton = {0xe6e2da, .gloss = 0.1f};
static const struct vertex_style rubber = {0x28282c, .gloss = 0.3f};

static struct mesh_builder on_bone(struct mesh_builder builder, int bone, struct vertex_style style,
                                   int sides)
{
	builder.bone = bone;
	builder.style = style;
	builder.sides = sides;
	return builder;
}

static void build_torso(struct mesh_builder builder)
{
	static const struct loft_slice torso[] = {
		{1.020f, 0.138f, 0.098f, 0, 0.004f, 0.3f},   {1.100f, 0.134f, 0.096f, 0, 0.008f, 0.3f},
		{1.170f, 0.141f, 0.101f, 0, 0.008f, 0.35f},  {1.240f, 0.158f, 0.110f, 0, 0.005f, 0.4f},
		{1.310f, 0.177f, 0.119f, 0, 0.002f, 0.45f},  {1.380f, 0.191f, 0.120f, 0, -0.002f, 0.45f},
		{1.440f, 0.200f, 0.105f, 0, -0.006f, 0.35f}, {1.490f, 0.188f, 0.084f, 0, -0.010f, 0.15f},
		{1.528f, 0.122f, 0.068f, 0, -0.018f},        {1.568f, 0.066f, 0.062f, 0, -0.010f},
		{1.640f, 0.058f, 0.058f, 0, 0.002f},
	};
	static const struct bump muscles[] = {
		{{{0.085f, 1.372f, 0.110f}}, {{0.098f, 0.078f, 0.08f}}, 0.023f},
		{{{0.038f, 1.258f, 0.112f}}, {{0.044f, 0.036f, 0.05f}}, 0.009f},
		{{{0.036f, 1.196f, 0.108f}}, {{0.042f, 0.035f, 0.05f}}, 0.009f},
		{{{0.034f, 1.134f, 0.104f}}, {{0.040f, 0.035f, 0.05f}}, 0.008f},
		{{{0.085f, 1.385f, -0.110f}}, {{0.080f, 0.105f, 0.07f}}, 0.011f},
		{{{0.150f, 1.290f, -0.055f}}, {{0.070f, 0.120f, 0.07f}}, 0.009f},
		{{{0, 1.25f, -0.105f}}, {{0.028f, 0.260f, 0.08f}}, -0.009f},
	};
	static const struct bone_blend spine[] = {
		{HUMAN_SPINE, 1.075f, 1.18f},
		{HUMAN_CHEST, 1.18f, 1.32f},
		{HUMAN_NECK, 1.49f, 1.56f},
		{HUMAN_HEAD, 1.56f, 1.63f},
	};
	builder = on_bone(builder, HUMAN_PELVIS, skin, 32);
	BUMP(builder, muscles);
	BLEND(builder, spine);
	LOFT(builder, torso, 3);
}

/* The hair is a copy of the skull that rises out of it at the hairline. */
static float hair_depth(vec3s point)
{
	/* These are the hairline's heights, at even steps from the forehead round to the nape. */
	static const float hairline[] = {1.742f, 1.742f, 1.744f, 1.742f, 1.722f, 1.684f, 1.704f,
	                                 1.694f, 1.662f, 1.646f, 1.640f, 1.638f, 1.638f};
	const float step = atan2f(fabsf(point.x), point.z) / GLM_PIf * (COUNT_OF(hairline) - 1);

	return glm_clamp(0.3f * (point.y - hairline[lroundf(step)]), -0.01f, 0.008f);
}

static void build_head(struct mesh_builder builder)
{
	static const struct loft_slice skull[] = {
		{1.566f, 0, 0, 0, 0.062f},
		{1.574f, 0.032f, 0.032f, 0, 0.060f, 0.3f},
		{1.604f, 0.061f, 0.072f, 0, 0.028f, 0.3f},
		{1.645f, 0.071f, 0.092f, 0, 0.010f, 0.3f},
		{1.690f, 0.076f, 0.099f, 0, 0.002f, 0.3f},
		{1.738f, 0.073f, 0.094f, 0, 0.002f, 0.25f},
		{1.778f, 0.049f, 0.064f, 0, 0.002f, 0.1f},
		{1.793f, 0, 0, 0, 0.002f},
	};
	static const struct bump features[] = {
		{{{0.033f, 1.686f, 0.095f}}, {{0.028f, 0.019f, 0.03f}}, -0.006f},
		{{{0.030f, 1.708f, 0.095f}}, {{0.045f, 0.014f, 0.03f}}, 0.003f},
		{{{0.052f, 1.660f, 0.078f}}, {{0.026f, 0.022f, 0.03f}}, 0.003f},
	};
	static const struct loft_slice nose[] = {
		{1.643f, 0, 0, 0, 0.101f},
		{1.649f, 0.017f, 0.016f, 0, 0.101f},
		{1.664f, 0.012f, 0.017f, 0, 0.099f},
		{1.700f, 0.007f, 0.008f, 0, 0.093f},
	};
	struct mesh_builder scalp = on_bone(builder, HUMAN_HEAD, hair, 24);

	scalp.displacement = hair_depth;
	build_loft(scalp, skull + 2, COUNT_OF(skull) - 2, 3);
	builder = on_bone(builder, HUMAN_HEAD, skin, 24);
	LOFT(on_bone(builder, HUMAN_HEAD, skin, 8), nose, 1);
	build_ellipsoid(on_bone(builder, HUMAN_HEAD, lips, 8), VEC3(0, 1.621f, 0.096f),
	                VEC3(0.023f, 0.007f, 0.009f));
	BUMP(builder, features);
	LOFT(builder, skull, 3);
}

static void build_face_side(struct mesh_builder builder)
{
	const struct mesh_builder eye =
		builder_at(on_bone(builder, HUMAN_HEAD, sclera, 8), VEC3(0.032f, 1.686f, 0.086f),
	               rotation_from_degrees(0, 16, 0));

	build_ellipsoid(eye, GLMS_VEC3_ZERO, VEC3(0.0145f, 0.0065f, 0.007f));
	build_ellipsoid(builder_styled(eye, hair), VEC3(-0.002f, 0, 0.004f),
	                VEC3(0.0065f, 0.0065f, 0.004f));
	build_capsule(on_bone(builder, HUMAN_HEAD, hair, 6), VEC3(0.014f, 1.700f, 0.102f), 0.0048f,
	              VEC3(0.048f, 1.706f, 0.090f), 0.004f);
	build_ellipsoid(on_bone(builder, HUMAN_HEAD, skin, 8), VEC3(0.076f, 1.675f, 0.002f),
	                VEC3(0.008f, 0.026f, 0.016f));
}

/* The glove runs along Y from the wrist, with the back of the hand at -X and the thumb at +Z. */
static void build_glove(struct mesh_builder builder, int bone)
{
	static const struct loft_slice fist[] = {
		{-0.015f, 0.043f, 0.047f, 0, 0, 0.1f},       {0.018f, 0.057f, 0.063f, -0.003f, 0, 0.2f},
		{0.072f, 0.072f, 0.076f, -0.001f, 0, 0.25f}, {0.128f, 0.078f, 0.076f, 0.008f, 0, 0.3f},
		{0.172f, 0.059f, 0.060f, 0.014f, 0, 0.25f},  {0.192f, 0, 0, 0.017f},
	};
	static const struct loft_slice cuff[] = {{-0.086f, 0.030f, 0.034f},
	                                         {-0.082f, 0.046f, 0.049f},
	                                         {-0.060f, 0.047f, 0.050f},
	                                         {0, 0.044f, 0.048f}};
	static const struct loft_slice tape[] = {{-0.064f, 0.046f, 0.049f},
	                                         {-0.060f, 0.050f, 0.053f},
	                                         {-0.020f, 0.049f, 0.052f},
	                                         {-0.016f, 0.044f, 0.047f}};

	builder = on_bone(builder, bone, leather, 16);
	LOFT(builder, fist, 2);
	LOFT(builder, cuff, 1);
	LOFT(builder_styled(builder, cotton), tape, 1);
	builder.sides = 12;
	build_capsule(builder, VEC3(0.018f, 0.038f, 0.044f), 0.029f, VEC3(0.042f, 0.104f, 0.066f),
	              0.026f);
}

/* The arm's root stays with the chest, which gives the shoulder its slope. At the elbow each bone
 * ends in a ball about the joint, so that no bend or twist can pinch it. */
static void build_arm(struct mesh_builder builder, enum side side)
{
	static const struct loft_slice upper[] = {
		{-0.100f, 0.050f, 0.045f, -0.014f, -0.012f},
		{-0.048f, 0.060f, 0.066f, -0.005f, -0.006f},
		{0.005f, 0.072f, 0.078f},
		{0.065f, 0.070f, 0.074f, -0.003f},
		{0.125f, 0.056f, 0.064f},
		{0.185f, 0.054f, 0.065f, 0, 0.003f},
		{0.245f, 0.047f, 0.051f},
		{0.290f, 0.044f, 0.044f},
		{0.321f, 0.031f, 0.031f},
		{0.334f, 0, 0},
	};
	static const struct loft_slice fore[] = {
		{0.250f, 0, 0},           {0.262f, 0.029f, 0.029f}, {0.290f, 0.0435f, 0.0435f},
		{0.350f, 0.049f, 0.053f}, {0.430f, 0.039f, 0.043f}, {0.540f, 0.028f, 0.032f},
	};
	static const struct bone_blend to_chest[] = {{HUMAN_CHEST, 0.03f, -0.09f}};
	const int shoulder = human_joint_on(side, HUMAN_LEFT_SHOULDER);
	const float length = boxer_joint(HUMAN_LEFT_WRIST).x - boxer_joint(HUMAN_LEFT_SHOULDER).x;

	builder =
		builder_at(builder, boxer_joint(HUMAN_LEFT_SHOULDER), rotation_from_degrees(0, 0, -90));
	LOFT(on_bone(builder, shoulder + 1, skin, 16), fore, 2);
	build_glove(builder_at(builder, VEC3(0, length, 0), NO_ROTATION), shoulder + 2);
	BLEND(builder, to_chest);
	LOFT(on_bone(builder, shoulder, skin, 16), upper, 2);
}

static void build_waistband(struct mesh_builder builder)
{
	static const struct loft_slice band[] = {
		{1.006f, 0.140f, 0.100f, 0, 0.004f, 0.3f},
		{1.014f, 0.157f, 0.115f, 0, 0.004f, 0.3f},
		{1.076f, 0.146f, 0.108f, 0, 0.007f, 0.3f},
		{1.082f, 0.128f, 0.090f, 0, 0.007f, 0.3f},
	};
	LOFT(on_bone(builder, HUMAN_PELVIS, braid, 24), band, 1);
}

/* Folds hang aslant from the waist. They die away at the hem, and at the stripe, which is at +X. */
static float trunks_folds(vec3s point)
{
	const float angle = atan2f(fabsf(point.z), point.x), drop = 1.02f - point.y;
	const float wander = 1.2f * sinf(3 * angle - 14 * drop + 20 * point.z);
	const float depth = (0.0035f + 0.012f * drop) * ease_in_out(2 * angle - 0.5f) *
	                    ease_in_out((point.y - 0.655f) / 0.07f);

	return depth * sinf(7 * angle + 11 * drop + wander);
}

/* Each half of the trunks runs from hem to waist. The two overlap, and meet in a centre seam. */
static void build_trunks_half(struct mesh_builder builder, int hip)
{
	static const struct loft_slice leg[] = {
		{0.660f, 0.094f, 0.103f, 0.006f, 0.004f},
		{0.760f, 0.097f, 0.108f, 0.003f, 0.002f},
		{0.850f, 0.108f, 0.115f, -0.011f, -0.005f, 0.1f},
		{0.935f, 0.124f, 0.119f, -0.038f, -0.007f, 0.3f},
		{1.020f, 0.120f, 0.106f, -0.061f, 0.004f, 0.3f},
	};
	static const struct loft_slice hem[] = {
		{0.650f, 0.060f, 0.068f, 0.004f, 0.004f},
		{0.634f, 0.093f, 0.102f, 0.006f, 0.004f},
		{0.640f, 0.096f, 0.105f, 0.006f, 0.004f},
		{0.663f, 0.096f, 0.105f, 0.006f, 0.004f},
	};
	static const struct bone_blend to_pelvis[] = {{HUMAN_PELVIS, 0.82f, 1.01f}};
	struct loft_slice stripe[COUNT_OF(leg)];

	for (int i = 0; i < COUNT_OF(leg); i++)
		stripe[i] = (struct loft_slice){leg[i].y, 0.004f, 0.017f, leg[i].x + leg[i].half_x - 0.001f,
		                                leg[i].z, 0.8f};
	BLEND(builder, to_pelvis);
	LOFT(on_bone(builder, hip, braid, 8), stripe, 3);
	LOFT(on_bone(builder, hip, braid, 20), hem, 1);
	builder.displacement = trunks_folds;
	LOFT(on_bone(builder, hip, satin, 32), leg, 3);
}

/* The foot runs along Y from the heel to the toe, with its top at -Z. */
static void build_foot(struct mesh_builder builder, int ankle)
{
	static const struct loft_slice upper[] = {
		{-0.066f, 0, 0, 0, -0.045f},
		{-0.052f, 0.031f, 0.040f, 0, -0.050f, 0.4f},
		{0.010f, 0.041f, 0.052f, 0, -0.060f, 0.5f},
		{0.075f, 0.046f, 0.039f, 0, -0.047f, 0.5f},
		{0.135f, 0.049f, 0.026f, 0, -0.034f, 0.5f},
		{0.185f, 0.036f, 0.019f, -0.004f, -0.027f, 0.4f},
		{0.206f, 0, 0, -0.006f, -0.022f},
	};
	static const struct loft_slice sole[] = {
		{-0.070f, 0, 0, 0, -0.009f},
		{-0.054f, 0.034f, 0.009f, 0, -0.009f, 0.9f},
		{0.020f, 0.042f, 0.009f, 0, -0.009f, 0.9f},
		{0.105f, 0.050f, 0.009f, 0, -0.009f, 0.9f},
		{0.150f, 0.050f, 0.009f, 0, -0.009f, 0.9f},
		{0.192f, 0.037f, 0.009f, -0.004f, -0.009f, 0.9f},
		{0.211f, 0, 0, -0.006f, -0.009f},
	};
	const struct bone_blend to_toe[] = {{ankle + 1, 0.11f, 0.16f}};

	builder = builder_at(on_bone(builder, ankle, leather, 12), GLMS_VEC3_ZERO,
	                     rotation_from_degrees(90, 0, 0));
	BLEND(builder, to_toe);
	LOFT(builder, upper, 2);
	LOFT(on_bone(builder, ankle, rubber, 8), sole, 1);
}

static void build_boot(struct mesh_builder builder, int knee)
{
	static const struct loft_slice shaft[] = {
		{0.050f, 0.038f, 0.054f, 0, -0.002f},
		{0.105f, 0.039f, 0.050f, 0, -0.002f},
		{0.170f, 0.039f, 0.045f, 0, -0.005f},
		{0.262f, 0.050f, 0.055f, 0, -0.010f},
	};
	static const struct loft_slice sock[] = {
		{0.258f, 0.048f, 0.053f, 0, -0.010f},
		{0.264f, 0.053f, 0.058f, 0, -0.010f},
		{0.294f, 0.056f, 0.061f, 0, -0.012f},
		{0.300f, 0.048f, 0.053f, 0, -0.012f},
	};
	const struct bone_blend to_foot[] = {{knee + 1, 0.15f, 0.06f}};

	LOFT(on_bone(builder, knee, cotton, 16), sock, 1);
	build_foot(builder, knee + 1);
	builder = on_bone(builder, knee, leather, 16);
	BLEND(builder, to_foot);
	LOFT(builder, shaft, 2);
	for (int lace = 0; lace < 6; lace++) {
		const float y = 0.125f + 0.023f * (float)lace,
					z = 0.041f + 0.0006f * (float)((lace - 3) * (lace - 3));
		build_box(builder_styled(builder, cotton), VEC3(0, y, z), VEC3(0.03f, 0.006f, 0.008f));
	}
}

static void build_leg(struct mesh_builder builder, enum side side)
{
	static const struct loft_slice leg[] = {
		{0.270f, 0.046f, 0.051f, 0, -0.011f},     {0.330f, 0.057f, 0.063f, 0, -0.015f},
		{0.395f, 0.063f, 0.070f, 0, -0.017f},     {0.460f, 0.055f, 0.059f, 0, -0.004f},
		{0.510f, 0.055f, 0.062f, 0, 0.004f},      {0.560f, 0.063f, 0.067f, 0, 0.004f},
		{0.630f, 0.076f, 0.083f, 0.002f, 0.005f}, {0.700f, 0.080f, 0.089f, 0.003f, 0.005f},
	};
	const int hip = human_joint_on(side, HUMAN_LEFT_HIP);
	const struct bone_blend to_shin[] = {{hip + 1, 0.565f, 0.455f}};

	builder = builder_at(builder, VEC3(boxer_joint(HUMAN_LEFT_HIP).x, 0, 0), NO_ROTATION);
	build_trunks_half(builder, hip);
	build_boot(builder, hip + 1);
	BLEND(builder, to_shin);
	LOFT(on_bone(builder, hip, skin, 16), leg, 2);
}

/* Returns a T-posed mesh with a bone for each joint. The material's color tints the kit. */
static struct mesh *build_mesh(void)
{
	struct mesh *mesh = mesh_create();
	const struct mesh_builder builder = builder_for(mesh);

	for (enum human_joint joint = 0; joint < HUMAN_JOINT_COUNT; joint++) {
		const mat4s inverse_bind = glms_translate_make(glms_vec3_negate(boxer_joint(joint)));
		array_append(&mesh->bones,
		             (struct bone){.joint = (int)joint, .inverse_bind = inverse_bind});
	}
	build_torso(builder);
	build_head(builder);
	build_waistband(builder);
	for (enum side side = LEFT; side < SIDE_COUNT; side++) {
		const struct mesh_builder half = builder_scaled(builder, VEC3(side == LEFT ? 1 : -1, 1, 1));
		build_face_side(half);
		build_arm(half, side);
		build_leg(half, side);
	}
	mesh_seal(mesh);
	mesh_add_levels(mesh);
	return mesh;
}

struct model *boxer_create(void)
{
	struct model *model = model_create();
	for (enum human_joint joint = 0; joint < HUMAN_JOINT_COUNT; joint++) {
		const int parent = parent_of(joint);
		const vec3s from = parent == NO_PARENT ? GLMS_VEC3_ZERO : boxer_joint(parent);
		model_add_joint(model, human_boxer_names[joint] ?: human_joint_names[joint], parent,
		                glms_vec3_sub(boxer_joint(joint), from));
	}

	/* Calibration can only guess at the unit and the floor, which are known here. */
	rig_calibrate(model, 0);
	model->metres_per_unit = 1;
	model->alignment = NO_ALIGNMENT;
	model->humanoid.sole =
		(struct foot_heights){boxer_joint(HUMAN_LEFT_ANKLE).y, boxer_joint(HUMAN_LEFT_TOE).y};

	array_append(&model->meshes, build_mesh());
	rig_measure_physique(model);
	boxer_add_clips(model);
	return model;
}
