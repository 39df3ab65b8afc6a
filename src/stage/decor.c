#include "stage/decor.h"

#include <string.h>

#include "scene/strokes.h"
#include "stage/layout.h"
#include "stage/stale.h"

/* More names than this are unreadable, and each is a texture. */
enum { MOST_NAMES = 500 };

static void add_trail(struct scene *scene, const struct trail *trail)
{
	struct piece piece = {.material = material_flat(glms_vec3(trail->color), trail->color.w),
	                      .frame = GLMS_MAT4_IDENTITY_INIT};
	if (trail->length == 0 || !scene_node_visible(scene, trail->node))
		return;

	piece.mesh = trail_mesh(trail, mat4_origin(scene->worlds.items[trail->node]));
	piece.material.width = trail->width;
	piece.material.fog = piece.material.clip = true;
	piece.material.raster = (struct raster){.depth_write = TOGGLE_OFF};
	if (piece.mesh)
		array_append(&scene->pieces, piece);
}

static void add_debug_line(struct mesh *lines, vec3s from, vec3s to, vec3s color)
{
	strokes_add(lines, (struct stroke_end){from, 1}, (struct stroke_end){to, 1}, color);
}

/* Red, green and blue for X, Y and Z: a tenth of a metre, whatever the node's scale. */
static void add_axes(struct mesh *lines, mat4s world)
{
	for (int axis = 0; axis < 3; axis++) {
		const vec3s color = GLMS_MAT3_IDENTITY.col[axis], origin = mat4_origin(world);
		add_debug_line(lines, origin,
		               vec3_step(origin, glms_vec3_normalize(glms_vec3(world.col[axis])), 0.1f),
		               color);
	}
}

static void add_name(struct exhibit *exhibit, int node, struct size picture)
{
	char *name = exhibit->scene.nodes.items[node].name, *slash = strrchr(name, '/');
	const struct placed_overlay label = {
		.node = node,
		.overlay = {slash ? slash + 1 : name, .font_size = 12, .background = {true, {{0, 0, 0, 1}}},
	                .color = {{1, 1, 1, 1}}, .opacity = 0.85f, .anchor = PLACE_TOP_LEFT,
	                .position = {{3, 3}}, .scale = 1},
	};
	layout_overlay(exhibit, &label, picture);
}

/* A skeleton is the line from each node to its parent, but for a figure's own node and root. */
static bool has_bone(const struct scene *scene, int node)
{
	const int parent = scene->parents.items[node];
	if (parent == NO_NODE)
		return false;

	const struct node *child = &scene->nodes.items[node], *above = &scene->nodes.items[parent];
	return child->figure == NO_INDEX ||
	       (child->figure == above->figure && strchr(above->name, '/'));
}

static void add_debug_view(struct exhibit *exhibit, struct size picture)
{
	struct scene *scene = &exhibit->scene;
	const mat4s *worlds = scene->worlds.items;
	struct piece piece = {strokes_create(), material_flat(GLMS_VEC3_ONE, 1),
	                      GLMS_MAT4_IDENTITY_INIT};

	for (int node = 0, vacant = 0; node < scene->nodes.count; node++) {
		vacant += scene->nodes.items[node].vacant;
		if (node == scene->camera || !scene_node_visible(scene, node) ||
		    motion_is_weight(&exhibit->motion, scene, node))
			continue;
		if (scene->render.debug & DEBUG_SKELETONS && has_bone(scene, node))
			add_debug_line(piece.mesh, mat4_origin(worlds[scene->parents.items[node]]),
			               mat4_origin(worlds[node]), VEC3(1, 1, 0));
		if (scene->render.debug & DEBUG_AXES)
			add_axes(piece.mesh, worlds[node]);
		if (scene->render.debug & DEBUG_NAMES && node - vacant < MOST_NAMES)
			add_name(exhibit, node, picture);
	}
	mesh_seal(piece.mesh);
	piece.material.width = 2;
	array_append(&scene->pieces, piece);
}

void decorate(struct exhibit *exhibit, struct size picture)
{
	scene_clear_pieces(&exhibit->scene);
	if (exhibit->stock->typesetter)
		typesetter_sweep(exhibit->stock->typesetter);

	array_for_each(trail, &exhibit->motion.trails)
		add_trail(&exhibit->scene, trail);
	if (exhibit->scene.render.debug)
		add_debug_view(exhibit, picture);
	stale_add_labels(exhibit, picture);
	array_for_each(overlay, &exhibit->overlays)
		if (!overlay->hidden && !overlay->orphaned)
			layout_overlay(exhibit, overlay, picture);
}
