/* Detects a model file's format and chooses the reader for it. */
#pragma once

#include "importer/reader.h"

/* Tries unmistakable signatures first, then the file's extension, and then looser patterns in its
 * content. Returns NULL on failure. */
reader *format_reader(const struct input *input, struct error *error);
