#include "ringctl/vmc_target.h"

#include <string.h>

#include "protocol/commands.h"

/* Bones whose parents a figure may lack. The child then makes the parent's turn as well. */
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

/* The presets that VRM 1 renamed, other than in their case. */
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

/* Takes the request. Returns the reply, or NULL. */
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

static bool tell(struct connection *connection, json_object *request, struct error *error)
{
	g_autoptr(json_object) reply = ask(connection, request, error);
	return reply;
}

static json_object *request_about(const struct vmc_target *vmc_target, enum command_id command)
{
	json_object *request = command_request(command);
	json_put_string(request, "figure", vmc_target->figure);
	return request;
}

/* NULL if the figure has no such bone. */
static const char *joint_of(const struct vmc_target *vmc_target, const char *bone)
{
	return json_string(json_member(vmc_target->listing, "humanoid"), bone);
}

bool vmc_target_meet(struct vmc_target *vmc_target, struct connection *connection,
                     struct error *error)
{
	vmc_target->listing = ask(connection, request_about(vmc_target, COMMAND_LIST), error);
	if (!vmc_target->listing)
		return false;
	return joint_of(vmc_target, "hips") ||
	       json_object_object_length(json_member(vmc_target->listing, "morphs")) > 0 ||
	       fail(error, ERROR_BAD_VALUE,
	            "'%s' is not a humanoid and has no expressions; see `ringside inspect`",
	            vmc_target->figure);
}

void vmc_target_forget(struct vmc_target *vmc_target)
{
	g_clear_pointer(&vmc_target->listing, json_object_put);
	vmc_target->measured = false;
}

/* The `local` or `world` matrix of a bone or, with none, of the figure. */
static bool get_matrix(const struct vmc_target *vmc_target, struct connection *connection,
                       const char *bone, const char *which, mat4s *matrix, struct error *error)
{
	g_autofree char *node =
		g_strjoin("/", vmc_target->figure, bone ? joint_of(vmc_target, bone) : NULL, NULL);
	json_object *request = command_request(COMMAND_GET);

	json_put_string(request, "node", node);
	g_autoptr(json_object) reply = ask(connection, request, error);
	for (int i = 0; reply && i < 16; i++)
		matrix->raw[i / 4][i % 4] =
			(float)json_object_get_double(json_object_array_get_idx(json_member(reply, which), i));
	return reply;
}

static json_object *pose_request(const struct vmc_target *vmc_target)
{
	json_object *request = request_about(vmc_target, COMMAND_POSE);
	json_put_string(request, "space", "rest");
	return request;
}

static bool take_over(const struct vmc_target *vmc_target, struct connection *connection,
                      struct error *error)
{
	json_object *request = pose_request(vmc_target);

	json_put(request, "reset", json_object_new_boolean(true));
	json_put_number(request, "over", 0);
	json_put_object(json_put_object(request, "joints"), joint_of(vmc_target, "hips"));
	return tell(connection, request, error);
}

static bool measure(struct vmc_target *vmc_target, struct connection *connection,
                    struct error *error)
{
	enum { FIGURE, HIPS, THIGH, OTHER_THIGH, SHIN, FOOT, COUNT };
	static const char *const bones[COUNT] = {
		NULL, "hips", "leftUpperLeg", "rightUpperLeg", "leftLowerLeg", "leftFoot"};
	mat4s worlds[COUNT], local, foot;
	vec3s at[COUNT];

	if (!take_over(vmc_target, connection, error) ||
	    !get_matrix(vmc_target, connection, "hips", "local", &local, error) ||
	    !get_matrix(vmc_target, connection, "leftFoot", "local", &foot, error))
		return false;
	for (int i = 0; i < COUNT; i++) {
		if (!get_matrix(vmc_target, connection, bones[i], "world", &worlds[i], error))
			return false;
		at[i] = glms_mat4_mulv3(glms_mat4_inv(worlds[FIGURE]), glms_vec3(worlds[i].col[3]), 1);
	}

	const vec3s left = glms_vec3_sub(at[THIGH], at[OTHER_THIGH]);
	const float quarter_turns = roundf(atan2f(-left.z, left.x) / GLM_PI_2f);
	vmc_target->physique = (struct physique){
		.facing = glms_quatv(quarter_turns * GLM_PI_2f, GLMS_YUP),
		.hips = at[HIPS],
		.thighs = glms_vec3_sub(glms_vec3_center(at[THIGH], at[OTHER_THIGH]), at[HIPS]),
		.leg_length =
			glms_vec3_distance(at[THIGH], at[SHIN]) + glms_vec3_distance(at[SHIN], at[FOOT]),
		.to_hips_parent =
			glms_mat4_mul(glms_mat4_mul(local, glms_mat4_inv(worlds[HIPS])), worlds[FIGURE]),
		.foot = glms_vec3(foot.col[3]),
	};
	vmc_target->measured = true;
	return true;
}

static bool is_at(const struct vmc_target *vmc_target, struct connection *connection,
                  const char *bone, vec3s position)
{
	struct error error;
	mat4s local;
	return get_matrix(vmc_target, connection, bone, "local", &local, &error) &&
	       glms_vec3_distance(glms_vec3(local.col[3]), position) <=
	           1e-4f * glms_vec3_norm(position);
}

bool vmc_target_is_unchanged(const struct vmc_target *vmc_target, struct connection *connection,
                             bool at_rest)
{
	return vmc_target->measured &&
	       is_at(vmc_target, connection, "leftFoot", vmc_target->physique.foot) &&
	       (!at_rest || is_at(vmc_target, connection, "hips", vmc_target->hips));
}

