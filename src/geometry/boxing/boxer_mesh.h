/* The boxer's skin and kit. */
#pragma once

#include "scene/mesh.h"

/* One mesh in the T-pose, with a bone for each human joint. The kit takes the material's color. */
struct mesh *boxer_mesh_build(void);
