#include "stage/dress.h"

#include "scene/camera.h"

#define SMOOTHING (100 * MILLISECOND)

static void dress_shape(struct exhibit *exhibit, const struct values *values, int node)
{
	struct drawable *drawable =
		&exhibit->scene.drawables.items[exhibit->scene.nodes.items[node].drawable];
	struct mesh *mesh = stock_shape(exhibit->stock, values->shape, values->size, &drawable->size);

	mesh_unref(drawable->mesh);
	drawable->mesh = mesh;
	drawable->material = values->material;
}

static void dress_figure(struct exhibit *exhibit, const struct values *values, int node)
{
	struct scene *scene = &exhibit->scene;
	struct figure *figure = motion_figure_of(&exhibit->motion, scene, node);

	figure->smoothing = values->smoothing == TOGGLE_ON ? SMOOTHING : 0;
	for (int i = 0; i < figure->body.model->meshes.count; i++) {
		struct drawable *drawable = &scene->drawables.items[scene->nodes.items[node].drawable + i];
		drawable->size = glms_vec3_broadcast(figure->body.scale);
		drawable->material = values->material;
	}
}

static void set_rest(struct exhibit *exhibit, int node, struct transform rest, nanoseconds now)
{
	struct node *resting = &exhibit->scene.nodes.items[node];
	resting->rest = rest;
	movers_send(&exhibit->motion.movers, &exhibit->scene, node, &rest, ~resting->posed, now, 0);
}

static void dress_node(struct exhibit *exhibit, const struct section *section, unsigned parts,
                       nanoseconds now)
{
	const struct values *values = &section->values;
	struct scene *scene = &exhibit->scene;
	const int node = scene_find_node(scene, section->name);

	scene->nodes.items[node].hidden = !values->visible;
	scene->nodes.items[node].posed &= ~parts;
	set_rest(exhibit, node, placement_apply(&values->placement, TRANSFORM_IDENTITY), now);
	if (parts & PART_ROTATION)
		movers_rewind(&exhibit->motion.movers, scene, node, now);
	movers_spin(&exhibit->motion.movers, scene, node, values->spin, now);

	if (section->kind == SECTION_CAMERA)
		scene->lens = values->lens;
	else if (section->kind == SECTION_LIGHT)
		scene->lights.items[scene->nodes.items[node].light].light = values->light;
	else if (section->kind == SECTION_NODE)
		dress_shape(exhibit, values, node);
	else
		dress_figure(exhibit, values, node);
}

void dress_section(struct exhibit *exhibit, const struct section *section, unsigned parts,
                   nanoseconds now)
{
	if (section->kind == SECTION_RENDER)
		exhibit->scene.render = section->values.render;
	else if (section->kind == SECTION_FOG)
		exhibit->scene.fog = section->values.fog;
	else if (section_kind_is_node(section->kind))
		dress_node(exhibit, section, parts, now);
}

void dress_frame_camera(struct exhibit *exhibit, struct bounds subject, struct size picture,
                        nanoseconds now)
{
	const struct section *section = exhibit->settings->sections.items[SECTION_CAMERA];
	const struct placement *placement = &section->values.placement;
	struct lens *lens = &exhibit->scene.lens;
	if (placement->parts & PART_POSITION || section->values.parent)
		return;

	const bool aimed = placement_has_target(placement);
	const vec3s target = aimed ? placement->angles_or_target : bounds_centre(subject);
	const versors rotation =
		aimed ? NO_ROTATION : placement_apply(placement, TRANSFORM_IDENTITY).rotation;
	const float distance = lens_framing_distance(lens, picture, rotation, target, subject);
	const vec3s position = vec3_step(target, rotation_apply(rotation, AXIS_Z), distance);

	set_rest(exhibit, exhibit->scene.camera, transform_rigid(position, rotation), now);
	if (!section_gives(section, "far"))
		lens->far = fmaxf(section->values.lens.far, 4 * distance);
}
