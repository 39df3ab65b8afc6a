/* Stanford polygon files, text and binary. assimp 5.2 crashes on one that is cut short, and on a
 * sound one whose first byte of data happens to be a newline. */
#pragma once

#include "importer/reader.h"

reader ply_read;
