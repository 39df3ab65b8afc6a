/* Builds the boxer's skinned mesh, both body and kit, mostly from lofts. */
#pragma once

#include "scene/mesh.h"

/* Returns a T-posed mesh with a bone per humanoid joint. The material's color tints the kit. */
struct mesh *boxer_mesh_build(void);
