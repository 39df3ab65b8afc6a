#include "ringctl/vmc_target.h"

#include <string.h>

#include "protocol/commands.h"

/* A figure may lack these bones' parents. The child then takes the parent's rotation as well. */
static const struct {
	const char *bone, *parent;
} optional_parents[] = {
	{"head", "neck"},
	{"neck", "upperChest"},
	{"leftUpperArm", "leftShoulder"},
	{"rightUpperArm", "rightShoulder"},
	{"leftShoulder", "upperChest"},
	{"rightShoulder", "upperChest"},
	{"upperChest", "chest"},
	{"chest", "spine"},
};

/* These are the expression presets that VRM 1 renamed, apart from changes of letter case. */
static const char *const renamed_expressions[][2] = {
	{"Joy", "happy"},
	{"Sorrow", "sad"},
	{"Fun", "relaxed"},
	{"A", "aa"},
	{"I", "ih"},
	{"U", "ou"},
	{"E", "ee"},
	{"O", "oh"},
	{"Blink_L", "blinkLeft"},
	{"Blink_R", "blinkRight"},
};

/* Takes ownership of the request. Returns the reply, or NULL on a failure or a refusal. */
static json_object *ask(struct connection *connection, json_object *request, struct error *error)
{
	struct message reply = {0};
	const bool granted = connection_ask(connection, &(struct message){request}, &reply, error) &&
	                     reply_succeeded(reply.json, error);
	json_object *answer = granted ? g_steal_pointer(&reply.json) : NULL;

	json_object_put(request);
	message_finish(&reply);
	return answer;
}

static bool send_request(struct connection *connection, json_object *request, struct error *error)
{
	g_autoptr(json_object) reply = ask(connection, request, error);
	return reply;
}

static json_object *request_about(const struct vmc_target *target, enum command_id command)
{
	json_object *request = command_request(command);
	json_put_string(request, "figure", target->figure);
	return request;
}

/* Returns the name of the figure's joint for a VRM bone, or NULL if it has none. */
static const char *joint_of(const struct vmc_target *target, const char *bone)
{
	return json_string(json_member(target->listing, "humanoid"), bone);
}

bool vmc_target_query(struct vmc_target *target, struct connection *connection, struct error *error)
{
	target->listing = ask(connection, request_about(target, COMMAND_LIST), error);
	if (!target->listing)
		return false;
	return joint_of(target, "hips") ||
	       json_object_object_length(json_member(target->listing, "morphs")) > 0 ||
	       fail(error, ERROR_BAD_VALUE,
	            "'%s' is not a humanoid and has no expressions; see `ringside inspect`",
	            target->figure);
}

void vmc_target_reset(struct vmc_target *target)
{
	g_clear_pointer(&target->listing, json_object_put);
	target->measured = false;
}

/* Fetches the `local` or `world` matrix of a bone, or of the figure if `bone` is NULL. */
static bool get_matrix(const struct vmc_target *target, struct connection *connection,
                       const char *bone, const char *which, mat4s *matrix, struct error *error)
{
	g_autofree char *node =
		g_strjoin("/", target->figure, bone ? joint_of(target, bone) : NULL, NULL);
	json_object *request = command_request(COMMAND_GET);

	json_put_string(request, "node", node);
	g_autoptr(json_object) reply = ask(connection, request, error);
	for (int i = 0; reply && i < 16; i++)
		matrix->raw[i / 4][i % 4] =
			(float)json_object_get_double(json_object_array_get_idx(json_member(reply, which), i));
	return reply;
}

static json_object *pose_request(const struct vmc_target *target)
{
	json_object *request = request_about(target, COMMAND_POSE);
	json_put_string(request, "space", "rest");
	return request;
}

static bool reset_pose(const struct vmc_target *target, struct connection *connection,
                       struct error *error)
{
	json_object *request = pose_request(target);

	json_put(request, "reset", json_object_new_boolean(true));
	json_put_number(request, "over", 0);
	json_put_object(json_put_object(request, "joints"), joint_of(target, "hips"));
	return send_request(connection, request, error);
}

