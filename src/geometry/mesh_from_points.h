/* Builds a mesh from a user's list of points: points, lines, triangles, tubes, and tessellated
 * cubic Bézier curves and patches. */
#pragma once

#include "scene/mesh.h"
#include "scene/shape.h"

/* The points must suit the shape, which section_check() ensures. Returns a reference, or NULL if
 * there are too few to draw anything. */
struct mesh *curve_mesh_create(const struct geometry *geometry);
