#include "scene/view.h"

static void release(const struct transient_draw *transient)
{
	resource_unref(transient->mesh);
	resource_unref(transient->material.textures[SLOT_COLOR]);
}

void view_clear(struct view *view)
{
	array_for_each(transient, &view->transient_draws)
		release(transient);
	array_for_each(sprite, &view->sprites)
		release(sprite);
	view->transient_draws.count = view->sprites.count = 0;
	while (view->strokes.count > view->strokes_in_use)
		resource_unref(view->strokes.items[--view->strokes.count]);
}

void view_begin(struct view *view, const struct scene *scene, struct size size)
{
	view_clear(view);
	view->strokes_in_use = 0;
	view->scene = scene;
	view->size = size;
	view->camera = scene->camera;
	view->projection = scene->projection;
	view->render = scene->render;
}

void view_finish(struct view *view)
{
	view->strokes_in_use = 0;
	view_clear(view);
	g_free(view->transient_draws.items);
	g_free(view->sprites.items);
	g_free(view->strokes.items);
	g_free(view->moved_worlds.items);
}

struct mesh *view_add_strokes(struct view *view, struct material material)
{
	if (view->strokes_in_use == view->strokes.count)
		array_append(&view->strokes, mesh_create());

	struct mesh *mesh = view->strokes.items[view->strokes_in_use++];
	mesh->vertices.count = mesh->indices.count = 0;
	mesh->strokes = true;
	mesh->is_path = false;
	mesh->revision++;
	array_append(&view->transient_draws,
	             (struct transient_draw){resource_ref(mesh), material, GLMS_MAT4_IDENTITY_INIT});
	return mesh;
}

/* Subtracting first puts a camera that is at `from` exactly at `to`. */
void view_move_camera(struct view *view, vec3s from, vec3s to)
{
	const struct scene *scene = view->scene;
	const int nodes = scene->nodes.count, count = nodes + scene->exposures.count;

	array_reserve(&view->moved_worlds, count);
	mat4s *worlds = view->moved_worlds.items;
	for (int i = 0; i < count; i++) {
		worlds[i] = i < nodes ? scene->worlds.items[i] : scene->exposures.items[i - nodes];
		if (chain_descends(scene->parents.items, i % nodes, view->camera))
			worlds[i].col[3] =
				glms_vec4(glms_vec3_add(glms_vec3_sub(mat4_origin(worlds[i]), from), to), 1);
	}
	view->moved = *scene;
	view->moved.worlds.items = worlds;
	view->moved.exposures.items = worlds + nodes;
	view->scene = &view->moved;
}
