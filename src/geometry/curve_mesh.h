/* Meshes from a user's own points: points, lines, curves, tubes, patches and triangles. */
#pragma once

#include "scene/mesh.h"
#include "scene/shape.h"

/* The points must suit the shape, as section_check sees to. Returns a reference, or NULL if
 * there are too few to draw anything. */
struct mesh *curve_mesh_create(const struct geometry *geometry);
