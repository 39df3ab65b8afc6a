#include "scene/detail.h"

void mesh_add_levels(struct mesh *mesh)
{
}
