/* Computes the camera's view and projection matrices, and maps between world points and pixels. */
#pragma once

#include "scene/view.h"

/* Returns the viewport clipped to the scissor and to the picture's edges. It may be empty. */
struct rectangle camera_visible_part(const struct view *view);

/* Returns the matrix from view space to the whole picture's clip space, viewport included. The
 * aspect ratio follows the viewport, so a sphere is round on every screen. */
mat4s camera_projection(const struct view *view);

/* Returns the inverse of the camera's world matrix. */
mat4s camera_view(const struct view *view);

/* Returns half the width and height of the view, at a distance of 1 unless it is orthographic. */
vec2s camera_half_view(const struct view *view);

/* Projects a point to pixels from the top left. Returns false if it is not in front. */
bool camera_pixel(const struct view *view, vec3s point, vec2s *pixel);

/* Finds the world points where a pixel's ray meets the near and far planes. */
void camera_ray(const struct view *view, vec2s pixel, vec3s *near, vec3s *far);
