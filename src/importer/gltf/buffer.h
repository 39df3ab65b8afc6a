/* Loads a glTF file's buffers, buffer views and images, and decodes EXT_meshopt_compression. */
#pragma once

#include "importer/gltf/document.h"

/* Returns a bufferView's decompressed bytes, which the document owns, or NULL after a failure. */
GBytes *gltf_view(struct gltf *gltf, json_object *view);

/* Returns a reference to the image at `index`, or NULL. A missing or damaged one only warns. */
struct texture *gltf_image(struct gltf *gltf, json_object *index);
