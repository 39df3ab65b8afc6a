/* Serializes an imported model or picture, for the importer's pipe and the disk cache. The format
 * is specific to this build, and is never used for lasting storage. */
#pragma once

#include <stdio.h>

#include "base/error.h"
#include "scene/model.h"

/* Pixels are aligned to this from the start of the serialized bytes, and are used in place. */
enum { SERIALIZED_ALIGNMENT = 16 };

/* Both return the serialized size, and write the bytes unless `stream` is NULL. The caller checks
 * the stream for errors. The results of rig calibration are left out, and so are the clips'
 * per-frame tracks. */
size_t serialize_model(struct model *model, FILE *stream);
size_t serialize_picture(struct texture *texture, FILE *stream);

/* Both treat the bytes as untrusted, and return a reference or NULL. Textures keep references to
 * spooled bytes. A model that is past the limits is refused before it is allocated. */
struct model *deserialize_model(GBytes *packed, const struct memory_limits *limits,
                                struct error *error);
struct texture *deserialize_picture(GBytes *packed, struct error *error);
