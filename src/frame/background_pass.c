/* Adds the pass that draws a picture or the environment behind the scene. */
#include "frame/pass_builder.h"
#include "math/color.h"
#include "scene/camera.h"

enum { SPHERE_COLUMNS = 96, SPHERE_ROWS = SPHERE_COLUMNS / 2 };

/* Returns a sphere with an equirectangular picture's UVs, whose middle is at +X. */
static struct mesh *create_panorama_sphere(void)
{
	struct mesh *mesh = mesh_create();

	for (int row = 0; row <= SPHERE_ROWS; row++)
		for (int column = 0; column <= SPHERE_COLUMNS; column++) {
			const vec2s uv = {{(float)column / SPHERE_COLUMNS, (float)row / SPHERE_ROWS}};
			const float longitude = 2 * GLM_PIf * (uv.x - 0.5f), latitude = GLM_PIf * (uv.y - 0.5f);
			const vec3s at = VEC3(cosf(latitude) * cosf(longitude), sinf(latitude),
			                      cosf(latitude) * sinf(longitude));
			const int here = mesh->vertices.count, below = here - SPHERE_COLUMNS - 1;

			array_append(&mesh->vertices, vertex_plain(at, at, uv));
			if (row > 0 && column > 0)
				mesh_add_quad(mesh, below - 1, below, here, here - 1);
		}
	mesh_seal(mesh);
	return mesh;
}

/* The environment is infinitely far away, so only the camera's rotation counts, and an orthographic
 * camera sees it in perspective. */
static mat4s panorama_matrix(const struct draw_list *list)
{
	struct view view = list->view;
	const mat4s turn = glms_rotate_make(glm_rad(view.render.environment_deg), AXIS_Y);
	mat4s view_from_world = list->queue.view_from_world;

	view.projection.orthographic = false;
	view_from_world.col[3] = (vec4s){{0, 0, 0, 1}};

	mat4s matrix = glms_mat4_mul(viewport_turn(list->viewport, camera_projection(&view)),
	                             glms_mat4_mul(view_from_world, turn));
	for (int column = 0; column < 4; column++)
		matrix.col[column].z = 0;
	return matrix;
}

/* The picture is centred, and just large enough to cover the view. */
static mat4s cover_matrix(const struct draw_list *list, struct size picture)
{
	const struct view *view = &list->view;
	const struct rectangle whole = {0, 0, (float)view->size.width, (float)view->size.height};
	const struct rectangle area = view->render.viewport.width > 0 ? view->render.viewport : whole;
	const float zoom =
		fmaxf(area.width / (float)picture.width, area.height / (float)picture.height);
	const vec3s centre = VEC3(area.x + area.width / 2, -area.y - area.height / 2, 0);

	return glms_scale(glms_translate(viewport_pixel_projection(list->viewport), centre),
	                  VEC3(zoom * (float)picture.width, zoom * (float)picture.height, 1));
}

struct texture *view_background(const struct view *view)
{
	const struct surroundings *around = &view->scene->surroundings;
	const struct environment *environment =
		around->shows_environment ? environment_in_use(around) : NULL;

	return environment ? environment->panorama : around->background_image;
}

void add_background_pass(struct draw_list *list)
{
	struct background *background = &list->background;
	struct texture *texture = view_background(&list->view);
	if (!texture)
		return;

	const struct render_options *render = &list->view.render;
	const bool panorama = list->scene.surroundings.shows_environment;
	const float brightness = panorama ? render->environment_intensity * render->exposure : 1;
	struct mesh **mesh = panorama ? &background->sphere : &background->quad;
	struct pass_builder builder =
		pass_begin(list, PASS_BACKGROUND,
	               panorama ? panorama_matrix(list) : cover_matrix(list, texture->size));

	if (!*mesh)
		*mesh = panorama ? create_panorama_sphere() : mesh_create_quad();
	background->material = background_material(texture, panorama);
	if (brightness != 1)
		background->material.color = color_to_srgb(glms_vec3_broadcast(brightness));
	background->item = queue_item_at_origin(&list->queue, *mesh, &background->material);
	pass_add(&builder, &background->item, draw_state_for(&background->material, render, false),
	         ROLE_SURFACE);
}
