#include "scene/camera.h"

/* The view volume's cross-section, at a distance of 1 unless the camera is orthographic. */
struct view_window {
	vec2s centre, half;
};

static struct rectangle whole_or(struct rectangle given, struct size picture)
{
	return given.width > 0 ? given
	                       : (struct rectangle){0, 0, (float)picture.width, (float)picture.height};
}

static struct rectangle camera_viewport(const struct view *view)
{
	return whole_or(view->render.viewport, view->size);
}

static struct rectangle overlap(struct rectangle a, struct rectangle b)
{
	const float x = roundf(fmaxf(a.x, b.x)), y = roundf(fmaxf(a.y, b.y));
	return (struct rectangle){x, y, fmaxf(roundf(fminf(a.x + a.width, b.x + b.width)) - x, 0),
	                          fmaxf(roundf(fminf(a.y + a.height, b.y + b.height)) - y, 0)};
}

struct rectangle camera_visible_part(const struct view *view)
{
	return overlap(overlap(camera_viewport(view), whole_or(view->render.scissor, view->size)),
	               whole_or((struct rectangle){0}, view->size));
}

/* An off-axis frustum keeps its left, right and vertical centre; the aspect sets its height. */
static struct view_window window_of(const struct view *view)
{
	const struct projection *projection = &view->projection;
	const struct rectangle viewport = camera_viewport(view);
	const float aspect = viewport.width / viewport.height,
				unit = projection->orthographic ? 1 : projection->near;
	const vec4s sides = glms_vec4_divs(projection->frustum, 2 * unit);
	struct view_window window = {.half.x = tanf(glm_rad(projection->fov.degrees) / 2) *
	                                       (projection->fov.vertical ? aspect : 1)};

	if (sides.y > sides.x)
		window =
			(struct view_window){{{sides.x + sides.y, sides.z + sides.w}}, {{sides.y - sides.x}}};
	else if (projection->orthographic)
		window.half.x = projection->width / 2;
	window.half.y = window.half.x / aspect;
	return window;
}

static mat4s projection_matrix(const struct view *view)
{
	const struct projection *projection = &view->projection;
	const struct view_window window = window_of(view);
	const vec2s low = glms_vec2_sub(window.centre, window.half),
				high = glms_vec2_add(window.centre, window.half);
	const float near = projection->near;

	if (projection->orthographic)
		return glms_ortho(low.x, high.x, low.y, high.y, near, projection->far);
	return glms_frustum(low.x * near, high.x * near, low.y * near, high.y * near, near,
	                    projection->far);
}

/* The viewport is a matrix, not glViewport, so it may have any size and overhang the picture. */
mat4s camera_projection(const struct view *view)
{
	const struct rectangle viewport = camera_viewport(view);
	const float width = (float)view->size.width, height = (float)view->size.height;
	const vec3s centre = VEC3((2 * viewport.x + viewport.width) / width - 1,
	                          1 - (2 * viewport.y + viewport.height) / height, 0);
	const mat4s into_viewport = glms_scale(
		glms_translate_make(centre), VEC3(viewport.width / width, viewport.height / height, 1));

	return glms_mat4_mul(into_viewport, projection_matrix(view));
}

mat4s camera_view(const struct view *view)
{
	mat4s inverse;
	affine_invert(view_camera_matrix(view), &inverse);
	return inverse;
}

vec2s camera_half_view(const struct view *view)
{
	return window_of(view).half;
}

bool camera_pixel(const struct view *view, vec3s point, vec2s *pixel)
{
	const vec3s seen = mat4_point(camera_view(view), point);
	const vec4s clip = glms_mat4_mulv(camera_projection(view), glms_vec4(seen, 1));
	if (!(seen.z < 0))
		return false;

	pixel->x = (1 + clip.x / clip.w) / 2 * (float)view->size.width;
	pixel->y = (1 - clip.y / clip.w) / 2 * (float)view->size.height;
	return true;
}

void camera_ray(const struct view *view, vec2s pixel, vec3s *near, vec3s *far)
{
	const struct projection *projection = &view->projection;
	const struct rectangle viewport = camera_viewport(view);
	const struct view_window window = window_of(view);
	const float x =
		window.centre.x + window.half.x * (2 * (pixel.x - viewport.x) / viewport.width - 1);
	const float y =
		window.centre.y + window.half.y * (1 - 2 * (pixel.y - viewport.y) / viewport.height);
	const vec3s origin = projection->orthographic ? VEC3(x, y, 0) : GLMS_VEC3_ZERO;
	const vec3s direction = projection->orthographic ? VEC3(0, 0, -1) : VEC3(x, y, -1);

	*near = mat4_point(view_camera_matrix(view), vec3_step(origin, direction, projection->near));
	*far = mat4_point(view_camera_matrix(view), vec3_step(origin, direction, projection->far));
}
