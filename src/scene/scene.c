#include "scene/scene.h"

#include "scene/skinning.h"

void scene_init(struct scene *scene)
{
	*scene = (struct scene){
		.node_by_name = g_hash_table_new(g_str_hash, g_str_equal),
		.camera = NO_NODE,
		.rig.followed = NO_NODE,
	};
}

void scene_finish(struct scene *scene)
{
	g_hash_table_unref(scene->node_by_name);
	g_free(scene->exposures.items);
	array_for_each(node, &scene->nodes)
		g_free(node->name);
	array_for_each(drawable, &scene->drawables) {
		resource_unref(drawable->mesh);
		g_free(drawable->material.uniforms);
	}
	g_free(scene->nodes.items);
	g_free(scene->parents.items);
	g_free(scene->locals.items);
	g_free(scene->posed.items);
	g_free(scene->worlds.items);
	g_free(scene->weights.items);
	g_free(scene->rest_weights.items);
	g_free(scene->drawables.items);
	g_free(scene->lights.items);
}

int scene_add_node(struct scene *scene, char *name, int parent, struct transform rest)
{
	const int index = scene->nodes.count;
	const struct node node = {
		.name = name,
		.depth = parent == NO_NODE ? 1 : scene->nodes.items[parent].depth + 1,
		.rest = rest,
		.figure = NO_INDEX,
		.tween = NO_INDEX,
		.light = NO_INDEX,
		.drawable = NO_INDEX,
		.trail = NO_INDEX,
	};
	if (parent != NO_NODE)
		scene->nodes.items[parent].children++;
	array_append(&scene->nodes, node);
	array_append(&scene->parents, parent);
	array_append(&scene->locals, rest);
	array_append(&scene->posed, 0);
	array_append(&scene->worlds, GLMS_MAT4_IDENTITY);
	g_hash_table_insert(scene->node_by_name, name, GINT_TO_POINTER(index + 1));
	return index;
}

int scene_find_node(const struct scene *scene, const char *name)
{
	return GPOINTER_TO_INT(g_hash_table_lookup(scene->node_by_name, name)) - 1;
}

void scene_set_material(struct scene *scene, struct drawable *drawable,
                        const struct material *material)
{
	const bool timed =
		(material->shader && material->shader->uses_time) || material_animates_uvs(material);

	g_free(drawable->material.uniforms);
	drawable->material = *material;
	drawable->material.uniforms = g_memdup2(material->uniforms, sizeof(*material->uniforms));
	scene->timed_shaders += timed - drawable->timed;
	drawable->timed = timed;
}

void scene_clear_drawable(struct scene *scene, struct drawable *drawable)
{
	scene->timed_shaders -= drawable->timed;
	resource_unref(drawable->mesh);
	g_free(drawable->material.uniforms);
	*drawable = (struct drawable){drawable->node, drawable->rank};
}

/* Tells each node whose drawables begin at or after `first` where they begin. */
static void index_drawables(struct scene *scene, int first)
{
	for (int i = scene->drawables.count - 1; i >= first; i--)
		scene->nodes.items[scene->drawables.items[i].node].drawable = i;
}

void scene_reset_drawables(struct scene *scene, int node, int rank, int count)
{
	int *index = &scene->nodes.items[node].drawable;
	const int first = *index == NO_INDEX ? scene->drawables.count : *index;
	int end = first;

	for (; end < scene->drawables.count && scene->drawables.items[end].node == node; end++)
		scene_clear_drawable(scene, &scene->drawables.items[end]);

	const int later = scene->drawables.count - end;
	array_reserve(&scene->drawables, first + count + later);
	if (later > 0)
		memmove(&scene->drawables.items[first + count], &scene->drawables.items[end],
		        later * sizeof(struct drawable));
	scene->drawables.count = first;
	for (int i = 0; i < count; i++)
		array_append(&scene->drawables, (struct drawable){node, rank});
	scene->drawables.count += later;
	*index = NO_INDEX;
	index_drawables(scene, first);
}

