#include "motion/rest_turns.h"

static mat4s *work_out(const struct body *body)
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

const mat4s *rest_turns_of(struct motion *motion, struct figure *figure)
{
	if (figure->rest_turns)
		return figure->rest_turns;
	if (!motion->rest_turns)
		motion->rest_turns = g_hash_table_new_full(NULL, NULL, NULL, g_free);

	/* Of a body, only these two bear on rotations. */
	void *key = (char *)figure->body.model + figure->body.up;
	if (!g_hash_table_contains(motion->rest_turns, key))
		g_hash_table_insert(motion->rest_turns, key, work_out(&figure->body));
	figure->rest_turns = g_hash_table_lookup(motion->rest_turns, key);
	return figure->rest_turns;
}
