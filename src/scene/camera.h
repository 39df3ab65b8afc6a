/* From the world to the picture. */
#pragma once

#include "scene/scene.h"

/* The aspect follows the picture, so a sphere is round on every screen. */
mat4s lens_projection(const struct lens *lens, struct size picture);

/* How far behind `target` a camera turned by `rotation` must stand to see all of `bounds`. */
float lens_framing_distance(const struct lens *lens, struct size picture, versors rotation,
                            vec3s target, struct bounds bounds);

/* The inverse of the camera's world matrix. */
mat4s camera_view(const struct scene *scene);

/* Pixels from the top left corner. False if the point is not in front of the camera. */
bool camera_pixel(const struct scene *scene, struct size picture, vec3s point, vec2s *pixel);