static bool measure(struct vmc_target *target, struct connection *connection, struct error *error)
{
	enum { FIGURE, HIPS, THIGH, OTHER_THIGH, SHIN, FOOT, COUNT };
	static const char *const bones[COUNT] = {
		NULL, "hips", "leftUpperLeg", "rightUpperLeg", "leftLowerLeg", "leftFoot"};
	mat4s worlds[COUNT], local, foot;
	vec3s at[COUNT];

	if (!reset_pose(target, connection, error) ||
	    !get_matrix(target, connection, "hips", "local", &local, error) ||
	    !get_matrix(target, connection, "leftFoot", "local", &foot, error))
		return false;
	for (int i = 0; i < COUNT; i++) {
		if (!get_matrix(target, connection, bones[i], "world", &worlds[i], error))
			return false;
		at[i] = glms_mat4_mulv3(glms_mat4_inv(worlds[FIGURE]), glms_vec3(worlds[i].col[3]), 1);
	}

	const vec3s left = glms_vec3_sub(at[THIGH], at[OTHER_THIGH]);
	const float quarter_turns = roundf(atan2f(-left.z, left.x) / GLM_PI_2f);
	target->measurements = (struct vmc_measurements){
		.facing = glms_quatv(quarter_turns * GLM_PI_2f, GLMS_YUP),
		.hips = at[HIPS],
		.thighs = glms_vec3_sub(glms_vec3_center(at[THIGH], at[OTHER_THIGH]), at[HIPS]),
		.leg_length =
			glms_vec3_distance(at[THIGH], at[SHIN]) + glms_vec3_distance(at[SHIN], at[FOOT]),
		.to_hips_parent =
			glms_mat4_mul(glms_mat4_mul(local, glms_mat4_inv(worlds[HIPS])), worlds[FIGURE]),
		.foot = glms_vec3(foot.col[3]),
	};
	target->measured = true;
	return true;
}

static bool is_at(const struct vmc_target *target, struct connection *connection, const char *bone,
                  vec3s position)
{
	struct error error;
	mat4s local;
	return get_matrix(target, connection, bone, "local", &local, &error) &&
	       glms_vec3_distance(glms_vec3(local.col[3]), position) <=
	           1e-4f * glms_vec3_norm(position);
}

bool vmc_target_is_unchanged(const struct vmc_target *target, struct connection *connection,
                             bool at_rest)
{
	return target->measured && is_at(target, connection, "leftFoot", target->measurements.foot) &&
	       (!at_rest || is_at(target, connection, "hips", target->hips));
}

static versors bone_rotation(const struct vmc_target *target, const struct vmc_source *source,
                             const char *name)
{
	const struct vmc_bone *bone = vmc_source_bone(source, name);
	const versors own = bone ? bone->rotation : GLMS_QUAT_IDENTITY;

	if (!strcmp(name, "hips"))
		return glms_quat_mul(source->root.rotation, own);
	for (size_t i = 0; i < G_N_ELEMENTS(optional_parents); i++) {
		const char *parent = optional_parents[i].parent;
		if (!strcmp(name, optional_parents[i].bone) && !joint_of(target, parent))
			return glms_quat_mul(bone_rotation(target, source, parent), own);
	}
	return own;
}

static versors to_figure_facing(const struct vmc_measurements *measurements, versors turn)
{
	return glms_quat_mul(glms_quat_mul(measurements->facing, turn),
	                     glms_quat_conjugate(measurements->facing));
}

static vec3s offset_of(const struct vmc_source *source, const char *name)
{
	const struct vmc_bone *bone = vmc_source_bone(source, name);
	return bone ? bone->position : GLMS_VEC3_ZERO;
}

static vec3s bone_point(struct vmc_bone parent, vec3s point)
{
	return glms_vec3_add(parent.position, glms_quat_rotatev(parent.rotation, point));
}

/* Rigs differ in where they put the hips bone, so the tops of the legs are matched instead, scaled
 * by leg length. If the sender gives no bone lengths, its positions are taken as metres. If it
 * gives no hips position, the hips stay at the figure's own height. */
