#include "motion/rest_rotation_cache.h"

struct rest_turns {
	mat4s *joints;
	int figures; /* The number of figures that use the matrices. */
};

static mat4s *compute_matrices(const struct body *body)
{
	mat4s *joints = g_new(mat4s, body->model->joints.count);

	for (int joint = 0; joint < body->model->joints.count; joint++) {
		for (int i = 0; i < 4; i++) {
			versors unit = {0};
			unit.raw[i] = 1;
			glm_vec4_copy(body_turn_from_rest(body, joint, unit).raw, joints[joint].raw[i]);
		}
	}
	return joints;
}

static void rest_turns_destroy(void *data)
{
	struct rest_turns *turns = data;
	g_free(turns->joints);
	g_free(turns);
}

/* Only a body's model and its up axis affect the rotations. */
static void *key_of(const struct body *body)
{
	return (char *)body->model + body->up;
}

const mat4s *rest_turns_of(struct motion *motion, struct figure *figure)
{
	if (figure->rest_turns)
		return figure->rest_turns;
	if (!motion->rest_turns)
		motion->rest_turns = g_hash_table_new_full(NULL, NULL, NULL, rest_turns_destroy);

	struct rest_turns *turns = g_hash_table_lookup(motion->rest_turns, key_of(&figure->body));
	if (!turns) {
		turns = g_new(struct rest_turns, 1);
		*turns = (struct rest_turns){compute_matrices(&figure->body)};
		g_hash_table_insert(motion->rest_turns, key_of(&figure->body), turns);
	}
	turns->figures++;
	figure->rest_turns = turns->joints;
	return figure->rest_turns;
}

void rest_turns_release(struct motion *motion, struct figure *figure)
{
	if (!g_steal_pointer(&figure->rest_turns))
		return;

	struct rest_turns *turns = g_hash_table_lookup(motion->rest_turns, key_of(&figure->body));
	if (--turns->figures == 0)
		g_hash_table_remove(motion->rest_turns, key_of(&figure->body));
}
