/* The formats that assimp reads. */
#pragma once

#include "importer/reader.h"

reader collada_read, dxf_read, fbx_read, obj_read, stl_read;

/* It has no signature, and may even begin like the text form; but its size follows from its count.
 */
bool stl_is_whole_binary(GBytes *bytes);
