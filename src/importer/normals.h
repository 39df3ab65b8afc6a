/* Generates weighted vertex normals, with a crease angle, for triangles that came with none. */
#pragma once

#include "importer/import_scene.h"

/* Smooths the edges where faces meet at a shallow angle, and leaves the others sharp. The primitive
 * must have no morph targets. */
void normals_generate(struct primitive *primitive);
