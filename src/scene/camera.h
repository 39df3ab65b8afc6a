/* From the world to the picture. */
#pragma once

#include "scene/scene.h"

/* The part of the picture that the camera fills. */
struct rectangle camera_viewport(const struct scene *scene, struct size picture);

/* The same, less what the scissor and the picture's own edges cut off. It may be empty. */
struct rectangle camera_visible_part(const struct scene *scene, struct size picture);

/* From the camera's frame to the clip space of the whole picture, the viewport included. The aspect
 * follows the viewport, so a sphere is round on every screen. */
mat4s camera_projection(const struct scene *scene, struct size picture);

/* The inverse of the camera's world matrix. */
mat4s camera_view(const struct scene *scene);

/* Returns half the width and height of the view, at a distance of 1 unless it is orthographic. */
vec2s camera_half_view(const struct scene *scene, struct size picture);

/* Pixels from the top left corner. False if the point is not in front of the camera. */
bool camera_pixel(const struct scene *scene, struct size picture, vec3s point, vec2s *pixel);

/* Where a pixel's line of sight meets the near and the far plane. */
void camera_ray(const struct scene *scene, struct size picture, vec2s pixel, vec3s *near,
                vec3s *far);
