#include "motion/rest_rotation_cache.h"

struct cache_entry {
	int figures; /* The number of figures that use the matrices. */
	mat4s joints[];
};

static struct cache_entry *cache_entry_create(const struct body *body)
{
	struct cache_entry *entry =
		g_malloc0(sizeof(*entry) + sizeof(mat4s) * body->model->joints.count);

	for (int joint = 0; joint < body->model->joints.count; joint++) {
		for (int i = 0; i < 4; i++) {
			versors unit = {0};
			unit.raw[i] = 1;
			glm_vec4_copy(body_rotation_from_rest(body, joint, unit).raw,
			              entry->joints[joint].raw[i]);
		}
	}
	return entry;
}

/* Only a body's model and its up axis affect the rotations. */
static void *key_of(const struct body *body)
{
	return (char *)body->model + body->up;
}

const mat4s *rest_rotations_of(struct motion *motion, struct figure *figure)
{
	if (figure->rest_rotations)
		return figure->rest_rotations;
	if (!motion->rest_rotations)
		motion->rest_rotations = g_hash_table_new_full(NULL, NULL, NULL, g_free);

	struct cache_entry *entry = g_hash_table_lookup(motion->rest_rotations, key_of(&figure->body));
	if (!entry) {
		entry = cache_entry_create(&figure->body);
		g_hash_table_insert(motion->rest_rotations, key_of(&figure->body), entry);
	}
	entry->figures++;
	figure->rest_rotations = entry->joints;
	return figure->rest_rotations;
}

void rest_rotations_release(struct motion *motion, struct figure *figure)
{
	if (!g_steal_pointer(&figure->rest_rotations))
		return;

	struct cache_entry *entry = g_hash_table_lookup(motion->rest_rotations, key_of(&figure->body));
	if (--entry->figures == 0)
		g_hash_table_remove(motion->rest_rotations, key_of(&figure->body));
}