static versors turn_of(const struct vmc_target *vmc_target, const struct vmc_source *vmc_source,
                       const char *name)
{
	const struct vmc_bone *bone = vmc_source_bone(vmc_source, name);
	const versors own = bone ? bone->rotation : GLMS_QUAT_IDENTITY;

	if (!strcmp(name, "hips"))
		return glms_quat_mul(vmc_source->root.rotation, own);
	for (size_t i = 0; i < G_N_ELEMENTS(optional_parents); i++) {
		const char *parent = optional_parents[i].parent;
		if (!strcmp(name, optional_parents[i].bone) && !joint_of(vmc_target, parent))
			return glms_quat_mul(turn_of(vmc_target, vmc_source, parent), own);
	}
	return own;
}

static versors faced(const struct physique *physique, versors turn)
{
	return glms_quat_mul(glms_quat_mul(physique->facing, turn),
	                     glms_quat_conjugate(physique->facing));
}

static vec3s offset_of(const struct vmc_source *vmc_source, const char *name)
{
	const struct vmc_bone *bone = vmc_source_bone(vmc_source, name);
	return bone ? bone->position : GLMS_VEC3_ZERO;
}

static vec3s carried(struct vmc_bone parent, vec3s point)
{
	return glms_vec3_add(parent.position, glms_quat_rotatev(parent.rotation, point));
}

/* Rigs put their hips bone where they like, so it is the tops of the legs that are matched, in
 * proportion to the legs' length. A sender that gives no lengths is taken in metres, and one that
 * gives the hips no place leaves them at the figure's own height. */
static vec3s hips_position(const struct physique *physique, const struct vmc_source *vmc_source,
                           versors turn)
{
	const struct vmc_bone root = {glms_quat_rotatev(physique->facing, vmc_source->root.position),
	                              faced(physique, vmc_source->root.rotation)};
	const vec3s sent = glms_quat_rotatev(physique->facing, offset_of(vmc_source, "hips"));
	const float leg_length = glms_vec3_norm(offset_of(vmc_source, "leftLowerLeg")) +
	                         glms_vec3_norm(offset_of(vmc_source, "leftFoot"));
	if (glms_vec3_norm(sent) == 0)
		return carried(root, physique->hips);
	if (leg_length < 0.01f)
		return carried(root, sent);

	const vec3s thighs = glms_vec3_center(offset_of(vmc_source, "leftUpperLeg"),
	                                      offset_of(vmc_source, "rightUpperLeg"));
	const vec3s theirs = carried((struct vmc_bone){carried(root, sent), turn},
	                             glms_quat_rotatev(physique->facing, thighs));
	return glms_vec3_sub(glms_vec3_scale(theirs, physique->leg_length / leg_length),
	                     glms_quat_rotatev(turn, physique->thighs));
}

/* The root goes into the hips, so the figure's own node stays where the scene has put it. */
static void put_joints(json_object *joints, struct vmc_target *vmc_target,
                       const struct vmc_source *vmc_source)
{
	const struct physique *physique = &vmc_target->physique;

	json_object_object_foreach(json_member(vmc_target->listing, "humanoid"), bone, joint) {
		const versors turn = faced(physique, turn_of(vmc_target, vmc_source, bone));
		json_object *transform = json_put_object(joints, json_object_get_string(joint));
		json_put_floats(transform, "xyzw", turn.raw, 4);
		if (!strcmp(bone, "hips")) {
			vmc_target->hips = glms_mat4_mulv3(physique->to_hips_parent,
			                                   hips_position(physique, vmc_source, turn), 1);
			json_put_floats(transform, "position", vmc_target->hips.raw, 3);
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

/* A preset is looked for under VRM 1's name first: the other is often one of its raw morphs too. */
static const char *morph_of(const struct vmc_target *vmc_target, const char *expression)
{
	json_object *morphs = json_member(vmc_target->listing, "morphs");

	for (size_t i = 0; i < G_N_ELEMENTS(renamed_expressions); i++) {
		const char *const *names = renamed_expressions[i];
		if (!g_ascii_strcasecmp(expression, names[0]) || !g_ascii_strcasecmp(expression, names[1]))
			return find_morph(morphs, names[1]) ?: find_morph(morphs, names[0]);
	}
	return find_morph(morphs, expression);
}

static void put_morphs(json_object *morphs, const struct vmc_target *vmc_target,
                       const struct vmc_source *vmc_source)
{
	GHashTableIter weights;
	void *expression, *weight;

	g_hash_table_iter_init(&weights, vmc_source->weights);
	while (g_hash_table_iter_next(&weights, &expression, &weight)) {
		const char *morph = morph_of(vmc_target, expression);
		if (morph)
			json_put_number(morphs, morph, glm_clamp_zo(*(float *)weight));
	}
}

bool vmc_target_follow(struct vmc_target *vmc_target, struct connection *connection,
                       const struct vmc_source *vmc_source, struct error *error)
{
	if (!vmc_target->listing && !vmc_target_meet(vmc_target, connection, error))
		return false;
	const bool moves = vmc_source->moved && joint_of(vmc_target, "hips");
	if (moves && !vmc_target->measured && !measure(vmc_target, connection, error))
		return false;

	json_object *request = pose_request(vmc_target), *morphs = json_put_object(request, "morphs");
	if (moves)
		put_joints(json_put_object(request, "joints"), vmc_target, vmc_source);
	if (vmc_source->emoted)
		put_morphs(morphs, vmc_target, vmc_source);
	return tell(connection, request, error);
}
