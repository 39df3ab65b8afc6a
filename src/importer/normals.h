/* Normals for triangles that came with none. */
#pragma once

#include "importer/import_scene.h"

/* Smooth where faces meet at a shallow angle, and sharp elsewhere. It must have no targets. */
void normals_work_out(struct primitive *primitive);
