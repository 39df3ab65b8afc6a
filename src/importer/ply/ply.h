/* Reads Stanford PLY files, text and binary. assimp is not used, because version 5.2 crashes on a
 * truncated file, and on a valid one whose first byte of data happens to be a newline. */
#pragma once

#include "importer/reader.h"

reader ply_read;
