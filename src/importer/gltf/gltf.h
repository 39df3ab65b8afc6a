/* Reads glTF 2.0, as text or as GLB, and VRM 0 and 1, which extend it. */
#pragma once

#include "importer/reader.h"

reader gltf_read;
