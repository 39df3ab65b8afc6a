#include "scene/camera.h"

/* Half the visible width and height at a distance of 1. */
static vec2s half_extent(const struct lens *lens, struct size picture)
{
	const float aspect = (float)picture.width / (float)picture.height;
	const float half = tanf(glm_rad(lens->fov.degrees) / 2);
	return lens->fov.vertical ? (vec2s){{half * aspect, half}} : (vec2s){{half, half / aspect}};
}

mat4s lens_projection(const struct lens *lens, struct size picture)
{
	const vec2s half = glms_vec2_scale(half_extent(lens, picture), lens->near);
	return glms_frustum(-half.x, half.x, -half.y, half.y, lens->near, lens->far);
}

float lens_framing_distance(const struct lens *lens, struct size picture, versors rotation,
                            vec3s target, struct bounds bounds)
{
	const float margin = 1.15f;
	const vec2s half = half_extent(lens, picture);
	float distance = 0;

	for (int corner = 0; corner < 8; corner++) {
		const vec3s offset = glms_vec3_sub(bounds_corner(bounds, corner), target);
		const vec3s seen = rotation_apply(rotation_inverse(rotation), offset);
		const float to_fit = fmaxf(fabsf(seen.x) / half.x, fabsf(seen.y) / half.y);
		distance = fmaxf(distance, seen.z + margin * fmaxf(to_fit, lens->near));
	}
	return distance;
}

mat4s camera_view(const struct scene *scene)
{
	mat4s view;
	affine_invert(scene->worlds.items[scene->camera], &view);
	return view;
}

bool camera_pixel(const struct scene *scene, struct size picture, vec3s point, vec2s *pixel)
{
	const vec3s seen = mat4_point(camera_view(scene), point);
	const vec4s clip = glms_mat4_mulv(lens_projection(&scene->lens, picture), glms_vec4(seen, 1));
	if (!(clip.w > 0))
		return false;

	pixel->x = (1 + clip.x / clip.w) / 2 * (float)picture.width;
	pixel->y = (1 - clip.y / clip.w) / 2 * (float)picture.height;
	return true;
}
