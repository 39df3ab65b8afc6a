/* The bytes of a glTF file: its buffers, the views into them, and its images. */
#pragma once

#include "importer/gltf/document.h"

/* A bufferView's bytes, decompressed; or NULL after a failure. The document keeps them. */
GBytes *gltf_view(struct gltf *gltf, json_object *view);

/* The image with that index: a reference, or NULL. One that is missing or damaged is only warned
 * of. */
struct texture *gltf_image(struct gltf *gltf, json_object *index);
