/* Builds the per-frame draws that are not nodes: trails, the debug view, labels and overlays. */
#include <string.h>

#include "engine/overlay_layout.h"
#include "geometry/strokes.h"

/* More debug labels than this are unreadable, and each one costs a texture. */
enum { MOST_NAMES = 500 };

static void add_trail(struct view *view, const struct trail *trail)
{
	struct material material = material_flat(glms_vec3(trail->color), trail->color.w);
	if (trail->length == 0 || !scene_node_visible(view->scene, trail->node))
		return;

	material.width = trail->width;
	material.fog = material.clip = true;
	material.raster = (struct raster){.depth_write = TOGGLE_OFF};
	trail_fill_mesh(trail, mat4_origin(view->scene->worlds.items[trail->node]),
	                view_add_strokes(view, material));
}

static void add_debug_line(struct mesh *lines, vec3s from, vec3s to, vec3s color)
{
	strokes_add(lines, (struct stroke_end){from, 1}, (struct stroke_end){to, 1}, color);
}

/* Draws X, Y and Z in red, green and blue, each 0.1 m long whatever the node's scale. */
static void add_axes(struct mesh *lines, mat4s world)
{
	for (int axis = 0; axis < 3; axis++) {
		const vec3s color = GLMS_MAT3_IDENTITY.col[axis], origin = mat4_origin(world);
		add_debug_line(lines, origin,
		               vec3_step(origin, glms_vec3_normalize(glms_vec3(world.col[axis])), 0.1f),
		               color);
	}
}

static void add_name(struct world *world, int node, struct view *view)
{
	char *name = world->scene.nodes.items[node].name, *slash = strrchr(name, '/');
	const struct placed_overlay label = {
		.node = node,
		.overlay = {slash ? slash + 1 : name, .font_size = 12, .background = {true, {{0, 0, 0, 1}}},
	                .color = {{1, 1, 1, 1}}, .opacity = 0.85f, .anchor = PLACE_TOP_LEFT,
	                .position = {{3, 3}}, .scale = 1},
	};
	overlay_layout(world, &label, view);
}

/* A bone is drawn from each node to its parent, except from a figure's own node and root joint. */
static bool has_bone(const struct scene *scene, int node)
{
	const int parent = scene->parents.items[node];
	if (parent == NO_NODE)
		return false;

	const struct node *child = &scene->nodes.items[node], *above = &scene->nodes.items[parent];
	return child->figure == NO_INDEX ||
	       (child->figure == above->figure && strchr(above->name, '/'));
}

static void add_debug_view(struct world *world, struct view *view)
{
	const struct scene *scene = view->scene;
	const mat4s *worlds = scene->worlds.items;
	struct material material = material_flat(GLMS_VEC3_ONE, 1);

	material.width = 2;
	struct mesh *lines = view_add_strokes(view, material);
	for (int node = 0, vacant = 0; node < scene->nodes.count; node++) {
		vacant += scene->nodes.items[node].vacant;
		if (node == view->camera || !scene_node_visible(scene, node))
			continue;
		if (scene->render.debug & DEBUG_SKELETONS && has_bone(scene, node))
			add_debug_line(lines, mat4_origin(worlds[scene->parents.items[node]]),
			               mat4_origin(worlds[node]), VEC3(1, 1, 0));
		if (scene->render.debug & DEBUG_AXES)
			add_axes(lines, worlds[node]);
		if (scene->render.debug & DEBUG_NAMES && node - vacant < MOST_NAMES)
			add_name(world, node, view);
	}
	mesh_seal(lines);
}

/* Returns the world-space offset from the figure's node to the centre of its joints' bounds. */
static vec3s middle_of(const struct scene *scene, const struct figure *figure)
{
	const mat4s *worlds = scene->worlds.items;
	const int count = figure_joint_count(figure);
	struct bounds joints = BOUNDS_EMPTY;

	for (int joint = 0; joint < count; joint++)
		joints = bounds_with(joints, mat4_origin(worlds[figure_joint_node(figure, joint)]));
	return glms_vec3_sub(bounds_centre(joints), mat4_origin(worlds[figure->node]));
}

/* The label shows that a figure's data has stopped arriving. */
static void add_stale_label(struct world *world, const struct figure *figure, struct view *view)
{
	const struct placed_overlay label = {
		.node = figure->node,
		.overlay = {settings_find_node(world->settings, figure->name)->values.stale.text,
	                .font_size = 40, .background = {true, {{0.8f, 0.1f, 0.1f, 1}}}, .padding = 10,
	                .color = {{1, 1, 1, 1}}, .opacity = 1, .anchor = PLACE_CENTER,
	                .offset = middle_of(&world->scene, figure), .scale = 1, .fit = {720, 720}},
	};
	overlay_layout(world, &label, view);
}

void transient_draws_build(struct world *world, struct view *view)
{
	if (world->builtins->typesetter)
		typesetter_sweep(world->builtins->typesetter);

	array_for_each(trail, &world->motion.trails)
		add_trail(view, trail);
	if (world->scene.render.debug)
		add_debug_view(world, view);
	array_for_each(figure, &world->motion.figures)
		if (figure->drawn_stale)
			add_stale_label(world, figure, view);
	array_for_each(overlay, &world->overlays)
		if (!overlay->hidden && !overlay->orphaned)
			overlay_layout(world, overlay, view);
}