static vec3s hips_position(const struct vmc_measurements *measurements,
                           const struct vmc_source *source, versors turn)
{
	const struct vmc_bone root = {glms_quat_rotatev(measurements->facing, source->root.position),
	                              to_figure_facing(measurements, source->root.rotation)};
	const vec3s sent = glms_quat_rotatev(measurements->facing, offset_of(source, "hips"));
	const float leg_length = glms_vec3_norm(offset_of(source, "leftLowerLeg")) +
	                         glms_vec3_norm(offset_of(source, "leftFoot"));
	if (glms_vec3_norm(sent) == 0)
		return bone_point(root, measurements->hips);
	if (leg_length < 0.01f)
		return bone_point(root, sent);

	const vec3s thighs =
		glms_vec3_center(offset_of(source, "leftUpperLeg"), offset_of(source, "rightUpperLeg"));
	const vec3s theirs = bone_point((struct vmc_bone){bone_point(root, sent), turn},
	                                glms_quat_rotatev(measurements->facing, thighs));
	return glms_vec3_sub(glms_vec3_scale(theirs, measurements->leg_length / leg_length),
	                     glms_quat_rotatev(turn, measurements->thighs));
}

/* Root motion goes into the hips, so the figure's own node stays where the scene has put it. */
static void put_joints(json_object *joints, struct vmc_target *target,
                       const struct vmc_source *source)
{
	const struct vmc_measurements *measurements = &target->measurements;

	json_object_object_foreach(json_member(target->listing, "humanoid"), bone, joint) {
		const versors turn = to_figure_facing(measurements, bone_rotation(target, source, bone));
		json_object *transform = json_put_object(joints, json_object_get_string(joint));
		json_put_floats(transform, "xyzw", turn.raw, 4);
		if (!strcmp(bone, "hips")) {
			target->hips = glms_mat4_mulv3(measurements->to_hips_parent,
			                               hips_position(measurements, source, turn), 1);
			json_put_floats(transform, "position", target->hips.raw, 3);
		}
	}
}

static const char *find_morph(json_object *morphs, const char *wanted)
{
	const char *alike = NULL;
	json_object_object_foreach(morphs, name, weight) {
		(void)weight;
		if (!g_ascii_strcasecmp(name, wanted) && (!alike || !strcmp(name, wanted)))
			alike = name;
	}
	return alike;
}

/* Looks for a preset under VRM 1's name first, since the older name is often a raw morph's too. */
static const char *morph_of(const struct vmc_target *target, const char *expression)
{
	json_object *morphs = json_member(target->listing, "morphs");

	for (size_t i = 0; i < G_N_ELEMENTS(renamed_expressions); i++) {
		const char *const *names = renamed_expressions[i];
		if (!g_ascii_strcasecmp(expression, names[0]) || !g_ascii_strcasecmp(expression, names[1]))
			return find_morph(morphs, names[1]) ?: find_morph(morphs, names[0]);
	}
	return find_morph(morphs, expression);
}

static void put_morphs(json_object *morphs, const struct vmc_target *target,
                       const struct vmc_source *source)
{
	GHashTableIter weights;
	void *expression, *weight;

	g_hash_table_iter_init(&weights, source->weights);
	while (g_hash_table_iter_next(&weights, &expression, &weight)) {
		const char *morph = morph_of(target, expression);
		if (morph)
			json_put_number(morphs, morph, glm_clamp_zo(*(float *)weight));
	}
}

bool vmc_target_follow(struct vmc_target *target, struct connection *connection,
                       const struct vmc_source *source, struct error *error)
{
	if (!target->listing && !vmc_target_query(target, connection, error))
		return false;
	const bool moves = source->bones_dirty && joint_of(target, "hips");
	if (moves && !target->measured && !measure(target, connection, error))
		return false;

	json_object *request = pose_request(target), *morphs = json_put_object(request, "morphs");
	if (moves)
		put_joints(json_put_object(request, "joints"), target, source);
	if (source->weights_dirty)
		put_morphs(morphs, target, source);
	return send_request(connection, request, error);
}
