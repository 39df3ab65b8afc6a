/* Reads COLLADA, DXF, FBX, OBJ and STL files through assimp. */
#pragma once

#include "importer/reader.h"

reader collada_read, dxf_read, fbx_read, obj_read, stl_read;

/* Detects binary STL by whether the file's size matches its triangle count. The format has no
 * signature, and may even begin like text STL. */
bool stl_is_whole_binary(GBytes *bytes);
