#include "frame/viewport.h"

#include "math/bounds.h"

/* Swapping rows is exact, where sines and cosines are not. */
mat4s viewport_turn(struct viewport viewport, mat4s projection)
{
	for (int turn = 0; turn < viewport.quarter_turns; turn++) {
		for (int column = 0; column < 4; column++) {
			const vec4s old = projection.col[column];
			projection.col[column] = (vec4s){{old.y, -old.x, old.z, old.w}};
		}
	}
	return projection;
}

mat4s viewport_pixel_projection(struct viewport viewport)
{
	return viewport_turn(viewport, glms_ortho(0, (float)viewport.size.width,
	                                          (float)-viewport.size.height, 0, -1, 1));
}

struct rectangle viewport_scissor(struct viewport viewport, struct rectangle part)
{
	const struct size surface = viewport_surface_size(viewport);
	const mat4s to_clip = viewport_pixel_projection(viewport);
	const struct bounds box =
		bounds_transform((struct bounds){VEC3(part.x, -part.y - part.height, 0),
	                                     VEC3(part.x + part.width, -part.y, 0)},
	                     &to_clip);
	const vec3s half = VEC3((float)surface.width / 2, (float)surface.height / 2, 0);
	const vec3s corner = glms_vec3_mul(glms_vec3_adds(box.min, 1), half),
				size = glms_vec3_mul(glms_vec3_sub(box.max, box.min), half);

	return (struct rectangle){roundf(corner.x), roundf(corner.y) - (float)viewport.strip.first,
	                          roundf(size.x), roundf(size.y)};
}