static int drawables_by_rank(const void *a, const void *b)
{
	return ((const struct drawable *)a)->rank - ((const struct drawable *)b)->rank;
}

static int lights_by_rank(const void *a, const void *b)
{
	return ((const struct scene_light *)a)->rank - ((const struct scene_light *)b)->rank;
}

void scene_sort_by_rank(struct scene *scene)
{
	array_sort(&scene->drawables, drawables_by_rank);
	array_sort(&scene->lights, lights_by_rank);

	index_drawables(scene, 0);
	for (int i = 0; i < scene->lights.count; i++)
		scene->nodes.items[scene->lights.items[i].node].light = i;
}

static mat4s parent_world(const struct scene *scene, int node)
{
	const int parent = scene->parents.items[node];
	return parent == NO_NODE ? GLMS_MAT4_IDENTITY : scene->worlds.items[parent];
}

/* Applies the camera rig. It runs after the matrix chain, since it may follow any node. */
static void apply_camera_rig(struct scene *scene)
{
	const struct camera_rig *rig = &scene->rig;
	mat4s *worlds = scene->worlds.items;
	const vec3s pivot = mat4_point(parent_world(scene, scene->camera), rig->pivot);
	const vec3s shift =
		rig->followed == NO_NODE ? GLMS_VEC3_ZERO : mat4_origin(worlds[rig->followed]);
	const versors turn = camera_rig_rotation(rig, scene->seconds);
	const struct transform move = transform_rigid(
		glms_vec3_add(shift, glms_vec3_sub(pivot, rotation_apply(turn, pivot))), turn);
	const mat4s matrix = transform_matrix(&move);

	for (int node = scene->camera; node < scene->nodes.count; node++)
		if (chain_descends(scene->parents.items, node, scene->camera))
			worlds[node] = affine_mul(&matrix, &worlds[node]);
}

void scene_resolve(struct scene *scene, double seconds)
{
	scene->seconds = seconds;
	chain_resolve(scene->locals.items, scene->parents.items, scene->nodes.count,
	              scene->worlds.items);
	if (camera_rig_is_used(&scene->rig))
		apply_camera_rig(scene);
}

mat4s scene_local_matrix(const struct scene *scene, int node)
{
	mat4s to_parent;
	if (node != scene->camera || !camera_rig_is_used(&scene->rig) ||
	    !affine_invert(parent_world(scene, node), &to_parent))
		return transform_matrix(&scene->locals.items[node]);
	return affine_mul(&to_parent, &scene->worlds.items[node]);
}

int scene_exposure_count(const struct scene *scene)
{
	const int usual_for_blur = 8, asked = (int)scene->render.samples;
	return scene->render.motion_blur > 0 && asked == 1 ? usual_for_blur : asked;
}

bool scene_node_visible(const struct scene *scene, int node)
{
	while (node != NO_NODE && !scene->nodes.items[node].hidden)
		node = scene->parents.items[node];
	return node == NO_NODE;
}

struct bounds scene_rest_bounds(const struct scene *scene)
{
	const int count = scene->nodes.count;
	g_autofree struct transform *rest = g_new(struct transform, count);
	g_autofree mat4s *worlds = g_new(mat4s, count);

	for (int i = 0; i < count; i++)
		rest[i] = scene->nodes.items[i].rest;
	chain_resolve(rest, scene->parents.items, count, worlds);

	struct scene resting = *scene;
	resting.locals.items = rest;
	resting.worlds.items = worlds;
	resting.weights = scene->rest_weights;

	struct bounds all = BOUNDS_EMPTY;
	array_for_each(drawable, &scene->drawables) {
		/* What travels with the camera cannot be framed by moving it. */
		if (drawable->mesh && !drawable->hidden && !drawable->material.shadow_only &&
		    scene_node_visible(scene, drawable->node) &&
		    !chain_descends(scene->parents.items, drawable->node, scene->camera))
			all = bounds_merge(all, drawable_bounds(&resting, drawable));
	}
	return all;
}
